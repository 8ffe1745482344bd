// Follows the advice of the rules about whole releases, and sees the finding go and the values stay.
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { chartFiles, configMap } from '../../support/charts';
import { servePackaged } from '../support/packaged';
import { withWorkspace } from '../support/workspace.mjs';

const VALUES = { greeting: 'hello' };
const settings = (...lines) => ({ 'settings.yaml': configMap('greeting: {{ .Values.greeting }}', ...lines) });

/** `charts` are published in a repository. `configure` writes the release, with these arguments added or replaced. */
function withRelease({ charts = [], provider }, use) {
  return withWorkspace({ provider }, async workspace => {
    const repository = await servePackaged(typeof charts === 'function' ? charts(workspace) : charts);
    workspace.env.TFHELM_CACHE = join(workspace.dir, '..', 'cache');
    const configure = (overrides = {}, extra = '') => {
      const all = {
        name: 'app',
        namespace: workspace.namespace,
        create_namespace: true,
        repository: repository.url,
        chart: 'app',
        version: '1.0.0',
        wait: false,
        values: [JSON.stringify(VALUES)],
        ...overrides,
      };
      const lines = Object.entries(all).flatMap(([key, value]) =>
        value === undefined ? [] : `${key} = ${JSON.stringify(value)}`,
      );
      workspace.write({ 'main.tf': `resource "helm_release" "app" {\n${lines.join('\n')}\n${extra}\n}\n` });
    };
    const findings = async (...flags) => {
      await workspace.plan();
      const { stdout, stderr } = await workspace.tfhelm(['check', 'plan.json', '--format=json', ...flags]);
      expect(stderr).toBe('');
      return JSON.parse(stdout).findings;
    };
    const live = async (name = 'configmap/settings') =>
      JSON.parse(await workspace.kubectl('get', name, '-n', workspace.namespace, '-o=json'));
    try {
      configure();
      await workspace.init();
      await use({ workspace, repository, configure, findings, live });
    } finally {
      repository.close();
    }
  });
}

describe('render-refused', () => {
  const charts = [
    { templates: settings() },
    { version: '2.0.0', values: { tls: { on: false } }, templates: settings('tls: "{{ .Values.tls.on }}"') },
    { version: '3.0.0', templates: settings('cluster: {{ required "set clusterName" .Values.clusterName }}') },
    {
      version: '4.0.0',
      templates: settings(),
      files: { 'values.schema.json': '{"properties": {"greeting": {}}, "additionalProperties": false}' },
    },
    { version: '5.0.0', templates: settings(), metadata: { kubeVersion: '<1.20.0' } },
  ];
  const named = [JSON.stringify({ ...VALUES, clusterName: 'lab' })];

  test('each refusal fails the apply, until its advice is followed', () =>
    withRelease({ charts }, async ({ workspace, configure, findings }) => {
      await workspace.apply();
      for (const [bad, advice, good] of [
        [{ version: '2.0.0', reuse_values: true }, 'drop reuse_values', { version: '2.0.0' }],
        [{ version: '3.0.0' }, 'set the values that the chart asks for', { version: '3.0.0', values: named }],
        [{ version: '4.0.0', values: named }, 'values.schema.json', { version: '4.0.0' }],
        [{ version: '5.0.0' }, 'keep to a chart version', { version: '4.0.0' }],
      ]) {
        configure(bad);
        const refusals = (await findings('--pull', '--cluster')).filter(({ rule }) => rule === 'render-refused');
        expect(refusals).toMatchObject([{ severity: 'error', fix: expect.stringContaining(advice) }]);
        await expect(workspace.apply()).rejects.toThrow(/Upgrade failed/);
        configure(good);
        expect(await findings('--pull', '--cluster')).toEqual([]);
        await workspace.apply();
        expect(await workspace.valuesOf('app')).toMatchObject(VALUES);
      }
    }));
});

describe('crd-not-upgraded', () => {
  const version = (number, { namespace }, properties) => {
    const group = `${namespace}.example.com`;
    const schema = {
      openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', nullable: false, properties } } },
    };
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `widgets.${group}` },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    };
    const spec = Object.fromEntries(Object.keys(properties).map(key => [key, 'set']));
    const widget = { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name: 'main' }, spec };
    return {
      version: number,
      templates: { ...settings(), 'widget.yaml': JSON.stringify(widget) },
      files: chartFiles({ name: 'db', folder: 'charts/db', files: { 'crds/widget.json': JSON.stringify(crd) } }),
    };
  };
  const [size, color] = [{ size: { type: 'string' } }, { color: { type: 'string', description: 'New.' } }];
  const charts = workspace => [version('1.0.0', workspace, size), version('2.0.0', workspace, { ...size, ...color })];

  test.each(['a repository', 'a folder', 'an archive'])('the commands apply the CRDs of a chart in %s', where =>
    withRelease({ charts }, async ({ workspace, repository, configure, findings, live }) => {
      await workspace.apply();
      workspace.write({
        ...chartFiles({ ...charts(workspace)[1], folder: 'new' }),
        'new.tgz': repository.archive('app-2.0.0.tgz'),
      });
      const local = { 'a folder': './new', 'an archive': './new.tgz' }[where];
      configure({ version: '2.0.0', ...(local && { chart: local, repository: undefined }) });
      const found = await findings('--pull', '--cluster');
      expect(found).toMatchObject([{ rule: 'crd-not-upgraded' }]);
      await workspace.run('sh', ['-ec', found[0].snippet]);
      expect(await findings('--pull', '--cluster')).toEqual([]);
      await workspace.apply();
      const widget = `widgets.${workspace.namespace}.example.com`;
      expect((await live(`${widget}/main`)).spec).toEqual({ size: 'set', color: 'set' });
      expect(await workspace.valuesOf('app')).toEqual(VALUES);
      await workspace.kubectl('delete', 'crd', widget, '--wait=false');
    }),
  );
});

