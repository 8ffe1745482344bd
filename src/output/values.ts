import type { ShownValue } from '../disclosure/shown-change';
import { jsonText } from './printable';

export const VALUES_FORMATS = ['yaml', 'json'] as const;
export type ValuesFormat = (typeof VALUES_FORMATS)[number];

/** Values as `tfhelm values` prints them. */
export async function formatValues(values: ShownValue, format: ValuesFormat = 'yaml'): Promise<string> {
  return format === 'json' ? jsonText(values) : (await import('./values-yaml')).valuesYaml(values);
}
