import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { lint } from '../../src';
import { DEFAULT_CONFIG } from '../../src/config/config';
import { folderWith, tfhelm } from '../support/cli';

const release = (name, body = '') => `resource "helm_release" "${name}" {
  name    = "${name}"
  chart   = "./chart"
${body}
}
`;
const remote = body => release('a', `  repository = "https://charts.example.com"\n${body}`).replace('./chart', 'app');
const PROVIDER = 'provider "helm" {}\n';
const UNSTABLE = '  namespace = helm_release.a.metadata.namespace';
const READER = release('a') + release('b', UNSTABLE);

async function findingsIn(files, options) {
  const top = folderWith(typeof files === 'string' ? { 'main.tf': files } : files);
  const run = await lint([top], options);
  expect(run.inputFailures).toEqual([]);
  return run.units.flatMap(({ moduleLocation, report }) =>
    report.findings.map(
      ({ severity, rule, location }) =>
        `${severity} ${rule} ${relative(top, join(moduleLocation.folder, location.file))}:${location.line}`,
    ),
  );
}

test.each([
  ['an unstable reference', READER, 'unstable-reference main.tf:9'],
  [
    'one in an output',
    `${release('a')}output "n" { value = helm_release.a.metadata.name }`,
    'unstable-reference main.tf:6',
  ],
  [
    'one in the syntax of provider 2',
    `${release('a')}output "n" { value = helm_release.a.metadata[0].name }`,
    'unstable-reference main.tf:6',
  ],
  [
    'a sensitive variable in values',
    `${release('a', '  values = [yamlencode({ a = var.a })]')}variable "a" { sensitive = true }`,
    'secret-in-metadata main.tf:4',
  ],
  [
    "an attribute that its provider's schema calls sensitive",
    `${release('a', '  values = ["a: ${aws_db_instance.db.password}"]')}resource "aws_db_instance" "db" {}`,
    'secret-in-metadata main.tf:4',
  ],
  ...[
    ['sops_file', 'data["db.password"]'],
    ['sops_file', 'raw'],
    ['onepassword_item', 'password'],
    ['doppler_secrets', 'map.PASSWORD'],
  ].map(([type, path]) => [
    `the ${path} of ${type}`,
    `${release('a', `  values = ["a: \${data.${type}.it.${path}}"]`)}data "${type}" "it" {}`,
    'secret-in-metadata main.tf:4',
  ]),
  ['a chart without a version', remote(''), 'version-surprise main.tf:3'],
  [
    'a chart of an added repository',
    release('a').replace('./chart', 'bitnami/redis') + PROVIDER,
    'version-surprise main.tf:3',
  ],
  [
    'such a chart in a module that a root module calls',
    {
      'm/main.tf': release('a').replace('./chart', 'bitnami/redis'),
      'prod/main.tf': 'module "m" { source = "../m" }',
      'prod/.terraform.lock.hcl': '',
    },
    'version-surprise m/main.tf:3',
  ],
  [
    "a folder with the chart's name",
    { 'main.tf': remote('  version = "1.2.3"'), 'app/Chart.yaml': '' },
    'version-surprise main.tf:3',
  ],
  ['a range of versions', remote('  version = "~1.2"'), 'version-surprise main.tf:5'],
  ['broken YAML', release('a', '  values = ["a: ["]'), 'values-syntax main.tf:4'],
  ['a set value with a comma', release('a', '  set = [{ name = "a", value = "b,c" }]'), 'set-syntax main.tf:4'],
  [
    'JSON around a variable in a set value',
    `${release('a', '  set = [{ name = "a", value = jsonencode({ b = var.b }) }]')}variable "b" {}`,
    'set-syntax main.tf:4',
  ],
  [
    'the same in one of several set blocks',
    `${release('a', 'set {\nname = "a"\nvalue = var.b\n}\nset {\nname = "b"\nvalue = jsonencode({ b = var.b })\n}')}variable "b" {}`,
    'set-syntax main.tf:10',
  ],
  ['a timestamp', release('a', '  values = ["a: ${timestamp()}"]'), 'perpetual-diff main.tf:4'],
  [
    'set_wo without a revision',
    release('a', '  set_wo = [{ name = "a", value = "b" }]'),
    'write-only-dropped main.tf:4',
  ],
  [
    'set_wo on a list index',
    release('a', '  set_wo = [{ name = "args[1]", value = "b" }]\n  set_wo_revision = 1'),
    'write-only-dropped main.tf:4',
  ],
  [
    'create_before_destroy',
    release('a', '  lifecycle {\n    create_before_destroy = true\n  }'),
    'name-in-use main.tf:5',
  ],
  [
    'a secret that passes through terraform_data',
    `${release('a', '  values = ["a: ${terraform_data.a.output}"]')}resource "terraform_data" "a" { input = var.a }
variable "a" { sensitive = true }`,
    'secret-in-metadata main.tf:4',
  ],
])('%s is a warning', async (_, source, finding) => {
  expect(await findingsIn(source)).toEqual([`warning ${finding}`]);
});

