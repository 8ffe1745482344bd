import { join } from 'node:path';
import fc from 'fast-check';
import { leavesOf } from '../../../src/base/json';
import { loadChart } from '../../../src/chart/load/chart';
import { parseTemplate } from '../../../src/chart/templates/parse';
import { Reach } from '../../../src/chart/templates/reads/key-tree';
import { ValueReads } from '../../../src/chart/templates/reads/value-reads';
import { chartFiles, chartFolder } from '../../support/charts';
import { TEMPLATE_CASES, TEMPLATE_FILES } from '../../support/template-cases';

const readsOf = (chart, values) => new ValueReads(loadChart(join(chartFolder(chart), 'app-1.0.0')), values);
const only = template => ({ templates: { 'a.yaml': template }, files: TEMPLATE_FILES });
function unread(chart, values) {
  const reads = readsOf(chart, values);
  return leavesOf(values).flatMap(([path]) => (reads.reach(path) === Reach.never ? path.join('.') : []));
}

test.each(TEMPLATE_CASES)('follows %s', (_, template, values, expected) => {
  expect(unread(only(template), values)).toEqual(expected);
});

test.each([
  ['a switch that is on', '{{ if .Values.on }}{{ .Values.a }}{{ end }}', 'certain'],
  ['a switch that is off', '{{ if .Values.off }}{{ .Values.a }}{{ end }}', 'switchedOff'],
  ['else', '{{ if not .Values.off }}{{ else }}{{ .Values.a }}{{ end }}', 'switchedOff'],
  ['and', '{{ if and .Values.off .Values.a }}{{ end }}', 'switchedOff'],
  ['an empty loop', '{{ range .Values.none }}{{ $.Values.a }}{{ end }}', 'switchedOff'],
  [
    'a helper',
    '{{ define "t" }}{{ if .Values.off }}true{{ end }}{{ end }}{{ if include "t" . }}{{ .Values.a }}{{ end }}',
    'switchedOff',
  ],
  [
    'a switch that a template sets',
    '{{ $_ := set .Values "off" true }}{{ if .Values.off }}{{ .Values.a }}{{ end }}',
    'possible',
  ],
  ['the cluster', '{{ if .Capabilities.APIVersions.Has "v1" }}{{ .Values.a }}{{ end }}', 'possible'],
  ['an unknown value', '{{ if eq .Values.later "x" }}{{ .Values.a }}{{ end }}', 'possible'],
  ['a constant', '{{ if false }}{{ .Values.a }}{{ end }}', 'never'],
])('a key behind %s', (_, template, expected) => {
  const values = { a: 1, on: true, off: false, later: '(known after apply)' };
  expect(readsOf(only(template), values).exactReach(['a'])).toBe(Reach[expected]);
});

test.each([
  ['a pattern', '{{ tpl (.Files.Glob "*.conf").AsConfig . }}', 'app.conf'],
  ['a choice of folders', '{{ tpl (.Files.Glob "{conf,bin}/*").AsConfig . }}', 'conf/app.conf'],
  ['a value', '{{ tpl (.Files.Get .Values.file) . }}', 'conf/app.conf'],
])('tpl runs a file that is chosen by %s', (_, template, file) => {
  const chart = { values: { file }, templates: { 'a.yaml': template }, files: { [file]: '{{ .Values.a }}' } };
  expect(unread(chart, { a: 1, b: 2 })).toEqual(['b']);
});

test('a template reads what another has set on the context', () => {
  const templates = { 'a.yaml': '{{ .part.a }}{{ .Values.m.c }}', 'z.yaml': '{{ $_ := set $ "part" .Values.m }}' };
  expect(unread({ templates }, { m: { a: 1, b: 2 } })).toEqual(['m.b']);
});

test.each([
  ['prints the whole context', '{{ toYaml . }}'],
  ['forgets the parentheses round an include', '{{ printf "%s" include "name" . }}'],
  ['includes a template by a name from the values', '{{ include .Values.helper . }}'],
])('switched-off code that %s may read only keys that the chart knows', (_, action) => {
  const template = `{{ define "t" }}{{ .Values.spelled.a }}{{ end }}{{ if .Values.on }}${action}{{ end }}`;
  const chart = { ...only(template), values: { listed: 1 } };
  const values = { on: false, listed: 2, spelled: { a: 1 }, misspelled: { a: 1 } };
  expect(unread(chart, values)).toEqual(['misspelled.a']);
  expect(unread(chart, { ...values, on: true })).toEqual([]);
});

