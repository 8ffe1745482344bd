import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { create } from 'tar';
import { analyze } from '../../src/commands/analyze';
import { chartFiles, chartFolder, standInHelm, upgradePlan, withoutHelm } from '../support/charts';
import { CLI, folderWith } from '../support/cli';

const charts = chartFolder({}, {});
const quiet = standInHelm('');
const chartAnalysis = (release, options = {}, source = undefined) =>
  analyze(JSON.stringify(upgradePlan(release)), {
    source,
    charts: { directories: [charts], env: { PATH: quiet }, ...options },
  });
const reasonsOf = async (...args) =>
  (await chartAnalysis(...args)).notChecked
    .filter(({ subject }) => subject === 'helm_release.app')
    .map(({ reason }) => reason);

describe('finding charts', () => {
  test.each([
    ['an OCI reference', { chart: 'oci://example.com/charts/app', repository: null }],
    ["a repository's name", { chart: 'stable/app', repository: null }],
    ["an archive's URL", { chart: 'https://example.com/app-2.0.0.tgz?x=1', repository: null, version: null }],
    ['a version with a v', { version: 'v2.0.0' }],
  ])('by %s', async (_, after) => {
    expect(await reasonsOf({ after })).toEqual([]);
  });

  test('by what Chart.yaml says, in an archive of any name, among other files', async () => {
    const folder = folderWith({ 'junk.tgz': 'no archive', 'deep/Chart.yaml/x': '', ...chartFiles({ folder: 'a/b' }) });
    create({ sync: true, gzip: true, cwd: charts, file: join(folder, 'deep', 'other.tgz') }, ['app-2.0.0']);
    expect(await reasonsOf({}, { directories: [folder] })).toEqual([]);
  });

  test.each([
    ['a byte order mark and CRLF', text => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', text => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('saved with %s', async (_, save) => {
    const folder = folderWith({
      'Chart.yaml': save('name: app\nversion: 2.0.0\n'),
      'values.yaml': save('args:\n- a\n'),
      'templates/a.yaml': '{{ toYaml .Values.args }}',
    });
    expect(
      (await chartAnalysis({ values: { args: [] }, actions: ['create'] }, withoutHelm(folder).charts)).findings,
    ).toMatchObject([{ rule: 'list-replaced' }]);
  });

  test.each([
    ['2.0.0', [], /edited in place/],
    ['1.0.0', [], /stood in for the old chart/],
    ['2.0.0', [charts], /^$/],
  ])('at a local path, now at %s, with %j', async (version, directories, expected) => {
    const root = folderWith({ 'main.tf': '', ...chartFiles({ folder: 'chart', version }) });
    const local = { chart: './chart', repository: null };
    expect(
      (await reasonsOf({ before: local, after: local, version }, { directories }, root))
        .filter(reason => reason.includes('chart'))
        .join(),
    ).toMatch(expected);
  });

  test("of an imported release, where the new side's chart is", async () => {
    const root = folderWith({ 'main.tf': '', ...chartFiles({ folder: 'charts/app' }) });
    const imported = { before: { chart: 'app', repository: null }, version: '1.0.0' };
    const local = { ...imported, after: { chart: './charts/app', repository: null } };
    expect((await reasonsOf(local, { directories: [] }, root)).join()).toContain('stood in for the old chart');
    const onlyNewChart = { directories: [join(charts, 'app-2.0.0')] };
    expect(await reasonsOf({ before: imported.before }, onlyNewChart)).toEqual([
      'the old chart app 1.0.0 was not found',
    ]);
  });

  test('a folder that does not exist is an error', async () => {
    await expect(chartAnalysis({}, { directories: [join(charts, 'absent')] })).rejects.toThrow(
      /cannot read the charts in .*: no such file/,
    );
  });
});

test.each([
  ['a missing chart', { version: '3.0.0' }, {}, 'the chart app 3.0.0 was not found'],
  ['a missing old chart', { metadata: { version: '0.9.0' } }, {}, 'the old chart app 0.9.0 was not found'],
  ['a range', { version: '~2.0' }, {}, 'exact chart version'],
  [
    'an unknown version',
    { after: { version: undefined }, unknown: { version: true } },
    {},
    'version is known only after the apply',
  ],
  [
    'a damaged chart',
    {},
    { directories: [chartFolder({}, { files: { 'values.yaml': 'a: [' } })] },
    'invalid values.yaml: at line 1',
  ],
  ['unknown values', { unknown: { values: true } }, {}, 'known only after the apply'],
  [
    'an unknown set value',
    { after: { set: [{ name: 'a' }] }, unknown: { set: [{ value: true }] } },
    {},
    'known only after the apply',
  ],
  ['a sensitive name', { sensitive: { name: true } }, {}, 'sensitive name'],
  [
    'a sensitive repository',
    { version: '3.0.0', sensitive: { repository: true } },
    { pull: true },
    'its address is sensitive',
  ],
  ['a post-renderer', { after: { postrender: { binary_path: 'kustomize' } } }, {}, 'postrender command is never run'],
  ['set_wo', { after: { set_wo_revision: 1 } }, {}, 'set_wo values are not in the plan'],
])('%s is not checked', async (_, release, options, reason) => {
  expect(await reasonsOf(release, options)).toEqual([expect.stringContaining(reason)]);
});

test.each([
  ['no helm', { env: { PATH: folderWith() } }, 'helm is not on PATH'],
  ['an old helm', { env: { PATH: standInHelm('', 'v3.12.3') } }, 'too old'],
  ['a helm that hangs', { timeoutSeconds: 0.001 }, 'did not finish within'],
])('%s is an error, whether or not a release changes', async (_, options, message) => {
  for (const actions of [['update'], ['no-op']]) {
    await expect(chartAnalysis({ actions }, options)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  }
});

test('a remedy names --charts only if it was not given', async () => {
  const remedies = async directories =>
    (await chartAnalysis({ version: '3.0.0' }, { directories })).notChecked.map(({ remedy }) => remedy).join();
  expect(await remedies(undefined)).toContain('--charts');
  expect(await remedies([charts])).not.toContain('--charts');
});

describe('running helm', () => {
  const logging = script => {
    const log = join(folderWith({ log: '' }), 'log');
    const PATH = standInHelm(
      `fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify({ args, input, env: process.env, pid: process.pid }) + '\\n'); ${script}`,
    );
    return {
      PATH,
      calls: () =>
        readFileSync(log, 'utf8')
          .split('\n')
          .slice(0, -1)
          .map(line => JSON.parse(line)),
    };
  };

  test('secrets go in by stdin alone, and what helm says of them never comes out', async () => {
    const { PATH, calls } = logging('console.error(input.toUpperCase()); process.exitCode = 1;');
    const after = {
      set_sensitive: [
        { name: 'token', value: 'canary-1' },
        { name: 'pin', value: '480912' },
      ],
      repository_password: 'canary-2',
    };
    const report = await chartAnalysis(
      { after, actions: ['create'] },
      { env: { PATH, KUBECONFIG: 'mine', HELM_KUBETOKEN: 'canary-3' } },
    );
    expect(calls().map(({ input }) => input)).toContain('{"token":"canary-1","pin":480912}');
    expect(JSON.stringify([report, calls().map(({ args, env }) => [args, env])])).not.toMatch(/canary|480912|"mine"/i);
    expect(report.notChecked).toMatchObject([{ reason: 'helm could not render its chart' }]);
  });

  test("a folder of the chart's name is rendered in place of the repository's chart", async () => {
    const { PATH, calls } = logging('');
    const root = folderWith({ 'main.tf': '', ...chartFiles({ folder: 'app', version: '2.0.0' }) });
    await chartAnalysis({ actions: ['create'] }, { env: { PATH } }, root);
    expect(calls().map(({ args }) => args.at(-1))).toEqual([join(root, 'app')]);
  });

  test('an upgrade takes two renders, though its chart has notes and switched-off uses of the cluster', async () => {
    const { PATH, calls } = logging('');
    const guarded =
      '{{ if .Values.on }}{{ uuidv4 }}{{ now }}{{ lookup "v1" "Secret" "a" "b" }}{{ .Capabilities.APIVersions.Has "a.io/v1" }}{{ end }}';
    const chart = { templates: { 'a.yaml': guarded, 'NOTES.txt': 'Welcome' } };
    await chartAnalysis({ metadata: { revision: 5 } }, { directories: [chartFolder(chart, chart)], env: { PATH } });
    expect(calls()).toHaveLength(2);
  });

  test('an API that only shapes a securityContext takes no further render', async () => {
    const { PATH, calls } = logging('');
    const chart = { templates: { 'a.yaml': 'securityContext: {{ .Capabilities.APIVersions.Has "a.io/v1" }}' } };
    await chartAnalysis({}, { directories: [chartFolder(chart, chart)], env: { PATH } });
    expect(calls()).toHaveLength(2);
  });

  test('a flag that this Helm does not know is left out', async () => {
    const { PATH, calls } = logging(`if (args.includes('--skip-schema-validation')) {
      console.error('Error: unknown flag: --skip-schema-validation');
      process.exitCode = 1;
    }`);
    const directories = [chartFolder({ files: { 'values.schema.json': '{}' } })];
    expect(await reasonsOf({ actions: ['delete'] }, { directories, env: { PATH } })).toEqual([]);
    expect(calls().map(({ args }) => args.includes('--skip-schema-validation'))).toEqual([true, false]);
  });

  test('a release that does not change is not rendered', async () => {
    const { PATH, calls } = logging('');
    expect(await reasonsOf({ actions: ['no-op'] }, { env: { PATH } })).toEqual([]);
    expect(calls()).toEqual([]);
  });

  test('a render that hangs is not checked', async () => {
    const PATH = standInHelm('setInterval(() => {}, 1000);');
    const release = { actions: ['create'], after: { set_wo_revision: 1 } };
    expect(await reasonsOf(release, { env: { PATH }, timeoutSeconds: 3 })).toEqual(['helm did not finish within 3 s']);
  });

  test('a damaged download does not enter the cache', async () => {
    const cache = folderWith();
    const { PATH } = logging("if (args[0] === 'pull') fs.writeFileSync(args[2].split('=')[1] + '/app.tgz', 'half');");
    expect(await reasonsOf({ version: '3.0.0' }, { pull: true, env: { PATH, TFHELM_CACHE: cache } })).toEqual([
      expect.stringContaining('could not be pulled'),
    ]);
    expect(readdirSync(cache)).toEqual([]);
  });

  test.each(['SIGINT', 'SIGTERM'])('%s during a pull leaves no helm and nothing in the cache', async signal => {
    const [cache, folder] = [folderWith(), folderWith()];
    // The helm holds a connection, which ends when it does.
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { PATH } = logging(`if (args[0] === 'pull') {
      process.on('SIGINT', () => {}).on('SIGTERM', () => {});
      fs.writeFileSync(args[2].split('=')[1] + '/app.tgz', 'half');
      require('node:net').connect(${server.address().port}, '127.0.0.1');
    }`);
    writeFileSync(join(folder, 'plan.json'), JSON.stringify(upgradePlan({ actions: ['create'] })));
    const child = spawn(process.execPath, [CLI, 'check', 'plan.json', '--pull'], {
      cwd: folder,
      env: { PATH, TFHELM_CACHE: cache },
    });
    const [connection] = await once(server, 'connection');
    server.close();
    const helmEnded = once(connection.resume(), 'close');
    child.kill(signal);
    expect(await once(child, 'exit')).toEqual([null, signal]);
    expect(readdirSync(cache)).toEqual([]);
    await helmEnded;
  });
});
