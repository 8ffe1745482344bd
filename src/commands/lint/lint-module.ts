import { isAbsolute, resolve } from 'node:path';
import type { Analysis } from '../../analysis/analysis';
import { cached } from '../../base/collections';
import type { IgnoredFinding } from '../../config/apply';
import { assertNoSecrets } from '../../disclosure/output-scan';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { Edit } from '../../hcl/edit/edit';
import { positionOf } from '../../hcl/position';
import type { WrittenBlock } from '../../hcl/syntax';
import type { Finding, Report } from '../../output/report';
import type { Rule, RuleResult } from '../../rules/rule';
import { runRules } from '../../rules/run';
import { callsIn, modulesOf } from '../../terraform/config/called-modules';
import type { Source } from '../../terraform/config/source';
import { prepareSource } from '../prepare/from-source';
import { findingOf, sortFindings } from '../report/findings';
import { notCheckedOf } from '../report/not-checked';
import { isIgnoredByComment } from './ignore-comments';
import { repeatedCalls } from './repeated-calls';

interface LintedModule {
  readonly report: Report;
  readonly ignoredByComments: readonly IgnoredFinding[];
}

/**
 * The state that the modules of one run share. A module is checked by itself and again within each of its callers, so
 * this keeps a finding from being reported twice.
 */
export class LintState {
  /** The locations that already have a finding, from `placeKeyOf()`. */
  readonly placesWithFinding = new Set<string>();
  /** The edits of every result, repeated ones too, in the order that the modules were checked. */
  readonly edits: { readonly place: string; readonly edits: readonly Edit[] }[] = [];
  /**
   * The arguments that have a finding in their own module, whatever a caller passes. The keys come from `argumentOf()`.
   */
  readonly faultyArguments = new Set<string>();
  /**
   * The `module` blocks that need no "not checked" entry, because some root module installed them or they have one
   * already.
   */
  readonly callsNotToReport: Set<WrittenBlock>;
  readonly skippedCalls: ReturnType<typeof repeatedCalls>;

  constructor(
    sources: readonly Source[],
    readonly rules: readonly Rule[],
    readonly onInternalError: ((error: unknown) => void) | undefined,
  ) {
    this.callsNotToReport = new Set(sources.flatMap(callsIn).flatMap(({ block, called }) => (called ? block : [])));
    this.skippedCalls = repeatedCalls(sources);
  }
}

export const EMPTY_REPORT: Report = {
  formatVersion: 1,
  findings: [],
  releases: [],
  releaseCount: 0,
  notChecked: [],
  examined: ['source'],
};

const HELM_RESOURCE = /\bhelm_(?:release|template)\b/;

