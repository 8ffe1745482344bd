import page from '../../../docs/rules/unstable-reference.md';
import type { Analysis } from '../../analysis/analysis';
import type { CandidateRead } from '../../analysis/replacement/candidate-reads';
import { staysKnownOnUpdate } from '../../analysis/replacement/release-fields';
import { attributeAddress, traceOfRead } from '../../analysis/replacement/trace';
import { unstableReadsOf, type UnstableRead } from '../../analysis/replacement/unstable-reads';
import { groupBy, uniqueBy } from '../../base/collections';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { withoutKeys } from '../../terraform/plan/address';
import { hasMark } from '../../terraform/plan/marks';
import type { Rule, RuleResult } from '../rule';
import { adviceFor } from './reference-advice';
import { reportedReplacementsOf } from './reported-replacements';

export const unstableReference: Rule = {
  meta: {
    id: 'unstable-reference',
    summary: 'Reads from metadata what an argument of the release holds',
    severities: ['warning', 'note'],
    needs: [],
    fixable: true,
    page,
  },
  *check(analysis) {
    const { evaluator, gate, plan, source } = analysis;
    const { reads, readersNeedingSource } = unstableReadsOf(evaluator);
    const reported = new Set(reportedReplacementsOf(evaluator).flatMap(({ coveredResources }) => coveredResources));
    // An output gets one finding for all instances of its module. Without a plan each argument gets its own,
    // so that a comment can ignore one of them.
    const groups = groupBy(
      reads.filter(({ reader }) => !(reader && reported.has(reader))),
      ({ reader, address, argument }) =>
        reader && plan.standIn ? `${address} ${argument.join()}` : (reader ?? withoutKeys(address)),
    );
    for (const group of groups.values()) {
      const [first, ...others] = group.toSorted(
        (left, right) => Number(isHarmlessUntilProvider3(left)) - Number(isHarmlessUntilProvider3(right)),
      );
      if (first) yield resultFor(first, others, analysis);
    }

    const blocks = new Set(
      readersNeedingSource.filter(resource => !reported.has(resource)).map(({ address }) => withoutKeys(address)),
    );
    if (blocks.size > 0 && !source) {
      yield {
        subject: say`locals`,
        reason: say`plan JSON omits them, so an unstable reference may hide in those read by ${listShown([...blocks].map(block => gate.address(block)))}`,
        remedy: say`pass --source with the root module's folder`,
      };
    }
  },
};

function isHarmlessUntilProvider3({ candidate }: UnstableRead): boolean {
  return staysKnownOnUpdate(candidate.resource, candidate.field);
}

function resultFor(first: UnstableRead, others: readonly UnstableRead[], analysis: Analysis): RuleResult {
  const { gate, plan } = analysis;
  const { reader, address, argument, candidate } = first;
  const distinctReads = uniqueBy(
    [first, ...others],
    read => `${read.argument.join()} ${withoutKeys(read.candidate.resource.address)} ${read.candidate.field ?? ''}`,
  );
  return {
    ...adviceFor(
      distinctReads,
      analysis,
      others.filter(read => !distinctReads.includes(read)),
    ),
    // Without a plan a module's callers are not known, so its outputs are assumed to be read.
    severity: (reader ?? plan.standIn) && !isHarmlessUntilProvider3(first) ? 'warning' : 'note',
    address,
    message: say`${gate.address(address)} reads a field that can become unknown when ${gate.address(candidate.resource.address)} changes`,
    confidence: candidate.certain || candidate.read.exact ? 'certain' : 'likely',
    cause: { address: candidate.resource.address, message: causeOf(candidate, analysis) },
    details: distinctReads.map(
      read =>
        say`${reader ? gate.path(read.argument) : say`its value`} comes from ${gate.address(attributeAddress(read.candidate.resource, read.candidate.path))}`,
    ),
    trace: traceOfRead(candidate, reader ? attributeAddress(reader, argument) : address),
    argument,
  };
}

function causeOf({ resource, field, path }: CandidateRead, { gate, plan }: Analysis): Shown {
  const release = gate.address(resource.address);
  if (staysKnownOnUpdate(resource, field)) {
    return say`from provider 3 on, the id of ${release} is unknown whenever it changes`;
  }
  const inThisPlan = !plan.standIn && hasMark(resource.unknown, path) ? say`in this plan, and ` : say``;
  return say`${release} has unknown metadata ${inThisPlan}whenever its values change`;
}
