import { configured, planOf, releaseChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';

const helm = fields => ({ name: 'helm', full_name: 'registry.terraform.io/hashicorp/helm', ...fields });

function check({ created = {}, providers = { helm: helm() } }) {
  const plan = planOf([
    releaseChange({ actions: ['delete'] }),
    releaseChange({
      address: 'module.shop.helm_release.this["a"]',
      actions: ['create'],
      after: { name: 'app', ...created },
    }),
  ]);
  return findingsOf({ ...plan, configuration: { ...plan.configuration, provider_config: providers } }, 'missing-moved');
}

test.each([
  ['one provider', undefined, 'error'],
  [
    'a provider that a module inherits',
    { helm: helm(), 'module.shop:helm': helm({ module_address: 'module.shop' }) },
    'error',
  ],
  ['two providers', { helm: helm(), 'helm.east': helm({ alias: 'east' }) }, 'warning'],
])('with %s', async (_, providers, severity) => {
  expect(await check({ providers })).toMatchObject([
    {
      severity,
      address: 'module.shop.helm_release.this["a"]',
      snippet: 'moved {\n  from = helm_release.app\n  to   = module.shop.helm_release.this["a"]\n}',
    },
  ]);
});

test.each([{ name: 'other' }, { namespace: 'other' }, { namespace: undefined }])(
  'is silent when the new release has %j',
  async created => {
    expect(await check({ created })).toEqual([]);
  },
);

describe('with a provider for each cluster', () => {
  const provider = config_context => helm({ expressions: { kubernetes: { constant_value: { config_context } } } });
  const change = (cluster, key, action) =>
    releaseChange({
      address: `helm_release.${cluster}["${key}"]`,
      actions: [action],
      before: { name: 'app' },
      after: { name: 'app' },
      entry: { index: key },
    });

  function check(...changes) {
    const resources = ['east', 'west'].map(cluster => ({
      ...configured(`helm_release.${cluster}`),
      provider_config_key: `helm.${cluster}`,
    }));
    const plan = planOf(changes, { module: { resources } });
    plan.configuration.provider_config = { 'helm.east': provider('east'), 'helm.west': provider('west') };
    return findingsOf(plan, 'missing-moved');
  }

  test('a release that goes from one cluster to the other is not reported', async () => {
    expect(await check(change('east', 'a', 'delete'), change('west', 'a', 'create'))).toEqual([]);
  });

  test('an install is paired with the uninstall in its own cluster', async () => {
    expect(
      await check(change('east', 'a', 'delete'), change('west', 'a', 'delete'), change('west', 'b', 'create')),
    ).toMatchObject([{ severity: 'error', snippet: expect.stringContaining('from = helm_release.west["a"]') }]);
  });
});

describe('replacements', () => {
  const instance = (index, before, after) =>
    releaseChange({
      address: `helm_release.app[${index}]`,
      actions: after ? ['delete', 'create'] : ['delete'],
      before: { name: before },
      after: { name: after },
      entry: { index },
    });
  const check = (...releases) => findingsOf(planOf(releases), 'missing-moved');

  test('that shift releases down a count are reported where each arrives', async () => {
    const findings = await check(instance(0, 'a', 'b'), instance(1, 'b', 'c'), instance(2, 'c'));
    expect(findings).toMatchObject(
      [0, 1].map(index => ({
        severity: 'error',
        address: `helm_release.app[${index}]`,
        fix: expect.stringContaining('for_each'),
      })),
    );
    expect(findings.map(({ snippet }) => snippet)).toEqual([undefined, undefined]);
  });

  test('that keep their names, or take free ones, are not', async () => {
    expect(await check(instance(0, 'a', 'a'), instance(1, 'b', 'd'), instance(2, 'c'))).toEqual([]);
  });
});

test('a release that a replacement only forgets is not said to be uninstalled', async () => {
  const plan = planOf([
    releaseChange({ actions: ['forget', 'create'], after: { name: 'shop' } }),
    releaseChange({ address: 'helm_release.new', actions: ['create'], after: { name: 'app' } }),
  ]);
  expect(await findingsOf(plan, 'missing-moved')).toEqual([]);
});
