// Groups a plan's findings into the entries that a report prints.
import { posix } from 'node:path';
import { groupBy } from '../../base/collections';
import { reaches, type Threshold } from '../../config/config';
import type { Severity } from '../../rules/severity';
import { withoutKeys } from '../../terraform/plan/address';
import type { Finding, Report, TraceHop } from '../report';
import { severityCounts, severityRank, worstSeverity } from './severities';

/** What a report prints of a finding, besides its excerpt. */
export interface FindingText extends Pick<Finding, 'message' | 'fix' | 'snippet'> {
  /** `main.tf:14`, or empty. */
  readonly place: string;
  /** The cause, unless it is printed above the finding, then the details. */
  readonly reasons: readonly string[];
  /** Empty if there is no step between the cause and the finding's address. */
  readonly trace: readonly string[];
}

/** One finding in full, and the others that are printed under it. */
export interface FindingEntry extends FindingText {
  readonly finding: Finding;
  /** Findings that differ from this one only in their address. `place` is empty if it equals the entry's. */
  readonly repeats: readonly { readonly address: string; readonly place: string }[];
  /** How many repeats there are, listed or not. */
  readonly repeatCount: number;
  /** Findings with other wording on the same source line, and their repeats. Text that the entry has is left out. */
  readonly variants: readonly FindingText[];
  /** How many repeats and variants are only counted. */
  readonly unlistedCount: number;
}

export interface CauseGroup {
  /** Present when several findings share the cause. `counts` is a text such as `2 errors`. */
  readonly cause: { readonly message: string; readonly counts: string; readonly severity: Severity } | undefined;
  readonly entries: readonly FindingEntry[];
}

/** The minor findings of one rule on one source line, which get a single line of the report. */
export interface FoldedEntry {
  readonly finding: Finding;
  readonly count: number;
  readonly place: string;
  /** The entry above has the same message but for the address, so only the address is printed. */
  readonly isRepeat: boolean;
}

interface FindingOptions {
  /** The root module's folder, to put before file names. */
  readonly folder: string;
  readonly failOn: Threshold;
  /** Print every finding in full. */
  readonly details: boolean;
}

const RELEASE_ADDRESS = /(^|\.)helm_release\.[^.]+$/;
const MAX_REPEATS_OF_A_LINE = 4;
const MAX_VARIANTS = 5;
const HOPS_AT_EACH_END = 6;

/**
 * Groups findings for the report. Minor findings are folded, which means that they get only one line. Those are notes,
 * and warnings about releases that do not change, unless they reach `failOn`.
 */
export function arrangeFindings(
  report: Report,
  options: FindingOptions,
): { readonly causes: readonly CauseGroup[]; readonly folded: readonly FoldedEntry[] } {
  const changingAddresses = new Set(report.releases.map(({ address }) => address));
  const isUnchangedRelease = ({ address }: Finding): boolean =>
    report.examined.includes('plan') && !changingAddresses.has(address) && RELEASE_ADDRESS.test(withoutKeys(address));
  const isFolded = (finding: Finding): boolean =>
    !options.details &&
    !reaches(finding.severity, options.failOn) &&
    (finding.severity === 'note' || (finding.severity === 'warning' && isUnchangedRelease(finding)));
  const byIsFolded = groupBy(report.findings, isFolded);
  return {
    causes: groupByCause(byIsFolded.get(false) ?? [], options),
    folded: fold(byIsFolded.get(true) ?? [], options.folder),
  };
}

export function findingText(finding: Finding, folder: string, withCause = true): FindingText {
  const { message, cause, details, trace, fix, snippet } = finding;
  const reasons = cause && withCause ? [cause.message, ...details] : details;
  return { message, place: placeOf(finding, folder), reasons, trace: traceText(trace), fix, snippet };
}

function placeOf({ location }: Finding, folder: string): string {
  return location ? `${posix.join(folder, location.file)}:${location.line}` : '';
}

/** A very long trace keeps only its ends. */
function traceText(trace: readonly TraceHop[]): string[] {
  const hops = trace.map(({ address, inferred }) => (inferred ? `${address} (inferred)` : address));
  const middleCount = hops.length - 2 * HOPS_AT_EACH_END;
  if (middleCount > 1) hops.splice(HOPS_AT_EACH_END, middleCount, `(${middleCount} more steps)`);
  return hops.length > 2 ? hops : [];
}

function fold(findings: readonly Finding[], folder: string): FoldedEntry[] {
  const byLine = groupsOf(findings, finding => lineKey(finding) ?? messageKey(finding));
  return groupsOf(byLine, ([finding]) => messageKey(finding))
    .flatMap(sameMessage =>
      sameMessage.map(([finding, ...others], position) => ({
        finding,
        count: others.length + 1,
        place: placeOf(finding, folder),
        isRepeat: position > 0,
      })),
    )
    .sort((left, right) => severityRank(left.finding.severity) - severityRank(right.finding.severity));
}

