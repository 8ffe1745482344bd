import { relative, resolve } from 'node:path';
import { InputError } from '../base/errors';
import { withForwardSlashes } from '../base/repository';
import { say, type Shown } from '../disclosure/shown';
import { positionOf } from '../hcl/position';
import type { PlanInput } from '../terraform/plan/parse';
import { editsOfPlan, type PlanEdits } from './fix/plan-edits';
import { mergedEdits, sharedGate } from './fix/shared-files';
import { forEachPlan, type ManyPlansOptions } from './input/each-plan';
import { toLoadedPlan, type LoadedPlan } from './input/loaded-plan';
import type { SourceOptions } from './options';
import { sourceFolder } from './prepare/from-plan';

export interface FixOptions extends SourceOptions {
  /** Change the files, and make no patch. */
  readonly write?: boolean | undefined;
}

export interface FixResult {
  /** Empty after a write, when there is nothing to fix, and when it may not be shown. */
  readonly patch: string;
  /** What was done, and what is left for a person. */
  readonly notes: readonly Shown[];
}

const NO_SOURCE =
  "fix needs the Terraform source, and none lies beside the plan. Give the root module's folder with --source.";

/** Applies the edits of a plan's findings to its source, or gives them as a patch. If it throws, no file has changed. */
export async function fix(input: PlanInput | LoadedPlan, options: FixOptions = {}): Promise<FixResult> {
  const plan = toLoadedPlan(input);
  return applyOrPatch(await editsWithSource(plan, sourceFolder(plan, options), options), [], options);
}

/** Like `fix()`, for files and folders of plans, in one patch or one write. A file that they share is edited once. */
export async function fixPlans(
  paths: readonly string[],
  options: FixOptions & ManyPlansOptions = {},
): Promise<FixResult> {
  const { results, inputFailures } = await forEachPlan(paths, options, async ({ plan, label, source }) => {
    const edits = await editsWithSource(plan, source || undefined, options);
    if (label === undefined) return edits;
    return { ...edits, todoNotes: edits.todoNotes.map(note => say`${edits.analysis.gate.file(label)}: ${note}`) };
  });
  const [first, ...others] = results;
  // A plan that was not read may share a file with the others, and make an edit of theirs wrong.
  if (!first || inputFailures.length > 0) throw new InputError(inputFailures[0]?.message ?? 'no plan was given');
  return applyOrPatch(first, others, options);
}

function editsWithSource(plan: LoadedPlan, source: string | undefined, options: FixOptions): Promise<PlanEdits> {
  if (source === undefined) throw new InputError(NO_SOURCE);
  return editsOfPlan(plan, { ...options, source });
}

async function applyOrPatch(first: PlanEdits, others: PlanEdits[], { write = false }: FixOptions): Promise<FixResult> {
  const plans = [first, ...others];
  const root = (others.length === 0 ? first.analysis.source?.root : undefined) ?? resolve();
  const gate = sharedGate(first, others);
  const { agreedEdits, disputedEdits } = mergedEdits(plans);
  const disputedNotes = disputedEdits.map(({ range: { file, start } }) => {
    const place = say`${gate.file(withForwardSlashes(relative(root, file.path)))}:${positionOf(file, start).line}`;
    return say`${place}: left as it is, since the argument may not hold the same value in every plan that reads this file`;
  });
  const todoNotes = [...new Set(disputedNotes), ...plans.flatMap(plan => plan.todoNotes)];
  if (agreedEdits.length === 0) {
    const summary = todoNotes.length > 0 ? say`There is no reference that tfhelm can replace.` : say`Nothing to fix.`;
    return { patch: '', notes: [summary, ...todoNotes] };
  }
  const { patchOrWrite } = await import('./fix/patch-or-write');
  const { patch, notes } = await patchOrWrite(agreedEdits, { root, gate, write });
  const nextSteps = write ? [say`Plan again: the saved plan still has the old references.`] : [];
  return { patch, notes: [...notes, ...nextSteps, ...todoNotes] };
}
