import { createIgnoreFilter } from '../../src/config/apply';
import { parseConfig } from '../../src/config/parse';
import { withIgnores } from '../../src/config/record';

const TODAY = '2027-01-05';
const found = { rule: 'set-syntax', severity: 'warning', address: 'helm_release.a["x"]' };
const ENTRY = `  - rule: set-syntax\n    address: helm_release.a["x"]\n    severity: warning\n    reason: Already there on ${TODAY}.\n`;
const OLD =
  "# top\nfail-on: note # why\n\nignore:\n  # about it\n  - rule: set-syntax\n    address: '*.b' # all\n    reason: why\n";

test.each([
  ['no file', undefined, `version: 1\nignore:\n${ENTRY}`],
  ['entries and comments', OLD, OLD + ENTRY],
  ['CRLF', OLD.replaceAll('\n', '\r\n'), (OLD + ENTRY).replaceAll('\n', '\r\n')],
  ['an empty list', 'ignore: []\n', `ignore:\n${ENTRY}`],
  ['an empty map', '{}\n', `ignore:\n${ENTRY}`],
  [
    'a list that is not indented',
    'ignore:\n- rule: set-syntax\n  address: b\n  reason: why\n',
    `ignore:\n- rule: set-syntax\n  address: b\n  reason: why\n${ENTRY.replace(/^ {2}/gm, '')}`,
  ],
])('with %s', (_, before, after) => {
  expect(withIgnores(before, [found], TODAY)).toBe(after);
});

test.each([
  '# keep\n',
  '---\n# keep\n',
  'ignore: # keep\n',
  'ignore:\n  # keep\nfail-on: note\n',
  'fail-on: note\n# keep\n',
  'ignore: [] # keep\n',
])('the comment in %j is kept', before => {
  const after = withIgnores(before, [found], TODAY);
  expect(after).toContain('# keep');
  expect(parseConfig(after, 'c.yaml').ignores).toHaveLength(1);
});

test('an entry covers its own finding and no other', () => {
  const odd = { ...found, address: 'helm_release.a["*: #x\\n"]' };
  const config = parseConfig(
    withIgnores(
      undefined,
      [
        { ...odd, unit: '1.10' },
        { ...odd, unit: '1.10' },
      ],
      TODAY,
    ),
    'c.yaml',
  );
  const others = [
    { ...odd, address: odd.address.replace('*', 'y') },
    { ...odd, severity: 'error' },
  ];
  expect(config.ignores).toHaveLength(1);
  expect(createIgnoreFilter(config, TODAY).apply([odd, ...others], '1.10').kept).toEqual(
    expect.arrayContaining(others),
  );
  expect(createIgnoreFilter(config, TODAY).apply([odd], '1.10').kept).toEqual([]);
  expect(createIgnoreFilter(config, TODAY).apply([odd], 'other').kept).toEqual([odd]);
});

test('an object whose name is hidden gets no entry', () => {
  expect(withIgnores(OLD, [{ ...found, object: 'Secret/(sensitive value)' }, found], TODAY)).toBe(OLD + ENTRY);
});
