import { groupBy } from '../base/collections';
import { addressGlob } from '../base/glob';
import { userText, userTexts, type UserTexts } from '../disclosure/outside-plan';
import { HIDDEN, type Shown } from '../disclosure/shown';
import { RULES } from '../rules/all';
import type { Severity } from '../rules/severity';
import { reaches, SEVERITIES, today, type Config, type Ignore } from './config';

/** The fields of a finding that the configuration is matched against. */
export interface IgnorableFinding {
  readonly rule: Shown;
  readonly severity: Severity;
  readonly address: Shown;
  readonly object?: Shown;
}

export interface IgnoredFinding extends IgnorableFinding {
  readonly reason: Shown;
}

/** An entry that needs attention: past its end date, matching nothing, or matching a finding that has become worse. */
export interface StaleIgnore extends UserTexts<Ignore> {
  readonly state: 'expired' | 'unused' | 'outgrown';
}

export interface IgnoreFilter {
  /** Sets the ignored findings aside, and gives the others their configured severity, worst first. */
  apply<Item extends IgnorableFinding>(
    findings: readonly Item[],
    unit?: string,
  ): { kept: Item[]; ignored: IgnoredFinding[] };
  /** Call this last: it goes by all the findings that `apply` has seen. */
  staleIgnores(): StaleIgnore[];
}

/**
 * The worst severity that an entry ignores. The default is `warning`, so that a finding comes back when it turns into an
 * error. It is `error` if the entry names an object, or its rule raises only errors.
 */
export function coveredSeverity({ rule, severity, object }: Ignore): Severity {
  const raisesOnlyErrors = RULES.find(({ meta }) => meta.id === rule)?.meta.severities.every(
    level => level === 'error',
  );
  return severity ?? (object !== undefined || raisesOnlyErrors ? 'error' : 'warning');
}

/** Hidden names are all printed alike, so an entry with one would accept every hidden object of its release. */
export function namesHiddenObject({ object }: Pick<Ignore, 'object'>): boolean {
  return object?.includes(HIDDEN) ?? false;
}

export function createIgnoreFilter({ rules, ignores }: Config): IgnoreFilter {
  const isExpired = ({ until }: Ignore): boolean => until !== undefined && until < today();
  const entriesMatching = createMatcher(ignores.filter(entry => !isExpired(entry) && !namesHiddenObject(entry)));
  const usedEntries = new Set<Ignore>();
  const outgrownEntries = new Set<Ignore>();

  function reasonToIgnore(finding: IgnorableFinding, unit: string | undefined): string | undefined {
    const entries = entriesMatching(finding, unit);
    // Ignores go by the rule's own severity, or an override under `rules` could hide that a warning became an error.
    const coveringEntries = entries.filter(entry => reaches(coveredSeverity(entry), finding.severity));
    for (const entry of coveringEntries) usedEntries.add(entry);
    if (coveringEntries.length === 0) for (const entry of entries) outgrownEntries.add(entry);
    return coveringEntries[0]?.reason;
  }

  return {
    apply<Item extends IgnorableFinding>(findings: readonly Item[], unit?: string) {
      const kept: Item[] = [];
      const ignored: IgnoredFinding[] = [];
      for (const finding of findings) {
        const { rule, severity, address, object } = finding;
        const level = rules[rule] ?? severity;
        if (level === 'off') continue;
        const reason = reasonToIgnore(finding, unit);
        if (reason === undefined) kept.push({ ...finding, severity: level });
        else ignored.push({ rule, severity, address, ...(object && { object }), reason: userText(reason) });
      }
      const needsSorting = ignored.length > 0 || findings.some(({ rule }) => rule in rules);
      if (needsSorting) {
        kept.sort((left, right) => SEVERITIES.indexOf(left.severity) - SEVERITIES.indexOf(right.severity));
      }
      return { kept, ignored };
    },
    staleIgnores: () =>
      ignores.flatMap((entry): StaleIgnore[] => {
        if (isExpired(entry)) return [{ ...userTexts(entry), state: 'expired' }];
        if (outgrownEntries.has(entry)) return [{ ...userTexts(entry), state: 'outgrown' }];
        return usedEntries.has(entry) || rules[entry.rule] === 'off' ? [] : [{ ...userTexts(entry), state: 'unused' }];
      }),
  };
}

/** --write-ignores makes an entry per finding, so plain addresses are looked up and only patterns are tried in turn. */
function createMatcher(ignores: readonly Ignore[]): (finding: IgnorableFinding, unit: string | undefined) => Ignore[] {
  const matchers = ignores.map(entry => ({
    entry,
    fitsAddress: addressGlob(entry.address),
    fitsObject: addressGlob(entry.object ?? '*'),
    fitsUnit: addressGlob(entry.unit ?? '*'),
  }));
  const byAddress = groupBy(matchers, ({ entry }) => (entry.address.includes('*') ? undefined : entry.address));
  return ({ rule, address, object = '' }, unit) =>
    [...(byAddress.get(address) ?? []), ...(byAddress.get(undefined) ?? [])]
      .filter(
        ({ entry, fitsAddress, fitsObject, fitsUnit }) =>
          entry.rule === rule && fitsAddress(address) && fitsObject(object) && fitsUnit(unit ?? ''),
      )
      .map(({ entry }) => entry);
}
