// needless-replace, unknown-replace and unstable-reference: each kind of advice, followed with the real tools.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { withWorkspace } from '../support/workspace.mjs';

const release = (label, more, name = `"${label}"`, namespace = 'var.namespace') => `
resource "helm_release" "${label}" {
  name             = ${name}
  namespace        = ${namespace}
  create_namespace = true
  repository       = "lab"
  chart            = "app"
  version          = "1.0.0"
  wait             = false
  ${more}
}
`;
const UPGRADED = 'values = [yamlencode({ replicas = var.replicas })]';
const VARIABLES = 'variable "namespace" {}\nvariable "replicas" { type = number }\n';

const reader = (label, expression, more = '') =>
  `resource "terraform_data" "${label}" {\n  triggers_replace = ${expression}\n  ${more}\n}\n`;

const call = (label, source, more = '') =>
  `module "${label}" {\n  source = "${source}"\n  name = "${label}"\n  namespace = var.namespace\n  replicas = var.replicas\n  ${more}\n}\n`;

const configMap = (label, name, namespace, more = '') =>
  `data "kubernetes_config_map_v1" "${label}" {\n  ${more}\n  metadata {\n    name = ${name}\n    namespace = ${namespace}\n  }\n}\n`;

const replacing = (from, to) => text => text.replace(from, () => to);

/**
 * By the label of the resource that gets the finding: its file, what the advice says, and the edit that follows it.
 * Without an edit, `tfhelm fix` has to make it.
 */
function casesFor(metadata, addon) {
  const core = `helm_release.core.${metadata}`;
  const uid = data => `data.kubernetes_config_map_v1.${data}.metadata[0].uid`;
  return {
    direct: [reader('direct', `${core}.namespace`), 'use helm_release.core.namespace; the order'],
    in_place: [`resource "terraform_data" "in_place" { input = ${core}.name }\n`, 'use helm_release.core.name;'],
    branches: [
      reader('branches', `var.spare ? one(helm_release.spare[*].${metadata}.namespace) : ${core}.namespace`),
      'use helm_release.core.namespace;',
    ],
    outside_try: [
      reader('outside_try', 'try(helm_release.core, null).namespace'),
      'read the namespace of helm_release.core outside try()',
      replacing('try(helm_release.core, null)', 'helm_release.core'),
    ],
    computed_key: [
      reader('computed_key', `${core}[lower("NAME")]`),
      'rewrite this so that it reads the name of helm_release.core',
      replacing(`${core}[lower("NAME")]`, 'helm_release.core.name'),
    ],
    app_version: [
      reader('app_version', `${core}.app_version`),
      'app_version from a variable or a local',
      text => `${text.replace(`${core}.app_version`, 'local.app_version')}locals { app_version = "1.0.0" }\n`,
    ],
    tested: [
      reader('tested', 'can(helm_release.core) ? "on" : "off"'),
      "test the release's name instead",
      replacing('can(helm_release.core)', 'can(helm_release.core.name)'),
    ],
    encoded: [
      reader('encoded', `jsondecode(jsonencode([var.namespace, ${core}.revision]))[0]`),
      'take the part that this needs from an argument, a variable or a local',
      () => reader('encoded', 'helm_release.core.namespace'),
    ],
    other_output: [
      reader('other_output', 'module.addon.unstable_name'),
      'use module.addon.name instead of module.addon.unstable_name',
      (text, { suggestion }) => text.replace(suggestion.from, suggestion.to),
    ],
    ordering: [
      reader('ordering', `module.addon.${metadata}.namespace`),
      'module.addon is a downloaded module, so write [var.namespace, module.addon.metadata][0] for the namespace',
      (text, { fix }) => text.replace(`module.addon.${metadata}.namespace`, /write (.*) for/.exec(fix)[1]),
    ],
    from_inputs: [
      reader('from_inputs', 'module.addon.host'),
      'from the inputs that you give it, and add depends_on = [module.addon]',
      (_, { fix }) => reader('from_inputs', '"addon.${var.namespace}"', /depends_on = \S+/.exec(fix)[0]),
    ],
    'module.inside.terraform_data.own[0]': [
      call('inside', addon, 'reads_itself = true'),
      'point its source at a copy that reads helm_release.this.namespace',
      replacing(addon, './modules/copy'),
    ],
    new_output: [
      call('own', './modules/own') + reader('new_output', `module.own.${metadata}.namespace`),
      'module.own exports all of metadata, so give it an output for helm_release.this.namespace',
      replacing(`module.own.${metadata}.namespace`, 'module.own.namespace'),
    ],
    'module.given.terraform_data.given': [
      'module "given" {\n  source = "./modules/given"\n  release = helm_release.core\n}\n',
      'if every caller of the module passes a whole release, use var.release.name',
      text => text,
    ],
    late_read: [
      configMap('late', `${core}.name`, 'helm_release.core.namespace') + reader('late_read', uid('late')),
      'use helm_release.core.name through a local',
    ],
    late_each: [
      configMap(
        'each',
        `each.value.${metadata}.name`,
        `helm_release.tenant[each.key].${metadata}.namespace`,
        'for_each = helm_release.tenant',
      ) + reader('late_each', uid('each["red"]')),
      'through a local',
    ],
    late_reference: [
      configMap('named', 'helm_release.core.name', 'var.namespace') + reader('late_reference', uid('named')),
      'let data.kubernetes_config_map_v1.named read helm_release.core through a local',
      text => `${text.replace('helm_release.core.name', 'local.name')}locals { name = helm_release.core.name }\n`,
    ],
    late_depends_on: [
      configMap('waits', '"core"', 'terraform_data.installed.output', 'depends_on = [helm_release.core]') +
        'resource "terraform_data" "installed" { input = helm_release.core.namespace }\n' +
        reader('late_depends_on', uid('waits')),
      'take helm_release.core out of the depends_on of data.kubernetes_config_map_v1.waits',
      replacing('depends_on = [helm_release.core]', ''),
    ],
    'helm_release.computed': [
      'resource "terraform_data" "new" {\n  count = var.replicas - 1\n  input = var.namespace\n}\n' +
        release(
          'computed',
          'depends_on = [helm_release.core]',
          '"computed"',
          'var.replicas > 1 ? terraform_data.new[0].output : var.namespace',
        ),
      'take the value from an argument or a variable',
      replacing('[0].output', '[0].input'),
    ],
  };
}