describe('version-surprise', () => {
  const charts = ['1.0.0', '2.0.0'].map(version => ({ version, templates: settings(`from: "${version}"`) }));

  test('the installed version stays once it is pinned', () =>
    withRelease({ charts }, async ({ workspace, repository, configure, findings, live }) => {
      const follow = async expected => {
        const found = await findings();
        expect(found).toMatchObject([{ rule: 'version-surprise' }]);
        configure({ version: undefined }, found[0].snippet);
        expect(await findings()).toEqual([]);
        await workspace.apply();
        expect((await live()).data).toEqual({ ...VALUES, from: expected });
      };
      await workspace.apply();
      // The provider looks for a newer chart only when something else changes.
      configure({ version: undefined, timeout: 60 });
      await follow('1.0.0');
      await workspace.helm(
        'upgrade',
        'app',
        `${repository.url}/app-2.0.0.tgz`,
        '-n',
        workspace.namespace,
        '--reuse-values',
      );
      await follow('2.0.0');
    }));

  test("the repository's chart is installed once the folder is renamed", () =>
    withRelease({ charts }, async ({ workspace, findings, live }) => {
      workspace.write(chartFiles({ folder: 'app', templates: settings('from: folder') }));
      expect(await findings()).toMatchObject([{ rule: 'version-surprise', fix: expect.stringContaining('rename') }]);
      renameSync(join(workspace.dir, 'app'), join(workspace.dir, 'draft'));
      expect(await findings()).toEqual([]);
      await workspace.apply();
      expect((await live()).data).toEqual({ ...VALUES, from: '1.0.0' });
    }));
});

describe('change-not-applied', () => {
  test('a new description applies the set block that a failed upgrade left in the state', () => {
    const templates = settings(
      'tls: "{{ .Values.tls }}"',
      '{{ if and .Values.tls (not (lookup "v1" "Secret" .Release.Namespace "tls")) }}{{ fail "no" }}{{ end }}',
    );
    return withRelease({ charts: [{ templates }], provider: '2.17.0' }, async ({ workspace, configure, findings }) => {
      const set = value => `set {\nname = "tls"\nvalue = ${value}\n}`;
      configure({}, set(false));
      await workspace.apply();
      configure({}, set(true));
      await expect(workspace.apply()).rejects.toThrow();
      await workspace.kubectl('create', 'secret', 'generic', 'tls', '-n', workspace.namespace);
      expect(await findings()).toMatchObject([
        { rule: 'change-not-applied', fix: expect.stringContaining('description') },
      ]);
      configure({ description: 'Turn on TLS' }, set(true));
      await workspace.apply();
      expect(await workspace.valuesOf('app')).toEqual({ ...VALUES, tls: true });
      expect(await findings()).toEqual([]);
    });
  });

  test('a checksum ships an edit to a local chart, and a comment is no edit', () =>
    withRelease({}, async ({ workspace, configure, findings, live }) => {
      const edit = (...lines) =>
        workspace.write(
          chartFiles({
            folder: 'chart',
            metadata: { dependencies: [{ name: 'db', version: '1.0.0' }] },
            files: chartFiles({ name: 'db', folder: 'charts/db', values: { port: 1 } }),
            templates: { ...settings(...lines), 'job.yaml': configMap('id: {{ uuidv4 }}').replace('settings', 'id') },
          }),
        );
      const local = { chart: './chart', repository: undefined, version: undefined };
      const unapplied = async () => (await findings('--cluster')).filter(({ rule }) => rule !== 'regenerated-value');
      edit('level: info');
      configure(local);
      await workspace.apply();
      edit('# How much is logged.', 'level: info');
      expect(await unapplied()).toEqual([]);
      edit('level: debug');
      const found = await unapplied();
      expect(found).toMatchObject([
        { rule: 'change-not-applied', details: expect.arrayContaining(['an upgrade would change ConfigMap settings']) },
      ]);
      configure(local, found[0].snippet);
      expect(await unapplied()).toEqual([]);
      await workspace.apply();
      expect((await live()).data).toEqual({ ...VALUES, level: 'debug' });
    }));

  test('a deleted data file is an edit, and a byte order mark is not', () =>
    withRelease({}, async ({ workspace, configure, findings }) => {
      workspace.write(
        chartFiles({
          folder: 'chart',
          files: { 'files/a.txt': 'a', 'files/b.txt': 'b' },
          templates: {
            ...settings('files: "{{ len (.Files.Glob "files/*") }}"'),
            'id.yaml': `\ufeff${configMap('id: {{ uuidv4 }}').replace('settings', 'id')}`,
          },
        }),
      );
      configure({ chart: './chart', repository: undefined, version: undefined });
      await workspace.apply();
      const details = async () => (await findings('--cluster')).flatMap(finding => finding.details);
      const unedited = await details();
      rmSync(join(workspace.dir, 'chart/files/b.txt'));
      expect([unedited, await details()]).toEqual([
        [],
        expect.arrayContaining(['an upgrade would change ConfigMap settings']),
      ]);
    }));

  test('neither the order of keys nor a default that reuse_values holds back is an edit', () =>
    withRelease({}, async ({ workspace, configure, findings }) => {
      const map = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`key${index}`, index]));
      const edit = level =>
        workspace.write(
          chartFiles({
            folder: 'chart',
            values: { level, map },
            files: chartFiles({ name: 'db', folder: 'charts/db' }),
            templates: {
              ...settings('level: {{ .Values.level }}'),
              'keys.yaml': configMap('keys: {{ keys .Values.map | join "," }}').replace('settings', 'keys'),
            },
          }),
        );
      edit('info');
      configure({ chart: './chart', repository: undefined, version: undefined, reuse_values: true });
      await workspace.apply();
      edit('debug');
      expect(await findings('--cluster')).toEqual([]);
    }));
});