/** `undefined` if neither the module nor any module that it calls uses Helm. */
export function lintModule(source: Source, state: LintState): LintedModule | undefined {
  const modules = modulesOf(source);
  const files = new Map(
    modules.flatMap(module => module.files()).map(parsedFile => [parsedFile.file.path, parsedFile]),
  );
  const uninstalledCalls = callsIn(source).filter(({ block }) => !state.callsNotToReport.has(block));
  const usesHelm =
    modules.some(module => module.names('resource').some(name => HELM_RESOURCE.test(name))) ||
    // If a called module is not installed, the only sign may be the word `helm` in a provider block or a `source`.
    (uninstalledCalls.length > 0 && [...files.values()].some(({ file }) => /\bhelm\b/.test(file.text)));
  if (!usesHelm) return undefined;
  for (const { block } of uninstalledCalls) state.callsNotToReport.add(block);

  const isIgnored = (rule: string, path: string, line: number): boolean => {
    const parsedFile = files.get(path);
    return parsedFile !== undefined && isIgnoredByComment(parsedFile, line, rule);
  };
  const analysis = prepareSource(source, {
    leavesOut: address => state.skippedCalls.get(source)?.has(address) === true,
  });
  const { results, notChecked, failedRules } = runRules(state.rules, analysis, state.onInternalError);
  const findings = new Map<string, Finding>();
  const messagesByInstance = new Map<string, Shown[]>();
  const ignoredByComments: IgnoredFinding[] = [];
  const addressesByPlace = new Map<string, Set<Shown>>();
  for (const { rule, result } of results) {
    const argument = argumentOf(rule, result, analysis);
    if (argument?.isInCalledModule && state.faultyArguments.has(argument.key)) continue;
    // Without a plan, no harm is certain to happen.
    const severity = result.severity === 'error' ? 'warning' : result.severity;
    // A finding's edits are right only together, so one ignored line drops them all.
    const edits = result.edits?.some(({ range }) =>
      isIgnored(rule, range.file.path, positionOf(range.file, range.start).line),
    )
      ? []
      : (result.edits ?? []);
    const finding = findingOf(rule, { ...result, severity, edits, outcome: undefined }, analysis);
    const { location, address } = finding;
    let place = placeKeyOf(finding, source.root);
    if (!result.edits?.length) {
      // One expression can give an instance several faults, as a `for` of `set` entries does. Each is reported.
      const messages = cached(messagesByInstance, place + result.address, () => []);
      if (!messages.includes(finding.message)) messages.push(finding.message);
      const position = messages.indexOf(finding.message);
      if (position > 0) place += String(position);
    }
    state.edits.push({ place, edits });
    addressesByPlace.get(place)?.add(address);
    if (state.placesWithFinding.has(place)) continue;
    state.placesWithFinding.add(place);
    addressesByPlace.set(place, new Set([address]));
    if (location && isIgnored(rule, resolve(source.root, location.file), location.line)) {
      ignoredByComments.push({ rule, severity, address, reason: say`a tfhelm:ignore comment` });
    } else {
      findings.set(place, finding);
      if (argument?.isInCalledModule === false) state.faultyArguments.add(argument.key);
    }
  }

  const problems = source
    .problems()
    .filter(({ subject }) => isAbsolute(subject) || uninstalledCalls.some(({ address }) => address === subject));
  const resourceNames = modules[0]?.names('resource') ?? [];
  const report: Report = {
    ...EMPTY_REPORT,
    findings: sortFindings(
      [...findings].map(([place, finding]) => withOtherInstances(finding, addressesByPlace.get(place))),
    ),
    releaseCount: resourceNames.filter(name => name.startsWith('helm_release.')).length,
    notChecked: notCheckedOf({ ...analysis, source: { ...source, problems: () => problems } }, notChecked),
    ...(failedRules.length > 0 && { failedRules }),
  };
  assertNoSecrets(report, analysis);
  return { report, ignoredByComments };
}

/** Adds the other instances that a finding affects to its details, since it is reported only once. */
function withOtherInstances(finding: Finding, addresses: Iterable<Shown> = []): Finding {
  const others = [...addresses].filter(address => address !== finding.address);
  return others.length > 0
    ? { ...finding, details: [...finding.details, say`the same goes for ${listShown(others)}`] }
    : finding;
}

/**
 * The written argument that a result is about, as a key that is the same under every caller. `undefined` for a result
 * with edits, which must not be dropped as a repeat: each reference in an argument needs its own edit.
 */
function argumentOf(
  rule: string,
  { address, argument, edits = [] }: RuleResult,
  { plan, evaluator }: Analysis,
): { readonly key: string; readonly isInCalledModule: boolean } | undefined {
  const resource = edits.length === 0 ? plan.byAddress.get(address) : undefined;
  const block = resource && evaluator.scopedBlock(resource)?.body.range;
  if (!block || !argument) return undefined;
  return {
    key: JSON.stringify([rule, block.file.path, block.start, argument]),
    isInCalledModule: resource.moduleAddress !== '',
  };
}

/** A key for a finding's rule and location, which is the same whichever root module leads to it. */
export function placeKeyOf({ rule, address, location }: Finding, root: string): string {
  return JSON.stringify(
    location ? [rule, resolve(root, location.file), location.line, location.column] : [rule, root, address],
  );
}
