import { folderWith } from '../../support/cli';
import { configured, planOf, releaseChange, resourceChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';
import { argocd, dependencies, replaced, reportWithSource } from '../../support/scenario';

const NAMESPACE = 'helm_release.argocd.metadata.namespace';
const NAME = 'helm_release.argocd.metadata.name';
const check = plan => findingsOf(plan, 'needless-replace');

/** helm_release.pdb reads `references` in `argument`, which was `old`. */
function planFor({
  argument = 'namespace',
  references = [NAMESPACE],
  old = 'platform',
  cause = argocd(),
  pdb = {},
  others = [],
  ...sections
}) {
  return planOf([cause, replaced('helm_release.pdb', argument, old, pdb), ...others], {
    module: {
      resources: [configured('helm_release.argocd'), configured('helm_release.pdb', { [argument]: references })],
    },
    prior_state: dependencies({ 'helm_release.pdb': ['helm_release.argocd', ...others.map(({ address }) => address)] }),
    ...sections,
  });
}

const relevant = (...fields) =>
  fields.map(field => ({ resource: 'helm_release.argocd', attribute: ['metadata', field] }));
const renamedPet = resourceChange('random_pet.it', ['delete', 'create'], {
  before: { id: 'otter', length: 1 },
  after: { length: 2 },
  after_unknown: { id: true },
  replace_paths: [['length']],
});

test.each([
  ['a direct reference', {}, 'certain', 'helm_release.argocd.namespace'],
  [
    'provider 2',
    { cause: argocd({ provider: 2 }), references: ['helm_release.argocd.metadata[0].namespace'] },
    'certain',
    'helm_release.argocd.namespace',
  ],
  [
    'id inside other text',
    { argument: 'name', references: ['helm_release.argocd.id'], old: 'argocd-pdb' },
    'likely',
    'helm_release.argocd.name',
  ],
  [
    'an unchanged variable beside it',
    { argument: 'name', references: [NAME, 'var.tier'], old: 'argocd-web', variables: { tier: { value: 'web' } } },
    'likely',
    'helm_release.argocd.name',
  ],
  [
    'a splat that loses the field',
    { references: ['helm_release.argocd.metadata'] },
    'likely',
    'helm_release.argocd.namespace',
  ],
  [
    'a local',
    { references: ['local.ns'], relevant_attributes: relevant('namespace', 'revision') },
    'likely',
    'helm_release.argocd.namespace',
  ],
  [
    'a local in a format without relevant_attributes',
    { references: ['local.ns'] },
    'likely',
    'helm_release.argocd.namespace',
  ],
  [
    'a cause that is renamed in the same namespace',
    { cause: argocd({ actions: ['delete', 'create'], after: { name: 'new' } }) },
    'certain',
    'helm_release.argocd.namespace',
  ],
])('is raised for %s', async (_, fields, confidence, to) => {
  expect(await check(planFor(fields))).toMatchObject([
    {
      severity: 'error',
      address: 'helm_release.pdb',
      confidence,
      suggestion: { to },
      cause: { address: 'helm_release.argocd' },
    },
  ]);
});

test.each([
  [
    'a namespace that really moves',
    { cause: argocd({ actions: ['delete', 'create'], after: { namespace: 'elsewhere' } }) },
  ],
  ['a reference that is new', { old: 'apps' }],
  ['a rename in the same resource', { pdb: { after: { name: 'new' }, paths: [['name'], ['namespace']] } }],
  [
    'a changed variable beside it',
    { argument: 'name', references: [NAME, 'var.tier'], old: 'argocd-web', variables: { tier: { value: 'api' } } },
  ],
  [
    'the revision beside it',
    { argument: 'name', references: [NAME, 'helm_release.argocd.metadata.revision'], old: 'argocd-1' },
  ],
  [
    'the revision behind a local',
    { argument: 'name', references: ['local.n'], old: 'argocd-1', relevant_attributes: relevant('name', 'revision') },
  ],
  [
    'a new random name beside it',
    { argument: 'name', references: [NAME, 'random_pet.it.id'], old: 'argocd-otter', others: [renamedPet] },
  ],
  ['a taint', { pdb: { entry: { action_reason: 'replace_because_tainted' } } }],
])('is silent for %s', async (_, fields) => {
  expect(await check(planFor(fields))).toEqual([]);
});

test.each([
  ['web', 1],
  ['other', 1],
  ['api', 0],
])('a variable %s beside it in a map gives %i errors', async (tier, errors) => {
  const reader = resourceChange('null_resource.it', ['delete', 'create'], {
    before: { triggers: { a: 'argocd-web', b: 'other' } },
    after: { triggers: { b: 'other' } },
    after_unknown: { triggers: { a: true } },
    replace_paths: [['triggers']],
  });
  const module = { resources: [configured('null_resource.it', { triggers: [NAME, 'var.tier'] })] };
  expect(await check(planOf([argocd(), reader], { module, variables: { tier: { value: tier } } }))).toHaveLength(
    errors,
  );
});

test('a release that this plan deletes is not what a local reads', async () => {
  const others = [releaseChange({ address: 'helm_release.gone', actions: ['delete'] })];
  const relevant_attributes = [
    ...relevant('namespace'),
    { resource: 'helm_release.gone', attribute: ['metadata', 'namespace'] },
  ];
  expect(await check(planFor({ references: ['local.ns'], others, relevant_attributes }))).toMatchObject([
    { cause: { address: 'helm_release.argocd' } },
  ]);
});

test('says what comes back, and how it gets there', async () => {
  expect(await check(planFor({}))).toMatchObject([
    {
      cause: { message: 'helm_release.argocd changes its values, so its metadata is unknown until the apply' },
      details: ['namespace forces replacement, and will be "platform" again'],
      trace: [{ address: NAMESPACE }, { address: 'helm_release.pdb.namespace' }],
    },
  ]);
});

test('a likely finding without source says what it cannot see', async () => {
  expect(await check(planFor({ argument: 'name', references: [NAME], old: 'argocd-pdb' }))).toMatchObject([
    {
      details: [
        'name forces replacement, and will likely be "argocd-pdb" again',
        expect.stringContaining('if those have changed, the replacement is real'),
      ],
    },
  ]);
});

test('the advice names every unstable reference of the argument', async () => {
  const { findings } = await reportWithSource({ expression: `"\${${NAME}}.\${${NAMESPACE}}"`, old: 'argocd.platform' });
  expect(findings[0].fix).toContain('use helm_release.argocd.name and helm_release.argocd.namespace;');
});

test('the first plan on provider 3 is named as the cause', async () => {
  const cause = argocd({ before: { set_wo_revision: 1, set: [] }, after: { set_wo_revision: null, set: null } });
  expect((await check(planFor({ cause })))[0].cause.message).toContain('the move from Helm provider 2 to 3');
});

test('a chain of thousands has one cause, in whatever order the plan lists it', async () => {
  const links = Array.from({ length: 3000 }, (_, n) => [
    `helm_release.r${n}`,
    n === 0 ? 'helm_release.argocd' : `helm_release.r${n - 1}`,
  ]).reverse();
  const findings = await check(
    planOf([argocd(), ...links.map(([address]) => replaced(address, 'namespace', 'platform'))], {
      module: {
        resources: links.map(([address, previous]) =>
          configured(address, { namespace: [`${previous}.metadata.namespace`] }),
        ),
      },
    }),
  );
  expect(findings).toHaveLength(3000);
  expect(new Set(findings.map(({ cause, trace }) => `${cause.address} ${trace[0].address.split('.')[1]}`))).toEqual(
    new Set(['helm_release.argocd argocd']),
  );
});

describe('in a downloaded module', () => {
  const planWith = (outputs, old = 'platform') =>
    planOf(
      [
        releaseChange({ address: 'module.addon.helm_release.this', after: { timeout: 1 } }),
        replaced('helm_release.pdb', 'namespace', old),
      ],
      {
        module: {
          resources: [configured('helm_release.pdb', { namespace: ['module.addon.ns', 'module.addon'] })],
          module_calls: {
            addon: { source: 'acme/addon/helm', module: { resources: [configured('helm_release.this')], outputs } },
          },
        },
      },
    );
  const output = reference => ({ expression: { references: [reference] } });

  test('the caller is told how to keep the order', async () => {
    const [{ fix }] = await check(planWith({ ns: output('helm_release.this.metadata.namespace') }));
    expect(fix).toContain('["platform", module.addon.ns][0]');
  });

  test.each([
    ['a line that instances share', 'module.addon[each.key].ns'],
    ['a whole module', 'each.value.ns'],
  ])('no literal is offered for %s', async (_, expression) => {
    const plan = planOf(
      [
        releaseChange({ address: 'module.addon["a"].helm_release.this', after: { timeout: 1 } }),
        replaced('helm_release.pdb["a"]', 'namespace', 'platform'),
      ],
      {
        module: {
          resources: [
            {
              ...configured('helm_release.pdb', {
                namespace: expression.startsWith('each') ? [expression] : ['module.addon', 'each.key'],
              }),
              for_each_expression: { references: ['module.addon'] },
            },
          ],
          module_calls: {
            addon: {
              source: 'acme/addon/helm',
              module: {
                resources: [configured('helm_release.this')],
                outputs: { ns: output('helm_release.this.metadata.namespace') },
              },
            },
          },
        },
      },
    );
    const source = folderWith({
      'main.tf': `module "addon" {\n  source = "acme/addon/helm"\n}\nresource "helm_release" "pdb" {\n  for_each = module.addon\n  namespace = ${expression}\n}\n`,
      '.terraform/modules/modules.json': JSON.stringify({
        Modules: [{ Key: 'addon', Source: 'acme/addon/helm', Dir: '.terraform/modules/addon' }],
      }),
      '.terraform/modules/addon/main.tf':
        'resource "helm_release" "this" {}\noutput "ns" {\n  value = helm_release.this.metadata.namespace\n}\n',
    });
    const [{ fix }] = await findingsOf(plan, 'needless-replace', { source });
    expect(fix).toContain('take the namespace from the inputs that you give it, and add depends_on = [module.addon]');
  });

  test('no literal is offered for an output that may be text made from the field', async () => {
    const [{ fix }] = await check(planWith({ ns: output('helm_release.this.metadata.namespace') }, 'platform-jobs'));
    expect(fix).toContain('take the namespace from the inputs that you give it');
  });

  test('a stable output is preferred', async () => {
    const [{ fix }] = await check(
      planWith({
        ns: output('helm_release.this.metadata.namespace'),
        namespace: output('helm_release.this.namespace'),
      }),
    );
    expect(fix).toContain('use module.addon.namespace instead of module.addon.ns');
  });
});

test('a value that a provider makes anew is not said to come back the same', async () => {
  const change = {
    before: { keepers: 'argocd', hex: 'aac129bb' },
    after: {},
    after_unknown: { keepers: true, hex: true },
    replace_paths: [['keepers']],
  };
  const plan = planOf(
    [
      argocd(),
      resourceChange('random_id.suffix', ['delete', 'create'], change),
      replaced('terraform_data.reader', 'triggers_replace', 'aac129bb'),
    ],
    {
      module: {
        resources: [
          configured('random_id.suffix', { keepers: ['helm_release.argocd.metadata.name'] }),
          configured('terraform_data.reader', { triggers_replace: ['random_id.suffix.hex'] }),
        ],
      },
    },
  );
  expect((await check(plan)).map(({ details }) => details)).toEqual([
    ['keepers forces replacement, and will be "argocd" again'],
    ['triggers_replace forces replacement; it comes from random_id.suffix, which is only changed for the same reason'],
  ]);
});

test('two references get one fix', async () => {
  const pdb = replaced('helm_release.pdb', 'namespace', 'platform', {
    before: { name: 'argocd' },
    after: {},
    paths: [['name'], ['namespace']],
    unknown: { name: true, namespace: true },
  });
  const module = { resources: [configured('helm_release.pdb', { name: [NAME], namespace: [NAMESPACE] })] };
  expect(await check(planOf([argocd(), pdb], { module }))).toMatchObject([
    { fix: 'use helm_release.argocd.name and helm_release.argocd.namespace; the order of the apply stays the same' },
  ]);
});

test.each([[['forget', 'create']], [['create', 'forget']]])('%j is not called an uninstall', async actions => {
  const [{ message }] = await check(planFor({ pdb: { actions } }));
  expect(message).toBe('helm_release.pdb will be forgotten and installed again for nothing');
});

test('advice about several fields of a downloaded module is said once', async () => {
  const pdb = replaced('helm_release.pdb', 'namespace', 'platform', {
    before: { name: 'this' },
    after: {},
    paths: [['name'], ['namespace']],
    unknown: { name: true, namespace: true },
  });
  const output = field => ({ expression: { references: [`helm_release.this.metadata.${field}`] } });
  const addon = {
    resources: [configured('helm_release.this')],
    outputs: { a: output('name'), b: output('namespace') },
  };
  const module = {
    resources: [configured('helm_release.pdb', { name: ['module.addon.a'], namespace: ['module.addon.b'] })],
    module_calls: { addon: { source: 'acme/addon/helm', module: addon } },
  };
  const cause = releaseChange({ address: 'module.addon.helm_release.this', after: { timeout: 1 } });
  expect(await check(planOf([cause, pdb], { module }))).toMatchObject([
    {
      fix: 'module.addon is a downloaded module, so write ["this", module.addon.a][0] for the name and ["platform", module.addon.b][0] for the namespace, which stays known and keeps the order',
    },
  ]);
});

test('an index that the old value lacks is not taken for a changed variable', async () => {
  const plan = planOf([argocd(), replaced('helm_release.pdb[0]', 'name', 'argocd-pdb')], {
    module: {
      resources: [configured('helm_release.argocd'), configured('helm_release.pdb', { name: [NAME, 'count.index'] })],
    },
  });
  expect(await check(plan)).toMatchObject([{ address: 'helm_release.pdb[0]', confidence: 'likely' }]);
});
