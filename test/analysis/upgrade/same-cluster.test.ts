import { isSameCluster } from '../../../src/analysis/upgrade/plan/same-cluster';
import { createEvaluator } from '../../../src/helm/evaluator';
import { openSource } from '../../../src/terraform/config/open';
import { parsePlan } from '../../../src/terraform/plan/parse';
import { folderWith } from '../../support/cli';
import { configured, planOf, resourceChange } from '../../support/plans';

/** Whether the releases of two module instances share a cluster, under OpenTofu's provider with `for_each`. */
function shareCluster(passed, contexts, { hasSource = true, host = null } = {}) {
  const addresses = ['a', 'b'].map(key => `module.team["${key}"].helm_release.app`);
  const module = { resources: [{ ...configured('helm_release.app'), provider_config_key: 'helm.by_team' }] };
  const json = planOf(
    addresses.map(address => resourceChange(address, ['create'], { after: {} })),
    { module: { module_calls: { team: { source: './team', module } } } },
  );
  const expressions = { kubernetes: { references: ['each.value'] } };
  json.configuration.provider_config = { 'helm.by_team': { name: 'helm', alias: 'by_team', expressions } };
  const files = {
    'main.tf': `provider "helm" {
        alias      = "by_team"
        for_each   = ${JSON.stringify(contexts)}
        kubernetes = { config_context = each.value, host = ${JSON.stringify(host)} }
      }
      module "team" {
        source    = "./team"
        for_each  = { a = 1, b = 2 }
        providers = { helm = ${passed} }
      }\n`,
    'team/main.tf': 'resource "helm_release" "app" {}\n',
  };
  const plan = parsePlan(JSON.stringify(json));
  const evaluator = createEvaluator(plan, hasSource ? openSource(folderWith(files), {}) : undefined);
  return isSameCluster(evaluator, ...addresses.map(address => plan.byAddress.get(address)));
}

test.each([
  ['one instance', 'helm.by_team["a"]', { a: 'eu', b: 'us' }, true],
  ['two instances with one context', 'helm.by_team[each.key]', { a: 'eu', b: 'eu' }, true],
  ['two instances with two contexts', 'helm.by_team[each.key]', { a: 'eu', b: 'us' }, false],
])('%s of a provider', (_, passed, contexts, expected) => {
  expect(shareCluster(passed, contexts)).toBe(expected);
});

test('one host is one cluster, whatever the contexts', () => {
  const host = 'https://cluster.example.test';
  expect(shareCluster('helm.by_team[each.key]', { a: 'admin', b: 'ci' }, { host })).toBe(true);
});

test('without source, the instance is not known', () => {
  expect(shareCluster('helm.by_team["a"]', { a: 'eu' }, { hasSource: false })).toBeUndefined();
});
