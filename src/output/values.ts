import type { ShownValue } from '../disclosure/shown-change';
import { assertFormat } from './assert-format';
import { jsonText } from './printable';

export const VALUES_FORMATS = ['yaml', 'json'] as const;
export type ValuesFormat = (typeof VALUES_FORMATS)[number];

/** Values as `tfhelm values` prints them. */
export async function formatValues(values: ShownValue, format: ValuesFormat = 'yaml'): Promise<string> {
  assertFormat(format, VALUES_FORMATS);
  return format === 'json' ? jsonText(values) : (await import('./values-yaml')).valuesYaml(values);
}
