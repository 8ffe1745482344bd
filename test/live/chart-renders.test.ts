// What the real helm makes of charts of many shapes. These need no cluster.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { create } from 'tar';
import { readFolder } from '../../src/chart/load/read';
import { analyze } from '../../src/commands/analyze';
import { chartDiff } from '../../src/commands/report/chart-diff';
import { prepare } from '../../src/commands/prepare/from-plan';
import { parsePlan } from '../../src/terraform/plan/parse';
import { chartSections } from '../../src/output/diff/chart-sections';
import { chartFiles, chartFolder, configMap, standInHelm, upgradePlan } from '../support/charts';
import { folderWith } from '../support/cli';
import { HELMS, pathWith } from './support/helms.mjs';

const reading = (values, ...lines) => ({ values, templates: { 'settings.yaml': configMap(...lines) } });
const secretOf = (data, annotations = '{}') =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: auth\n  annotations: ${annotations}\ndata:\n  ${data}\n`;
const KEPT =
  'password: {{ ((lookup "v1" "Secret" .Release.Namespace "auth").data).password | default (randAlphaNum 16 | b64enc) }}';
const RANDOM = 'password: {{ randAlphaNum 16 | b64enc }}';
const CLAIM_ON_ITS_VOLUME = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  {{- with lookup "v1" "PersistentVolumeClaim" .Release.Namespace "data" }}
  volumeName: {{ .spec.volumeName }}
  {{- end }}
`;
const job = (annotations, env) =>
  `apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: migrate\n  annotations: ${annotations}\n` +
  `spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app, env: [${env}]}]}}}`;

