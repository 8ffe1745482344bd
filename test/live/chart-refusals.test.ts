// What each Helm refuses, and what a render that lacks an input can still tell. These need no cluster.
import { analyze } from '../../src/commands/analyze';
import { prepare } from '../../src/commands/prepare/from-plan';
import { parsePlan } from '../../src/terraform/plan/parse';
import { chartFiles, chartFolder, configMap, upgradePlan } from '../support/charts';
import { folderWith } from '../support/cli';
import { workload } from './support/chart-release';
import { HELMS, pathWith } from './support/helms.mjs';

const reading = (...lines) => ({ templates: { 'a.yaml': configMap(...lines) } });
const withSchema = schema => ({
  ...reading('a: {{ toJson .Values | quote }}'),
  files: { 'values.schema.json': JSON.stringify(schema) },
});
const UNKNOWN_ARN = { after: { set: [{ name: 'role.arn' }] }, unknown: { set: [{ value: true }] } };
const WRITE_ONLY = { after: { set_wo_revision: 1 } };
const has = api => `(.Capabilities.APIVersions.Has "${api}")`;
const OPENSHIFT = has('security.openshift.io/v1');
const version = range => `(semverCompare "${range}" .Capabilities.KubeVersion.GitVersion)`;

const POD = `{{ define "pod" }}a: "{{ .Values.role.arn }} {{ ${has('example.com/v1')} }} {{ lookup "v1" "Node" "" "" | len }}"
{{ if .Values.old }}{{ fail "the key old is gone" }}{{ end }}{{ end }}`;

