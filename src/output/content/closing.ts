// The last lines of a report.
import { counted, listed } from '../../base/wording';
import { allFindings, totalsOf, type Run } from '../run';
import { severityCounts } from './severities';

export function closingLines(run: Run): string[] {
  return [countsLine(run), [examinedSentence(run), nextStep(run)].filter(Boolean).join(' ')].filter(Boolean);
}

/** The counts of the findings, and where `tfhelm fix` helps. Empty without findings. */
export function countsLine(run: Run): string {
  const findings = allFindings(run);
  if (findings.length === 0) return '';
  const { releases, fixable, examined } = totalsOf(run);
  const hasExaminedPlans = examined.includes('plan');
  const units = run.units.length > 1 ? ` of ${counted(run.units.length, hasExaminedPlans ? 'plan' : 'module')}` : '';
  const counts = `${severityCounts(findings)}${releases > 0 ? ` in ${counted(releases, 'release')}${units}` : ''}.`;
  if (fixable === 0) return counts;
  const howMany = fixable < findings.length ? `${fixable} of them` : fixable === 1 ? 'it' : 'all of them';
  return `${counts} "${hasExaminedPlans ? 'tfhelm fix' : 'tfhelm lint --fix'}" can rewrite the source for ${howMany}.`;
}

/** A sentence such as `Checked the plan and the source.` */
export function examinedSentence(run: Run): string {
  const { examined, notChecked } = totalsOf(run);
  const inputs = listed(examined.map(input => `the ${input}`));
  return inputs && `Checked ${inputs}${notChecked > 0 ? `, except for ${counted(notChecked, 'item')}` : ''}.`;
}

/** Suggests the command or flags that would check more than this run did. */
function nextStep(run: Run): string {
  const { examined, releases, changingReleases } = totalsOf(run);
  if (releases === 0) return '';
  if (!examined.includes('plan')) return 'Run "tfhelm plan" to see what an apply will do.';
  const isChanging = changingReleases > 0;
  const steps = [
    !examined.includes('source') && '--source DIR to read the source',
    isChanging && !examined.includes('charts') && '--pull or --charts DIR to render the charts',
    isChanging && examined.includes('charts') && !examined.includes('cluster') && '--cluster to ask the API server',
  ].filter(Boolean);
  return steps.length > 0 ? `Add ${steps.join(', and ')} too.` : '';
}
