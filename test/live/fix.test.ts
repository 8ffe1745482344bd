import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, tfhelm } from '../support/cli';
import { bytesUnder, READER, readerPlan, UNSTABLE } from '../support/fix';
import { MATRIX, withWorkspace } from './support/workspace.mjs';

const release = (label, namespace, more = '') => `
resource "helm_release" "${label}" {
  name             = "${label}"
  namespace        = ${namespace}
  create_namespace = true
  repository       = "lab"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  ${more}
}
`;

const actionsOf = ({ json }) =>
  Object.fromEntries(json.resource_changes.map(({ address, change }) => [address, change.actions.join()]));

test.each(MATRIX)('$engine with provider $provider: after the fix, an upgrade leaves its dependants alone', options =>
  withWorkspace(options, async workspace => {
    const metadata = options.provider.startsWith('2.') ? 'helm_release.core.metadata[0]' : 'helm_release.core.metadata';
    workspace.write({
      'modules/core/main.tf': `variable "replicas" {}
      ${release('core', `"${workspace.namespace}"`, 'values = [yamlencode({ replicas = var.replicas })]')}
      output "namespace" { value = ${metadata}.namespace }
      output "names" { value = helm_release.core.metadata[*].name }
      output "revision" { value = ${metadata}.revision }
    `,
      'main.tf': `
      module "core" {
        source   = "./modules/core"
        replicas = 1
      }
      locals { namespace = module.core.namespace }
      ${release('addon', 'local.namespace')}
      resource "terraform_data" "names" { triggers_replace = module.core.names }
      resource "terraform_data" "on_upgrade" { triggers_replace = module.core.revision }
    `,
    });
    await workspace.init();
    await workspace.apply();
    const installed = await workspace.statusOf('addon');

    workspace.write({ 'main.tf': workspace.read('main.tf').replace('replicas = 1', 'replicas = 2') });
    expect(actionsOf(await workspace.plan())).toMatchObject({
      'helm_release.addon': 'delete,create',
      'terraform_data.names': 'delete,create',
    });
    const blocked = await workspace.tfhelm(['check', 'plan.json', '--format', 'json']);
    expect(blocked.status).toBe(1);
    expect(JSON.parse(blocked.stdout).findings).toContainEqual(
      expect.objectContaining({
        rule: 'needless-replace',
        address: 'helm_release.addon',
        confidence: 'certain',
        location: expect.objectContaining({ file: 'modules/core/main.tf' }),
      }),
    );

    expect(await workspace.tfhelm(['fix', 'plan.json', '--write'])).toMatchObject({ status: 0, stdout: '' });
    const plan = await workspace.plan();
    expect(actionsOf(plan)).toEqual({
      'module.core.helm_release.core': 'update',
      'helm_release.addon': 'no-op',
      'terraform_data.names': 'no-op',
      'terraform_data.on_upgrade': 'delete,create',
    });
    expect((await workspace.tfhelm(['check', 'plan.json', '--fail-on', 'warning'])).status).toBe(0);

    await plan.apply();
    expect((await workspace.statusOf('core')).version).toBe(2);
    expect(await workspace.statusOf('addon')).toMatchObject({
      version: 1,
      info: { first_deployed: installed.info.first_deployed },
    });
  }),
);

const LOCALS = `locals {\n  it = [\n    lookup(\n      helm_release.app.metadata,\n      "name"\n    ),\n    "a",\n    "b",\n    ${UNSTABLE}]\n}\n`;

