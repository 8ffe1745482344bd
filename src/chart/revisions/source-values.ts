// The new values of a release with an unknown `values` document, as far as the source tells them.
import { valueAt, type JsonObject } from '../../base/json';
import { visibleValues } from '../../disclosure/values/hidden';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { liveValues, type PlannedValues } from '../../helm/values/values';
import type { ChartContent } from '../load/chart';
import { defaultsOf } from '../values/coalesce';
import type { RevisionContext } from './revision-context';
import { unknownPathsIn } from './render-inputs';

export interface SourceValues {
  readonly tree: JsonObject;
  /** The tree without the values that may not be shown. */
  readonly visible: () => JsonObject;
}

/** `undefined` if no document is unknown, or if the source leaves a key, a map or a list unknown too. */
export function sourceValues(
  { release, disclosure }: RevisionContext,
  planned: PlannedValues,
  chart: ChartContent,
): SourceValues | undefined {
  if (planned.opaque.length === 0 || planned.whyLiveValuesStay !== undefined) return undefined;
  const { tree, opaque, refusals } = valuesWithSource(disclosure, release).planned() ?? planned;
  if (opaque.length > 0 || refusals.length > 0) return undefined;
  // A placeholder cannot stand in for a map or a list.
  const examples = [liveValues(release)?.tree, defaultsOf(chart)];
  const shapes = unknownPathsIn(tree).flatMap(path => examples.map(example => valueAt(example, path)));
  if (shapes.some(value => typeof value === 'object' && value !== null)) return undefined;
  return { tree, visible: () => visibleValues(disclosure, release, 'after', tree) };
}
