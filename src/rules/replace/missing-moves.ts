import type { Analysis } from '../../analysis/analysis';
import { groupBy, perObject } from '../../base/collections';
import { childOf, valueAt, type Json } from '../../base/json';
import type { Release, ReleaseState } from '../../helm/release';
import type { Plan } from '../../terraform/plan/plan';
import { providerKeysOf } from '../../terraform/plan/providers';

/** One address uninstalls a release that another installs. */
export interface MissingMove {
  readonly from: Release;
  readonly to: Release;
  /** The old address goes away and the new one is free. That is not so when the indexes of a `count` shift. */
  readonly fitsMovedBlock: boolean;
}

function identityOf(state: ReleaseState | undefined): string | undefined {
  return state?.name && state.namespace && `${state.namespace}/${state.name}`;
}

export const missingMovesOf = perObject(({ releases }: Analysis): readonly MissingMove[] => {
  const withAction = (action: string): Release[] =>
    releases.filter(({ resource }) => resource.action === action && !resource.deposed && !resource.deferred);
  const renamed = withAction('replace').filter(
    ({ before, after }) => identityOf(after) !== undefined && identityOf(before) !== identityOf(after),
  );
  const uninstalled = groupBy(
    [...withAction('delete'), ...renamed.filter(({ resource }) => resource.actions.includes('delete'))],
    ({ before }) => identityOf(before),
  );
  uninstalled.delete(undefined);
  return [...withAction('create'), ...renamed].flatMap(to => {
    const from = uninstalled.get(identityOf(to.after))?.shift();
    if (!from) return [];
    return { from, to, fitsMovedBlock: from.resource.action === 'delete' && to.resource.action === 'create' };
  });
});

/** With several provider configurations, two releases of one name and namespace may be in different clusters. */
export const hasSeveralHelmProviders = perObject((plan: Plan): boolean => {
  const configurations = providerKeysOf(plan, 'helm').map(key => valueAt(plan.configuration, ['provider_config', key]));
  // In older plans, a module that only inherits its provider has an entry too.
  const isInherited = (provider: Json | undefined): boolean =>
    childOf(provider, 'module_address') !== undefined && childOf(provider, 'expressions') === undefined;
  return configurations.filter(provider => !isInherited(provider)).length > 1;
});
