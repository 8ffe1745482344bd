import { uniqueBy } from '../../base/collections';
import { leavesOf, startsWith, valueAt } from '../../base/json';
import type { NotChecked } from '../../base/not-checked';
import { isApplied, type Release } from '../../helm/release';
import { UNKNOWN } from '../../helm/values/tree';
import { outermostListOn, pathSetBy, sendsWriteOnly, writeOnlyEntries } from '../../helm/values/write-only';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { valuesView } from '../../disclosure/values/view';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { Analysis } from '../../analysis/analysis';
import type { RuleResult, Rule } from '../rule';
import { hasWriteOnlyEntries, omitsWriteOnly } from './write-only';
import page from '../../../docs/rules/write-only-dropped.md';

export const writeOnlyDropped: Rule = {
  meta: {
    id: 'write-only-dropped',
    summary: 'Helm loses set_wo values, or the rest of their list',
    severities: ['error', 'warning'],
    needs: [],
    page,
  },
  *check(analysis) {
    for (const release of analysis.releases) {
      if (omitsWriteOnly(release)) {
        const hasEntries = hasWriteOnlyEntries(analysis, release);
        if (hasEntries !== false) yield droppedResult(analysis, release, hasEntries ? 'certain' : 'likely');
      } else if (lacksRevision(release) && hasWriteOnlyEntries(analysis, release)) {
        yield neverSentResult(analysis, release);
      } else if (sendsWriteOnly(release) && hasWriteOnlyEntries(analysis, release) !== false) {
        yield* replacedListResults(analysis, release);
      }
    }
  },
};

function lacksRevision(release: Release): boolean {
  const { provider, before, after } = release;
  return (
    provider.hasWriteOnly &&
    isApplied(release) &&
    !sendsWriteOnly(release) &&
    [before, after].every(state => !state?.writeOnlyRevision)
  );
}

function droppedResult(
  { gate }: Analysis,
  { address, before, after }: Release,
  confidence: 'certain' | 'likely',
): RuleResult {
  const revision = before?.writeOnlyRevision ?? 0;
  return {
    severity: 'error',
    address,
    confidence,
    argument: ['set_wo_revision'],
    message: say`${gate.address(address)} will lose its set_wo values in this upgrade`,
    details: [
      after?.writeOnlyRevision === revision
        ? say`set_wo_revision stays at ${revision}`
        : say`set_wo_revision does not rise above ${revision}`,
      say`the provider sends set_wo only when the revision rises, and an upgrade replaces all values`,
    ],
    fix: say`raise set_wo_revision now, and with every later change of this release`,
    snippet: say`set_wo_revision = ${revision + 1}`,
  };
}

function neverSentResult({ gate }: Analysis, { address }: Release): RuleResult {
  return {
    severity: 'warning',
    address,
    argument: ['set_wo'],
    message: say`${gate.address(address)} will not get its set_wo values`,
    details: [say`without set_wo_revision the provider ignores set_wo, and says nothing`],
    fix: say`set the revision, and raise it with every later change of this release`,
    snippet: say`set_wo_revision = 1`,
  };
}

function* replacedListResults(analysis: Analysis, release: Release): Iterable<RuleResult | NotChecked<Shown>> {
  if (!release.after) return;
  const { tree, opaque } = valuesWithSource(analysis, release).merged(release.after);
  const address = analysis.gate.address(release.address);
  const entries = writeOnlyEntries(analysis.evaluator, release);
  const namedEntries = (entries ?? []).filter(entry => entry.name !== undefined);
  if (
    namedEntries.length !== entries?.length &&
    !analysis.plan.standIn &&
    leavesOf(tree).some(([path]) => outermostListOn(path))
  ) {
    yield {
      subject: address,
      reason: say`the names in its set_wo are not known, and one with a list index would replace that list`,
      remedy: analysis.source ? say`write the names out` : say`pass --source with the root module's folder`,
    };
  }
  const entriesInLists = namedEntries.flatMap(entry => {
    const list = outermostListOn(pathSetBy(entry));
    return list ? { entry, list } : [];
  });
  for (const { entry, list } of uniqueBy(entriesInLists, ({ list }) => JSON.stringify(list))) {
    const isListUnknown = list.some((_, last) => valueAt(tree, list.slice(0, last + 1)) === UNKNOWN);
    const hasUnknownItems = isListUnknown || opaque.length > 0;
    const lostPaths = (isListUnknown ? [] : leavesOf(valueAt(tree, list), list))
      .map(([path]) => path)
      .filter(path => !namedEntries.some(other => startsWith(path, pathSetBy(other))));
    // Without a plan, any caller or chart may have items there.
    if (lostPaths.length === 0 && !hasUnknownItems && !analysis.plan.standIn) continue;
    const view = valuesView(analysis, release);
    yield {
      severity: lostPaths.length > 0 ? 'error' : 'warning',
      address: release.address,
      argument: entry.path,
      message:
        lostPaths.length > 0
          ? say`${address} will lose ${listShown(lostPaths.map(path => view.path(path)))}: set_wo replaces the whole list`
          : say`${address} will lose whatever ${hasUnknownItems ? say`its unknown inputs put` : say`its chart puts`} in ${view.path(list)}: set_wo replaces the whole list`,
      details: [
        say`the provider merges set_wo as a map of its own, so an index does not edit a list as it does in set`,
      ],
      fix: analysis.plan.standIn
        ? say`keep the secret in a Secret that the chart names, or under a key of a map`
        : say`give every item of ${view.path(list)} in set_wo, or keep the secret in a Secret that the chart names`,
    };
  }
}