test.each([
  ['.Values.text', ['z']],
  ['.Values.m.code', ['text']],
  ['(toYaml .Values.m)', ['text']],
])('template code that is stored at m.code matters to tpl %s only if it may be there', (text, expected) => {
  const template = `{{ $_ := set .Values.m "code" (b64dec .Values.encoded) }}{{ tpl ${text} . }}`;
  expect(unread(only(template), { m: {}, encoded: btoa('{{ .Values.z }}'), text: 'a', z: 1 })).toEqual(expected);
});

describe('subcharts', () => {
  const parent = (dependency, templates = {}) => ({
    templates,
    metadata: { dependencies: [{ name: 'db', version: '1.0.0', ...dependency }] },
    files: chartFiles({
      name: 'db',
      folder: 'charts/db',
      templates: {
        'a.yaml': '{{ .Values.a }}{{ .Values.global.g }}{{ include "db.name" . }}',
        '_h.tpl': '{{ define "db.name" }}{{ .Values.name }}{{ end }}',
      },
    }),
  });

  test.each([
    ['its own keys', {}, { a: 1, db: { a: 1, b: 2 } }, ['a', 'db.b']],
    ['an alias', { alias: 'cache' }, { db: { a: 1 }, cache: { a: 1 } }, ['db.a']],
    ['globals', {}, { global: { g: 1, h: 2 } }, ['global.h']],
    ['a condition that is off', { condition: 'db.on,useDb' }, { useDb: true, db: { on: false, a: 1, b: 2 } }, ['db.b']],
    ['tags', { tags: ['data'] }, { tags: { data: true, web: true } }, ['tags.web']],
  ])('%s', (_, dependency, values, expected) => {
    expect(unread(parent(dependency), values)).toEqual(expected);
  });

  test('import-values', () => {
    const chart = parent(
      { 'import-values': [{ child: 'shared', parent: 'from' }] },
      { 'p.yaml': '{{ .Values.from.a }}' },
    );
    expect(unread(chart, { db: { shared: { a: 1, b: 2 } } })).toEqual(['db.shared.b']);
  });

  test("the parent's definition wins", () => {
    const chart = parent({}, { '_p.tpl': '{{ define "db.name" }}{{ .Values.title }}{{ end }}' });
    expect(unread(chart, { db: { name: 'a', title: 'b' } })).toEqual(['db.name']);
  });

  test('one that is not in charts/ may read all its values', () => {
    const chart = { metadata: { dependencies: [{ name: 'db', version: '1.0.0' }] } };
    expect(unread(chart, { db: { a: 1 }, global: { g: 1 }, z: 1 })).toEqual(['z']);
  });
});

describe('where it gives up, everything is read', () => {
  const doubling = Array.from(
    { length: 40 },
    (_, level) =>
      `{{ define "t${level}" }}{{ $_ := set . "k" 1 }}{{ include "t${level + 1}" . }}{{ include "t${level + 1}" . }}{{ end }}`,
  );
  test.each([
    ['broken syntax', '{{ if .Values.b }}'],
    ['deep nesting', `{{ ${'('.repeat(10_000)}1${')'.repeat(10_000)} }}`],
    [
      'a list that keeps doubling',
      `{{ define "t" }}{{ end }}{{ $l := list 1 }}${'{{ $l = list $l $l }}'.repeat(40)}{{ include "t" $l }}`,
    ],
    ['too much work', `${doubling.join('')}{{ include "t0" dict }}`],
  ])('%s', (_, template) => {
    expect(unread(only(template), { a: 1 })).toEqual([]);
  });
});

test('any mix of actions is parsed or refused, and its analysis ends', () => {
  const words = '. $ $x .Values .a "a" 1 ( ) | := = dict list set merge append index include tpl deepCopy'.split(' ');
  const pipeline = fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 5 }).map(parts => parts.join(' '));
  const piece = fc
    .tuple(fc.constantFrom('if', 'with', 'range', 'range $x :=', 'block "a"'), pipeline, pipeline, pipeline)
    .map(
      ([keyword, subject, first, second]) => `{{ ${keyword} ${subject} }}{{ ${first} }}{{ $x = ${second} }}{{ end }}`,
    );
  const chart = text => ({
    name: 'app',
    version: '1',
    appVersion: '',
    values: {},
    subcharts: [],
    missingDependencies: [],
    files: new Map([['templates/a.yaml', Buffer.from(text)]]),
  });
  let parsed = 0;
  fc.assert(
    fc.property(piece, text => {
      parsed += Number(parseTemplate(text) !== undefined);
      const reach = new ValueReads(chart(`{{ $x := . }}${text}{{ .Values.z }}`), {
        a: { a: '{{ .a }}' },
        z: 1,
      }).exactReach(['z']);
      expect(reach).toBeGreaterThan(Reach.never);
    }),
    { seed: 5, numRuns: 1500 },
  );
  expect(parsed).toBeGreaterThan(100);
});