test.each([
  ['a stable reference', release('a') + release('b', '  namespace = helm_release.a.namespace')],
  [
    'a secret in set_sensitive',
    `${release('a', '  set_sensitive = [{ name = "a", value = var.a }]')}variable "a" { sensitive = true }`,
  ],
  [
    'an attribute that is not sensitive',
    `${release('a', '  values = ["a: ${aws_db_instance.db.address}"]')}resource "aws_db_instance" "db" {}`,
  ],
  [
    'a secret in nonsensitive()',
    `${release('a', '  values = ["a: ${nonsensitive(var.a)}"]')}variable "a" { sensitive = true }`,
  ],
  ...[
    'value = jsonencode(var.b)',
    'value = yamlencode({ b = var.b })',
    'value = base64encode(jsonencode({ b = var.b }))',
    String.raw`value = replace(jsonencode({ b = var.b }), "/[\\\\,{]/", "\\$0")`,
    'value = jsonencode({ b = var.b }), type = "literal"',
    'value = jsonencode({ b = var.b }), type = var.b',
  ].map(fields => [fields, `${release('a', `  set = [{ name = "a", ${fields} }]`)}variable "b" {}`]),
  ['an exact version', remote('  version = "v1.2.3"')],
  ['a version from a variable', `${remote('  version = var.v')}variable "v" {}`],
  [
    'a chart in a folder, without ./',
    { 'main.tf': release('a').replace('./chart', 'charts/app') + PROVIDER, 'charts/app/Chart.yaml': '' },
  ],
  ['a chart in a folder of an unknown caller', release('a').replace('./chart', 'charts/app')],
  [
    "a chart in a folder of the module's caller",
    {
      'm/main.tf': release('a').replace('./chart', 'charts/app'),
      'prod/main.tf': `${PROVIDER}module "m" { source = "../m" }`,
      'prod/charts/app/Chart.yaml': '',
    },
  ],
  ['a module without Helm', 'resource "null_resource" "a" {}'],
])('%s is no finding', async (_, source) => {
  expect(await findingsIn(source)).toEqual([]);
});

test("a module's line is reported once, however many call it, and a caller's secret where it enters", async () => {
  const caller = (values = '[]') =>
    `module "m" {\n  source = "../../m"\n  values = ${values}\n}\nvariable "s" { sensitive = true }`;
  const files = {
    'm/main.tf': `${release('a', '  values = var.values')}${release('b', UNSTABLE)}variable "values" {}`,
    'env/one/main.tf': caller(),
    'env/two/main.tf': caller('[yamlencode({ a = var.s })]'),
    'env/two/.terraform/modules/x/main.tf': READER,
  };
  expect(await findingsIn(files)).toEqual([
    'warning secret-in-metadata env/two/main.tf:3',
    'warning unstable-reference m/main.tf:9',
  ]);
});

test('each faulty entry of a for expression is reported, once for all instances', async () => {
  const body =
    '  count = 2\n  set = [for name, value in { a = "b,c", d = "e", f = "g,h" } : { name = name, value = value }]';
  expect(await findingsIn(release('a', body))).toEqual(Array(2).fill('warning set-syntax main.tf:5'));
});

