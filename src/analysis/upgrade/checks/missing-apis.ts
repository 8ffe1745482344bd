import { uniqueBy } from '../../../base/collections';
import type { Discovery } from '../../../kube/client/discovery';
import { builtInKind, capabilityOf, definesKind, isServed, type Kind } from '../../../kube/kinds';
import { isHook, namedObject, type KubeObject } from '../../../kube/objects';
import type { Resource } from '../../../terraform/plan/plan';
import { absenceOf, type Absence } from '../plan/absence';
import type { ApplyStep } from '../plan/order';
import { isCreating, type WholePlan } from '../plan/whole-plan';
import { sendsObject, type ReleaseUpgrade } from '../upgrade';

/** An object whose kind Helm has to look up at some step. */
interface KindUse {
  readonly object: KubeObject;
  readonly step: ApplyStep;
  /** Whether the object is from the old manifest, whose kinds Helm also looks up to upgrade or to uninstall. */
  readonly isInOldManifest: boolean;
}

/** A kind that the cluster does not serve when Helm needs it, with the first object of that kind. */
export interface MissingApi extends KindUse, Absence {
  /** An earlier resource that may add the kind, although the plan does not show that. */
  readonly unpredictableResource: Resource | undefined;
}

export function missingApisOf(
  upgrade: ReleaseUpgrade,
  plan: WholePlan,
  discovery: Discovery | undefined,
): MissingApi[] {
  const isServedNow = (object: KubeObject): boolean | undefined => {
    if (discovery) {
      const resource = discovery.resourceOf(object);
      return resource === undefined ? undefined : resource !== null;
    }
    // The provider has looked up the kinds of its own manifest while planning.
    return upgrade.source === 'manifest' && !isHook(object) ? undefined : isServed(object, upgrade.kubeVersion);
  };
  const missing = kindUsesOf(upgrade).flatMap(use => {
    const { object, step } = use;
    const isAggregated = plan
      .effectsOn(apiServiceFor(object), step)
      .some(one => one.order === 'before' && isCreating(one));
    const servesKind = (crd: KubeObject): boolean => definesKind(crd.body, object);
    const absence = isAggregated
      ? undefined
      : absenceOf(plan.effectsOnCrdOf(object, step), isServedNow(object), servesKind);
    if (!absence) return [];
    // Without discovery, tfhelm only assumes that the cluster serves the default built-in kinds.
    let certainty = absence.certainty === 'certain' && !discovery ? 'likely' : absence.certainty;
    if (absence.other?.effect.action === 'update' && plan.mayRenderDifferently(absence.other.effect)) {
      certainty = 'possible';
    }
    const isWithdrawnByRelease = absence.other?.order === 'before' && absence.other.effect.resource === step.resource;
    const unpredictableResource =
      builtInKind(object) || isWithdrawnByRelease
        ? undefined
        : plan.unpredictableResourceBefore(step, 'customresourcedefinitions');
    return { ...use, ...absence, certainty, unpredictableResource };
  });
  return uniqueBy(missing, ({ object }) => capabilityOf(object));
}

/**
 * Helm looks up the kinds of a whole manifest right after it has sent `crds/`, which is the start of the stage
 * `namespace`. It looks up a hook's kind when it comes to the hook. A custom kind must also still be served when its
 * object is sent, which is after the chart's own CRDs.
 */
function kindUsesOf({ release: { resource }, helmCommand, operations, before = [] }: ReleaseUpgrade): KindUse[] {
  const newUses = operations
    // A document that names no kind is reported as an invalid object.
    .filter(one => sendsObject(one) && one.stage !== 'crds' && one.object.kind !== '' && one.object.apiVersion !== '')
    .flatMap((operation): KindUse[] => {
      const { action, object } = operation;
      const lookup: ApplyStep = action === 'hook' ? operation : { resource, stage: 'namespace' };
      return (builtInKind(object) ? [lookup] : [lookup, operation]).map(step => ({
        object,
        step,
        isInOldManifest: false,
      }));
    });
  const oldObjects =
    helmCommand === 'upgrade'
      ? before.filter(object => !isHook(object))
      : operations.filter(({ action }) => action === 'delete').map(({ object }) => object);
  const step: ApplyStep = { resource, stage: helmCommand === 'upgrade' ? 'namespace' : 'uninstall' };
  const uses = [...newUses, ...oldObjects.map(object => ({ object, step, isInOldManifest: true }))];
  return uniqueBy(uses, use => `${capabilityOf(use.object)} ${use.step.stage}`);
}

/** The APIService through which an aggregated API server would serve the kind, with no CRD. */
function apiServiceFor({ apiVersion }: Kind): KubeObject {
  const name = apiVersion.split('/').reverse().join('.');
  return namedObject({ apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService' }, name);
}
