// Where charts come from: repositories, registries, local folders and the cluster.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename } from 'node:path';
import { chartFiles, configMap, upgradePlan } from '../support/charts';
import { folderWith } from '../support/cli';
import { HELMS, pathWith } from './support/helms.mjs';
import { repositoryFiles } from './support/repository.mjs';
import { withWorkspace } from './support/workspace.mjs';

const STALE = { findings: [{ rule: 'stale-secret-key' }], notChecked: [] };

/** Runs `use` beside a loopback server. `answer` gives a request's status, headers and body. */
async function serving(answer, use) {
  const server = createServer((request, response) => {
    const [status, headers, body] = answer(request);
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    await use(`127.0.0.1:${server.address().port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

describe.each(HELMS)('%s', program => {
  const PATH = pathWith(program, folderWith());
  const inWorkspace = use =>
    withWorkspace({}, async workspace => {
      const files = await repositoryFiles();
      Object.assign(workspace.env, { PATH, TFHELM_CACHE: folderWith() });
      const check = async (...flags) =>
        JSON.parse((await workspace.tfhelm(['check', 'plan.json', '--format=json', ...flags])).stdout);
      const planWorker = (repository, version = '0.5.2') =>
        workspace.write({
          'plan.json': JSON.stringify(
            upgradePlan({
              before: { repository, chart: 'worker', version: '0.5.1' },
              after: { repository, chart: 'worker', version },
              metadata: { chart: 'worker', app_version: '' },
            }),
          ),
        });
      return use({ workspace, check, planWorker, packaged: name => files.get(name) });
    });

  test('--pull fetches both versions once, by URL or by name', () =>
    inWorkspace(async ({ workspace, check, planWorker, packaged }) => {
      const requests = [];
      await serving(
        ({ url }) => [requests.push(url) && 200, {}, packaged(basename(url))],
        async host => {
          planWorker(`http://${host}`);
          expect(await check('--pull')).toMatchObject(STALE);
          expect(requests).toEqual(expect.arrayContaining(['/worker-0.5.1.tgz', '/worker-0.5.2.tgz']));
          requests.length = 0;
          expect(await check('--pull')).toMatchObject(STALE);
          expect(requests).toEqual([]);
        },
      );
      expect(readdirSync(workspace.env.TFHELM_CACHE)).toEqual([
        expect.stringMatching(/\.tgz$/),
        expect.stringMatching(/\.tgz$/),
      ]);
      planWorker('lab');
      expect(await check('--pull')).toMatchObject(STALE);
      planWorker('lab', '9.9.9');
      expect((await check('--pull')).notChecked).toMatchObject([
        { reason: 'the chart worker 9.9.9 could not be pulled: the repository does not have it' },
      ]);
    }));

  test('--pull does not take a word of the URL for the cause of a failure', () =>
    inWorkspace(({ check, planWorker }) =>
      serving(
        () => [404],
        async host => {
          planWorker(`http://${host}/x509-credentials`);
          expect((await check('--pull')).notChecked[0].reason).toContain('the repository does not have it');
        },
      ),
    ));

  test("--pull uses the user's own credentials", () =>
    inWorkspace(({ workspace, check, planWorker, packaged }) => {
      const login = `Basic ${Buffer.from('user:pass').toString('base64')}`;
      return serving(
        ({ url, headers }) => (headers.authorization === login ? [200, {}, packaged(basename(url))] : [401]),
        async host => {
          planWorker(`http://${host}/`);
          expect((await check('--pull')).notChecked).toMatchObject([
            { remedy: expect.stringContaining('helm repo add') },
          ]);
          await workspace.helm('repo', 'add', 'private', `http://${host}`, '--username=user', '--password=pass');
          expect(await check('--pull')).toMatchObject(STALE);
        },
      );
    }));

  test('--pull reads an OCI registry', () =>
    inWorkspace(({ workspace, check, planWorker, packaged }) => {
      const blobs = new Map();
      const stored = (mediaType, content) => {
        const descriptor = {
          mediaType,
          digest: `sha256:${createHash('sha256').update(content).digest('hex')}`,
          size: content.length,
        };
        blobs.set(descriptor.digest, [
          200,
          { 'content-type': mediaType, 'content-length': content.length, 'docker-content-digest': descriptor.digest },
          content,
        ]);
        return descriptor;
      };
      for (const version of ['0.5.1', '0.5.2']) {
        const config = stored(
          'application/vnd.cncf.helm.config.v1+json',
          JSON.stringify({ apiVersion: 'v2', name: 'worker', version }),
        );
        const layers = [
          stored('application/vnd.cncf.helm.chart.content.v1.tar+gzip', packaged(`worker-${version}.tgz`)),
        ];
        blobs.set(
          version,
          blobs.get(
            stored('application/vnd.oci.image.manifest.v1+json', JSON.stringify({ schemaVersion: 2, config, layers }))
              .digest,
          ),
        );
      }
      return serving(
        ({ url }) => blobs.get(basename(url)) ?? [404],
        async host => {
          planWorker(`oci://${host}/charts`);
          expect(await check('--pull', '--plain-http')).toMatchObject(STALE);
          expect(readdirSync(workspace.env.TFHELM_CACHE)).toHaveLength(2);
        },
      );
    }));

  const release = (workspace, values) => ({
    'main.tf': `
      resource "helm_release" "app" {
        name             = "app"
        namespace        = "${workspace.namespace}"
        create_namespace = true
        chart            = "\${path.module}/chart"
        wait             = false
        values           = [jsonencode(${JSON.stringify(values)})]
      }`,
  });

  test('a local chart edited in place takes its old side from the cluster', () =>
    inWorkspace(async ({ workspace, check }) => {
      const chart = (version, keys) =>
        chartFiles({
          folder: 'chart',
          version,
          templates: {
            'secret.yaml': `apiVersion: v1\nkind: Secret\nmetadata: {name: env}\nstringData: {${keys}}`,
            'settings.yaml': configMap(
              'shared: "{{ ((lookup "v1" "Secret" .Release.Namespace "shared").data).token | default (randAlphaNum 8) }}"',
              'level: "{{ .Values.level }}"',
              'old: "{{ .Capabilities.APIVersions.Has "extensions/v1beta1" }}"',
            ),
          },
        });
      workspace.write({ ...release(workspace, {}), ...chart('1.0.0', 'A: a, B: b, C: c') });
      await workspace.init();
      await workspace.apply();
      await workspace.kubectl(
        'create',
        'secret',
        'generic',
        'shared',
        '--from-literal=token=canary-token',
        '-n',
        workspace.namespace,
      );
      await workspace.kubectl('patch', 'secret/env', '--patch={"data":{"C":null}}', '-n', workspace.namespace);
      workspace.write({ ...release(workspace, { level: 'debug' }), ...chart('1.1.0', 'A: a') });
      await workspace.plan();

      const offline = await check('--pull');
      expect(offline.findings).toEqual([]);
      expect(offline.notChecked.map(({ reason }) => reason).join()).toMatch(/edited in place.*looks up Secret shared/);
      expect((await check('--cluster')).findings).toMatchObject([
        { severity: 'error', message: expect.stringContaining('drops B from Secret env') },
      ]);
      const { stdout } = await workspace.tfhelm(['diff', 'plan.json', '--cluster']);
      expect(stdout).toContain('data.shared: (sensitive value) -> (sensitive value)');
      expect(stdout).not.toContain('data.old');
    }));

  test('values coalesce through subcharts as in Helm', () =>
    inWorkspace(async ({ workspace }) => {
      const printValues = {
        'values.yaml': configMap('values: {{ toJson .Values | quote }}').replace('settings', '{{ .Chart.Name }}'),
      };
      const dependencies = [
        {
          name: 'redis',
          version: '1.0.0',
          alias: 'cache',
          'import-values': [{ child: 'image', parent: 'imported' }, 'shared'],
        },
        { name: 'redis', version: '1.0.0', alias: 'queue', condition: 'queue.enabled' },
        { name: 'redis', version: '1.0.0', alias: 'spare', tags: ['extras'] },
      ];
      const redis = {
        image: { tag: 'v7', pull: 'Always' },
        ports: [1, 2],
        probe: { path: '/' },
        global: { zone: 'a', own: 1 },
        exports: { shared: { port: 6379 } },
      };
      const defaults = {
        global: { zone: 'b' },
        cache: { image: { pull: 'Never' } },
        queue: { enabled: true },
        tags: { extras: false },
        gone: 1,
        level: 'info',
      };
      const overrides = {
        global: { team: 'x' },
        cache: { ports: [3], probe: null },
        queue: { enabled: false },
        gone: null,
        extra: {},
      };
      workspace.write({
        ...release(workspace, { ...overrides, level: 'info', cache: { ...overrides.cache, image: { tag: 'v7' } } }),
        ...chartFiles({ folder: 'chart', values: defaults, templates: printValues, metadata: { dependencies } }),
        ...chartFiles({ folder: 'chart/charts/redis', name: 'redis', values: redis, templates: printValues }),
      });
      await workspace.init();
      const plan = await workspace.plan();
      const values = async flag =>
        JSON.parse(
          (await workspace.tfhelm(['values', 'plan.json', 'helm_release.app', '--format=json', '--pull', flag])).stdout,
        );
      const [all, minimal] = [await values('--all'), await values('--overrides')];
      await plan.apply();
      expect(all).toEqual(
        JSON.parse(
          await workspace.kubectl('get', 'configmap/app', '-n', workspace.namespace, '-o=jsonpath={.data.values}'),
        ),
      );
      expect(minimal).toEqual(overrides);

      workspace.write(release(workspace, minimal));
      await workspace.apply();
      expect(all).toEqual(
        JSON.parse(
          await workspace.kubectl('get', 'configmap/app', '-n', workspace.namespace, '-o=jsonpath={.data.values}'),
        ),
      );
    }));
});
