// Which fields an unknown part of a `values` document leaves in doubt. These need helm, but no cluster.
import { prepare } from '../../src/commands/prepare/from-plan';
import { parsePlan } from '../../src/terraform/plan/parse';
import { chartFolder, configMap } from '../support/charts';
import { folderWith } from '../support/cli';
import { configured, planOf, releaseChange, resourceChange } from '../support/plans';
import { referencesIn } from '../support/scenario';

const UNKNOWN = 'terraform_data.network.output';

/** Takes a release from the `live` values to a document with these entries. */
async function analysisOf(chart, live, entries) {
  const values = `[yamlencode({ ${entries} })]`;
  const common = { repository: 'https://charts.example.com' };
  const changes = [
    resourceChange('terraform_data.network', ['create'], { after: {}, after_unknown: { output: true } }),
    releaseChange({
      live,
      before: { ...common, values: [JSON.stringify(live)] },
      after: { ...common, values: [null] },
      unknown: { values: [true] },
    }),
  ];
  const resources = [
    configured('terraform_data.network'),
    configured('helm_release.app', { values: referencesIn(values) }),
  ];
  const plan = planOf(changes, { module: { resources }, secrets: { token: 'canary-marked' } });
  const source = folderWith({
    'main.tf': `variable "token" {\n  sensitive = true\n}\nresource "terraform_data" "network" {}\nresource "helm_release" "app" {\n  values = ${values}\n}\n`,
  });
  const options = { source, charts: { directories: [chartFolder(chart)], env: process.env } };
  const { charts, releases } = await prepare(parsePlan(JSON.stringify(plan)), options);
  return charts.get(releases[0]);
}

const withData = (...lines) => ({ templates: { 'a.yaml': configMap('level: info', ...lines) } });
const [MAP, LIST] = [{ a: 'b' }, ['a']];

test.each([
  ['x: {{ join "," .Values.extra | quote }}', LIST, ['x']],
  ['x: "{{ if .Values.extra }}some{{ end }}"', LIST, ['x']],
  ['x: "{{ if .Values.extra }}some{{ end }}"', [], ['x']],
  ['x: "{{ range $k, $v := .Values.extra }}{{ $k }}={{ $v }}{{ end }}"', MAP, ['x']],
  ['x: {{ with .Values.extra }}{{ toJson . | quote }}{{ end }}', {}, ['x']],
  // The map may bring any key.
  ['{{- with .Values.extra }}{{ toYaml . | nindent 2 }}{{ end }}', {}, ['level', 'x']],
  // These may depend on one key or item, which no sample has.
  ['x: "{{ .Values.extra.b }}"', MAP, ['name', 'level', 'x']],
  ['x: "{{ with .Values.extra }}{{ .b }}{{ end }}"', {}, ['name', 'level', 'x']],
  ['x: "{{ range .Values.extra }}{{ if eq . "b" }}b{{ end }}{{ end }}"', [], ['name', 'level', 'x']],
  ['x: "{{ $all := .Values.extra }}{{ $all.b }}"', MAP, ['name', 'level', 'x']],
  ['x: "{{ if .Values.extra }}{{ hasKey .Values.extra "b" }}{{ end }}"', {}, ['name', 'level', 'x']],
  ['x: "{{ if .Values.extra }}{{ else }}{{ fail "empty" }}{{ end }}"', LIST, ['name', 'level', 'x']],
])('%s with an unknown value that was %j leaves %j in doubt', async (line, extra, expected) => {
  const { after } = await analysisOf(withData(line), { extra }, `extra = ${UNKNOWN}`);
  const paths = { name: ['metadata', 'name'], level: ['data', 'level'], x: ['data', 'x'] };
  expect(Object.keys(paths).filter(key => after.missingAt(after.objects[0], paths[key]).length > 0)).toEqual(expected);
});

test.each([
  ['hasKey .Values.service "other"', []],
  ['index .Values.service "extra" "b"', ['unknown-values']],
])('%s reads only the key that it names', async (condition, missing) => {
  const chart = withData(`x: "{{ if ${condition} }}some{{ end }}"`);
  const { after } = await analysisOf(chart, { service: { extra: MAP } }, `service = { extra = ${UNKNOWN} }`);
  expect(after.missingAt(after.objects[0], ['data', 'level'])).toEqual(missing);
});

test('an object for each entry of an unknown map is in doubt, even for a default, and its neighbour is not', async () => {
  const perEntry = configMap('a: {{ $v }}').replace('settings', '{{ $k }}');
  const text = `${configMap('a: b')}{{ range $k, $v := .Values.extra }}\n---\n${perEntry}{{ end }}`;
  const chart = { values: { extra: { own: 'b' } }, templates: { 'a.yaml': text } };
  const { after } = await analysisOf(chart, { extra: MAP }, `extra = ${UNKNOWN}`);
  const certain = after.objects.filter(object => after.missingAt(object, ['data', 'a']).length === 0);
  expect([after.objects.length, certain.map(({ name }) => name)]).toEqual([3, ['settings']]);
});

test.each([
  ['an old key', { extra: { additionalProperties: false } }, undefined],
  ['an old value', { extra: { properties: { a: { type: 'integer' } } } }, undefined],
  ['a missing key', { extra: { required: ['b'] } }, undefined],
  ['a value beside it', { port: { type: 'string' } }, []],
])('a schema that refuses %s is no verdict on what an unknown map will hold', async (_, properties, missing) => {
  const chart = { ...withData(), files: { 'values.schema.json': JSON.stringify({ properties }) } };
  const { refusal } = await analysisOf(chart, { extra: MAP }, `extra = ${UNKNOWN}, port = 1`);
  expect(refusal?.missing).toEqual(missing);
});

