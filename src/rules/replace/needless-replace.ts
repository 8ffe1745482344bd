import page from '../../../docs/rules/needless-replace.md';
import { replacementsOf } from '../../analysis/replacement/replacements';
import { traceOf } from '../../analysis/replacement/trace';
import type { PropagationStep } from '../../analysis/replacement/verdict';
import { perObject } from '../../base/collections';
import type { Gate } from '../../disclosure/gate';
import { quoteShown, say, type Shown } from '../../disclosure/shown';
import { dependsOnRelease, isRelease, type Resource } from '../../terraform/plan/plan';
import type { Rule, RuleResult } from '../rule';
import { adviceFor } from './reference-advice';
import { coveredReads, readsToFix, reportedReplacementsOf } from './reported-replacements';
import { changeWords, replacementWords } from './wording';

const MAX_QUOTED_LENGTH = 64;
const UNSEEN_EDIT_HINT = say`plan JSON omits locals and the text around a reference; if those have changed, the replacement is real, and --source will show it`;

export const needlessReplace: Rule = {
  meta: {
    id: 'needless-replace',
    summary: "Replaced only because a release's metadata is unknown",
    severities: ['error'],
    needs: ['plan'],
    fixable: true,
    page,
  },
  *check(analysis) {
    const { evaluator, gate, source } = analysis;
    const causeOf = perObject((release: Resource): NonNullable<RuleResult['cause']> => ({
      address: release.address,
      message: say`${gate.address(release.address)} ${changeWords(release, gate)}, so its metadata is unknown until the apply`,
    }));
    for (const resource of replacementsOf(evaluator).keys()) {
      if (resource.reason === 'replace_by_triggers' && !source && dependsOnRelease(resource)) {
        yield {
          subject: gate.address(resource.address),
          reason: say`plan JSON omits replace_triggered_by, so it is not known whether a release's metadata fires it`,
          remedy: say`pass --source with the root module's folder`,
        };
      }
    }
    for (const replacement of reportedReplacementsOf(evaluator)) {
      const { resource, rule, steps } = replacement;
      if (rule !== 'needless-replace') continue;
      const [first] = steps;
      const isLikely = steps.some(step => step.likely);
      yield {
        ...adviceFor(steps.flatMap(readsToFix), analysis, coveredReads(replacement, evaluator)),
        severity: 'error',
        address: resource.address,
        message: say`${gate.address(resource.address)} will be ${replacementWords(resource)} for nothing`,
        ...(isRelease(resource) &&
          resource.actions.includes('delete') && {
            outcome: { kind: 'deletes', summary: say`the whole release, only to install it again` },
          }),
        confidence: isLikely ? 'likely' : 'certain',
        ...(first.cause && { cause: causeOf(first.cause) }),
        details: [...steps.map(step => reasonFor(step, gate)), ...(isLikely && !source ? [UNSEEN_EDIT_HINT] : [])],
        trace: traceOf(first),
        argument: first.path,
      };
    }
  },
};

function reasonFor(
  { reader, path, candidate, sameAfterApply, recomputed, likely }: PropagationStep,
  gate: Gate,
): Shown {
  if (path[0] === 'lifecycle') return say`replace_triggered_by fires on an unknown value that will not change`;
  const argument = gate.path(path);
  const intermediateResource = candidate && (recomputed || !candidate.field) ? candidate.resource : undefined;
  if (intermediateResource && (intermediateResource.action === 'read' || recomputed || !sameAfterApply)) {
    const effect = intermediateResource.action === 'read' ? say`read late` : say`changed`;
    return say`${argument} forces replacement; it comes from ${gate.address(intermediateResource.address)}, which is only ${effect} for the same reason`;
  }
  const old = gate.attribute(reader, 'before', path);
  const will = likely ? say`will likely` : say`will`;
  return old === undefined || old.length > MAX_QUOTED_LENGTH
    ? say`${argument} forces replacement, and ${will} come back the same`
    : say`${argument} forces replacement, and ${will} be ${quoteShown(old)} again`;
}