test("a module's own leak is not reported again for the caller that passes the secret", async () => {
  const secret = 'variable "s" { sensitive = true }\n';
  const files = {
    'm/main.tf': secret + release('a', '  values = [templatefile(var.file, { a = var.s })]') + 'variable "file" {}',
    'main.tf': `${secret}module "m" {\n  source = "./m"\n  s = var.s\n}`,
  };
  expect(await findingsIn(files)).toEqual(['warning secret-in-metadata m/main.tf:5']);
});

test("a module's secret output is reported where a release reads it, with every instance", async () => {
  const files = {
    'db/main.tf':
      'resource "random_password" "a" {}\noutput "url" {\n  sensitive = true\n  value = "db://${random_password.a.result}"\n}',
    'main.tf': `${release('a', '  for_each = toset(["x", "y"])\n  values = [yamlencode({ url = module.db[each.key].url })]')}
module "db" {\n  source = "./db"\n  for_each = toset(["x", "y"])\n}`,
  };
  const { units } = await lint([folderWith(files)]);
  expect(units[0].report.findings).toMatchObject([
    { location: { file: 'main.tf', line: 5 }, details: [expect.anything(), 'the same goes for helm_release.a["y"]'] },
  ]);
});

describe('in a chain of three modules', () => {
  const files = (given, passed) => ({
    'top/main.tf': `module "m" {\n  source = "../middle"\n  ${given}\n}`,
    'middle/main.tf': `module "m" {\n  source = "../leaf"\n  ${passed}\n}\nvariable "v" {}
variable "s" { sensitive = true }\noutput "n" { value = module.m.metadata.name }`,
    'leaf/main.tf': `${release('a', '  set = [{ name = "a", value = var.v }]')}variable "v" { default = "b,c" }
output "metadata" { value = helm_release.a.metadata }`,
  });
  const OUTPUT = 'warning unstable-reference middle/main.tf:7';

  test.each([
    ['a default', '', '', 'set-syntax leaf/main.tf:4'],
    ["the top module's input", 'v = "d,e"', 'v = var.v', 'set-syntax leaf/main.tf:4'],
    ['a default, where the top module is switched off', 'count = 0', '', 'set-syntax leaf/main.tf:4'],
    ["the middle module's secret", 'count = 0', 'v = var.s', 'secret-in-metadata leaf/main.tf:4'],
  ])('the last is checked with %s', async (_, given, passed, finding) => {
    expect((await findingsIn(files(given, passed))).sort()).toEqual([`warning ${finding}`, OUTPUT].sort());
  });
});

describe('a module that is not installed', () => {
  const LABEL = 'module "label" { source = "example/label/null" }\n';
  const files = {
    'm/main.tf': LABEL + release('a', '  values = [module.label.yaml]'),
    'root/main.tf': 'module "m" { source = "../m" }',
  };
  async function notCheckedIn(files) {
    const { units } = await lint([folderWith(files)]);
    return units.flatMap(({ report }) => report.notChecked.map(({ subject }) => subject));
  }

  test('is listed once, and the releases that read it are not', async () => {
    expect(await notCheckedIn(files)).toEqual(['module.label']);
  });

  test('is not listed when a caller has installed it', async () => {
    const installed = {
      'root/.terraform/modules/modules.json': JSON.stringify({
        Modules: [{ Key: 'm.label', Source: 'example/label/null', Dir: '.terraform/modules/m.label' }],
      }),
      'root/.terraform/modules/m.label/main.tf': 'output "yaml" { value = "" }',
    };
    expect(await notCheckedIn({ ...files, ...installed })).toEqual([]);
  });

  test('is listed without a release beside it only where Helm is named', async () => {
    expect(await notCheckedIn({ 'main.tf': LABEL })).toEqual([]);
    expect(await notCheckedIn({ 'main.tf': `${LABEL}provider "helm" {}` })).toEqual(['module.label']);
  });
});

