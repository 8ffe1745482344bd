import { lastUpgradeFailed } from '../../chart/applied';
import { failedReleaseReason } from '../../chart/not-checked';
import { say, word, type Shown } from '../../disclosure/shown';
import type { RuleResult, Rule } from '../rule';
import { helmReleaseArguments } from './helm-target';
import page from '../../../docs/rules/release-stuck.md';

const STUCK_STATUSES = [
  'pending-install',
  'pending-upgrade',
  'pending-rollback',
  'uninstalling',
  'uninstalled',
] as const;

type StuckStatus = (typeof STUCK_STATUSES)[number] | 'pending';

export const releaseStuck: Rule = {
  meta: {
    id: 'release-stuck',
    summary: 'An update of a release that Helm holds as pending',
    severities: ['error'],
    needs: ['plan'],
    page,
  },
  *check({ releases, charts, gate }) {
    for (const release of releases.filter(({ resource }) => resource.action === 'update')) {
      // If charts were given, their analysis lists a failed upgrade as not checked, unless the cluster has the answer.
      if (!charts && lastUpgradeFailed(release)) {
        yield { subject: gate.address(release.address), ...failedReleaseReason({}) };
      }
      const liveStatus = release.before?.status;
      const status =
        STUCK_STATUSES.find(known => known === liveStatus) ??
        (liveStatus?.startsWith('pending-') ? 'pending' : undefined);
      if (!status) continue;
      const error = status.startsWith('uninstall')
        ? say`has no deployed releases`
        : say`another operation (install/upgrade/rollback) is in progress`;
      yield {
        severity: 'error',
        address: release.address,
        message: say`${gate.address(release.address)} cannot be upgraded while its status is ${word(status)}`,
        outcome: { kind: 'fails', summary: say`Helm holds the release as ${word(status)}` },
        details: [say`the apply will fail with "${error}"`],
        ...adviceFor(status, helmReleaseArguments(release, gate)),
      };
    }
  },
};

function adviceFor(status: StuckStatus, releaseArguments: Shown): Pick<RuleResult, 'fix' | 'snippet'> {
  const uninstallCommands = say`helm status ${releaseArguments}\nhelm uninstall ${releaseArguments}`;
  if (status === 'uninstalling') return { fix: say`finish the uninstall, and plan again`, snippet: uninstallCommands };
  if (status === 'uninstalled') {
    return {
      fix: say`it was uninstalled with --keep-history: remove that history, and plan again`,
      snippet: uninstallCommands,
    };
  }
  if (status === 'pending-install') {
    return {
      fix: say`make sure that no install is still running; then uninstall it, which deletes what it created, and plan again`,
      snippet: uninstallCommands,
    };
  }
  return {
    fix: say`make sure that no upgrade is still running; then roll back to the last deployed revision and plan again`,
    snippet: say`helm history ${releaseArguments}\nhelm rollback ${releaseArguments} REVISION`,
  };
}
