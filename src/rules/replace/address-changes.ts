import type { Analysis } from '../../analysis/analysis';
import { isSameCluster } from '../../analysis/upgrade/plan/same-cluster';
import { groupBy, perObject } from '../../base/collections';
import type { Release, ReleaseState } from '../../helm/release';

/** One address uninstalls a release that another installs. */
export interface MissingMove {
  readonly from: Release;
  readonly to: Release;
  /** The old address goes away and the new one is free. That is not so when the indexes of a `count` shift. */
  readonly fitsMovedBlock: boolean;
  readonly clustersMayDiffer: boolean;
}

function identityOf(state: ReleaseState | undefined): string | undefined {
  return state?.name && state.namespace && `${state.namespace}/${state.name}`;
}

export const missingMovesOf = perObject(({ releases, evaluator }: Analysis): readonly MissingMove[] => {
  const releasesWithAction = (action: string): Release[] =>
    releases.filter(({ resource }) => resource.action === action && !resource.deposed && !resource.deferred);
  const renamedReleases = releasesWithAction('replace').filter(
    ({ before, after }) => identityOf(after) !== undefined && identityOf(before) !== identityOf(after),
  );
  const uninstalledByIdentity = groupBy(
    [...releasesWithAction('delete'), ...renamedReleases.filter(({ resource }) => resource.actions.includes('delete'))],
    ({ before }) => identityOf(before),
  );
  uninstalledByIdentity.delete(undefined);
  return [...releasesWithAction('create'), ...renamedReleases].flatMap(to => {
    const candidates = uninstalledByIdentity.get(identityOf(to.after)) ?? [];
    const sharesCluster = ({ resource }: Release): boolean | undefined =>
      isSameCluster(evaluator, resource, to.resource);
    const from = candidates.find(sharesCluster) ?? candidates.find(candidate => sharesCluster(candidate) === undefined);
    if (!from) return [];
    candidates.splice(candidates.indexOf(from), 1);
    const fitsMovedBlock = from.resource.action === 'delete' && to.resource.action === 'create';
    return { from, to, fitsMovedBlock, clustersMayDiffer: !sharesCluster(from) };
  });
});