test.each([
  [`${UNSTABLE} # tfhelm:ignore unstable-reference why`, 0],
  [`  # tfhelm:ignore unstable-reference why\n${UNSTABLE}`, 0],
  [`  // tfhelm:ignore set-syntax,unstable-reference why\r\n  # and more\r\n${UNSTABLE}`, 0],
  [
    '  # tfhelm:ignore unstable-reference why\n  values = [<<-EOT\n    a: ${helm_release.a.metadata.name}\n  EOT\n  ]',
    0,
  ],
  [`  # tfhelm:ignore set-syntax, unstable-reference why\n${UNSTABLE}`, 0],
  [`  # tfhelm:ignore set-syntax why\n${UNSTABLE}`, 1],
  [`  # tfhelm:ignore unstable-reference why\n\n${UNSTABLE}`, 1],
  [`  wait = false # tfhelm:ignore unstable-reference why\n${UNSTABLE}`, 1],
  [`  description = "# tfhelm:ignore unstable-reference why"\n${UNSTABLE}`, 1],
])('%j leaves %d findings', async (body, count) => {
  expect(await findingsIn(release('a') + release('b', body))).toHaveLength(count);
});

test('--fix edits what is not ignored, and reports what is left', async () => {
  const kept = release('c', `${UNSTABLE} # tfhelm:ignore unstable-reference why`) + release('d', '  values = ["a: ["]');
  const top = folderWith({ 'main.tf': READER + kept });
  const { units, notes } = await lint([top], { fix: true });
  expect(readFileSync(join(top, 'main.tf'), 'utf8')).toBe(READER.replace('.metadata', '') + kept);
  expect(notes).toEqual([expect.stringMatching(/main\.tf: changed 1 line$/)]);
  expect(units[0].report.findings.map(({ rule }) => rule)).toEqual(['values-syntax']);
});

test.each([0, 1])(
  '--fix leaves line %d of two references alone when it is ignored, and edits the other',
  async ignored => {
    const lines = [UNSTABLE, '  description = helm_release.a.metadata.name'];
    const sourceOf = change =>
      release('a') +
      release(
        'b',
        lines
          .map((line, at) => (at === ignored ? `${line} # tfhelm:ignore unstable-reference why` : change(line)))
          .join('\n'),
      );
    const top = folderWith({ 'main.tf': sourceOf(line => line) });
    await lint([top], { fix: true });
    expect(readFileSync(join(top, 'main.tf'), 'utf8')).toBe(sourceOf(line => line.replace('.metadata', '')));
  },
);

test('--fix does not take the label of a release named metadata for its attribute', async () => {
  const sourceWith = field =>
    release('metadata') +
    release('b', `  description = "\${helm_release.metadata.name}-\${helm_release.metadata.${field}}"`);
  const top = folderWith({ 'main.tf': sourceWith('metadata.namespace') });
  await lint([top], { fix: true });
  expect(readFileSync(join(top, 'main.tf'), 'utf8')).toBe(sourceWith('namespace'));
});

test('--fix leaves an argument alone if a comment covers a later line of it', async () => {
  const body = `  values = [
    helm_release.a.metadata.name,
    helm_release.a.metadata.namespace, # tfhelm:ignore unstable-reference why
  ]`;
  const top = folderWith({ 'main.tf': release('a') + release('b', body) });
  expect(await lint([top], { fix: true })).toMatchObject({ notes: [], units: [{ report: { findings: [{}] } }] });
});

test('modules that double their calls with every level are refused', async () => {
  const calls = level => ['a', 'b'].map(name => `module "${name}" { source = "../m${level + 1}" }\n`).join('');
  const files = Array.from({ length: 30 }, (_, level) => [`m${level}/main.tf`, release('a') + calls(level)]);
  await expect(lint([folderWith(Object.fromEntries(files))])).rejects.toThrow(/m0: .* more than 10000 module calls/);
});

test('a file outside any module is refused', async () => {
  const plan = join(folderWith({ 'plan.json': '{}' }), 'plan.json');
  await expect(lint([plan])).rejects.toThrow(/plan\.json: its folder holds no Terraform files/);
});

test('the configuration applies', async () => {
  const config = { ...DEFAULT_CONFIG, rules: { 'unstable-reference': 'error' } };
  expect(await findingsIn(READER, { config })).toEqual(['error unstable-reference main.tf:9']);
});

