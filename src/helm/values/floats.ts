import { leavesOf, type Path } from '../../base/json';
import type { PlannedValues } from './values';
import type { YamlDetails } from '../yaml/construct';
import { printedByGo } from '../yaml/scalars';

/** A number that Helm holds as a float. Nothing here is masked. */
export interface FloatValue {
  readonly path: Path;
  readonly value: number;
  /** The text in the values file, such as `1.10`. */
  readonly written: string;
  /** What a template prints for the number, directly or by `toYaml`, `toJson` or `int64`, if not `written`. */
  readonly misprints: readonly string[];
}

/** The floats among the planned values. A number from `set` is an integer, unless it is reused from the live release. */
export function floatValues(
  planned: PlannedValues | undefined,
  detailsAt: (path: Path) => YamlDetails | undefined,
): FloatValue[] {
  return leavesOf(planned?.tree).flatMap(([path, value]) => {
    const input = typeof value === 'number' ? planned?.inputAt(path) : undefined;
    if (typeof value !== 'number' || (input && input.argument !== 'values')) return [];
    const written = detailsAt(path)?.writtenNumbers.get(JSON.stringify(path)) ?? String(value);
    const misprints = [...new Set([printedByGo(value), String(value)])].filter(text => text !== written);
    return [{ path, value, written, misprints }];
  });
}