describe('release-stuck', () => {
  /** Gives the release's last record the status that a cancelled job leaves. */
  async function interrupt({ workspace, live }, revision, status) {
    const name = `secret/sh.helm.release.v1.app.v${revision}`;
    const stored = Buffer.from(Buffer.from((await live(name)).data.release, 'base64').toString(), 'base64');
    const record = JSON.parse(gunzipSync(stored));
    record.info.status = status;
    const patch = {
      metadata: { labels: { status } },
      stringData: { release: gzipSync(JSON.stringify(record)).toString('base64') },
    };
    await workspace.kubectl('patch', name, '-n', workspace.namespace, '--patch', JSON.stringify(patch));
  }

  test.each([
    ['pending-install', 1],
    ['uninstalling', 1],
    ['uninstalled', 1],
    ['pending-upgrade', 2],
  ])('the commands free a release that is %s', (status, revision) =>
    withRelease({ charts: [{ templates: settings() }] }, async release => {
      const { workspace, configure, findings } = release;
      await workspace.apply();
      configure({ values: [JSON.stringify({ greeting: 'bye' })] });
      if (revision === 2) await workspace.apply();
      if (status === 'uninstalled') {
        await workspace.helm('uninstall', 'app', '-n', workspace.namespace, '--keep-history');
      } else await interrupt(release, revision, status);
      const stuck = async () => (await findings()).filter(({ rule }) => rule === 'release-stuck');
      const [{ snippet }] = await stuck();
      await expect(workspace.apply()).rejects.toThrow(/another operation|no deployed releases/);
      await workspace.run('sh', ['-ec', snippet.replace('REVISION', '1')]);
      expect(await stuck()).toEqual([]);
      configure({ values: [JSON.stringify({ greeting: 'again' })] });
      await workspace.apply();
      expect(await workspace.valuesOf('app')).toEqual({ greeting: 'again' });
    }),
  );
});

describe('regenerated-value', () => {
  const secret = password =>
    `apiVersion: v1\nkind: Secret\nmetadata: {name: auth}\ndata:\n  password: {{ ${password} }}`;
  const charts = [
    { templates: { ...settings(), 'auth.yaml': secret('.Values.password | default (randAlphaNum 16) | b64enc') } },
    {
      version: '2.0.0',
      templates: {
        ...settings(),
        'auth.yaml': secret(
          '((lookup "v1" "Secret" .Release.Namespace "auth").data).password | default (randAlphaNum 16 | b64enc)',
        ),
      },
    },
  ];

  test.each([
    ['it is given to the chart', password => ({ set_sensitive: [{ name: 'password', value: atob(password) }] })],
    ['the chart keeps it with lookup', () => ({ version: '2.0.0' })],
  ])('the password stays once %s', (_, advice) =>
    withRelease({ charts }, async ({ workspace, configure, findings, live }) => {
      await workspace.apply();
      const { data } = await live('secret/auth');
      const values = [JSON.stringify({ greeting: 'bye' })];
      configure({ values });
      expect(await findings('--pull')).toMatchObject([{ rule: 'regenerated-value' }]);
      configure({ values, ...advice(data.password) });
      expect(await findings('--pull')).toEqual([]);
      await workspace.apply();
      expect((await live('secret/auth')).data).toEqual(data);
      expect((await live()).data).toEqual({ greeting: 'bye' });
    }),
  );
});