describe.each(HELMS)('%s', program => {
  const env = { ...process.env, PATH: pathWith(program, folderWith()) };
  const optionsFor = (old, fresh, more) => ({ charts: { directories: [chartFolder(old, fresh)], env, ...more } });
  const planFor = (fresh, release) => JSON.stringify(upgradePlan({ version: fresh ? '2.0.0' : '1.0.0', ...release }));
  const check = (old, fresh, release = {}, more = {}) => analyze(planFor(fresh, release), optionsFor(old, fresh, more));
  const diff = async (old, fresh, release = {}) => {
    const analysis = await prepare(parsePlan(planFor(fresh, release)), optionsFor(old, fresh));
    return chartDiff(analysis, analysis.releases[0]);
  };

  test.each([
    [
      'a moved key that values.yaml still lists',
      reading({ a: 'x' }, 'a: {{ .Values.a }}'),
      reading({ a: 'x', b: { a: 'x' } }, 'a: {{ .Values.b.a }}'),
      { a: 'z2' },
      /orphaned-value .* likely b\.a/,
    ],
    [
      'a key that no values.yaml lists',
      reading({}, 'a: "{{ .Values.size }}"'),
      reading({}, 'a: "{{ .Values.disk.size }}"'),
      { size: 5, disk: { class: 'x' } },
      /orphaned-value .* likely disk\.size/,
    ],
    [
      'a renamed switch',
      reading({ tls: false }, 'a: "{{ if .Values.tls }}on{{ end }}"'),
      reading({ secure: false }, 'a: "{{ if .Values.secure }}on{{ end }}"'),
      { tls: true },
      /orphaned-value .* sets tls/,
    ],
    [
      'a choice that is only compared',
      reading({ mode: 'a' }, 'a: "{{ eq .Values.mode "b" }}"'),
      reading({}, 'a: fixed'),
      { mode: 'b' },
      /orphaned-value .* sets mode/,
    ],
    [
      'a switch behind a new condition',
      reading({}, 'a: "{{ .Values.debug }}"'),
      reading({}, 'a: "{{ if .Values.old }}{{ .Values.debug }}{{ end }}"'),
      { debug: true },
      /orphaned-value .* sets debug/,
    ],
    [
      'a free-form map that moves',
      reading({ podLabels: {} }, 'a: {{ toJson .Values.podLabels | quote }}'),
      reading({ pod: { labels: {} } }, 'a: {{ toJson .Values.pod.labels | quote }}'),
      { podLabels: { team: 'x' } },
      /likely pod\.labels\.team/,
    ],
    [
      'a list that moves',
      reading({ hosts: [] }, 'a: {{ toJson .Values.hosts | quote }}'),
      reading({ web: { hosts: [] } }, 'a: {{ toJson .Values.web.hosts | quote }}'),
      { hosts: ['a', 'b'] },
      /sets hosts, .* likely web\.hosts/,
    ],
    [
      'an orphan beside a checksum of all values',
      reading({}, 'a: {{ .Values.a }}'),
      { templates: { 's.yaml': secretOf('a: YQ==', '{sum: "{{ toYaml .Values | sha256sum }}"}') } },
      { a: 'z2' },
      /orphaned-value/,
    ],
    [
      'an orphan beside a kept password',
      { templates: { 's.yaml': secretOf(KEPT), 'c.yaml': configMap('a: {{ .Values.a }}') } },
      { templates: { 's.yaml': secretOf(KEPT) } },
      { a: 'z2' },
      /^orphaned-value/,
    ],
    [
      'a copied default whose successor differs',
      reading({ ttl: '5d' }, 'a: {{ .Values.ttl }}'),
      reading({ db: { ttl: '1d' } }, 'a: {{ .Values.db.ttl }}'),
      { ttl: '5d' },
      /orphaned-value/,
    ],
    [
      'an orphan beside a choice that the chart checks',
      reading({}, 'a: {{ .Values.a }}'),
      reading({}, 'b: "{{ if ne .Values.mode "ha" }}{{ fail "no" }}{{ end }}"'),
      { a: 'z2', mode: 'ha' },
      /sets a, which/,
    ],
    [
      'a number pinned as a string',
      reading({ port: 80 }, 'a: "{{ .Values.port }}"'),
      reading({ port: 81 }, 'a: "{{ .Values.port }}"'),
      { port: '80' },
      /pinned-default/,
    ],
    [
      'a pinned switch',
      reading({ tls: false }, 'a: "{{ .Values.tls }}"'),
      reading({ tls: true }, 'a: "{{ .Values.tls }}"'),
      { tls: false },
      /pinned-default/,
    ],
    [
      'a tag pinned to the old app version',
      {
        ...reading({ tag: '' }, 'a: "{{ .Values.tag | default .Chart.AppVersion }}"'),
        metadata: { appVersion: '7.1.0' },
      },
      {
        ...reading({ tag: '' }, 'a: "{{ .Values.tag | default .Chart.AppVersion }}"'),
        metadata: { appVersion: '7.2.0' },
      },
      { tag: '7.1.0' },
      /pinned-default/,
    ],
  ])('reports %s', async (_, old, fresh, values, expected) => {
    const { findings, notChecked } = await check(old, fresh, { old: values });
    expect(findings.map(({ rule, message }) => `${rule} ${message}`)).toEqual([expect.stringMatching(expected)]);
    expect(notChecked).toEqual([]);
  });

  test.each([
    [
      'a value that neither chart reads',
      reading({ a: 'x' }, 'a: b'),
      reading({}, 'a: b'),
      { old: { a: 'z2', on: true } },
    ],
    [
      'a value that has become the default',
      reading({ a: 'x' }, 'a: "{{ eq .Values.a "z2" }}"'),
      reading({}, 'a: "{{ eq (index .Values "a" | default "z2") "z2" }}"'),
      { old: { a: 'z2' } },
    ],
    [
      'a value read only for truth',
      reading({ a: '' }, 'a: {{ .Values.a }}'),
      reading({ a: 'z' }, 'a: "{{ not .Values.a }}"'),
      { old: { a: 'z2' } },
    ],
    [
      'a value that is now hashed',
      reading({}, 'a: {{ .Values.a }}'),
      reading({}, 'a: "{{ .Values.a | sha256sum }}"'),
      { old: { a: 'z2' } },
    ],
    [
      'a feature switched off in the same plan',
      reading({}, 'a: "{{ if .Values.web }}{{ .Values.host }}{{ end }}"'),
      reading({}, 'b: "{{ if .Values.web }}{{ .Values.host }}{{ end }}"'),
      { old: { web: true, host: 'h' }, values: { web: false, host: 'h' } },
    ],
    [
      'a value moved along with the chart',
      reading({}, 'a: {{ .Values.a }}'),
      reading({}, 'a: {{ .Values.b }}'),
      { old: { a: 'z2' }, values: { b: 'z2' } },
    ],
    [
      'a copied default that moved unchanged',
      reading({ ttl: '5d' }, 'a: {{ .Values.ttl }}'),
      reading({ db: { ttl: '5d' } }, 'a: {{ .Values.db.ttl }}'),
      { old: { ttl: '5d' } },
    ],
    [
      'a pin and a list that nothing renders',
      reading({ a: 'x', list: [1] }, 'a: b'),
      reading({ a: 'z2', list: [1, 2] }, 'a: b'),
      { old: { a: 'x', list: [3] } },
    ],
    [
      'a default that moved into the template',
      reading({ a: 'x' }, 'a: {{ .Values.a }}'),
      reading({}, 'a: {{ .Values.a | default "x" }}'),
      { old: { a: 'x' } },
    ],
    [
      'a value that only the notes read',
      { templates: { 'NOTES.txt': '{{ required "set it" .Values.contact }}' } },
      { templates: { 'NOTES.txt': 'Ask {{ .Values.contact }}' } },
      { old: { contact: 'ops' } },
    ],
    [
      "a number that the parent's null removes from a subchart",
      {
        values: { db: { env: { PORT: null } } },
        metadata: { dependencies: [{ name: 'db', version: '1.0.0' }] },
        files: chartFiles({
          name: 'db',
          folder: 'charts/db',
          values: { env: { PORT: 5, ZONE: 'a' } },
          templates: {
            'j.yaml': job(
              '{}',
              '{{ range $name, $value := .Values.env }}{name: {{ $name }}, value: {{ $value }} },{{ end }}',
            ),
          },
        }),
      },
      undefined,
      {},
    ],
    ["a claim's volume that lookup keeps", { templates: { 'c.yaml': CLAIM_ON_ITS_VOLUME } }, undefined, {}],
    ['a password that lookup keeps', { templates: { 's.yaml': secretOf(KEPT) } }, undefined, {}],
    [
      'a kept password in stringData',
      { templates: { 's.yaml': secretOf(KEPT.replace(' }}', ' | b64dec }}')).replace('\ndata:', '\nstringData:') } },
      undefined,
      {},
    ],
    [
      'a checksum of a kept password',
      {
        templates: {
          's.yaml': secretOf(KEPT),
          'c.yaml': configMap('a: "{{ include (print $.Template.BasePath "/s.yaml") . | sha256sum }}"'),
        },
      },
      undefined,
      {},
    ],
    [
      'a password kept only from a Secret that Helm has marked',
      {
        templates: {
          's.yaml': secretOf(
            `{{ $live := lookup "v1" "Secret" .Release.Namespace "auth" }}a: {{ if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) .Release.Name }}{{ $live.data.a }}{{ else }}{{ uuidv4 | b64enc }}{{ end }}`,
          ),
        },
      },
      undefined,
      {},
    ],
    [
      'an install that looks up its own Secret',
      { templates: { 's.yaml': secretOf(KEPT) } },
      undefined,
      { actions: ['create'] },
    ],
    [
      'a password that only the install makes',
      { templates: { 's.yaml': secretOf(RANDOM, '{helm.sh/hook: pre-install}') } },
      undefined,
      {},
    ],
    [
      'a password that is given',
      { templates: { 's.yaml': secretOf('a: {{ .Values.a | default (randAlphaNum 9) | b64enc }}') } },
      undefined,
      { old: { a: 'given' } },
    ],
    [
      'a random value in a hook Job and in a test',
      {
        templates: {
          'j.yaml': job('{helm.sh/hook: pre-upgrade}', '{name: A, value: "{{ uuidv4 }}"}'),
          't.yaml': secretOf(RANDOM, '{helm.sh/hook: test}'),
        },
      },
      undefined,
      {},
    ],
    [
      'a Job that is named after the revision',
      { templates: { 'j.yaml': job('{}', '').replace('migrate', 'migrate-{{ .Release.Revision }}') } },
      undefined,
      {},
    ],
    [
      'a number in a hook that an upgrade does not run',
      { templates: { 'j.yaml': job('{helm.sh/hook: post-install}', '{name: A, value: 1}') } },
      undefined,
      {},
    ],
    [
      'a day that lookup keeps',
      { templates: { 's.yaml': secretOf(KEPT.replace('randAlphaNum 16', 'now | date "2006-01-02"')) } },
      undefined,
      {},
    ],
    ["the zone's offset", reading({}, 'a: "{{ now | date "-07:00" }}"'), undefined, {}],
    [
      'a date and a time as env values',
      { templates: { 'j.yaml': job('{}', '{name: A, value: 2024-01-01}, {name: B, value: 1:30}') } },
      undefined,
      {},
    ],
    [
      'a chart that refuses to upgrade without its Secret',
      {
        templates: {
          's.yaml': `{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" .Release.Namespace "auth")) }}{{ fail "no" }}{{ end }}\n${secretOf(KEPT)}`,
        },
      },
      undefined,
      { metadata: { revision: 4 } },
    ],
    [
      'a custom resource beside a lookup',
      {
        templates: {
          's.yaml': secretOf(KEPT),
          'w.yaml': 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}',
        },
      },
      undefined,
      {},
    ],
    [
      'an integer from set',
      reading({ n: 2 }, 'a: "{{ if .Values.count }}{{ eq .Values.count 3 }}{{ end }}"'),
      undefined,
      { after: { set: [{ name: 'count', value: '3' }] } },
    ],
    [
      'characters that YAML forbids',
      reading({ a: 'x' }, 'a: {{ .Values.a | b64enc }}'),
      undefined,
      { after: { set: [{ name: 'a', value: 'x\u007f\u0085\u2028😀' }] } },
    ],
  ])('finds nothing in %s', async (_, old, fresh, release) => {
    expect(await check(old, fresh, release)).toMatchObject({ findings: [], notChecked: [] });
  });

  test.each([
    ['the time', configMap('a: "{{ now | unixEpoch }}"'), 'data.a of ConfigMap settings'],
    [
      'a hook Secret of every upgrade',
      secretOf(RANDOM, '{helm.sh/hook: "pre-install,pre-upgrade"}'),
      'data.password of Secret auth',
    ],
    [
      'only the key that lookup does not keep',
      secretOf(`${KEPT}\n  token: {{ uuidv4 | b64enc }}`),
      'changes data.token of',
    ],
    ['the minute', configMap('a: "{{ now | date "15:04" }}"'), 'data.a of ConfigMap settings'],
    [
      'the day, and no other date beside it',
      configMap(
        'a: "{{ htmlDate now }}"',
        'fixed: "{{ date "2006-01-02 15:04" 1700000000 }} {{ toDate "2006-01-02" "2024-05-06" | unixEpoch }}"',
        'month: "{{ now | date "2006-01 MST" }}"',
      ),
      'changes data.a of ConfigMap settings',
    ],
    ['the revision', configMap('a: "{{ .Release.Revision }}"'), 'data.a of ConfigMap settings'],
    [
      'the revision inside with',
      configMap('a: "{{ with .Release }}{{ .Revision }}{{ end }}"'),
      'data.a of ConfigMap settings',
    ],
    ['a file that tpl runs', configMap('a: {{ tpl (.Files.Get "config/app.ini") . }}'), 'data.a of ConfigMap settings'],
    [
      'a key beside a lookup that can keep nothing',
      secretOf(`{{ $_ := lookup "v1" "Namespace" "" "x" }}${RANDOM}`),
      'data.password of Secret auth',
    ],
    ['a random name', configMap('a: b').replace('settings', 'c-{{ randNumeric 9 }}'), 'a ConfigMap a new name'],
  ])('regenerated-value catches %s', async (_, template, expected) => {
    const { findings } = await check({
      templates: { 'a.yaml': template },
      files: { 'config/app.ini': 'key={{ uuidv4 }}' },
    });
    expect(findings).toMatchObject([{ rule: 'regenerated-value', message: expect.stringContaining(expected) }]);
  });

  test.each([
    ['an outside Secret', secretOf(KEPT.replace('"auth"', '"shared"')), 'looks up Secret shared'],
    ['a custom kind', configMap('a: "{{ lookup "example.com/v1" "Widget" "x" "w" | len }}"'), 'looks up Widget w'],
    [
      'a kind that its group lacks',
      configMap('a: "{{ lookup "apps/v1" "Widget" "x" "w" | len }}"'),
      'looks up object w',
    ],
    ['a list', configMap('a: "{{ lookup "v1" "Node" "" "" | len }}"'), 'looks up every Node'],
    ['an API', configMap('a: "{{ .Capabilities.APIVersions.Has "x/v1" }}"'), 'app/templates/a.yaml'],
  ])('a chart that asks the cluster for %s is not checked', async (_, template, expected) => {
    expect(await check({ templates: { 'a.yaml': template } })).toMatchObject({
      findings: [],
      notChecked: [{ reason: expect.stringContaining(expected) }],
    });
  });

  test.each([
    ['', {}],
    [' beside a lookup', { 's.yaml': secretOf(KEPT) }],
  ])('capabilities reach the templates%s', async (_, others) => {
    const gated = `{{ if and (.Capabilities.APIVersions.Has "x.io/v1") (semverCompare "~1.27.0" .Capabilities.KubeVersion.Version) }}\n${job('{}', '{name: A, value: yes}')}{{ end }}`;
    const report = await check(
      { templates: { 'a.yaml': gated, ...others } },
      undefined,
      {},
      { apiVersions: ['x.io/v1'], kubeVersion: '1.27' },
    );
    expect(report).toMatchObject({ findings: [{ rule: 'env-not-string', severity: 'error' }], notChecked: [] });
  });

  test('a Secret that the upgrade first makes, and then keeps, is not regenerated', async () => {
    expect((await check({}, { templates: { 's.yaml': secretOf(KEPT) } })).findings).toEqual([]);
  });

  test('reuse_values holds back every changed default', async () => {
    const [old, fresh] = [
      reading({ a: 'x' }, 'a: {{ .Values.a }}'),
      reading({ a: 'z2', b: 'z' }, 'a: {{ .Values.a }}{{ .Values.b }}'),
    ];
    const release = { after: { reuse_values: true } };
    expect((await check(old, fresh, release)).findings).toMatchObject([
      { rule: 'pinned-default', fix: expect.stringContaining('reuse_values') },
    ]);
    expect((await diff(old, fresh, release)).rendered.objects).toEqual([]);
  });

  test('reuse_values holds back the defaults of a subchart, if that was enabled', async () => {
    const [old, fresh] = ['v6', 'v7'].map(tag => ({
      values: { global: { zone: tag } },
      metadata: { dependencies: [{ name: 'redis', version: '1.0.0', condition: 'cache' }] },
      files: chartFiles({
        name: 'redis',
        folder: 'charts/redis',
        ...reading({ tag }, 'a: {{ .Values.tag }}-{{ .Values.global.zone }}'),
      }),
    }));
    const release = cache => ({
      old: { cache, global: { zone: 'eu' } },
      values: { cache: true, global: { zone: 'eu' } },
      after: { reuse_values: true },
    });
    expect((await check(old, fresh, release(true))).findings).toMatchObject([
      { rule: 'pinned-default', details: ['redis.tag now defaults to "v7"'] },
    ]);
    expect((await diff(old, fresh, release(true))).rendered.objects).toEqual([]);
    expect((await check(old, fresh, release(false))).findings).toEqual([]);
  });

  test('a Secret that is copied from another namespace is not checked', async () => {
    const copy = secretOf('token: {{ ((lookup "v1" "Secret" "shared" "auth").data).token | default "" | quote }}');
    expect((await check({ templates: { 's.yaml': copy } })).notChecked).toMatchObject([
      { reason: expect.stringContaining('looks up Secret auth') },
    ]);
  });

  test('an alpha API that Helm lists is not served', async () => {
    const gated = `{{ if .Capabilities.APIVersions.Has "rbac.authorization.k8s.io/v1alpha1" }}{{ fail "served" }}{{ end }}`;
    expect((await check({ templates: { 'a.yaml': gated } })).findings).toEqual([]);
  });

  test('a short number is confirmed in a chart that upgrades only with its lookups', async () => {
    const guard =
      '{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" .Release.Namespace "auth")) }}{{ fail "no" }}{{ end }}';
    const chart = {
      templates: { 's.yaml': guard + secretOf(KEPT), 'a.yaml': configMap('image: db:{{ .Values.tag }}') },
    };
    expect((await check(chart, undefined, { after: { values: ['tag: 8.0'] } })).findings).toMatchObject([
      { rule: 'number-mangled' },
    ]);
  });

  describe('an error stays an error beside an unknown value', () => {
    const unknown = name => ({ after: { set: [{ name }] }, unknown: { set: [{ value: true }] } });

    test.each([
      ['name', 'error'],
      ['tags.team', 'error'],
      ['cache.enabled', 'warning'],
    ])('unless %s switches a subchart', async (name, severity) => {
      const chart = {
        templates: { 'job.yaml': job('{}', '{name: A, value: yes}') },
        metadata: { dependencies: [{ name: 'redis', version: '1.0.0', condition: 'cache.enabled' }] },
        files: chartFiles({ name: 'redis', folder: 'charts/redis' }),
      };
      const { findings } = await check(chart, undefined, { ...unknown(name), actions: ['create'] });
      expect(findings.filter(({ rule }) => rule === 'env-not-string')).toMatchObject([{ severity }]);
    });

    test('that decides on a kind with a longer name', async () => {
      const namespace = 'apiVersion: v1\nkind: Namespace\nmetadata: {name: data}\n';
      const gated =
        '{{ if eq .Values.mode "x" }}\napiVersion: example.com/v1\nkind: NamespaceConfig\nmetadata: {name: a}\n{{ end }}';
      const options = optionsFor({ templates: { 'a.yaml': namespace } }, { templates: { 'b.yaml': gated } });
      const [{ before, after }] = (await prepare(parsePlan(planFor(true, unknown('mode'))), options)).charts.values();
      expect(after.missingAt(before.objects[0], ['kind'])).toEqual([]);
    });
  });

  test('a pin in an aliased subchart is found', async () => {
    const parent = tag => ({
      metadata: { dependencies: [{ name: 'redis', version: '1.0.0', alias: 'cache' }] },
      files: chartFiles({ name: 'redis', folder: 'charts/redis', ...reading({ tag }, 'a: {{ .Values.tag }}') }),
    });
    const { findings } = await check(parent('v6'), parent('v7'), { old: { cache: { tag: 'v6' } } });
    expect(findings).toMatchObject([{ rule: 'pinned-default', message: expect.stringContaining('cache.tag') }]);
  });

  test('a schema that refuses a moved key names it, and the orphan is still found', async () => {
    const schema = JSON.stringify({ additionalProperties: false, properties: { db: {}, port: { type: 'integer' } } });
    const fresh = {
      ...reading({ db: { ttl: '1d' } }, 'a: {{ .Values.db.ttl }}'),
      files: { 'values.schema.json': schema },
    };
    expect(
      await check(reading({ ttl: '1d' }, 'a: {{ .Values.ttl }}'), fresh, { old: { ttl: '9d', port: 'http' } }),
    ).toMatchObject({
      findings: [
        {
          rule: 'render-refused',
          message: expect.stringContaining('does not allow ttl and refuses the value of port'),
        },
        { rule: 'orphaned-value' },
      ],
      notChecked: [],
    });
  });

  test('each side is rendered at its own revision, subcharts too', async () => {
    const files = chartFiles({
      name: 'db',
      folder: 'charts/db',
      templates: { 'j.yaml': job('{helm.sh/hook: pre-upgrade}', '{name: A, value: "{{ .Release.Revision }}"}') },
    });
    const { rendered } = await diff({ files }, undefined, { metadata: { revision: 7 } });
    expect(rendered.objects).toMatchObject([{ changes: [{ before: '7', after: '8' }] }]);
  });

  test.each([
    '',
    '*.txt\n# c\n',
    'sub/\na/',
    '/a\nfiles/?.txt',
    'files/*/[a-b]*',
    '[^a].txt',
    'a\\+b',
    '!*[a-z]',
    'a.txt\n!a.txt*\n',
  ])('a folder is read as Helm reads it under the .helmignore %j', rules => {
    const names = ['a', 'a+b', 'a.txt', 'b.txt', 'atxt', 'sub/a', 'sub/c.txt', 'x1'];
    const files = { ...Object.fromEntries(names.map(name => [`files/${name}`, ''])), '.helmignore': rules };
    const listing = '# {{ range $name, $_ := .Files.Glob "files/**" }}{{ $name }} {{ end }}';
    const folder = join(chartFolder({ files, templates: { 'a.yaml': listing } }), 'app-1.0.0');
    const { stdout } = spawnSync('helm', ['template', folder], { env, encoding: 'utf8' });
    expect([...readFolder(folder).keys()].filter(path => path.startsWith('files/')).sort()).toEqual(
      stdout.match(/files\/\S+/g) ?? [],
    );
  });

  describe('a chart that reads the revision', () => {
    const chart = {
      templates: {
        'a.yaml': configMap(
          'a: "{{ .Release.Revision }} {{ .Files.Get .Values.file }} {{ range $name, $_ := .Files.Glob "**.ini" }}{{ $name }}{{ end }}"',
        ),
        'draft.yaml': '{{ fail "ignored" }}',
      },
      values: { file: 'motd' },
      files: {
        '.helmignore': 'draft.yaml\nold/\n',
        motd: 'hello',
        'conf/a.ini': '',
        'old/b.ini': '',
        'terraform.tfstate': 'canary',
      },
    };
    const renderedFrom = async (directory, PATH = env.PATH) => {
      const options = { charts: { directories: [directory], env: { ...env, PATH } } };
      const analysis = await prepare(parsePlan(planFor(undefined, { metadata: { revision: 7 } })), options);
      const { after, notChecked: reasons } = analysis.charts.get(analysis.releases[0]);
      expect(reasons).toEqual([]);
      return after.objects[0].body.data.a;
    };

    test('sees its files as Helm does, and none of them is copied', async () => {
      const [directory, log] = [chartFolder(chart), join(folderWith(), 'log')];
      // Notes the real files of each chart that helm is handed.
      const spy = standInHelm(
        `const run = (program, words, input) => require('node:child_process').execFileSync(program, words, { input, env: { ...process.env, PATH: ${JSON.stringify(env.PATH)} } });
        fs.appendFileSync(${JSON.stringify(log)}, run('find', [args.at(-1), '-type', 'f']));
        fs.writeSync(1, run('helm', args, input));`,
        spawnSync('helm', ['version', '--template={{.Version}}'], { env, encoding: 'utf8' }).stdout,
      );
      expect(await renderedFrom(directory, `${spy}${delimiter}${env.PATH}`)).toBe('8 hello conf/a.ini');
      const elsewhere = readFileSync(log, 'utf8')
        .split('\n')
        .filter(path => path !== '' && !path.startsWith(directory));
      expect(new Set(elsewhere.map(path => basename(path)))).toEqual(new Set(['revision.yaml']));
    });

    test('is not unpacked, so its .helmignore has no say', async () => {
      const [source, directory] = [
        chartFolder({ ...chart, templates: { 'a.yaml': chart.templates['a.yaml'] } }),
        folderWith(),
      ];
      create({ sync: true, gzip: true, cwd: source, file: join(directory, 'app.tgz') }, readdirSync(source));
      expect(await renderedFrom(directory)).toBe('8 hello conf/a.iniold/b.ini');
    });

    test('is not checked if .helmignore hides the added template', async () => {
      const { notChecked } = await check({ ...chart, files: { '.helmignore': 'draft.yaml\nrevision.*' } });
      expect(notChecked).toMatchObject([{ reason: expect.stringContaining('.helmignore hides') }]);
    });

    test('names the template that fails, however many links Helm logs', async () => {
      const templates = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`_${n}.tpl`, '']));
      templates['a.yaml'] = '{{ if gt .Release.Revision 1 }}{{ fail "no" }}{{ end }}';
      const { findings } = await check({ templates });
      expect(findings).toMatchObject([{ message: expect.stringContaining('app/templates/a.yaml:1') }]);
    });
  });

  test('the diff shows what owes nothing to a hidden value, and only that', async () => {
    const chart = (level, sum) => ({
      templates: {
        's.yaml': secretOf(`a: {{ "${level}" | b64enc }}`),
        'c.yaml': configMap(
          `level: ${level}`,
          'url: "db://{{ required "x" .Values.pin | upper }}"',
          `sum: "{{ .Values.pin | ${sum} }}"`,
          '{{ .Values.pin | upper }}: x',
        ),
      },
    });
    const hidden = value => ({ set_sensitive: [{ name: 'pin', value }] });
    const result = await diff(chart('info', 'sha1sum'), chart('debug', 'sha256sum'), {
      before: hidden('olden'),
      after: hidden('newer'),
      live: { pin: '(sensitive value)' },
    });
    expect(JSON.stringify(result)).not.toMatch(/olden|newer|[\da-f]{20}/i);
    expect(chartSections(result).at(-1).lines).toEqual([
      '~ Secret auth',
      '~     data.a: (sensitive value) -> (sensitive value)',
      '~ ConfigMap settings',
      '+     data["(sensitive value)"]: (sensitive value)',
      '-     data["(sensitive value)"]: (sensitive value)',
      '~     data.level: "info" -> "debug"',
      '~     data.sum: (sensitive value) -> (sensitive value)',
      '~     data.url: (sensitive value) -> (sensitive value)',
    ]);
  });

  test('the diff leaves out a password that lookup keeps, and marks one that it does not', async () => {
    const { rendered } = await diff({ templates: { 's.yaml': secretOf(`${KEPT}\n  token: {{ uuidv4 | b64enc }}`) } });
    expect(rendered.objects).toMatchObject([{ name: 'auth', changes: [], regenerated: [['data', 'token']] }]);
  });
});
