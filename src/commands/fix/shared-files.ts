// The edits of several plans, whose root modules may share files.
import { perObject } from '../../base/collections';
import type { Gate } from '../../disclosure/gate';
import type { Edit } from '../../hcl/edit/edit';
import { modulesOf } from '../../terraform/config/called-modules';
import type { PlanEdits } from './plan-edits';
import { realPathOf } from './rewrite';

const realPathsReadBy = perObject(({ analysis: { source } }: PlanEdits) => {
  const parsedFiles = source ? modulesOf(source).flatMap(module => module.files()) : [];
  return new Set(parsedFiles.map(({ file }) => realPathOf(file)));
});

const editKeysOf = perObject(({ edits }: PlanEdits) => new Set(edits.map(keyOf)));

function keyOf({ range, replacement }: Edit): string {
  return JSON.stringify([realPathOf(range.file), range.start, range.end, replacement]);
}

/**
 * Combines the edits of all plans. An edit with `dependsOnValues` is disputed unless every plan that reads its file
 * asks for it.
 */
export function mergedEdits(plans: readonly PlanEdits[]): {
  readonly agreedEdits: Edit[];
  readonly disputedEdits: Edit[];
} {
  const isAgreed = (edit: Edit): boolean =>
    !edit.dependsOnValues ||
    plans.every(plan => editKeysOf(plan).has(keyOf(edit)) || !realPathsReadBy(plan).has(realPathOf(edit.range.file)));
  const edits = plans.flatMap(plan => plan.edits);
  const agreedEdits = edits.filter(isAgreed);
  const agreedKeys = new Set(agreedEdits.map(keyOf));
  return { agreedEdits, disputedEdits: edits.filter(edit => !agreedKeys.has(keyOf(edit))) };
}

/** A patch quotes a line only if no plan that reads the file knows of a secret in it. */
export function sharedGate(first: PlanEdits, others: readonly PlanEdits[]): Gate {
  if (others.length === 0) return first.analysis.gate;
  const plans = [first, ...others];
  return {
    ...first.analysis.gate,
    holdsSecret: text => plans.some(({ analysis }) => analysis.gate.holdsSecret(text)),
    sourceLine(line) {
      const plansReadingFile = plans.filter(plan => realPathsReadBy(plan).has(realPathOf(line.file)));
      const verdicts = plansReadingFile.map(({ analysis }) => analysis.gate.sourceLine(line));
      return verdicts.includes('secret') ? 'secret' : verdicts.includes('harmless') ? 'harmless' : 'open';
    },
  };
}
