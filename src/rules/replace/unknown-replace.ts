import page from '../../../docs/rules/unknown-replace.md';
import type { Analysis } from '../../analysis/analysis';
import { testsRelease } from '../../analysis/replacement/candidate-reads';
import { awaitedBy } from '../../analysis/replacement/late-read';
import { attributeAddress, traceOf } from '../../analysis/replacement/trace';
import type { PropagationStep } from '../../analysis/replacement/verdict';
import { say, type Shown } from '../../disclosure/shown';
import { withoutKeys } from '../../terraform/plan/address';
import { isRelease } from '../../terraform/plan/plan';
import type { Rule } from '../rule';
import { adviceFor } from './reference-advice';
import { coveredReads, readsToFix, reportedReplacementsOf } from './reported-replacements';
import { changeWords, replacementWords } from './wording';

export const unknownReplace: Rule = {
  meta: {
    id: 'unknown-replace',
    summary: 'Replaced for an unknown value, with no sign of a change',
    severities: ['error', 'warning'],
    needs: ['plan'],
    fixable: true,
    page,
  },
  *check(analysis) {
    const { evaluator, gate } = analysis;
    for (const replacement of reportedReplacementsOf(evaluator)) {
      if (replacement.rule !== 'unknown-replace') continue;
      const { resource, steps } = replacement;
      const [step] = steps;
      const { cause, candidate, path, lateRead } = step;
      const hasKnownOrigin = candidate !== undefined && !candidate.guessed;
      const origin = hasKnownOrigin
        ? say`: it comes from ${gate.address(attributeAddress(candidate.resource, candidate.path))}`
        : say``;
      const effect = lateRead
        ? say`${gate.address(lateRead.address)} is not read until the apply`
        : say`what it computes is unknown until the apply`;
      const readsField =
        hasKnownOrigin &&
        (candidate.field ?? testsRelease(candidate)) &&
        !candidate.read.inferredFromState &&
        !lateRead;
      const advice = adviceFor(readsField ? readsToFix(step) : [], analysis, coveredReads(replacement, evaluator));
      const fix = readsField ? undefined : generalAdvice(step, analysis);
      const range = evaluator.expression(resource, path)?.range;
      yield {
        ...advice,
        ...(fix && { fix, unfixed: [...(advice.unfixed ?? []), ...(range ? [{ range, fix }] : [])] }),
        severity: isRelease(resource) ? 'error' : 'warning',
        address: resource.address,
        message: say`${gate.address(resource.address)} will be ${replacementWords(resource)}, perhaps for nothing`,
        confidence: step.likely ? 'likely' : 'certain',
        ...(cause && {
          cause: {
            address: cause.address,
            message: say`${gate.address(cause.address)} ${changeWords(cause, gate)}, so ${effect}`,
          },
        }),
        details: [
          say`${gate.path(path)} forces replacement, and is unknown until the apply${origin}`,
          say`nothing shows that it will change, and nothing proves that it will not`,
        ],
        trace: traceOf(step),
        argument: path,
      };
    }
  },
};

function generalAdvice({ uncertainty, lateRead }: PropagationStep, { evaluator, gate, source }: Analysis): Shown {
  const awaited = lateRead && awaitedBy(evaluator, lateRead);
  if (awaited?.dependsOn) {
    const { entry, block } = awaited.dependsOn;
    return say`give the value directly, or take ${gate.address(entry)} out of the depends_on of ${gate.address(block)}, and order only the resources that need it`;
  }
  if (awaited) {
    return say`give the value directly, or let ${gate.address(withoutKeys(lateRead.address))} read ${gate.address(withoutKeys(awaited.resource.address))} through a local, which does not make it wait`;
  }
  const hint =
    source || uncertainty === 'computed' ? say`` : say`; with --source, tfhelm can follow locals and functions`;
  return say`take the value from an argument or a variable, which is known while planning${hint}`;
}
