import { childOf, leavesOf, sameValue, valueAt, type Json, type Path } from '../../base/json';
import type { NotChecked } from '../../base/not-checked';
import { valueChanges } from '../../helm/values/changes';
import { diffTrees, isKeyRemoved, type Difference } from '../../helm/diff/diff';
import { mergedValues } from '../../helm/values/merge';
import { releaseOf, type Release } from '../../helm/release';
import { isEmpty } from '../../helm/values/tree';
import { liveValues, valuesInHelm } from '../../helm/values/values';
import type { Plan } from '../../terraform/plan/plan';
import { shownChange, valueText } from '../../disclosure/changes';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { valuesView, type ValuesView } from '../../disclosure/values/view';
import type { Analysis } from '../../analysis/analysis';
import type { Rule, RuleResult } from '../rule';
import { notCheckedWhileUnknown } from './unknown-inputs';
import page from '../../../docs/rules/values-drift.md';

const MAX_DETAILS = 5;
const MAX_SHOWN_VALUE_LENGTH = 60;

interface Drift {
  /** The differences from the values that Terraform last applied to the live values. */
  readonly differences: readonly Difference[];
  /** This plan's refresh saw the values change. */
  readonly seenByRefresh: boolean;
}

export const valuesDrift: Rule = {
  meta: {
    id: 'values-drift',
    summary: 'An update drops values that were set outside Terraform',
    severities: ['warning'],
    needs: ['plan'],
    page,
  },
  *check(analysis) {
    for (const release of analysis.releases) {
      if (release.resource.action === 'update' && valueChanges(release)?.length) yield* checkUpdate(analysis, release);
    }
  },
};

function* checkUpdate(analysis: Analysis, release: Release): Iterable<RuleResult | NotChecked<Shown>> {
  const isImported = isJustImported(release);
  const drift = isImported ? undefined : driftOf(analysis.plan, release);
  if (!isImported && !drift?.differences.length) return;
  const isLoss = drift
    ? undoesDriftPredicate(drift.differences)
    : ({ kind }: Difference) => kind === 'removed' || kind === 'changed';
  const values = valuesWithSource(analysis, release);
  const { tree, opaque = [] } = values.planned() ?? {};
  const view = valuesView(analysis, release);
  const pathsOf = (differences: readonly Difference[]): Shown =>
    listShown(differences.map(({ path }) => view.path(path)));

  // Only an opaque input could still set these live keys.
  const keysAtRisk =
    opaque.length > 0 ? diffTrees(liveValues(release)?.tree, tree).filter(isKeyRemoved).filter(isLoss) : [];
  if (keysAtRisk.length > 0) {
    const question = say`the update keeps what was set outside Terraform under ${pathsOf(keysAtRisk)}`;
    yield notCheckedWhileUnknown(analysis, release, opaque, question);
  }
  const losses = values.changes()?.filter(isLoss) ?? [];
  if (losses.length === 0) return;
  const address = analysis.gate.address(release.address);
  const details = losses.slice(0, MAX_DETAILS).map(change => describe(change, view, tree));
  const finding = { severity: 'warning', address: release.address, confidence: 'likely', details } as const;
  if (!drift) {
    yield {
      ...finding,
      confidence: release.resource.importing ? 'certain' : 'likely',
      message: say`${address} is imported, and will lose its live values at ${pathsOf(losses)}`,
      fix: say`copy into the configuration what should stay, before you apply; "helm get values" prints it`,
    };
  } else if (!drift.seenByRefresh && mayBeFailedUpgrade(release, losses)) {
    yield {
      ...finding,
      message: say`${address} will change ${pathsOf(losses)}, where the live release differs from the set blocks in the state`,
      details: [
        ...details,
        say`either an earlier upgrade failed, after which provider 2 still saves set blocks, or someone changed the release outside Terraform`,
      ],
      fix: say`if the configuration is right, apply it; otherwise copy the live values into it first`,
    };
  } else {
    yield {
      ...finding,
      // An unknown value may turn out to be the live one.
      confidence: drift.seenByRefresh && losses.some(({ kind }) => kind !== 'unknown') ? 'certain' : 'likely',
      message: say`${address} will undo what was changed outside Terraform at ${pathsOf(losses)}`,
      fix: say`copy into the configuration what should stay, before you apply`,
    };
  }
}

