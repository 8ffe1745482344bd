import { counted } from '../../base/wording';
import { SEVERITIES } from '../../config/config';
import type { Severity } from '../../rules/severity';
import type { Finding } from '../report';

/** `2 errors, 1 note`; empty without findings. */
export function severityCounts(findings: readonly Finding[]): string {
  return SEVERITIES.flatMap(severity => {
    const count = findings.filter(finding => finding.severity === severity).length;
    return count > 0 ? counted(count, severity) : [];
  }).join(', ');
}

export function worstSeverity(findings: readonly Finding[]): Severity | undefined {
  return SEVERITIES.find(severity => findings.some(finding => finding.severity === severity));
}

/** For sorting worst first. A note ranks the same as no finding. */
export function severityRank(severity: Severity = 'note'): number {
  return SEVERITIES.indexOf(severity);
}
