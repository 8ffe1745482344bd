import { folderWith, tfhelm } from '../support/cli';
import { planOf, releaseChange } from '../support/plans';
import { entries } from '../support/releases';

const edited = releaseChange({
  address: 'helm_release.app["eu"]',
  before: { values: ['a: 1'], set_sensitive: entries({ p: 'old-secret' }) },
  live: { a: 1, p: '(sensitive value)' },
  after: { version: '2.0.0', values: ['a: "```\\e[2J"'], set_sensitive: entries({ p: 'new-secret' }) },
});
const broken = releaseChange({ address: 'helm_release.broken', after: { values: ['p: "new-secret'] } });
const still = releaseChange({ address: 'helm_release.still', actions: ['no-op'] });
const diff = (changes, ...flags) => tfhelm(['diff', '-', ...flags], { input: JSON.stringify(planOf(changes)) });

test('text has the chart, the values and a closing line', () => {
  expect(diff([edited, still])).toEqual({
    status: 0,
    stderr: '',
    stdout: [
      'helm_release.app["eu"]: update, app 1.0.0 -> 2.0.0',
      '  ~ a: 1 -> "```\\u001b[2J"',
      '  ~ p: (sensitive value) -> (sensitive value)',
      '',
      '2 value changes in 1 release.',
      '',
    ].join('\n'),
  });
});

test('no value can close the fence of markdown', () => {
  expect(diff([edited], '--format', 'markdown').stdout).toMatch(/^````diff\n~ a: 1 -> "```/m);
});

test('refused YAML gives its position and exit 1, and the other releases are compared', () => {
  const { status, stdout } = diff([broken, edited], '--format', 'json');
  expect(status).toBe(1);
  expect(stdout).not.toContain('-secret');
  expect(JSON.parse(stdout)).toMatchObject({
    formatVersion: 1,
    releases: [
      {
        address: 'helm_release.broken',
        changes: [],
        refusals: ['Helm refuses values[0] at line 1, column 15: a quote or bracket is never closed'],
      },
      { changes: [{ path: ['a'], kind: 'changed', before: 1 }, { path: ['p'] }] },
    ],
  });
});

test('--release narrows it, and --show-sensitive opens it', () => {
  const { status, stdout } = diff([broken, edited], '--release', '*["eu"]', '--show-sensitive');
  expect([status, stdout]).toEqual([0, expect.stringContaining('~ p: "old-secret" -> "new-secret"')]);
});

test('a glob that fits no release is an error, and one that fits an unchanged release is not', () => {
  expect(diff([still], '--release', 'helm_release.stil')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('Did you mean helm_release.still?'),
  });
  expect(diff([still], '--release', '*still')).toMatchObject({ status: 0, stdout: 'No release changes.\n' });
});

test('a glob that fits the address of one release and the name of another gives both', () => {
  const named = releaseChange({ address: 'helm_release.front', before: { name: 'eu-web' }, after: { name: 'eu-web' } });
  expect(diff([edited, named], '--release', '*eu*').stdout).toContain('in 2 releases');
});

test('a glob is not blamed while a plan that it may fit is unread', () => {
  const cwd = folderWith({ 'dev.json': JSON.stringify(planOf([still])), 'prod.json': '' });
  expect(tfhelm(['diff', '.', '--release', 'web'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^tfhelm: prod\.json: /),
  });
});

test("the plan's manifest gives the rendered objects", () => {
  const manifest = size =>
    JSON.stringify({
      'configmap/v1/app': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app' }, data: { size } },
    });
  const { stdout } = diff([releaseChange({ before: { manifest: manifest('S') }, after: { manifest: manifest('L') } })]);
  expect(stdout).toMatch(/Rendered objects:\n {2}~ ConfigMap app\n {2}~ +data\.size: .* -> "L"/);
});
