import { perObject } from '../../base/collections';
import type { Json } from '../../base/json';
import type { ChartContent } from '../load/chart';
import { parseTemplate } from './parse';

export interface Template {
  /** The path as Helm's `# Source:` comments and errors spell it. */
  readonly path: string;
  /** The path of its chart's values within the top chart's values. Empty for the top chart. */
  readonly scope: readonly string[];
  readonly text: string;
}

/** The files in `templates/` of a chart and of all its subcharts. */
export const templatesOf = perObject((chart: ChartContent): readonly Template[] => collect(chart, chart.name, []));

/** `undefined` for a file that Helm would refuse. */
export const syntaxOf = perObject(({ text }: Template) => parseTemplate(text));

/** Tells without parsing it whether a file may hold a `define` or a `block`. */
export function mayDefineTemplates({ text }: Template): boolean {
  return /\{\{-?\s*(?:define|block)\b/.test(text);
}

/** Helm does not render a file whose name starts with `_`. It only holds definitions. */
export function isPartial({ path }: Pick<Template, 'path'>): boolean {
  return path.charAt(path.lastIndexOf('/') + 1) === '_';
}

export function isNotes({ path }: Template): boolean {
  return path.endsWith('/templates/NOTES.txt');
}

/** The strings in some values that hold template code. A chart may decode base64 before it calls `tpl`. */
export function templateTextsIn(value: Json | undefined): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(templateTextsIn);
  if (typeof value !== 'string') return [];
  const decoded = /^[\w+/\n]+={0,2}\n?$/.test(value) ? Buffer.from(value, 'base64').toString() : '';
  return [value, decoded].filter(text => text.includes('{{'));
}

function collect(chart: ChartContent, folder: string, scope: readonly string[]): Template[] {
  const ownTemplates = [...chart.files]
    .filter(([path]) => path.startsWith('templates/'))
    .map(([path, bytes]) => ({ path: `${folder}/${path}`, scope, text: bytes.toString() }));
  return ownTemplates.concat(
    chart.subcharts.flatMap(({ key, chart: inner }) => collect(inner, `${folder}/charts/${key}`, [...scope, key])),
  );
}
