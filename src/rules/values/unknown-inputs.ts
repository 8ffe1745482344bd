// A `values` document that is unknown until the apply may set any key. These say what is known in spite of that.
import type { Analysis } from '../../analysis/analysis';
import type { NotChecked } from '../../base/not-checked';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { inputLabel } from '../../disclosure/values/labels';
import { sourceDocuments } from '../../disclosure/values/source-documents';
import type { Input } from '../../helm/inputs';
import type { Release, ReleaseState } from '../../helm/release';
import { mergedValues, mergedWithDocuments, type MergedValues } from '../../helm/values/merge';

/** The new inputs merged, with each unknown document filled in if the source tells all of its keys. */
export function mergedWithSource(analysis: Analysis, release: Release, after: ReleaseState): MergedValues {
  const merged = mergedValues(after);
  if (merged.opaque.length === 0 || !analysis.source) return merged;
  const documents = new Map(merged.opaque.map(input => [input, sourceDocuments(analysis, release, input)]));
  return mergedWithDocuments(after, documents);
}

/** `question` completes "so the plan does not tell whether". */
export function undecided(
  { gate, source }: Analysis,
  { address }: Release,
  opaque: readonly Input[],
  question: Shown,
): NotChecked<Shown> {
  const inputs = listShown(opaque.map(input => inputLabel(input, gate)));
  return {
    subject: gate.address(address),
    reason: say`${inputs} will be known only after the apply, so the plan does not tell whether ${question}`,
    remedy: source
      ? say`compare the configuration with "helm get values" by hand`
      : say`pass --source with the root module's folder`,
  };
}
