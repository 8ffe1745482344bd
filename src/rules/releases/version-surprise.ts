import { posix } from 'node:path';
import type { Analysis } from '../../analysis/analysis';
import { childOf, stringOf } from '../../base/json';
import { sameVersion } from '../../chart/load/identity';
import { localChartPath, looksLocal } from '../../chart/load/local-path';
import { quoteShown, say, type Shown } from '../../disclosure/shown';
import { isApplied, type Release, type ReleaseState } from '../../helm/release';
import type { Source } from '../../terraform/config/source';
import { plannedValue } from '../../terraform/eval/resolve';
import { hasMark } from '../../terraform/plan/marks';
import type { Rule, RuleResult } from '../rule';
import page from '../../../docs/rules/version-surprise.md';

type Surprise = Omit<RuleResult, 'severity' | 'address'>;

/** Matches a version that can be compared by its numbers, unlike a date, a commit hash or a word. */
const ORDERED_VERSION = /^v?(\d+)\.(\d+)(?:\.(\d+))?(?:[-+][\w.+-]+)?$/;
const EXACT_VERSION = /^=?\s*v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;

export const versionSurprise: Rule = {
  meta: {
    id: 'version-surprise',
    summary: 'Another chart version than the configuration suggests',
    severities: ['warning'],
    needs: [],
    page,
  },
  *check(analysis) {
    for (const release of analysis.releases.filter(isApplied)) {
      const { before, after } = release;
      if (!after) continue;
      const surprise =
        shadowingFolder(analysis, release, after) ??
        (before ? versionChange(analysis, release, before, after) : unpinnedInSource(analysis, release, after));
      if (surprise) yield { severity: 'warning', address: release.address, ...surprise };
    }
  },
};

function shadowingFolder(
  { source, gate }: Analysis,
  { address, resource }: Release,
  after: ReleaseState,
): Surprise | undefined {
  const path = after.repository?.includes('://') ? localChartPath(after) : undefined;
  if (path === undefined || looksLocal(after) || !source?.files.exists(posix.join(path, 'Chart.yaml'))) {
    return undefined;
  }
  const folder = gate.attribute(resource, 'after', ['chart']) ?? say`named like its chart`;
  return {
    argument: ['chart'],
    message: say`${gate.address(address)} installs the local folder ${folder}, not the chart in its repository`,
    details: [
      say`the provider looks for a path of that name in the root module first, and then ignores repository and version`,
    ],
    fix: say`rename or move the folder; or, if it is the chart that you want, remove repository`,
  };
}

/** Reports an unpinned version when there is no plan. With a plan, it is reported only if the version changes. */
function unpinnedInSource(analysis: Analysis, release: Release, after: ReleaseState): Surprise | undefined {
  const { chart = '', repository } = after;
  if (!analysis.plan.standIn) return undefined;
  // In `bitnami/redis`, the first part names a repository from `helm repo add`, unless there is such a folder.
  const namesRepository = !looksLocal(after) && rootModuleLacks(analysis.source, posix.dirname(chart));
  const isRemote =
    repository === undefined
      ? chart.includes('://') || namesRepository || after.isUnknown('repository')
      : !looksLocal(after);
  // A path, an archive, or a reference with a tag or a digest needs no `version`.
  const isPinnedByChart = /^[./]|\.tgz(?:\?|$)|\/[^/]+[:@][^/]+$/.test(chart);
  if (!isRemote || isPinnedByChart || !isUnpinned(analysis, release)) return undefined;
  return {
    argument: [after.version === undefined ? 'chart' : 'version'],
    message: say`${analysis.gate.address(release.address)} does not pin its chart's version`,
    details: [
      say`the provider takes the newest version that the repository has, which a plan shows as one line or not at all`,
    ],
    fix: say`set version to an exact one, and upgrade in a change of its own`,
  };
}

