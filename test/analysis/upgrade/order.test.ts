import { DependencyGraph } from '../../../src/analysis/upgrade/plan/dependency-graph';
import { orderOf } from '../../../src/analysis/upgrade/plan/order';
import { openSource } from '../../../src/terraform/config/open';
import { parsePlan } from '../../../src/terraform/plan/parse';
import { folderWith } from '../../support/cli';
import { configured, planOf, resourceChange } from '../../support/plans';

/** When the first of the addresses is applied, seen from the second. */
function order(module, addresses, { actions = [['create'], ['create']], stage = 'objects', files } = {}) {
  const changes = addresses.map((address, position) =>
    resourceChange(address, actions[position], { before: {}, after: {} }),
  );
  const plan = parsePlan(JSON.stringify(planOf(changes, { module })));
  const graph = new DependencyGraph(plan, files && openSource(folderWith(files), {}));
  const [first, second] = addresses.map(address => plan.byAddress.get(address));
  return orderOf(graph, { resource: first, stage }, { resource: second, stage: 'objects' });
}

const [A, B] = ['terraform_data.a', 'terraform_data.b'];
const reading = (address, ...references) => configured(address, { input: references });
const call = (module, fields = {}) => ({ module_calls: { m: { source: './m', module, ...fields } } });

test.each([
  ['nothing', { resources: [configured(A), configured(B)] }, [A, B], 'parallel'],
  ['a reference', { resources: [configured(A), reading(B, `${A}.id`, A)] }, [A, B], 'before'],
  ['one the other way', { resources: [reading(A, B), configured(B)] }, [A, B], 'after'],
  [
    'a data source between',
    { resources: [configured(A), reading('data.x.y', A), reading(B, 'data.x.y.z', 'data.x.y')] },
    [A, B],
    'before',
  ],
  ['a local without source', { resources: [configured(A), reading(B, 'local.x')] }, [A, B], 'unknown'],
  [
    "a module's depends_on",
    { resources: [configured(A)], ...call({ resources: [configured(B)] }, { depends_on: [A] }) },
    [A, `module.m["k"].${B}`],
    'before',
  ],
  [
    'a variable',
    {
      resources: [configured(A)],
      ...call({ resources: [reading(B, 'var.x')] }, { expressions: { x: { references: [A] } } }),
    },
    [A, `module.m.${B}`],
    'before',
  ],
  [
    'a variable that it does not read',
    {
      resources: [configured(A)],
      ...call({ resources: [configured(B)] }, { expressions: { x: { references: [A] } } }),
    },
    [A, `module.m.${B}`],
    'parallel',
  ],
  [
    'a whole module',
    { resources: [configured(B, {}, { depends_on: ['module.m'] })], ...call({ resources: [configured(A)] }) },
    [`module.m.${A}`, B],
    'before',
  ],
  [
    'an output',
    {
      resources: [reading(B, 'module.m.o', 'module.m')],
      ...call({ resources: [configured(A)], outputs: { o: { expression: { references: [A] } } } }),
    },
    [`module.m.${A}`, B],
    'before',
  ],
  [
    'an output of something else',
    {
      resources: [reading(B, 'module.m.o', 'module.m')],
      ...call({ resources: [configured(A)], outputs: { o: { expression: { constant_value: 1 } } } }),
    },
    [`module.m.${A}`, B],
    'parallel',
  ],
  [
    'an output of an instance whose key is the name of another output',
    {
      resources: [reading(B, 'module.m["url"].id', 'module.m["url"]')],
      ...call(
        { resources: [configured(A)], outputs: { id: { expression: { references: [A] } }, url: { expression: {} } } },
        { for_each_expression: { constant_value: { url: 1 } } },
      ),
    },
    [`module.m["url"].${A}`, B],
    'before',
  ],
])('ordered by %s', (_, module, addresses, expected) => {
  expect(order(module, addresses)).toBe(expected);
});

test('the source shows the way through a local', () => {
  const files = { 'main.tf': `locals { x = ${A}.id }\nresource "terraform_data" "b" { input = local.x }\n` };
  expect(order({ resources: [configured(A), reading(B, 'local.x')] }, [A, B], { files })).toBe('before');
});

test.each([
  [['delete', 'create'], 'before'],
  [['create', 'delete'], 'after'],
])('the destruction in %j comes %s what the resource depends on', (replacement, expected) => {
  expect(
    order({ resources: [reading(A, B), configured(B)] }, [A, B], {
      actions: [replacement, ['update']],
      stage: 'uninstall',
    }),
  ).toBe(expected);
});