test("a variable's default is never shown", () => {
  const variables =
    'variable "a" {\n  default = "canary,1"\n}\nvariable "b" {\n  sensitive = true\n  default = "canary-2"\n}\n';
  const body = '  set = [{ name = "a", value = var.a }]\n  values = ["b: ${var.b}"]';
  const cwd = folderWith({ 'm/main.tf': variables + release('a', body), 'main.tf': 'module "m" { source = "./m" }' });
  const { stdout } = tfhelm(['lint', '--format=json'], { cwd });
  expect(stdout).toContain('secret-in-metadata');
  expect(stdout).not.toContain('canary');
});

test('it exits 1 on a warning, and 2 for a file that does not parse, which also stops --fix', () => {
  const cwd = folderWith({ 'a/main.tf': READER, 'b/main.tf': '\nresource "x" {\n  a = = 1\n}', 'c/main.tf': '' });
  const statusOf = (...args) => tfhelm(['lint', ...args], { cwd }).status;
  expect([statusOf('a'), statusOf('a/main.tf'), statusOf('a', '--fail-on=error'), statusOf('c')]).toEqual([1, 1, 0, 0]);
  expect(tfhelm(['lint', '--fix'], { cwd })).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('unstable-reference'),
    stderr: expect.stringMatching(/b\/main\.tf: .* line 3/),
  });
  expect(readFileSync(join(cwd, 'a/main.tf'), 'utf8')).toBe(READER);
});

test('of the folders in TF_DATA_DIR, only that of the downloaded modules is skipped', async () => {
  const files = { 'main.tf': '', 'data/modules/x/main.tf': READER, 'data/modules-shared/main.tf': READER };
  expect(await findingsIn(files, { env: { TF_DATA_DIR: 'data' } })).toEqual([
    'warning unstable-reference data/modules-shared/main.tf:9',
  ]);
});

async function fixedModule(files) {
  const top = folderWith(files);
  await lint([top], { fix: true });
  return readFileSync(join(top, 'm/main.tf'), 'utf8');
}

test.each([
  ['helm_release.a[0].metadata[0].name', 'nonsensitive(sensitive(helm_release.a[0].name))'],
  ['helm_release.a[0].metadata[*].name', 'tolist([nonsensitive(sensitive(helm_release.a[0].name))])'],
  [
    'one(helm_release.a[*].metadata[0].name)',
    'one([for item in helm_release.a[*].name : nonsensitive(sensitive(item))])',
  ],
  ['sensitive(helm_release.a[0]).metadata[0].name', 'sensitive(helm_release.a[0]).name'],
  ['helm_release.a[0].metadata[0].namespace', 'helm_release.a[0].namespace'],
])('where a caller makes the name sensitive, --fix turns %s into %s', async (written, expected) => {
  const module = value => `variable "name" {}
resource "helm_release" "a" {
  count = 1
  name  = var.name
  chart = "./chart"
  set {
    name  = "a"
    value = "b"
  }
}
output "it" { value = ${value} }
`;
  const main = 'module "m" {\n  source = "./m"\n  name = sensitive("a")\n}\noutput "it" { value = module.m.it }';
  expect(await fixedModule({ 'main.tf': main, 'm/main.tf': module(written) })).toBe(module(expected));
});

test('--fix edits a release that a condition may switch to null', async () => {
  const text = `${release('a')}variable "on" {}\noutput "it" { value = (var.on ? helm_release.a : null).metadata.name }`;
  expect(await fixedModule({ 'm/main.tf': text })).toBe(text.replace('.metadata.name', '.name'));
});

test.each([
  ['all', 0],
  ['[metadata]', 0],
  ['[metadata[0].namespace]', 0],
  ['[metadata[0].labels, data]', 1],
])('with ignore_changes = %s, an unstable namespace gives %i findings', async (ignored, count) => {
  const reader = `resource "kubernetes_secret" "s" {
  metadata {\n${UNSTABLE}\n  }
  lifecycle { ignore_changes = ${ignored} }
}`;
  expect(await findingsIn(release('a') + reader)).toHaveLength(count);
});

test('the advice for a data source names the depends_on that would still postpone it', async () => {
  const data = `data "kubernetes_secret" "s" {\n${UNSTABLE}\n  depends_on = [helm_release.a]\n}`;
  const { units } = await lint([folderWith({ 'main.tf': release('a') + data })]);
  expect(units[0].report.findings[0].fix).toContain('take helm_release.a out of the depends_on');
});