/** If an upgrade fails before Helm stores a revision, provider 2 still saves the new `set` blocks in the state. */
function mayBeFailedUpgrade({ provider, before }: Release, reverts: readonly Difference[]): boolean {
  if (!provider.savesSetOnFailure || !before) return false;
  const configured = mergedValues(before);
  return reverts.every(({ path }) =>
    leavesOf(valueAt(configured.tree, path), path).some(([leaf]) =>
      configured.inputAt(leaf)?.argument.startsWith('set'),
    ),
  );
}

/**
 * An import leaves the state without inputs, so the plan shows nothing of what Helm loses. After `terraform import`, the
 * state also has Helm's own description and no repository.
 */
function isJustImported({ resource, before }: Release): boolean {
  const looksImported = before?.inputs.length === 0 && !before.repository && childOf(resource.before, 'description');
  return resource.importing || Boolean(looksImported);
}

/** Compares the live values with the old inputs, since `resource_drift` is empty once an apply saves the refresh. */
function driftOf(plan: Plan, { address, before }: Release): Drift | undefined {
  // A failed upgrade leaves its values live and the old inputs in the state, which only looks like drift.
  if (before?.status !== 'deployed') return undefined;
  const [live, configured] = [valuesInHelm(before), mergedValues(before)];
  if (live.isFromOldInputs || configured.refusals.length > 0) return undefined;
  const driftEntry = plan.drift.get(address);
  const lastState = driftEntry && releaseOf(driftEntry).before;
  const lastValues = lastState && valuesInHelm(lastState).tree;
  const seenByRefresh = lastValues !== undefined && !sameValue(lastValues, live.tree);
  const differences = diffTrees(configured.tree, live.tree);
  // With reuse_values or no values, Helm keeps those of earlier applies, so an extra live value is no sign of drift.
  if (!before.reuseValues && !isEmpty(configured.tree)) return { differences, seenByRefresh };
  return {
    differences: seenByRefresh ? diffTrees(lastValues, live.tree) : differences.filter(({ kind }) => kind !== 'added'),
    seenByRefresh,
  };
}

/** Gives a predicate: whether a change undoes some drift. The two are matched by their path in the live values. */
function undoesDriftPredicate(drift: readonly Difference[]): (change: Difference) => boolean {
  const keyOf = (path: Path): string => JSON.stringify(path);
  const prefixes = (path: Path): string[] => path.map((_, depth) => keyOf(path.slice(0, depth + 1)));
  // An item's index differs between the trees, so a missing or moved item is matched by its list, with -1 as index.
  const placeOf = ({ path }: Difference): string =>
    keyOf(typeof path.at(-1) === 'number' ? [...path.slice(0, -1), -1] : path);
  const places = (kind: Difference['kind']): Set<string> =>
    new Set(drift.filter(difference => difference.kind === kind).map(placeOf));
  const [removedPlaces, movedPlaces] = [places('removed'), places('moved')];
  const writtenPaths = drift.filter(({ kind }) => kind === 'added' || kind === 'changed').map(({ path }) => path);
  const [writtenKeys, writtenOrAncestorKeys] = [
    new Set(writtenPaths.map(keyOf)),
    new Set(writtenPaths.flatMap(prefixes)),
  ];
  return change => {
    const { kind, oldPath = [] } = change;
    if (kind === 'added' || kind === 'moved') {
      return (kind === 'added' ? removedPlaces : movedPlaces).has(placeOf(change));
    }
    return (
      oldPath.length > 0 &&
      (writtenOrAncestorKeys.has(keyOf(oldPath)) || prefixes(oldPath).some(prefix => writtenKeys.has(prefix)))
    );
  };
}

function describe(revert: Difference, view: ValuesView, plannedTree: Json | undefined): Shown {
  const { kind, before, after } = shownChange(revert, view, plannedTree);
  const path = view.path(revert.path);
  if (kind === 'added') return say`${path} is not in the live release, and will come back`;
  if (kind === 'moved') return say`${path} will move back`;
  if (kind === 'removed') return say`${path} is set in the live release, and will be removed`;
  if (before === undefined || after === undefined || [before, after].some(isLong)) {
    return say`${path} will be overwritten`;
  }
  return say`${path} is ${valueText(before)} in the live release, and will be ${valueText(after)}`;
}

function isLong(value: unknown): boolean {
  return JSON.stringify(value).length > MAX_SHOWN_VALUE_LENGTH;
}