describe.each(HELMS)('%s', program => {
  const env = { ...process.env, PATH: pathWith(program, folderWith()) };
  const inputs = (chart, release, options) => [
    JSON.stringify(upgradePlan({ actions: ['create'], version: '1.0.0', ...release })),
    { charts: { directories: [chartFolder(chart)], env, ...options } },
  ];
  const check = (chart, release, options) => analyze(...inputs(chart, release, options));
  const refusals = async (...args) => (await check(...args)).findings.filter(({ rule }) => rule === 'render-refused');
  const analysisOf = async (...args) => {
    const [plan, options] = inputs(...args);
    const { charts, releases } = await prepare(parsePlan(plan), options);
    return charts.get(releases[0]);
  };

  test.each([
    ['required', reading('a: {{ required "set db.host" .Values.host }}'), {}, 'a.yaml:6 says "set db.host"'],
    [
      'a message made of a secret',
      reading('a: {{ fail (upper .Values.token) }}'),
      { values: { token: 'canary' } },
      'calls required or fail',
    ],
    [
      'a nil pointer in a helper',
      { templates: { '_h.tpl': '\n{{ define "h" }}{{ .Values.a.b }}{{ end }}', 'a.yaml': '{{ include "h" . }}' } },
      {},
      '_h.tpl:2 reads a.b from',
    ],
    ['invalid YAML', reading('a: {{ .Values.a }}'), { values: { a: 'canary: b' } }, 'a.yaml gives invalid YAML'],
    ['the notes', { templates: { 'NOTES.txt': '{{ fail "not so fast" }}' } }, {}, 'NOTES.txt:1 says'],
    ['a library chart', { metadata: { type: 'library' } }, {}, 'it is a library chart'],
    ['a name', reading('a: b'), { after: { name: 'My_App' } }, 'lower-case'],
    [
      "a subchart's schema",
      {
        files: chartFiles({
          name: 'db',
          folder: 'charts/db',
          ...withSchema({ properties: { port: { type: 'integer' } } }),
        }),
      },
      { values: { db: { port: 'canary' } } },
      'value of db.port',
    ],
    [
      'another value than the unknown one',
      reading('a: {{ .Values.role.arn }}', 'b: {{ required "set a name" .Values.name }}'),
      UNKNOWN_ARN,
      'set a name',
    ],
    [
      'a key that no set_wo can allow',
      withSchema({ additionalProperties: false }),
      { ...WRITE_ONLY, values: { old: 1 } },
      'does not allow old',
    ],
    [
      'a value beside a lookup',
      reading('a: "{{ lookup "v1" "Node" "" "" | len }}"', 'b: {{ required "set a name" .Values.name }}'),
      {},
      'set a name',
    ],
    [
      'a helper that also reads an unknown value and asks the cluster',
      { templates: { '_pod.tpl': POD, 'a.yaml': configMap('{{ include "pod" . }}') } },
      { ...UNKNOWN_ARN, values: { old: true } },
      'key old is gone',
    ],
    [
      'the same through template',
      { templates: { '_pod.tpl': POD, 'a.yaml': configMap('{{ template "pod" . }}') } },
      { ...UNKNOWN_ARN, values: { old: true } },
      'key old is gone',
    ],
    [
      'a value behind a check for an API',
      reading(
        `a: "{{ if not ${has('example.com/v1')} }}{{ fail "no API" }}{{ end }}"`,
        'b: {{ required "set a name" .Values.name }}',
      ),
      {},
      'set a name',
    ],
    ['a removed API', reading(`a: {{ if not ${has('policy/v1beta1')} }}{{ fail "too new" }}{{ end }}`), {}, 'too new'],
  ])('an error for %s', async (_, chart, release, reason) => {
    const findings = await refusals(chart, release);
    expect(findings).toMatchObject([{ severity: 'error', message: expect.stringContaining(reason) }]);
    expect(JSON.stringify(findings)).not.toMatch(/canary/i);
  });

  test.each([
    [
      "an unknown value that guards a helper's call",
      {
        templates: { '_pod.tpl': POD, 'a.yaml': configMap('{{ if .Values.role.arn }}{{ template "pod" . }}{{ end }}') },
      },
      { ...UNKNOWN_ARN, values: { old: true } },
    ],
    ['set_wo', reading('a: {{ required "no" .Values.token }}'), WRITE_ONLY],
    [
      'set_wo values that Helm keeps',
      reading('a: {{ required "no" .Values.token }}'),
      { actions: ['update'], before: { set_wo_revision: 1 }, after: { set_wo_revision: 1, reuse_values: true } },
    ],
    ['a lookup', reading('a: {{ required "no" (lookup "v1" "Secret" "x" "y").data }}'), {}],
    ['a custom API', reading(`a: {{ if ${has('example.com/v1')} }}b{{ else }}{{ fail "no" }}{{ end }}`), {}],
    ['the Kubernetes version', { metadata: { kubeVersion: '<1.20.0' } }, {}],
  ])('a warning where the cause may be %s', async (_, chart, release) => {
    expect(await refusals(chart, release)).toMatchObject([{ severity: 'warning' }]);
  });

  test.each([
    [
      'a schema for an unknown value',
      withSchema({ properties: { role: { properties: { arn: { pattern: '^arn:' } } } } }),
      UNKNOWN_ARN,
    ],
    [
      'a refused placeholder',
      reading('{{ $arn := .Values.role.arn }}', 'a: {{ if not (hasPrefix "arn:" $arn) }}{{ fail "no" }}{{ end }}'),
      UNKNOWN_ARN,
    ],
    ['unknown values', reading('a: {{ required "no" .Values.token }}'), { unknown: { values: true } }],
  ])('%s is only not checked', async (_, chart, release) => {
    expect(await check(chart, release)).toMatchObject({
      findings: [],
      notChecked: [{ reason: expect.stringContaining('known only after the apply') }],
    });
  });

  test.each([
    [`{{ ${has('example.com/v1')} }}`, {}, '--api-versions'],
    [`{{ ${version('>=1.30-0')} }}`, {}, '--kube-version'],
    [`{{ ${version('>=1.36-0')} }}`, {}, '--kube-version'],
    ['{{ .Capabilities.KubeVersion.Version }}', {}, '--kube-version'],
    ['{{ .Capabilities.KubeVersion.Minor }}', {}, '--kube-version'],
    [`{{ ${has('example.com/v1')} }}`, { apiVersions: [] }, undefined],
    [`{{ ${version('>=1.30-0')} }}`, { kubeVersion: '1.31' }, undefined],
    [`{{ ${version('>=1.19-0')} }} {{ ${has('policy/v1')} }} {{ ${has('extensions/v1beta1')} }}`, {}, undefined],
    [`{{ if and .Values.on ${has('example.com/v1')} }}on{{ end }}`, {}, undefined],
    [`{{ if ${has('example.com/v1')} }}{{ .Values.absent }}{{ end }}`, {}, undefined],
  ])('%s with %j needs %s', async (text, options, flag) => {
    const { notChecked } = await check(reading(`a: "${text}"`), {}, options);
    expect(notChecked.map(({ remedy }) => remedy)).toEqual(flag ? [`pass ${flag} or --cluster`] : []);
  });

  test.each([
    ['Deployment', `securityContext: {{ if ${OPENSHIFT} }}{}{{ else }}{runAsUser: 1001}{{ end }}`, 0],
    ['Deployment', 'securityContext: {{ include "user" . }}', 0],
    ['Job', 'securityContext: {{ include "user" . }}', 1],
    ['Deployment', 'securityContext: {{ include "user" . }}\n          resources: {{ include "user" . }}', 1],
  ])('a %s with %s has %i entries under not checked', async (kind, container, count) => {
    const templates = {
      '_user.tpl': `{{ define "user" }}{{ if ${OPENSHIFT} }}{}{{ else }}{runAsUser: 1001}{{ end }}{{ end }}`,
      'a.yaml': workload(kind, 'web', { container }),
    };
    const { notChecked } = await check({ templates });
    expect(notChecked.filter(({ remedy }) => remedy.includes('--api-versions'))).toHaveLength(count);
  });

  test('templates see the APIs that the version serves, in subcharts too', async () => {
    const chart = reading(
      `a: "{{ ${has('policy/v1beta1')} }} {{ ${has('policy/v1/PodDisruptionBudget')} }} {{ ${version('<1.25-0')} }}"`,
    );
    const seen = async kubeVersion =>
      (await analysisOf({ files: chartFiles({ name: 'db', folder: 'charts/db', ...chart }) }, {}, { kubeVersion }))
        .after.objects[0].body.data.a;
    expect([await seen('1.24'), await seen('1.31')]).toEqual(['true true true', 'false true false']);
  });

  test('only the fields that an input can change lack it', async () => {
    const chart = reading('arn: {{ .Values.role.arn }}', `api: "{{ ${has('example.com/v1')} }}"`, 'level: info');
    const { after } = await analysisOf(chart, UNKNOWN_ARN);
    expect(['arn', 'api', 'level'].map(key => after.missingAt(after.objects[0], ['data', key]))).toEqual([
      ['unknown-values'],
      ['capabilities'],
      [],
    ]);
  });

  test.each(['.Values.role.arn | int', 'index (dict "a" 1) .Values.role.arn'])(
    'a field lacks an unknown value although %s gives the same for every placeholder',
    async pipeline => {
      const { after } = await analysisOf(reading(`a: "{{ ${pipeline} }}"`), UNKNOWN_ARN);
      expect(after.missingAt(after.objects[0], ['data', 'a'])).toEqual(['unknown-values']);
    },
  );

  test('an old secret that stands in for a refused placeholder is not shown', async () => {
    const text = configMap('a: {{ if not (hasPrefix "arn:" .Values.role.arn) }}{{ fail "no" }}{{ end }}b');
    const chart = { templates: { 'a.yaml': text.replace('settings', '{{ upper .Values.role.arn }}{{ .Values.a }}') } };
    const report = await check(chart, {
      ...UNKNOWN_ARN,
      actions: ['update'],
      values: { a: 'new' },
      live: { role: { arn: '(sensitive value)' } },
      before: { set_sensitive: [{ name: 'role.arn', value: 'arn:canary' }] },
    });
    const rules = report.findings.map(({ rule }) => rule);
    expect(rules).toContain('invalid-object');
    expect(rules).not.toContain('render-refused');
    expect(JSON.stringify(report)).not.toMatch(/canary/i);
  });

  test('an unknown set_list is rendered as a list, which may be empty', async () => {
    const chart = reading(
      'items: {{ toJson .Values.items | quote }}',
      'any: "{{ empty .Values.items }}"',
      'level: info',
    );
    const release = { after: { set_list: [{ name: 'items' }] }, unknown: { set_list: [{ value: true }] } };
    const { after } = await analysisOf(chart, release);
    expect(after.objects[0].body.data.items).toBe('["known-after-apply"]');
    expect(['any', 'level'].map(key => after.missingAt(after.objects[0], ['data', key]))).toEqual([
      ['unknown-values'],
      [],
    ]);
  });

  describe('an unknown namespace', () => {
    const release = { after: { namespace: null }, unknown: { namespace: true } };

    test('leaves in doubt only the fields that hold it', async () => {
      const { after, notChecked } = await analysisOf(reading('host: db.{{ .Release.Namespace }}', 'a: b'), release);
      const missing = ['host', 'a'].map(key => after.missingAt(after.objects[0], ['data', key]));
      expect(missing).toEqual([['unknown-values'], []]);
      expect(notChecked).toMatchObject([{ reason: expect.stringContaining('with a guess for its namespace') }]);
    });

    test.each([
      ['ne .Release.Namespace "kube-system"', 'warning'],
      ['not .Values.host', 'error'],
    ])('makes a refusal on %s a %s', async (condition, severity) => {
      const chart = reading(`a: b{{ if ${condition} }}{{ fail "no" }}{{ end }}`);
      expect(await refusals(chart, release)).toMatchObject([{ severity }]);
    });
  });

  test('the revision that provider 3 gives a state of provider 2 is no sign of set_wo', async () => {
    const upgraded = { actions: ['update'], before: { set_wo_revision: 1, set: [] }, after: { set: null } };
    expect((await analysisOf(reading('a: b'), upgraded)).before.missing).toEqual([]);
  });

  test('an object that a comparison with an unknown value may bring lacks that value', async () => {
    const { after } = await analysisOf(
      { templates: { 'a.yaml': `{{ if eq .Values.role.arn "x" }}\n${configMap('kind: Secret')}{{ end }}` } },
      UNKNOWN_ARN,
    );
    expect(['ConfigMap', 'Secret'].map(kind => after.missingAt({ id: kind, kind }, ['kind']))).toEqual([
      ['unknown-values'],
      [],
    ]);
  });

  test('a chart that needs a custom API is examined with it, and one that is installed has it', async () => {
    const chart = reading(`a: "{{ if not ${has('example.com/v1')} }}{{ fail "no API" }}{{ end }}{{ .Values.a }}"`);
    expect(await analysisOf(chart, {})).toMatchObject({
      refusal: { missing: ['capabilities'] },
      after: { objects: [{}] },
    });
    const upgraded = await analysisOf(chart, { actions: ['update'], values: { a: 'new' } });
    expect(upgraded).toMatchObject({ before: { objects: [{}] }, after: { objects: [{}] } });
    expect(upgraded.refusal).toBeUndefined();
  });

  test('a hidden integer reaches templates as one', async () => {
    const release = { after: { set_sensitive: [{ name: 'aws.account', value: '123456789012' }] } };
    const { after } = await analysisOf(reading('a: id-{{ .Values.aws.account }}'), release);
    expect(after.objects[0].body.data.a).toBe('id-123456789012');
  });

  test.each([true, false])('each side has its hooks unless its own disable_webhooks is set (old: %s)', async old => {
    const hook = configMap('a: b').replace('settings', 'settings\n  annotations: {helm.sh/hook: pre-upgrade}');
    const release = { actions: ['update'], before: { disable_webhooks: old }, after: { disable_webhooks: !old } };
    const { before, after } = await analysisOf({ templates: { 'a.yaml': hook } }, release);
    expect([before.objects.length, after.objects.length]).toEqual(old ? [0, 1] : [1, 0]);
  });

  test('a deleted release has its old objects, and a failed one has none', async () => {
    expect((await analysisOf(reading('a: b'), { actions: ['delete'] })).before.objects).toMatchObject([
      { name: 'settings' },
    ]);
    const failed = { actions: ['update'], before: { status: 'failed' }, metadata: { revision: 2 } };
    expect((await analysisOf(reading('a: b'), failed)).before).toBeUndefined();
    expect((await check(reading('a: b'), failed)).notChecked).toMatchObject([
      { reason: expect.stringContaining('last upgrade failed'), remedy: 'pass --cluster' },
    ]);
  });
});
