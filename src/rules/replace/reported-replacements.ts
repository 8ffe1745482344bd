// Decides which rule reports a resource that an unknown value reaches, so that each resource gets one finding.
import { testsRelease } from '../../analysis/replacement/candidate-reads';
import { replacementsOf } from '../../analysis/replacement/replacements';
import { unstableReadsOf, type UnstableRead } from '../../analysis/replacement/unstable-reads';
import type { PropagationStep } from '../../analysis/replacement/verdict';
import { groupBy, perObject } from '../../base/collections';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { isRelease, type Resource } from '../../terraform/plan/plan';

export interface ReportedReplacement {
  readonly resource: Resource;
  readonly rule: 'needless-replace' | 'unknown-replace';
  /** A step for each argument that forces the replacement. One that a release causes, if any, comes first. */
  readonly steps: readonly [PropagationStep, ...PropagationStep[]];
  /** The replaced resource, and the resources between it and the cause that no earlier finding covers. */
  readonly coveredResources: readonly Resource[];
}

/** The replacements that unknown values force, where a release either causes the unknown or is itself replaced. */
export const reportedReplacementsOf = perObject((evaluator: Evaluator): readonly ReportedReplacement[] => {
  const visitedSteps = new Set<PropagationStep>();
  return [...replacementsOf(evaluator)].flatMap(([resource, verdict]) => {
    if (verdict.kind === 'real') return [];
    const stepCausedByRelease = verdict.steps.find(({ cause }) => cause && isRelease(cause));
    if (!stepCausedByRelease && !isRelease(resource)) return [];
    const coveredResources = new Set([resource]);
    for (const last of verdict.steps) {
      for (let step: PropagationStep | undefined = last; step && !visitedSteps.has(step); step = step.earlier) {
        visitedSteps.add(step);
        coveredResources.add(step.reader);
      }
    }
    const first = stepCausedByRelease ?? verdict.steps[0];
    return {
      resource,
      rule: stepCausedByRelease && verdict.kind === 'needless' ? 'needless-replace' : 'unknown-replace',
      steps: [first, ...verdict.steps.filter(step => step !== first)],
      coveredResources: [...coveredResources],
    };
  });
});

const readsByReader = perObject((evaluator: Evaluator) =>
  groupBy(unstableReadsOf(evaluator).reads, ({ reader }) => reader),
);

/** The unstable references that `unstable-reference` leaves to this replacement's finding. */
export function coveredReads({ coveredResources }: ReportedReplacement, evaluator: Evaluator): UnstableRead[] {
  return coveredResources.flatMap(resource => readsByReader(evaluator).get(resource) ?? []);
}

/**
 * The reads to change so that the unknown value no longer reaches this step. The first is the nearest read of a
 * release's field, or test of a release. The others come later in the chain, and read a `terraform_data` output that
 * would stay unknown.
 */
export function readsToFix(last: PropagationStep): UnstableRead[] {
  const outputReads: UnstableRead[] = [];
  for (let step: PropagationStep | undefined = last; step; step = step.earlier) {
    const { reader, path, candidate, staysUnknown } = step;
    const read = candidate && { reader, address: reader.address, argument: path, candidate };
    if (read && (candidate.field ?? testsRelease(candidate))) return [read, ...outputReads];
    if (read && staysUnknown) outputReads.unshift(read);
  }
  return outputReads;
}
