import { entries, releasePlan } from '../../support/releases';
import { findingsOf } from '../../support/rules';

const check = (after, change) => findingsOf(releasePlan({ after, ...change }), 'set-syntax');
const ESCAPE_VALUE = expect.stringContaining('replace(VALUE');
const set = (name, value, type) => ({ set: entries({ [name]: value }, type) });

test.each([
  set('a', 'x\\,y'),
  set('a', '{x,y}'),
  set('a', 'k=v'),
  set('a', 'example\\.com'),
  set('a', 'C:\\\\dir'),
  set('a', '[{"HTTP":80}]'),
  set('annotations.kubernetes\\.io/role', 'x'),
  set('annotations.kubernetes\\.io/ingress\\.class', 'x'),
  set('labels.team/name', 'x'),
  set('a', 'x,y', 'literal'),
  { set_list: entries({ a: ['x\\,y', 'z'] }) },
])('valid: %j', async after => expect(await check(after)).toEqual([]));

test.each([
  [set('a', 'x,y'), 'error', 'a key has no value', ESCAPE_VALUE],
  [set('a', '{{ .Name }}'), 'error', 'a key has no value', ESCAPE_VALUE],
  [{ values: ['a: 1'], ...set('a.b', '1') }, 'error', 'not a map', undefined],
  [set('a', 'x,y=${z}', 'string'), 'warning', 'split at a comma', ESCAPE_VALUE],
  [set('a', '\\d+'), 'warning', 'loses a backslash', ESCAPE_VALUE],
  [set('a', 'x,'), 'warning', 'last comma', ESCAPE_VALUE],
  [set('a', '{"k":1}'), 'warning', 'not as JSON', ESCAPE_VALUE],
  [{ set_list: entries({ a: ['x,y', 'z'] }) }, 'warning', 'an item', expect.stringContaining('for item in VALUE')],
  [{ set_list: entries({ a: [] }) }, 'warning', 'one empty string', undefined],
  [
    set('s.annotations.kubernetes.io/role', 'x'),
    'warning',
    'every dot',
    'name = "s.annotations.kubernetes\\\\.io/role"',
  ],
  [
    set('annotations.kubernetes\\.io/ingress.class', 'x'),
    'warning',
    'nested maps',
    'name = "annotations.kubernetes\\\\.io/ingress\\\\.class"',
  ],
  [set('a.b', '1', 'literal'), 'warning', 'top-level key', undefined],
])('invalid: %j', async (after, severity, words, snippet) => {
  const findings = await check(after);
  expect(findings).toMatchObject([{ severity, message: expect.stringContaining(words) }]);
  expect(findings[0].snippet).toEqual(snippet);
});

test.each([
  ['set_sensitive', 'qx,zv'],
  ['set_sensitive', 'qx,zv=jw'],
  ['set', 'qx\\zv'],
])('no piece of the %s value %s is shown', async (argument, value) => {
  const findings = await check({ [argument]: entries({ a: value }) });
  expect(findings).toMatchObject([{ snippet: 'value = replace(VALUE, "/[\\\\\\\\,{]/", "\\\\$0")' }]);
  expect(JSON.stringify(findings)).not.toMatch(/qx|zv|jw/);
});

test('an unknown value is taken to parse', async () => {
  expect(await check({ set: [{ name: 'a' }] }, { unknown: { set: [{ value: true }] } })).toEqual([]);
});