test.each([
  { engine: 'terraform', provider: '2.17.0', metadata: 'metadata[0]' },
  { engine: 'tofu', provider: '3.1.2', metadata: 'metadata' },
])('$engine with provider $provider: once the advice is followed, an upgrade leaves its readers alone', options =>
  withWorkspace(options, async workspace => {
    const { metadata } = options;
    const own = `helm_release.this.${metadata}`;
    const module = `${VARIABLES}variable "name" {}\n${release('this', UPGRADED, 'var.name')}output "metadata" { value = helm_release.this.metadata }\n`;
    const addon = `${module}
      variable "reads_itself" { default = false }
      ${reader('own', `${own}.namespace`, 'count = var.reads_itself ? 1 : 0')}
      output "name" { value = helm_release.this.name }
      output "unstable_name" { value = ${own}.name }
      output "host" { value = "\${${own}.name}.\${${own}.namespace}" }`;
    const cases = Object.entries(casesFor(metadata, `git::file://${workspace.dir}/addon`)).map(
      ([label, [text, advice, follow]], position) => ({
        address: label.includes('.') ? label : `terraform_data.${label}`,
        file: `case${position}.tf`,
        text,
        advice,
        follow,
      }),
    );
    workspace.write({
      'main.tf': `${VARIABLES}variable "spare" { default = false }
        ${release('core', UPGRADED)}
        ${release('spare', 'count = var.spare ? 1 : 0')}
        ${release('tenant', `for_each = toset(["red"])\n${UPGRADED}`, 'each.key')}
        ${call('addon', `git::file://${workspace.dir}/addon`)}`,
      'addon/main.tf': addon,
      'modules/own/main.tf': module,
      'modules/given/main.tf': `variable "release" {}\n${reader('given', `var.release.${metadata}.name`)}`,
      ...Object.fromEntries(cases.map(({ file, text }) => [file, text])),
    });
    const git = (...args) =>
      workspace.run('git', ['-C', 'addon', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args]);
    await git('init', '--quiet');
    await git('add', '.');
    await git('commit', '--quiet', '--message', 'Add the module');
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    await workspace.init();
    await workspace.apply({ vars: { namespace: workspace.namespace, replicas: 1 } });

    const vars = { namespace: workspace.namespace, replicas: 2 };
    const findings = async () =>
      JSON.parse((await workspace.tfhelm(['check', 'plan.json', '--format', 'json'])).stdout).findings;
    await workspace.plan({ vars });
    const found = await findings();
    const findingAt = address => found.find(finding => finding.address === address);
    expect(cases.map(({ address }) => [address, findingAt(address)?.fix])).toEqual(
      cases.map(({ address, advice }) => [address, expect.stringContaining(advice)]),
    );

    expect((await workspace.tfhelm(['fix', 'plan.json', '--write'])).status).toBe(0);
    for (const { file, follow, address } of cases) {
      if (follow) workspace.write({ [file]: follow(workspace.read(file), findingAt(address)) });
    }
    const { from, to } = findingAt('module.given.terraform_data.given').suggestion;
    workspace.write({
      'modules/given/main.tf': workspace.read('modules/given/main.tf').replace(from, to),
      'modules/own/outputs.tf': 'output "namespace" { value = helm_release.this.namespace }',
      'modules/copy/main.tf': addon
        .replace(`${own}.namespace`, 'helm_release.this.namespace')
        .replaceAll(own, 'helm_release.this'),
    });
    rmSync(join(workspace.dir, '.terraform/modules'), { recursive: true });
    await workspace.init();

    // A reader that the plan leaves alone has the same value as before.
    const changed = ({ json }) =>
      json.resource_changes.filter(({ change }) => change.actions.join() !== 'no-op').map(({ address }) => address);
    const plan = await workspace.plan({ vars });
    expect(cases.map(({ address }) => address).filter(address => changed(plan).includes(address))).toEqual([]);
    expect((await findings()).filter(({ rule }) => /-replace|unstable-/.test(rule))).toEqual([]);
    await plan.apply();
    expect(await workspace.valuesOf('core')).toEqual({ replicas: 2 });
    expect((await workspace.statusOf('computed')).version).toBe(1);

    expect(changed(await workspace.plan({ vars: { ...vars, spare: true } }))).toEqual(['helm_release.spare[0]']);
  }),
);

