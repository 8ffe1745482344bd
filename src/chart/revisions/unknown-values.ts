// What a render gets in place of the values that are known only after the apply.
import { leavesOf, startsWith, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { holdsUnknown, UNKNOWN, withLeaves } from '../../helm/values/tree';
import { liveValues, plannedValues, type PlannedValues } from '../../helm/values/values';
import type { ChartContent } from '../load/chart';
import { defaultsOf } from '../values/coalesce';
import { UNKNOWN_TEXT } from './render-inputs';
import type { RevisionContext } from './revision-context';

/** The inputs of a render that are known only after the apply. */
export interface UnknownValues {
  readonly paths: readonly Path[];
  /** Set if any field may differ. It says what is not known, besides the values at `paths`. */
  readonly anywhere: 'keys' | 'namespace' | 'reused-values' | undefined;
}

export function unknownPathsIn(values: JsonObject): Path[] {
  return leavesOf(values).flatMap(([path, value]) => (value === UNKNOWN ? [path] : []));
}

/** The planned values, with each unknown document from the source, unless that leaves a key, a map or a list unknown. */
export function valuesToRender(
  { release, disclosure }: RevisionContext,
  chart: ChartContent,
): PlannedValues | undefined {
  const [fromPlan, fromSource] = [plannedValues(release), valuesWithSource(disclosure, release).planned()];
  if (!fromSource || fromSource === fromPlan || fromSource.opaque.length + fromSource.refusals.length > 0) {
    return fromPlan;
  }
  const examples = [liveValues(release)?.tree, defaultsOf(chart)];
  const isMapOrList = (path: Path): boolean =>
    examples.map(example => valueAt(example, path)).some(value => typeof value === 'object' && value !== null);
  const isInDocument = (path: Path): boolean => fromSource.inputAt(path)?.argument === 'values';
  return unknownPathsIn(fromSource.tree).filter(isInDocument).some(isMapOrList) ? fromPlan : fromSource;
}

/** Gives each unknown value something that a chart will take: its earlier number or boolean, or else text. */
export function withPlaceholders(
  { release, disclosure }: RevisionContext,
  values: JsonObject,
  earlierValueAt: (path: Path) => Json | undefined,
): JsonObject {
  if (!holdsUnknown(values)) return values;
  const { planned, knownTextsAt } = valuesWithSource(disclosure, release);
  return withLeaves(values, (value, path) => {
    if (value !== UNKNOWN) return value;
    if (planned()?.inputAt(path)?.argument === 'set_list') return [UNKNOWN_TEXT];
    const earlier = earlierValueAt(path);
    if (typeof earlier === 'number' || typeof earlier === 'boolean') return earlier;
    return knownTextsAt(path)?.join(UNKNOWN_TEXT) ?? UNKNOWN_TEXT;
  });
}

/** The values with other placeholders at the unknown paths. An empty `text` makes a list empty too. */
export function withOtherPlaceholders(values: JsonObject, unknownPaths: readonly Path[], text: string): JsonObject {
  return withLeaves(values, (value, path) => {
    const unknownPath = unknownPaths.find(other => startsWith(path, other));
    if (!unknownPath) return value;
    if (path.length > unknownPath.length) return text || undefined;
    if (typeof value === 'string') return value.replaceAll(UNKNOWN_TEXT, text);
    return typeof value === 'number' ? Number(!value) : !value;
  });
}