test.each([
  ['main.tf', LOCALS],
  ['crlf.tf', LOCALS.replaceAll('\n', '\r\n')],
  ['bom.tf', `\ufefflocals { it = ${UNSTABLE} }\n\n`],
  ['no-line-end.tf', `\nlocals { it = ${UNSTABLE} }`],
  ['a name with spaces.tf', LOCALS],
  ['"größe"\t\\.tf', LOCALS],
  ['main.tf.json', JSON.stringify({ locals: { it: `\${${UNSTABLE}}` } }, null, 2)],
])('git apply, run where fix says, does what --write does: %j', (name, text) => {
  const from = '../../modules/x';
  const files = {
    'envs/prod/main.tf': `module "m" { source = "${from}" }`,
    'envs/prod/plan.json': JSON.stringify(readerPlan({ from })),
  };
  const written = folderWith({ ...files, 'modules/x/reader.tf': READER, [`modules/x/${name}`]: text });
  const [repository, plainFolder] = [folderWith(), folderWith()];
  for (const copy of [repository, plainFolder]) cpSync(written, copy, { recursive: true });
  execFileSync('git', ['init', '--quiet'], { cwd: repository });

  tfhelm(['fix', 'plan.json', '--write'], { cwd: join(written, 'envs/prod') });
  for (const copy of [repository, plainFolder]) {
    const { stdout, stderr } = tfhelm(['fix', 'plan.json'], { cwd: join(copy, 'envs/prod') });
    execFileSync('git', ['-c', 'core.autocrlf=false', 'apply'], {
      cwd: /"git apply" in (.*), or/.exec(stderr)[1],
      input: stdout,
      stdio: 'pipe',
    });
    expect(bytesUnder(join(copy, 'modules'))).toEqual(bytesUnder(join(written, 'modules')));
  }
});

test('the fix stops a replacement behind a set, and behind a terraform_data that changes anyway', () =>
  withWorkspace({ provider: '3.1.2' }, async workspace => {
    const namespace = 'helm_release.core.metadata.namespace';
    workspace.write({
      'main.tf': `variable "replicas" {}
      ${release('core', `"${workspace.namespace}"`, 'values = [yamlencode({ replicas = tonumber(var.replicas) })]')}
      resource "terraform_data" "settings" { input = { namespace = ${namespace}, replicas = var.replicas } }
      resource "terraform_data" "behind" { triggers_replace = terraform_data.settings.output.namespace }
      resource "terraform_data" "set" { triggers_replace = toset([${namespace}, ${namespace}]) }
    `,
    });
    await workspace.init();
    await workspace.apply({ vars: { replicas: 1 } });
    await workspace.plan({ vars: { replicas: 2 } });
    const { findings } = JSON.parse((await workspace.tfhelm(['check', 'plan.json', '--format', 'json'])).stdout);
    expect(findings.filter(({ rule }) => rule === 'needless-replace').map(({ address }) => address)).toEqual([
      'terraform_data.behind',
      'terraform_data.set',
    ]);

    await workspace.tfhelm(['fix', 'plan.json', '--write']);
    expect(actionsOf(await workspace.plan({ vars: { replicas: 2 } }))).toEqual({
      'helm_release.core': 'update',
      'terraform_data.settings': 'update',
      'terraform_data.behind': 'no-op',
      'terraform_data.set': 'no-op',
    });
  }));

test('the fix leaves outputs plain when the name is sensitive, and its advice ends the other replacements', () =>
  withWorkspace({ provider: '3.1.2' }, async workspace => {
    const tested = 'can(helm_release.core) ? helm_release.core.namespace : ""';
    const waits = 'depends_on = [helm_release.core]';
    workspace.write({
      'main.tf': `variable "replicas" {}
      ${release('core', `"${workspace.namespace}"`, 'values = [yamlencode({ replicas = tonumber(var.replicas) })]').replace('= "core"', '= sensitive("core")')}
      resource "terraform_data" "named" { triggers_replace = helm_release.core.metadata[*].name }
      output "name" { value = [helm_release.core.metadata.name, helm_release.core[*].metadata.name] }
      resource "terraform_data" "tested" { triggers_replace = ${tested} }
      locals { namespace = helm_release.core.metadata.namespace }
      data "kubernetes_namespace_v1" "it" {
        metadata { name = local.namespace }
        ${waits}
      }
      resource "terraform_data" "read" { triggers_replace = data.kubernetes_namespace_v1.it.id }
    `,
    });
    await workspace.init();
    await workspace.apply({ vars: { replicas: 1 } });
    await workspace.plan({ vars: { replicas: 2 } });
    const { stderr } = await workspace.tfhelm(['fix', 'plan.json', '--write']);
    expect(stderr).toMatch(/test the release's name instead[^]*take helm_release.core out of the depends_on/);

    const followed = workspace.read('main.tf').replace('can(helm_release.core)', 'can(helm_release.core.name)');
    workspace.write({ 'main.tf': followed.replace(waits, '') });
    expect(Object.values(actionsOf(await workspace.plan({ vars: { replicas: 2 } })))).not.toContain('delete,create');
  }));