function versionChange(
  analysis: Analysis,
  release: Release,
  before: ReleaseState,
  after: ReleaseState,
): Surprise | undefined {
  const { gate, charts } = analysis;
  const { resource } = release;
  const metadataField = (field: string): string | undefined => stringOf(childOf(before.metadata, field)) || undefined;
  const newChart = charts?.get(release)?.newChart;
  const [from, to] = [metadataField('version') ?? before.version, newChart?.version ?? after.version];
  const isHidden =
    gate.attribute(resource, 'before', ['version']) === undefined || hasMark(resource.afterSensitive, ['version']);
  // A failed release is not reported, since going back to the old version is how a failed upgrade is repaired.
  if (from === undefined || to === undefined || sameVersion(from, to) || before.status === 'failed') return undefined;
  const shown = (version: string): Shown => (isHidden ? say`(sensitive value)` : gate.name(version));
  const address = gate.address(release.address);
  const pinInstalledVersion = {
    argument: ['version'],
    ...(!isHidden && { snippet: say`version = ${quoteShown(shown(from))}` }),
  };
  const isSameChart =
    before.chart === undefined ||
    (before.chart === after.chart && (before.repository ?? after.repository) === after.repository);

  if (isSameChart && !looksLocal(after) && isUnpinned(analysis, release)) {
    return {
      ...pinInstalledVersion,
      message: say`${address} moves from chart version ${shown(from)} to ${shown(to)}, since its version is not pinned`,
      details: [say`the provider takes the newest version that the repository has when it plans`],
      fix: say`pin the installed version, and upgrade in a change of its own`,
    };
  }
  if (isSameChart && isLower(to, from)) {
    const drift = analysis.plan.drift.get(release.address);
    const wasUpgradedOutside =
      drift !== undefined && childOf(drift.before, 'version') !== childOf(drift.after, 'version');
    return {
      ...pinInstalledVersion,
      message: say`${address} takes its chart back from version ${shown(from)} to ${shown(to)}`,
      details: [
        ...(wasUpgradedOutside ? [say`the release was upgraded outside Terraform`] : []),
        say`an older version may not read the data or the CRDs that the newer one left`,
      ],
      fix: say`unless you mean to go back, set the installed version`,
    };
  }
  const [oldApp, newApp] = [metadataField('app_version'), newChart?.appVersion];
  if (!oldApp || !newApp || newChart?.name !== metadataField('chart') || !isLower(newApp, oldApp)) return undefined;
  return {
    argument: ['version'],
    message: say`${address} takes its app back from version ${gate.name(oldApp)} to ${gate.name(newApp)}, with chart version ${shown(to)}`,
    details: [say`an older version may not read the data that the newer one left`],
    fix: say`unless you mean to go back, choose a chart version whose appVersion is not lower`,
  };
}

/** Whether the configuration gives no version, or a range. The plan holds only the version that the provider chose. */
function isUnpinned({ evaluator }: Analysis, { resource }: Release): boolean {
  if (!evaluator.scopedBlock(resource)) return false;
  const value = evaluator.value(resource, ['version']);
  // `1.2` is a range unless the chart has that very version, which only a plan tells.
  const isUsedAsExactVersion = (text: string): boolean =>
    resource.standIn
      ? ORDERED_VERSION.test(text)
      : sameVersion(text, stringOf(childOf(resource.after, 'version')) ?? '');
  const constraint = value.kind === 'missing' ? null : plannedValue(value);
  return (
    constraint === null ||
    (typeof constraint === 'string' && !EXACT_VERSION.test(constraint.trim()) && !isUsedAsExactVersion(constraint))
  );
}

/** A suffix is often a build or a variant, as in `1.2.3-alpine`, so only the numbers count. */
function isLower(version: string, other: string): boolean {
  const [left, right] = [ORDERED_VERSION.exec(version), ORDERED_VERSION.exec(other)];
  if (!left || !right) return false;
  const differences = [1, 2, 3].map(part => Number(left[part] ?? 0) - Number(right[part] ?? 0));
  return (differences.find(difference => difference !== 0) ?? 0) < 0;
}

/** A module with no provider block or lock file may be called from any folder, so it cannot show what is missing. */
function rootModuleLacks(source: Source | undefined, path: string): boolean {
  const isRootModule = source?.module([])?.blocks('provider').length || source?.files.exists('.terraform.lock.hcl');
  return Boolean(isRootModule) && source?.files.exists(path) === false;
}
