import { groupBy } from '../../base/collections';
import { counted, listed } from '../../base/wording';
import type { Finding, ReleaseRow } from '../report';
import { allFindings, totalsOf, type Run, type RunTotals } from '../run';
import { severityCounts } from './severities';

export interface RunVerdict {
  readonly status: RunTotals['status'];
  readonly message: string;
}

const CHANGE_NOUNS: Partial<Record<ReleaseRow['action'], string>> = {
  create: 'install',
  update: 'upgrade',
  replace: 'replacement',
  delete: 'uninstall',
};

/** The opening of every report. Of checked plans, it says "do not apply" unless they passed. It never says "safe". */
export function runVerdict(run: Run): RunVerdict {
  const totals = totalsOf(run);
  return { status: totals.status, message: run.units.length === 0 ? 'Nothing was checked.' : messageOf(run, totals) };
}

/** The colour or icon of the verdict. Only a complete check without errors or warnings is `clear`. */
export function verdictTone(run: Run): 'error' | 'warning' | 'clear' {
  const { status, errors, warnings, notChecked } = totalsOf(run);
  if (errors > 0 || status !== 'passed') return 'error';
  return warnings + notChecked > 0 ? 'warning' : 'clear';
}

function messageOf(run: Run, totals: RunTotals): string {
  const { examined, errors, warnings, notes, blocking, ignored, notChecked } = totals;
  const sentence = (text: string): string =>
    [text, ignored > 0 && `${ignored} ignored`, notChecked > 0 && `${counted(notChecked, 'item')} not checked`]
      .filter(Boolean)
      .join('; ')
      .replace(/^./, letter => letter.toUpperCase()) + '.';
  const counts = severityCounts(allFindings(run));
  const isIncomplete = totals.status === 'incomplete';
  const partlyPrefix = isIncomplete || notChecked > 0 ? 'partly checked: ' : '';
  const inputsPhrase = `in ${listed(examined.map(input => `the ${input}`))}`;
  if (!examined.includes('plan')) return sentence(`${partlyPrefix}${counts || 'no findings'} ${inputsPhrase}`);

  const problems = problemsOf(run, errors > 0 ? 'error' : 'warning');
  if (blocking > 0) {
    const reason = errors > 0 ? problems : `${problems || counts}, and fail-on is ${run.failOn}`;
    return sentence(`do not apply: ${reason}${isIncomplete ? '; the check is incomplete' : ''}`);
  }
  if (isIncomplete) return sentence(`do not apply yet: the check is incomplete${problems && `; ${problems}`}`);
  if (errors > 0) return sentence(`passed only because fail-on is never: ${problems}`);
  const nothingFound = `no ${notes > 0 ? 'errors or warnings' : 'findings'} ${partlyPrefix ? 'so far' : inputsPhrase}`;
  return `${sentence(partlyPrefix + (warnings > 0 ? `no errors, but ${problems}` : nothingFound))} ${changeCountSentence(totals)}`;
}

/** Says how many changes will fail or delete something, then how many other findings have the worst severity. */
function problemsOf(run: Run, worstSeverity: 'error' | 'warning'): string {
  const clauses = [
    harmClause(run, 'fail', ({ outcome }) => outcome?.kind === 'fails'),
    harmClause(run, 'delete data', ({ outcome, object }) => outcome?.kind === 'deletes' && object !== undefined),
    // A deletion that names no object is an uninstall of the whole release.
    harmClause(run, 'be uninstalled', ({ outcome, object }) => outcome?.kind === 'deletes' && !object, 'release'),
  ].filter(Boolean);
  const worstFindings = allFindings(run).filter(({ severity }) => severity === worstSeverity);
  const otherCount = worstFindings.filter(({ outcome }) => !outcome).length;
  if (clauses.length === 0) return otherCount > 0 ? counted(otherCount, worstSeverity) : '';
  const noun = otherCount < worstFindings.length ? `other ${worstSeverity}` : worstSeverity;
  if (otherCount > 0) clauses.push(`there ${otherCount === 1 ? 'is' : 'are'} ${counted(otherCount, noun)}`);
  return clauses.length > 1 ? `${clauses.slice(0, -1).join(', ')}, and ${clauses.at(-1) ?? ''}` : clauses.join();
}

/**
 * A clause such as `2 upgrades will fail`, which counts the addresses with a matching error or warning. Empty if none.
 */
function harmClause(run: Run, verb: string, matches: (finding: Finding) => boolean, noun?: string): string {
  const isHarm = (finding: Finding): boolean => finding.severity !== 'note' && matches(finding);
  const changes = run.units.flatMap(({ report: { findings, releases } }) => {
    const nouns = new Map(releases.map(({ address, action }) => [address, CHANGE_NOUNS[action]]));
    return [...groupBy(findings.filter(isHarm), ({ address }) => address)].map(([address, harms]) => ({
      noun: nouns.get(address),
      isLikely: harms.every(({ confidence }) => confidence === 'likely'),
    }));
  });
  if (changes.length === 0) return '';
  const commonNoun = new Set(changes.map(change => change.noun)).size === 1 ? changes[0]?.noun : undefined;
  const subject = counted(changes.length, noun ?? commonNoun ?? 'change');
  const likelyCount = changes.filter(({ isLikely }) => isLikely).length;
  if (likelyCount === changes.length) return `${subject} will likely ${verb}`;
  return `${subject} will ${verb}${likelyCount > 0 ? ` (${likelyCount} of them likely)` : ''}`;
}

function changeCountSentence({ releases, changingReleases: changing }: RunTotals): string {
  if (changing === 0) return releases === 0 ? 'There are no Helm releases.' : 'No release changes.';
  const subject = changing < releases ? `${changing} of ${releases} releases` : counted(changing, 'release');
  return `${subject} ${changing === 1 ? 'changes' : 'change'}.`;
}
