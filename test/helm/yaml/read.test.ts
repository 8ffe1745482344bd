import fc from 'fast-check';
import { readYaml } from '../../../src/helm/yaml/read';

// What is accepted, and as what, was observed with Helm 3.19.
test.each([
  ['booleans of YAML 1.1', 'a: [y, Yes, ON, n, off, tRUE]', { a: [true, true, true, false, false, 'tRUE'] }],
  ['integers', 'a: [1_000, 0b11, 0o17, 0755, -0x1f, +1]', { a: [1000, 3, 15, 493, -31, 1] }],
  ['floats', 'a: [08, 1e3, .5, 1., 9007199254740993]', { a: [8, 1000, 0.5, 1, 9007199254740992] }],
  [
    'what stays a string',
    'a: [1:30, 2001-01-01, 1e999, _1, 1.2.3, 0xFFFFFFFFFFFFFFFFF]',
    { a: ['1:30', '2001-01-01', '1e999', '_1', '1.2.3', '0xFFFFFFFFFFFFFFFFF'] },
  ],
  [
    'typed keys',
    'on: 1\n0x10: 2\n1.50: 3\n1000000.0: 4\n123456789.5: 5',
    { true: 1, 16: 2, 1.5: 3, '1e+06': 4, '1.2345679e+08': 5 },
  ],
  ['tags', "a: !!str 1\nb: !!int '3'\nc: !!binary aGk=\nd: !foo 1", { a: '1', b: 3, c: 'hi', d: '1' }],
  ['a repeated key', 'a: {b: 1}\na: {c: 2}', { a: { c: 2 } }],
  ['a merge key, in document order', 'a: 1\n<<: {a: 2, b: 2}\nb: 3', { a: 2, b: 3 }],
  ['a list of merges', '<<: [{a: 1}, {a: 2, b: 2}]', { a: 1, b: 2 }],
  ['a quoted merge key', "'<<': {a: 1}", { '<<': { a: 1 } }],
  ['an alias as a key', 'a: &b 1\n*b: 2', { a: 1, 1: 2 }],
  ['the first document only', '# c\n---\na: 1\n---\nb: [', { a: 1 }],
  ['an empty first document', '---\n---\na: 1', null],
  ['comments alone', '# nothing\n', null],
  ['a BOM and CRLF', '\uFEFFa: |\r\n  x\r\n  y\r\nb: 1\r\n', { a: 'x\ny\n', b: 1 }],
  ['a block scalar without a last line end', 'a: |\n  foo', { a: 'foo' }],
  [
    'a bracket that closes at the margin',
    'x:\n  a: [\n    1,\n  ]\n  b: {\n  c: 1\n}\n',
    { x: { a: [1], b: { c: 1 } } },
  ],
  ['the same after a document marker', '---\na: [\n1]\nb:\n|\n x\n', { a: [1], b: 'x\n' }],
  ['a quoted string that goes on at the margin', 'x:\n  - a: "foo\nbar"\n    b: 1\n', { x: [{ a: 'foo bar', b: 1 }] }],
  [
    'quotes and brackets inside other scalars',
    'a: |\n  "[\n  x\nb: c\n  "d\ne: [\n1]\n',
    { a: '"[\nx\n', b: 'c "d', e: [1] },
  ],
  ['a comment that touches a value', 'a: "x"#c\nb: [1]#c\n', { a: 'x', b: [1] }],
  ['a value that looks like a tag', 'a: !p[4ss\nb: 1', { a: '', b: 1 }],
  ['an escaped apostrophe', 'a: "\\\'"', { a: "'" }],
  ['lines left of the top level, which are ignored', '  a: 1\nb: 2\n', { a: 1 }],
  ['JSON indented with tabs', '{"a":1,\n\t"b":2}', { a: 1, b: 2 }],
])('reads %s', (_, text, value) => {
  expect({ ...readYaml(text), hasRepeatedKey: undefined }).toEqual({ value });
});

test.each([
  ['a: 1\na: 2', true],
  ['a: [{b: 1, b: 2}]', true],
  ['a: 1\n<<: {a: 2}', true],
  ['a: {a: 1}\nconstructor: 2', undefined],
])('tells whether %j sets a key twice', (text, expected) => {
  expect(readYaml(text).hasRepeatedKey).toBe(expected);
});

test.each([
  ['a: 1\nb: hunter2: c', 2, 11, /indentation/],
  ['a:\n\t- hunter2', 2, 1, /tab/],
  ['a: 1\n\t\nb: hunter2', 2, 1, /tab/],
  ['a: "hunter2', 1, 12, /never closed/],
  ['a: "\\/hunter2"', 1, 5, /escape/],
  ['a: *hunter2', 1, 4, /no anchor/],
  ['a: &hunter2 [*hunter2]', 1, 14, /no anchor/],
  ['a: !hunter2!x 1', 1, 14, /syntax/],
  ['a: [hunter2?x]', 1, 12, /syntax/],
  ['a: {{ hunter2 }}', 1, 7, /key is null, a list or a map/],
  ['~: hunter2', 1, 1, /key is null/],
  ['<<: hunter2', 1, 1, /merge key/],
  ['a: !!int hunter2', 1, 4, /tag/],
  ['a: {hunter2\n  b: 1}', 1, 5, /syntax/],
  ['a: .inf', 1, 4, /infinite/],
  ['a: 1 # \u0007', 1, 8, /control/],
  ['x:\n  a: [\n1, *hunter2]', 3, 4, /no anchor/],
])('refuses %j with a position and no content', (text, line, column, problem) => {
  const result = readYaml(text);
  expect(result).toEqual({ fault: { line, column, problem: expect.stringMatching(problem) } });
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test('__proto__ is a key like any other', () => {
  expect(JSON.stringify(readYaml('__proto__: {a: 1}\nb:\n  <<: {__proto__: 2}').value)).toBe(
    '{"__proto__":{"a":1},"b":{"__proto__":2}}',
  );
});

test('nesting is limited, through aliases too', () => {
  const nested = (depth, inner = '1') => '['.repeat(depth) + inner + ']'.repeat(depth);
  expect(readYaml(nested(100)).fault).toBeUndefined();
  for (const text of [nested(101), nested(100_000), `a: &a ${nested(60)}\nb: ${nested(60, '*a')}`]) {
    expect(readYaml(text).fault.problem).toMatch(/100 levels/);
  }
});

test('aliases cannot blow a text up', () => {
  const laughs = Array.from(
    { length: 30 },
    (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}, *l${level}]`,
  );
  expect(readYaml(['l0: &l0 x', ...laughs].join('\n')).fault.problem).toMatch(/nearly all/);
  expect(readYaml(`a: &a ${'x'.repeat(100_000)}\nb: [${'*a,'.repeat(1000)}]`).fault.problem).toMatch(/million/);
});

test('any text gives a value or a fault', () => {
  const token = fc.constantFrom(
    ...'a 1 : - ? [ ] { } , " \' # | > & * ! \\ % << --- ... &x *x'.split(' '),
    ' ',
    '  ',
    ': ',
    '\n',
    '\r\n',
    '\t',
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 25, size: 'max' }), tokens => {
      const { value, fault } = readYaml(tokens.join(''));
      return (value === undefined) !== (fault === undefined);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