test('a secret beside an unknown value is rendered, and is not called unknown', async () => {
  const chart = withData('host: {{ .Values.host }}', 'token: {{ .Values.token }}');
  const { after, notChecked } = await analysisOf(chart, {}, `host = ${UNKNOWN}, token = var.token`);
  expect(after.objects[0].body.data.token).toBe('canary-marked');
  expect(notChecked).toMatchObject([{ reason: expect.stringContaining('since host will be known only') }]);
});

describe('an unknown string whose placeholder the chart refuses', () => {
  const oneOf = key => `{{ if not (has .Values.${key} (list "a" "b")) }}{{ fail "${key} must be a or b" }}{{ end }}`;
  const chart = withData(`mode: {{ .Values.mode }}${oneOf('mode')}${oneOf('tier')}`, 'host: {{ .Values.host }}');
  const entries = `mode = ${UNKNOWN}, tier = ${UNKNOWN}, host = ${UNKNOWN}`;

  test.each([
    ['old value', {}, { mode: 'b', tier: 'a', host: 'old' }],
    ['default', { mode: 'b', tier: 'a' }, { host: 'old' }],
  ])('is rendered with its %s and stays in doubt, and other strings keep the placeholder', async (_, values, live) => {
    const { refusal, after, notChecked } = await analysisOf({ ...chart, values }, live, entries);
    expect(refusal).toBeUndefined();
    expect(after.objects[0].body.data).toMatchObject({ mode: 'b', host: 'known-after-apply' });
    expect(after.missingAt(after.objects[0], ['data', 'mode'])).toEqual(['unknown-values']);
    expect(notChecked).toMatchObject([{ reason: expect.stringContaining('known only after the apply') }]);
  });

  test('leaves in doubt the fields of another template that prints it', async () => {
    const templates = { ...withData('mode: {{ .Values.mode }}').templates, 'NOTES.txt': oneOf('mode') };
    const { after } = await analysisOf({ templates }, { mode: 'a' }, `mode = ${UNKNOWN}`);
    expect(after.missingAt(after.objects[0], ['data', 'mode'])).toEqual(['unknown-values']);
  });

  test.each([
    ['may be the cause if the old value is refused too', { mode: 'gone' }, 'mode must be', ['unknown-values']],
    ['does not hide the refusal of a known value', { mode: 'a' }, 'tier must be', []],
  ])('%s', async (_, live, reason, missing) => {
    const { refusal } = await analysisOf(chart, live, `mode = ${UNKNOWN}, tier = "c"`);
    expect(refusal).toMatchObject({ reason: expect.stringContaining(reason), missing });
  });

  test.each([
    ['compares it', oneOf('mode'), {}],
    ['refuses the default too', oneOf('mode'), { mode: 'changeme' }],
    ['compares it as the dot', '{{ with .Values.mode }}{{ if ne . "a" }}{{ fail "no" }}{{ end }}{{ end }}', {}],
    ['takes it apart', '{{ $parts := splitList ":" .Values.mode }}{{ index $parts 1 }}', {}],
  ])('is not checked if there is no old value and the chart %s', async (_, code, values) => {
    const { refusal, notChecked } = await analysisOf({ ...withData(`a: b${code}`), values }, {}, `mode = ${UNKNOWN}`);
    expect(refusal).toBeUndefined();
    expect(notChecked.at(-1).reason).toContain('cannot be rendered without the values');
  });

  test('does not hide a refusal that any text would get', async () => {
    const code = '{{ if and .Values.mode (ne .Values.tier "a") }}{{ fail "no" }}{{ end }}';
    const { refusal } = await analysisOf(withData(`a: b${code}`), {}, `mode = ${UNKNOWN}, tier = "c"`);
    expect(refusal).toMatchObject({ missing: ['unknown-values'] });
  });
});

describe('a claim that a template in doubt no longer renders', () => {
  const HELPERS = `{{ define "json" }}{{ toJson . }}{{ end }}{{ define "kept" }}{{ if .Values.persistence }}1{{ end }}{{ end }}
{{ define "marked" }}{{ if .Values.extra.keep }}1{{ end }}{{ end }}`;
  const CLAIM = 'apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: data }';
  const SETTINGS = configMap('a: {{ include "json" .Values.extra | quote }}');

  test.each([
    ['if .Values.persistence', '', []],
    ['if include "kept" .', '', []],
    ['if $on', '{{ $on := .Values.persistence }}', []],
    ['if or .Values.persistence .Values.extra.keep', '', ['unknown-values']],
    ['if or .Values.persistence (include "marked" .)', '', ['unknown-values']],
    [
      'if $on',
      '{{ $on := .Values.persistence }}{{ if .Values.extra.keep }}{{ $on = true }}{{ end }}',
      ['unknown-values'],
    ],
    [
      'if .Values.persistence',
      '{{ if .Values.extra.keep }}{{ $_ := set .Values "persistence" 1 }}{{ end }}',
      ['unknown-values'],
    ],
  ])('under {{ %s }} after "%s" lacks %j', async (condition, start, missing) => {
    const text = `${SETTINGS}\n${start}\n{{ ${condition} }}\n---\n${CLAIM}\n{{ end }}`;
    const chart = { templates: { '_helpers.tpl': HELPERS, 'a.yaml': text } };
    const live = { persistence: true, extra: MAP };
    const { before, after } = await analysisOf(chart, live, `persistence = false, extra = ${UNKNOWN}`);
    const claim = before.objects.find(({ kind }) => kind === 'PersistentVolumeClaim');
    expect(after.missingAt(claim, ['kind'])).toEqual(missing);
  });
});
