// Templates that make `helm template` see and print what an install or an upgrade would.
import { perObject } from '../../base/collections';
import type { Path } from '../../base/json';
import type { ChartContent } from '../load/chart';
import { isNotes, templatesOf } from '../templates/templates';

export interface AddedTemplate {
  /** The path inside the chart. */
  readonly path: string;
  /** The template must print a YAML comment, so that the output shows that Helm ran it. */
  readonly text: string;
}

/** One chart's NOTES.txt. Not masked. */
export interface ChartNotes {
  readonly fromSubchart: boolean;
  readonly text: string;
}

/** A marker in `--api-versions`, between Helm's built-in list and the APIs that the cluster serves. */
export const API_LIST_START = 'tfhelm/v1';

// Helm runs the deepest template first, and those of one depth from z to a. So the notes come last.
export const NOTES_PATH = 'templates/0-tfhelm-notes.yaml';

/** A folder that is deeper than any of the chart's, so that its templates run first. */
const deepestFolder = perObject((chart: ChartContent): string => {
  // `CHART/templates/FILE` has three segments, and each further one is a subfolder.
  const depth = templatesOf(chart).reduce((deepest, { path }) => Math.max(deepest, path.split('/').length - 3), 0);
  return `templates/tfhelm${'/z'.repeat(depth)}`;
});

/** Sets the revision, which in `helm template` is always 1. All templates share one `.Release`, so all see it. */
export function revisionTemplate(chart: ChartContent, revision: number): AddedTemplate {
  return {
    path: `${deepestFolder(chart)}/revision.yaml`,
    text: `# {{ (set .Release "Revision" ${revision}).Revision }}`,
  };
}

/** Turns the numbers at some paths into integers, as `--set` would, but keeps them off the command line. */
export function integersTemplate(chart: ChartContent, paths: readonly Path[]): AddedTemplate {
  const lines = paths.map(path => {
    const steps = path.map(step => JSON.stringify(step));
    const map = `(index .Values ${steps.slice(0, -1).join(' ')})`;
    return `{{- $_ := set ${map} ${steps.at(-1) ?? ''} (int64 (index .Values ${steps.join(' ')})) }}`;
  });
  return { path: `${deepestFolder(chart)}/integers.yaml`, text: `${lines.join('\n')}\n# set` };
}

/** Drops Helm's built-in list from `.Capabilities`: it has APIs that Kubernetes removed, and no flag takes them out. */
export function capabilitiesTemplate(chart: ChartContent): AddedTemplate {
  const text = `{{- define "tfhelm.setCapabilities" }}
{{- $_ := set .chart "Capabilities" .capabilities }}
{{- range .chart.Subcharts }}{{ include "tfhelm.setCapabilities" (dict "chart" . "capabilities" $.capabilities) }}{{ end }}
{{- end }}
{{- $all := .Capabilities }}
{{- $version := $all.KubeVersion.Version }}
{{- $kube := dict "Version" $version "GitVersion" $version "String" $version "Major" $all.KubeVersion.Major "Minor" $all.KubeVersion.Minor }}
{{- range $index, $api := $all.APIVersions }}{{ if eq $api "${API_LIST_START}" }}
{{- $capabilities := dict "APIVersions" (slice $all.APIVersions (add1 $index)) "KubeVersion" $kube "HelmVersion" $all.HelmVersion }}
{{- include "tfhelm.setCapabilities" (dict "chart" $ "capabilities" $capabilities) }}
{{- end }}{{ end }}
# set`;
  return { path: `${deepestFolder(chart)}/capabilities.yaml`, text };
}

/** Prints the notes in base64, since `helm template` leaves them out. `undefined` when the chart has none. */
export function notesTemplate(chart: ChartContent): AddedTemplate | undefined {
  const lines = templatesOf(chart)
    .filter(isNotes)
    .map(
      // `.Subcharts` lacks a disabled subchart, and a library has no `.Template`.
      ({ scope }) => `{{- $chart := $ }}
{{- range list ${scope.map(key => JSON.stringify(key)).join(' ')} }}{{ $chart = get ($chart.Subcharts | default dict) . | default dict }}{{ end }}
{{- with $chart.Template }}
# ${scope.length} {{ include (print .BasePath "/NOTES.txt") $chart | b64enc }}
{{- end }}`,
    );
  return lines.length === 0 ? undefined : { path: NOTES_PATH, text: `# notes\n${lines.join('\n')}\n` };
}

/** Reads what `notesTemplate` printed. */
export function notesIn(document: string): ChartNotes[] {
  return [...document.matchAll(/^# (\d+) (\S+)/gm)].map(([, depth, text = '']) => ({
    fromSubchart: depth !== '0',
    text: Buffer.from(text, 'base64').toString(),
  }));
}
