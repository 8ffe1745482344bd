import fc from 'fast-check';
import { coalesce, defaultsOf, overridesOf, withReusedValues } from '../../../src/chart/values/coalesce';

const chart = (values, subcharts = []) => ({
  name: 'app',
  version: '1.0.0',
  appVersion: '',
  files: new Map(),
  values,
  subcharts,
});
const use = (name, inner, declaration) => ({
  key: name,
  declaration: { name, ...declaration },
  chart: { ...inner, name },
});
const parentOf = (declaration, values = {}) =>
  chart(values, [use('db', chart({ port: 1, global: { zone: 'own' } }), declaration)]);

test.each([
  ['maps merge', { a: { b: 1, c: 2 } }, { a: { b: 3 } }, { a: { b: 3, c: 2 } }],
  ['lists replace', { a: [1, 2] }, { a: [3] }, { a: [3] }],
  ['null deletes a default, and otherwise stays', { a: { b: 1 } }, { a: { b: null, c: null } }, { a: { c: null } }],
  ['a scalar replaces a map', { a: { b: 1 } }, { a: 'x' }, { a: 'x' }],
])('%s', (_, defaults, values, expected) => {
  expect(coalesce(chart(defaults), values)).toEqual(expected);
});

test.each([
  ["the parent's global wins", {}, { global: { zone: 'top' } }, { port: 1, global: { zone: 'top' } }],
  ["null reaches a subchart's default", {}, { db: { port: null } }, { global: { zone: 'own' } }],
  ['a condition disables', { condition: 'none,db.enabled' }, { db: { enabled: false } }, { enabled: false }],
  ['a tag disables', { tags: ['data'] }, { tags: { data: false } }, undefined],
  [
    'a condition outranks a tag',
    { condition: 'on', tags: ['data'] },
    { on: true, tags: { data: false } },
    { port: 1, global: { zone: 'own' } },
  ],
])('%s', (_, declaration, values, expected) => {
  expect(coalesce(parentOf(declaration), values).db).toEqual(expected);
});

test.each([
  [{}, undefined],
  [{ tags: { data: true } }, { port: 1, global: { zone: 'own' } }],
])("a subchart's own tags count under %j", (values, expected) => {
  const top = chart({}, [use('stack', parentOf({ tags: ['data'] }, { tags: { data: false } }))]);
  expect(coalesce(top, values).stack.db).toEqual(expected);
});

test('overrides coalesce to the same values', () => {
  const { tree } = fc.letrec(tie => ({
    tree: fc.dictionary(
      fc.constantFrom('a', 'b', 'c'),
      fc.oneof({ maxDepth: 3 }, fc.constantFrom(1, 2, null, [1]), tie('tree')),
      { noNullPrototype: true },
    ),
  }));
  fc.assert(
    fc.property(tree, tree, tree, tree, (defaults, inner, values, innerValues) => {
      const parent = chart(defaults, [use('db', chart(inner))]);
      const all = { ...values, db: innerValues };
      expect(coalesce(parent, overridesOf(all, defaultsOf(parent)))).toEqual(coalesce(parent, all));
    }),
    { seed: 5, numRuns: 300 },
  );
});

test("reuse_values drops the new chart's overrides of a subchart's defaults", () => {
  const db = use('db', chart({ kept: 'own', given: 'own', image: { tag: 'own' }, removed: 'own' }));
  const after = chart({ db: { kept: 'new', given: 'new', image: { tag: 'new' }, removed: null, added: 'new' } }, [db]);
  const old = { chart: chart({ db: { kept: 'old' } }), values: {} };
  const reused = withReusedValues({ chart: after, values: { db: { given: 'user' } } }, old);
  expect(coalesce(reused.chart, reused.values)).toEqual({
    db: { kept: 'old', given: 'user', image: { tag: 'own' }, removed: 'own', global: {} },
  });
});
