import { relative } from 'node:path';
import { cached, compareText } from '../../base/collections';
import { withForwardSlashes } from '../../base/repository';
import { SEVERITIES } from '../../config/config';
import type { Finding, Location, TraceHop } from '../../output/report';
import type { Analysis } from '../../analysis/analysis';
import type { RuleResult } from '../../rules/rule';
import type { Shown } from '../../disclosure/shown';
import { positionOf } from '../../hcl/position';
import type { Range } from '../../hcl/syntax';
import type { TraceStep } from '../../terraform/eval/provenance/origin';
import { toAddress } from '../../terraform/plan/address';

/** Takes a rule's result through the gate, and gives it its place in the source. */
export function findingOf(rule: Shown, result: RuleResult, analysis: Analysis): Finding {
  const { gate, evaluator, plan } = analysis;
  const { severity, object, message, outcome, cause, fix, snippet, suggestion } = result;
  const range =
    result.range?.file.downloaded === false ? result.range : evaluator.locate(result.address, result.argument);
  const location = locationOf(range, analysis);
  return {
    rule,
    severity,
    address: gate.address(result.address),
    ...(object && { object }),
    message,
    ...(outcome && { outcome }),
    confidence: result.confidence ?? 'certain',
    ...(cause && { cause: { address: gate.address(cause.address), message: cause.message } }),
    details: result.details ?? [],
    ...(fix && { fix }),
    ...(snippet && { snippet }),
    ...(result.edits?.length ? { fixable: true } : {}),
    trace: (result.trace ?? []).map(hop => traceHopOf(hop, analysis)),
    ...(suggestion && { suggestion: { from: gate.code(suggestion.from), to: gate.code(suggestion.to) } }),
    ...(range && location && { location, excerpt: gate.excerpt(range, plan.byAddress.get(result.address)) }),
  };
}

function traceHopOf({ address, inferred, range }: TraceStep, analysis: Analysis): TraceHop {
  const location = locationOf(range, analysis);
  return { address: analysis.gate.address(toAddress(address)), inferred, ...(location && { location }) };
}

/** A file's path from the root module. */
export function sourcePath(path: string, { source, gate }: Analysis): Shown {
  return gate.file(withForwardSlashes(relative(source?.root ?? '', path)));
}

export function locationOf(range: Range | undefined, analysis: Analysis): Location | undefined {
  if (!range || range.file.downloaded) return undefined;
  const [start, end] = [positionOf(range.file, range.start), positionOf(range.file, range.end)];
  return { file: sourcePath(range.file.path, analysis), ...start, endLine: end.line, endColumn: end.column };
}

/** Worst first, with the findings of one cause together and otherwise in the order of their addresses. */
export function sortFindings(findings: readonly Finding[]): Finding[] {
  const groups = new Map<string, { rank: number; readonly key: string }>();
  return findings
    .map(finding => {
      const rank = SEVERITIES.indexOf(finding.severity);
      const key = finding.cause
        ? `${finding.cause.address} ${finding.cause.message}`
        : `${finding.address} ${finding.rule}`;
      const group = cached(groups, key, () => ({ rank, key }));
      group.rank = Math.min(group.rank, rank);
      return { finding, rank, group };
    })
    .sort(
      (left, right) =>
        left.group.rank - right.group.rank ||
        compareText(left.group.key, right.group.key) ||
        left.rank - right.rank ||
        compareText(left.finding.address, right.finding.address),
    )
    .map(({ finding }) => finding);
}
