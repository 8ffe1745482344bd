import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { SEVERITIES } from '../../config/config';
import { findingText } from '../content/findings';
import { describeStaleIgnore, groupByReason } from '../content/report-content';
import { printable } from '../printable';
import type { Finding, Location } from '../report';
import type { Run, Unit } from '../run';

type Region = Omit<Location, 'file'> & { readonly file: string };

/** A finding as code-review tools take it: plain lines at a place in the repository. */
export interface Annotation {
  readonly finding: Finding;
  readonly unit: Unit;
  readonly region: Region;
  /** Already passed through `printable`. The first line can stand alone. */
  readonly lines: readonly string[];
  readonly fingerprint: string;
}

/** Every finding of a run. The worst come first, since code-review tools show only a limited number. */
export function annotationsOf(run: Run): Annotation[] {
  const occurrences = new Map<string, number>();
  const annotations = run.units.flatMap(unit =>
    unit.report.findings.map(finding => {
      // Line numbers, wording and severity are left out, so that a finding keeps its fingerprint when they change.
      const identity = JSON.stringify([
        unit.label,
        unit.moduleLocation.folderInRepository,
        finding.rule,
        finding.address,
        finding.cause?.address,
        finding.suggestion?.to,
        // A reviewer who dismisses the loss of one object has not accepted that of the next.
        ...(finding.outcome && finding.object ? [finding.object] : []),
      ]);
      const occurrence = (occurrences.get(identity) ?? 0) + 1;
      occurrences.set(identity, occurrence);
      const fingerprint = createHash('sha256').update(`${identity}${occurrence}`).digest('hex');
      return { finding, unit, region: regionOf(finding, unit), lines: linesOf(finding, unit), fingerprint };
    }),
  );
  return SEVERITIES.flatMap(severity => annotations.filter(({ finding }) => finding.severity === severity));
}

/** Where a finding lies in the repository. Without a location, that is the start of the fallback file. */
function regionOf({ location }: Finding, { moduleLocation }: Unit): Region {
  return location
    ? { ...location, file: posix.join(moduleLocation.folderInRepository, location.file) }
    : { file: moduleLocation.fallbackFile, line: 1, column: 1, endLine: 1, endColumn: 1 };
}

function linesOf(finding: Finding, unit: Unit): string[] {
  const { message, reasons, trace, fix, snippet } = findingText(finding, '');
  return [
    `${unitPrefix(unit)}${message}${finding.confidence === 'likely' ? ' (likely)' : ''}`,
    ...reasons,
    ...(trace.length > 0 ? [`trace: ${trace.join(' -> ')}`] : []),
    ...(fix ? [`fix: ${fix}`] : []),
    ...(snippet?.split('\n') ?? []),
  ].map(printable);
}

function unitPrefix({ label }: Unit): string {
  return label === undefined ? '' : `${label}: `;
}

/** What a run has to say besides its findings, as printable lines. */
export function runMessagesOf(run: Run): { readonly level: 'error' | 'warning'; readonly text: string }[] {
  const notChecked = run.units.flatMap(unit =>
    groupByReason(unit.report.notChecked).map(
      ({ subject, reason, remedy }) => `${unitPrefix(unit)}not checked (${reason}; ${remedy}): ${subject}`,
    ),
  );
  return [
    ...run.inputFailures.map(({ message }) => ({ level: 'error' as const, text: printable(message) })),
    ...[...notChecked, ...run.staleIgnores.map(describeStaleIgnore)].map(text => ({
      level: 'warning' as const,
      text: printable(text),
    })),
  ];
}
