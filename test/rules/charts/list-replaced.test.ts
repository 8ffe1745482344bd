import { chartFolder, upgradePlan, withoutHelm } from '../../support/charts';
import { findingsOf } from '../../support/rules';

/** Each argument is what one key holds: the old and new default, and the old and new value. */
function check(oldDefault, newDefault, old, fresh, template = '{{ toYaml .Values.jobs }}') {
  const charts = chartFolder(
    ...[oldDefault, newDefault].map(jobs => ({ values: { jobs }, templates: { 'a.yaml': template } })),
  );
  return findingsOf(
    upgradePlan({ old: { jobs: old }, values: { jobs: fresh, other: 1 } }),
    'list-replaced',
    withoutHelm(charts),
  );
}
const [nodes, pods, mine] = ['nodes', 'pods', 'mine'].map(name => ({ job_name: name }));

test.each([
  ['you set the list', [nodes, pods], [nodes, pods], undefined, [mine], 'hides nodes and pods'],
  ['you empty it', [nodes], [nodes], undefined, [], 'hides nodes'],
  ['you take an item out', [nodes, pods], [nodes, pods], [nodes, pods], [nodes], 'hides pods'],
  ['the chart adds an item', [nodes], [nodes, pods], [mine], [mine], 'hides pods'],
  ['a blank item has a neighbour', [], [{ name: null }, pods], [mine], [mine], 'hides pods'],
  ['the chart adds a flag', ['-v'], ['-v', '--tls=on'], ['-v'], ['-v'], 'hides "--tls=on"'],
  ['the chart adds a line', 'a\nb\n', 'a\nb\nc\n', 'a\nx\n', 'a\nx\n', 'adds "c"'],
  ['the chart gains a default text', '', 'b', 'a\n', 'a\n', 'adds "b"'],
])('raised when %s', async (_, oldDefault, newDefault, old, fresh, text) => {
  const findings = await check(oldDefault, newDefault, old, fresh);
  expect(findings.map(({ message, details }) => `${message} ${details[0]}`)).toEqual([expect.stringContaining(text)]);
});

test.each([
  ['the item was hidden already', [nodes], [{ ...nodes, interval: '5s' }], [mine], [mine, pods]],
  ['you only add and reorder', [nodes, pods], [nodes, pods], undefined, [mine, pods, nodes]],
  ['you change an item', [nodes], [nodes], undefined, [{ ...nodes, interval: '5s' }]],
  ['you change a flag', ['--level=info'], ['--level=info'], undefined, ['--level=debug']],
  [
    'you replace a sample host',
    [{ host: 'chart-example.local' }],
    [{ host: 'chart-example.local' }],
    undefined,
    [{ host: 'app.corp' }],
  ],
  ['you fill in an item whose name is null', [{ name: null }], [{ name: null, bucket: '' }], [mine], [mine]],
  ['you fill in an item whose name is empty', [{ name: '' }], [{ name: '' }], undefined, [mine]],
  ['pinned-default reports your copy of a list whose items change', [80], [443], [80], [80]],
  ['the default is empty', [], [], undefined, [mine]],
  ['you replace a text whose default stays', 'a\nb\n', 'a\nb\n', undefined, 'x\n'],
  ['your text has the new line', 'a\nb\n', 'a\nb\nc\n', 'a\n', 'a\nc\n'],
])('silent when %s', async (_, oldDefault, newDefault, old, fresh) => {
  expect(await check(oldDefault, newDefault, old, fresh)).toEqual([]);
});

test('silent for a list behind a switch that is off', async () => {
  expect(await check([nodes], [nodes], undefined, [mine], '{{ if .Values.on }}{{ .Values.jobs }}{{ end }}')).toEqual(
    [],
  );
});

test.each([
  ['list', [nodes], [nodes, pods]],
  ['text', 'a\nb\n', 'a\nb\nc\n'],
])('a copy of the old default %s gives one finding, which says to remove it', async (_, old, fresh) => {
  const charts = chartFolder(
    ...[old, fresh].map(jobs => ({ values: { jobs }, templates: { 'a.yaml': '{{ toYaml .Values.jobs }}' } })),
  );
  const plan = upgradePlan({ old: { jobs: old }, values: { jobs: old } });
  expect(await findingsOf(plan, 'list-replaced', withoutHelm(charts))).toMatchObject([
    { fix: expect.stringMatching(/^remove it/) },
  ]);
  expect(await findingsOf(plan, 'pinned-default', withoutHelm(charts))).toEqual([]);
});