type Group<Item> = [Item, ...Item[]];

/** Groups items, in the order of each group's first item. An item whose key is `undefined` gets a group of its own. */
function groupsOf<Item>(items: readonly Item[], keyOf: (item: Item) => string | undefined): Group<Item>[] {
  return [...groupBy(items, item => keyOf(item) ?? Symbol()).values()] as Group<Item>[];
}

function groupByCause(findings: readonly Finding[], options: FindingOptions): CauseGroup[] {
  const entries = groupsOf(groupsOf(findings, wordingKey), ([first]) => (options.details ? undefined : lineKey(first)));
  // An entry whose instances each have their own cause stays whole, and goes under no shared cause.
  const sharedCause = (entry: Group<Group<Finding>>): string | undefined => {
    const causes = new Set(entry.flat().map(causeKey));
    return causes.size === 1 ? [...causes][0] : undefined;
  };
  return groupsOf(entries, sharedCause).map(group => {
    const members = group.flat(2);
    const cause = members.length > 1 && sharedCause(group[0]) !== undefined ? group[0][0][0].cause : undefined;
    return {
      cause: cause && { ...cause, counts: severityCounts(members), severity: worstSeverity(members) ?? 'note' },
      entries: group.map(([sameWording, ...others]) => entryOf(sameWording, others.flat(), !cause, options)),
    };
  });
}

function entryOf(
  [finding, ...repeats]: Group<Finding>,
  variants: readonly Finding[],
  withCause: boolean,
  { folder, details }: FindingOptions,
): FindingEntry {
  const text = findingText(finding, folder, withCause);
  // Every source line is listed, since each needs an edit.
  const listedRepeats = groupsOf(repeats, repeat => (details ? undefined : lineKey(repeat)))
    .flatMap(repeatsOnLine => repeatsOnLine.slice(0, MAX_REPEATS_OF_A_LINE))
    .map(repeat => ({ address: repeat.address, place: placeOf(repeat, folder) }))
    .map(({ address, place }) => ({ address, place: place === text.place ? '' : place }));
  const listedVariants = variants.slice(0, MAX_VARIANTS).map(variant => variantText(variant, finding, folder));
  return {
    ...text,
    finding,
    repeats: listedRepeats,
    repeatCount: repeats.length,
    variants: listedVariants,
    unlistedCount: repeats.length - listedRepeats.length + variants.length - listedVariants.length,
  };
}

/** Leaves out what the first finding of the entry has already said. */
function variantText(variant: Finding, first: Finding, folder: string): FindingText {
  const textsOfFirst = new Set(withoutOwnNames(first, [...first.details, first.fix ?? '']));
  const isNew = (text: string): boolean => !withoutOwnNames(variant, [text]).some(words => textsOfFirst.has(words));
  const cause = variant.cause && causeKey(variant) !== causeKey(first) ? [variant.cause.message] : [];
  return {
    message: variant.message,
    place: lineKey(variant) === lineKey(first) ? '' : placeOf(variant, folder),
    reasons: [...cause, ...variant.details.filter(isNew)],
    trace: [],
    fix: variant.fix !== undefined && isNew(variant.fix) ? variant.fix : undefined,
    snippet: variant.snippet === first.snippet ? undefined : variant.snippet,
  };
}

function causeKey({ cause }: Finding): string | undefined {
  return cause && `${cause.address} ${cause.message}`;
}

function lineKey({ rule, severity, confidence, location }: Finding): string | undefined {
  return location && `${rule} ${severity} ${confidence} ${location.line} ${location.file}`;
}

function messageKey(finding: Finding): string {
  return [finding.rule, finding.severity, finding.confidence, ...withoutOwnNames(finding, [finding.message])].join();
}

function wordingKey(finding: Finding): string {
  const { rule, severity, confidence, message, cause, details, fix, snippet, trace } = finding;
  const words = withoutOwnNames(finding, [message, cause?.message ?? '', ...details, fix ?? '']);
  const hops = trace.slice(0, -1).map(hop => withoutKeys(hop.address));
  return JSON.stringify([rule, severity, confidence, words, snippet, hops]);
}

/** Blanks a finding's address and `for_each` keys, so that the texts of one block's instances become equal. */
function withoutOwnNames({ address }: Finding, texts: readonly string[]): string[] {
  const ownNames = [address, ...(address.match(/"(?:[^"\\]|\\.)*"/g) ?? [])];
  return texts.map(text => ownNames.reduce((rest, name) => rest.replaceAll(name, '\0'), text));
}
