import { uniqueBy } from '../../../base/collections';
import type { JsonObject } from '../../../base/json';
import type { ChartAnalysis } from '../../../chart/chart-analysis';
import { builtInKind, capabilityOf, definesKind } from '../../../kube/kinds';
import type { KubeObject } from '../../../kube/objects';
import type { LiveObjects } from '../cluster/live-objects';
import type { WholePlan } from '../plan/whole-plan';
import { sendsObject, type ObjectOperation, type ReleaseUpgrade } from '../upgrade';

/** The CustomResourceDefinition by which a custom resource is validated when Helm sends it. */
export interface CrdInForce {
  readonly body: JsonObject;
  /** Whether the CRD is taken from the old chart's `crds/`. Someone may have replaced it in the cluster since. */
  readonly isAssumed: boolean;
}

/** The definitions of the custom resources that have no dry run, as far as the plan or the cluster has them. */
export async function crdsInForce(
  upgrade: ReleaseUpgrade,
  chartAnalysis: ChartAnalysis | undefined,
  plan: WholePlan,
  liveObjects: LiveObjects | undefined,
): Promise<CrdInForce[]> {
  const crdFor = async (operation: ObjectOperation): Promise<CrdInForce | undefined> => {
    const defines = (crd: KubeObject): boolean => definesKind(crd.body, operation.object);
    const plannedCrd = plan
      .effectsOnCrdOf(operation.object, operation)
      .findLast(
        ({ effect, order }) =>
          effect.action !== 'delete' && (order === 'before' || effect.action === 'leave') && defines(effect.object),
      );
    const body = plannedCrd?.effect.object.body ?? (await liveObjects?.definitionOf(operation.object));
    if (body) return { body, isAssumed: false };
    const oldChartCrd = upgrade.helmCommand === 'upgrade' ? chartAnalysis?.before?.crds().find(defines) : undefined;
    return oldChartCrd && { body: oldChartCrd.body, isAssumed: true };
  };

  const customResources = upgrade.operations.filter(one => sendsObject(one) && !one.dryRun && !builtInKind(one.object));
  const crds = await Promise.all(uniqueBy(customResources, ({ object }) => capabilityOf(object)).map(crdFor));
  return crds.filter(crd => crd !== undefined);
}
