import { perObject } from '../../base/collections';
import { parseJson, stringOf } from '../../base/json';
import type { ChartContent } from './chart';

const SCHEMA = 'values.schema.json';
const REFERENCE_KEYWORDS = new Set<unknown>(['$ref', '$dynamicRef', '$recursiveRef', '$schema']);
/** The standard meta-schemas, which Helm has built in and does not fetch. */
const STANDARD_DRAFT = /^https?:\/\/json-schema\.org\/(?:draft[/-][\d-]+\/)?schema#?$/;
const JSON_STRING_OR_PAIR = /("(?:[^"\\]|\\.)*")(?:\s*:\s*("(?:[^"\\]|\\.)*"))?/g;

/** The text of the chart's schema and of its subcharts'. */
export const schemasOf = perObject(({ files, subcharts }: ChartContent): string[] =>
  [files.get(SCHEMA)?.toString() ?? [], ...subcharts.map(({ chart }) => schemasOf(chart))].flat(),
);

/** Whether a schema has a reference that matches `target`. Helm would load it, from the network or from disk. */
export function schemaRefersTo(chart: ChartContent, target: RegExp): boolean {
  return referencesOf(chart).some(reference => target.test(reference));
}

/** Scans the text instead of parsing it. A key may spell its `$` as a backslash escape. */
const referencesOf = perObject((chart: ChartContent): string[] =>
  schemasOf(chart)
    .flatMap(text => [...text.matchAll(JSON_STRING_OR_PAIR)])
    .filter(([, key = '', value]) => value !== undefined && /[$\\]/.test(key) && REFERENCE_KEYWORDS.has(parseJson(key)))
    .map(([, , value = '']) => stringOf(parseJson(value)) ?? '')
    .filter(reference => !STANDARD_DRAFT.test(reference)),
);
