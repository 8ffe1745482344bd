import { join } from 'node:path';
import { loadChart } from '../../../src/chart/load/chart';
import { templatesUsing } from '../../../src/chart/templates/features';
import { chartFolder } from '../../support/charts';

const HELPERS = `{{ define "id" }}{{ if .Values.id }}{{ .Values.id }}{{ else }}{{ uuidv4 }}{{ end }}{{ end }}
{{ define "name" }}app{{ end }}`;

const OTHERS = {
  'fixed.yaml': 'a',
  'sub/random.yaml': '{{ uuidv4 }}',
  'z.yaml': '{{ if .Values.store }}{{ $_ := set .Values "stored" uuidv4 }}{{ end }}',
};

const isRandom = (template, values) => {
  const chart = {
    values: { on: false, mode: 'a', map: { on: true }, empty: {}, blank: null },
    templates: { '_helpers.tpl': HELPERS, 'a.yaml': template, ...OTHERS },
  };
  return templatesUsing({ chart: loadChart(join(chartFolder(chart), 'app-1.0.0')), values }, 'random', 'mapOrder').has(
    'app/templates/a.yaml',
  );
};

test.each([
  ['{{ include "name" . }}', {}],
  ['{{/* uuidv4 }} */}} uuidv4 {{ .Values.keys }} {{ keys .Values.map | sortAlpha }}', {}],
  ['{{ include "id" . }}', { id: 'given' }],
  ['{{ if and .Values.on (include "name" .) }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ if not .Values.on }}a{{ else if include "name" . }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ with .Values.map }}{{ if eq $.Values.mode "b" }}{{ uuidv4 }}{{ end }}{{ end }}', {}],
  ['{{ "uuidv4" }} {{ print "}}" ".now" }}', {}],
  ['{{ if and (include "id" .) .Values.on }}a{{ end }}', {}],
  ['{{ include (print $.Template.BasePath "/" "fixed.yaml") . }}', {}],
  ['{{ range $item := .Values.items }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ if (.Values.map).off | default false }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ if hasKey .Values.map "off" }}{{ uuidv4 }}{{ end }}', {}],
])('%s is not random with %j', (template, values) => expect(isRandom(template, values)).toBe(false));

test.each([
  ['{{ include "id" . }}', {}],
  ['{{ include .Values.helper . }}', { helper: 'id' }],
  ['{{ tpl .Values.text . }}', { text: '{{ randAlpha 3 }}' }],
  ['{{ keys .Values.map }}', {}],
  ['{{ print "}}" uuidv4 }}', {}],
  ['{{ tpl "{{ uuidv4 }}" . }}', {}],
  ['{{ template "id" . }}', {}],
  ['{{ include (print $.Template.BasePath "/sub" "/random.yaml") . }}', {}],
  ['{{ .Values.stored }}', { store: true }],
  ['{{ if .Values.on }}{{ uuidv4 }}{{ end }}', { on: true }],
  ['{{ if .Values.on }}a{{ end }}{{ uuidv4 }}', {}],
  ['{{ if or .Values.on (include "name" .) }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ $_ := set .Values "on" true }}{{ if .Values.on }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ with .Values.map }}{{ if .Values.on }}{{ uuidv4 }}{{ end }}{{ end }}', {}],
  ['{{ $_ := set .Values.empty "on" true }}{{ if .Values.empty }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ if hasKey .Values "blank" }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ $on := true }}{{ if $on }}{{ uuidv4 }}{{ end }}', {}],
  ['{{ $_ := set $ "on" true }}{{ if .on }}{{ uuidv4 }}{{ end }}', {}],
])('%s may be random with %j', (template, values) => expect(isRandom(template, values)).toBe(true));
