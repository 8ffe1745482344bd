// The new values of a release with an unknown `values` document, as far as the source tells them.
import { valueAt, type JsonObject } from '../../base/json';
import { visibleValues } from '../../disclosure/values/hidden';
import { sourceDocuments } from '../../disclosure/values/source-documents';
import { mergedWithDocuments } from '../../helm/values/merge';
import { withLeaves } from '../../helm/values/tree';
import { liveValues, type PlannedValues } from '../../helm/values/values';
import type { ChartContent } from '../load/chart';
import { defaultsOf } from '../values/coalesce';
import { mergeOver } from '../values/layers';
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
  if (!release.after || planned.opaque.length === 0 || planned.keeps !== undefined) return undefined;
  const documents = new Map(planned.opaque.map(input => [input, sourceDocuments(disclosure, release, input)]));
  const { tree, opaque, refusals } = mergedWithDocuments(release.after, documents);
  if (opaque.length > 0 || refusals.length > 0) return undefined;
  // A placeholder cannot stand in for a map or a list.
  const examples = [liveValues(release)?.tree, defaultsOf(chart)];
  const shapes = unknownPathsIn(tree).flatMap(path => examples.map(example => valueAt(example, path)));
  if (shapes.some(value => typeof value === 'object' && value !== null)) return undefined;

  const withoutOverridden = (document: JsonObject): JsonObject =>
    withLeaves(document, (value, path) => (valueAt(tree, path) === value ? value : undefined));
  const visible = (): JsonObject =>
    [...documents.values()]
      .flatMap(some => some ?? [])
      .reduce(
        (below, document) => mergeOver(withoutOverridden(document), below),
        visibleValues(disclosure, release, 'after'),
      );
  return { tree, visible };
}