test.each([
  { engine: 'terraform', provider: '3.1.2', metadata: 'metadata' },
  { engine: 'tofu', provider: '2.17.0', metadata: 'metadata[0]' },
])('$engine with provider $provider: the advice from a plan alone holds too', options =>
  withWorkspace(options, async workspace => {
    const { metadata } = options;
    const core = `helm_release.core.${metadata}`;
    const files = {
      direct: reader('direct', `${core}.namespace`),
      'each["red"]': reader('each', `helm_release.tenant[each.key].${metadata}.name`, 'for_each = toset(["red"])'),
      behind_local: `${reader('behind_local', 'local.name')}locals { name = ${core}.name }\n`,
      from_module: reader('from_module', 'module.own.namespace'),
      late_read:
        configMap('late', `${core}.name`, 'var.namespace') +
        reader('late_read', 'data.kubernetes_config_map_v1.late.metadata[0].uid'),
    };
    const fileOf = label => (label === 'from_module' ? 'own/outputs.tf' : `${label.replace(/\[.*/, '')}.tf`);
    workspace.write({
      'main.tf': `${VARIABLES}${release('core', UPGRADED)}${call('own', './own')}
        ${release('tenant', `for_each = toset(["red"])\n${UPGRADED}`, 'each.key')}`,
      'own/main.tf': `${VARIABLES}variable "name" {}\n${release('this', UPGRADED, 'var.name')}`,
      'own/outputs.tf': `output "namespace" { value = helm_release.this.${metadata}.namespace }\n`,
      ...Object.fromEntries(Object.entries(files).map(([label, text]) => [`${label.replace(/\[.*/, '')}.tf`, text])),
    });
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    await workspace.init();
    await workspace.apply({ vars: { namespace: workspace.namespace, replicas: 1 } });

    const vars = { namespace: workspace.namespace, replicas: 2 };
    await workspace.plan({ vars });
    const { stdout } = await workspace.tfhelm(['check', 'plan.json', '--no-source', '--format', 'json']);
    const found = JSON.parse(stdout).findings.filter(({ rule }) => rule === 'needless-replace');
    const labelOf = ({ address }) => address.replace('terraform_data.', '');
    expect(found.map(labelOf).sort()).toEqual(Object.keys(files).sort());
    for (const finding of found) {
      const { from, to } = finding.suggestion;
      const file = fileOf(labelOf(finding));
      const text = workspace.read(file);
      const throughLocal = `${text.replace(from, 'local.early')}locals { early = ${to} }\n`;
      workspace.write({ [file]: finding.fix.includes('through a local') ? throughLocal : text.replace(from, to) });
    }

    const { json } = await workspace.plan({ vars });
    const changed = json.resource_changes.filter(({ change }) => change.actions.join() !== 'no-op');
    expect(changed.map(({ type }) => type)).toEqual(Array(3).fill('helm_release'));
  }),
);
