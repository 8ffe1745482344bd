// Writes sensitive-attributes.json from the schemas of common providers, in their newest builds on conda-forge.
// From the project's root:  scripts/lab run node data/providers/generate.mjs
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

const PROVIDERS = `aws azuread azurerm cloudflare consul datadog digitalocean github gitlab google grafana keycloak
  kubectl kubernetes local openstack postgresql rancher2 random tls vault`.split(/\s+/);

const MODES = { managed: 'resource_schemas', data: 'data_source_schemas', ephemeral: 'ephemeral_resource_schemas' };

/** Dotted paths, without list indexes. */
function sensitivePaths({ attributes = {}, block_types: blocks = {} }, prefix = '') {
  return [
    ...Object.entries(attributes).flatMap(([name, { sensitive, nested_type: nested }]) =>
      sensitive ? `${prefix}${name}` : sensitivePaths(nested ?? {}, `${prefix}${name}.`),
    ),
    ...Object.entries(blocks).flatMap(([name, { block }]) => sensitivePaths(block, `${prefix}${name}.`)),
  ];
}

function schemaOf(name, scratch) {
  const run = (program, ...args) => execFileSync(program, args, { cwd: scratch, maxBuffer: 2 ** 29 });
  const prefix = join(scratch, 'conda');
  run('micromamba', 'create', '-qy', '--no-deps', '-p', prefix, '-c', 'conda-forge', `terraform-provider-${name}`);
  // The packages put the program in various places, so it is linked into a mirror of one layout.
  const files = readdirSync(prefix, { recursive: true });
  const program = files.find(
    path => !path.startsWith('conda-meta') && basename(path).startsWith(`terraform-provider-${name}`),
  );
  const version = /-(\d[\d.]*)-/.exec(files.find(path => path.startsWith('conda-meta/terraform-provider')))[1];
  const [plugins, source] = [join(scratch, 'mirror'), `example.com/conda/${name}`];
  const build = join(plugins, source, version, 'linux_amd64');
  mkdirSync(build, { recursive: true });
  symlinkSync(join(prefix, program), join(build, `terraform-provider-${name}`));
  const terraform = { required_providers: { [name]: { source } } };
  writeFileSync(join(scratch, 'main.tf.json'), JSON.stringify({ terraform }));
  run('terraform', 'init', `-plugin-dir=${plugins}`);
  return { version, schema: JSON.parse(run('terraform', 'providers', 'schema', '-json')).provider_schemas[source] };
}

// conda-forge has no build of these providers. Their secrets are listed from the schemas in their documentation.
const ONEPASSWORD_ITEM = 'credential note_value password private_key private_key_openssh';
const table = {
  providers: { doppler: '1.21.4', onepassword: '3.3.1', sops: '1.4.1' },
  managed: {
    doppler_secret: 'computed value',
    doppler_service_account_token: 'api_key',
    doppler_service_token: 'key',
    onepassword_item: 'note_value password section.field.value',
  },
  data: {
    doppler_secrets: 'map',
    onepassword_environment: 'variables metadata.value',
    onepassword_item: `${ONEPASSWORD_ITEM} file.content file.content_base64 section.field.value section.file.content section.file.content_base64`,
    sops_external: 'data raw',
    sops_file: 'data raw',
  },
  ephemeral: { onepassword_item: ONEPASSWORD_ITEM, sops_external: 'data raw', sops_file: 'data raw' },
};
for (const name of PROVIDERS) {
  const scratch = mkdtempSync(join(tmpdir(), 'tfhelm-schema-'));
  try {
    const { version, schema } = schemaOf(name, scratch);
    table.providers[name] = version;
    console.log(name, version);
    for (const [mode, section] of Object.entries(MODES)) {
      for (const [type, { block }] of Object.entries(schema[section] ?? {})) {
        const paths = sensitivePaths(block);
        if (paths.length > 0) table[mode][type] = paths.join(' ');
      }
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
const path = 'data/providers/sensitive-attributes.json';
writeFileSync(path, `${JSON.stringify(table, null, 1)}\n`);
