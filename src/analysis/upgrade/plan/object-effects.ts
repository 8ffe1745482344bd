import { childOf, type JsonObject } from '../../../base/json';
import type { ReleaseState } from '../../../helm/release';
import { isDeletedOn, isHook, namedObject, type KubeObject } from '../../../kube/objects';
import { withHelmMetadata } from '../../../kube/patch/helm-patch';
import type { Resource } from '../../../terraform/plan/plan';
import { leftoverHooks } from '../hooks';
import { newOwner, takesOwnership, type Owner } from '../ownership';
import { sendsObject, type ObjectOperation, type ReleaseUpgrade } from '../upgrade';
import type { ApplyStep } from './order';
import { objectOfResource } from './other-resources';

/** What one step of the apply does to one object. The step may be Helm's or another provider's. */
export interface ObjectEffect extends ApplyStep {
  /** `create` fails if the object exists, and `ensure` does not. `leave`: the object exists and stays as it is. */
  readonly action: 'create' | 'ensure' | 'update' | 'leave' | 'delete';
  /** Whether the object is a hook that Helm deletes again at the end of its stage. */
  readonly isTemporary?: boolean;
  /** The object as it is after the step, or for `delete`, before the step. */
  readonly object: KubeObject;
  /** The object's body with the label and annotations of the release that owns it. */
  readonly bodyWithOwner: () => JsonObject;
  /** The object as it was before an `update`. */
  readonly before?: KubeObject | undefined;
  readonly operation?: ObjectOperation;
}

export function effectsOfRelease(upgrade: ReleaseUpgrade): ObjectEffect[] {
  const { release } = upgrade;
  const { resource } = release;
  const operationEffects = upgrade.operations.map((operation): ObjectEffect => {
    const { object, stage } = operation;
    const hasNoOwner = isHook(object) || stage === 'crds';
    const owner = sendsObject(operation) ? newOwner(release) : release.before;
    return {
      ...operation,
      operation,
      action: actionOf(upgrade, operation),
      isTemporary: isHook(object) && isDeletedOn(object, 'hook-succeeded'),
      bodyWithOwner: withOwner(object, hasNoOwner ? undefined : owner),
    };
  });
  const newNamespace = createdNamespace(upgrade);
  return [
    ...leftoverHooks(upgrade).map(hook => plainEffect(resource, 'objects', 'leave', hook)),
    ...(newNamespace ? [plainEffect(resource, 'namespace', 'ensure', newNamespace)] : []),
    ...operationEffects,
  ];
}

/** The objects of a release that the plan leaves as it is. */
export function effectsOfUnchanged(
  resource: Resource,
  state: ReleaseState,
  objects: readonly KubeObject[],
): ObjectEffect[] {
  return objects
    .filter(object => !isHook(object))
    .map(object => ({ ...plainEffect(resource, 'objects', 'leave', object), bodyWithOwner: withOwner(object, state) }));
}

function actionOf(upgrade: ReleaseUpgrade, { action, stage, object, before }: ObjectOperation): ObjectEffect['action'] {
  if (action === 'hook') return isDeletedOn(object, 'before-hook-creation') ? 'ensure' : 'create';
  if (action === 'create') return stage === 'crds' || before || takesOwnership(upgrade) ? 'ensure' : 'create';
  if (action === 'keep') return 'leave';
  return action === 'delete' ? 'delete' : 'update';
}

function withOwner({ body }: KubeObject, owner: Owner | undefined): () => JsonObject {
  return () => (owner ? withHelmMetadata(body, owner.name ?? '', owner.namespace ?? '') : body);
}

/** Only an install honours `create_namespace`. */
export function createdNamespace({ helmCommand, release }: ReleaseUpgrade): KubeObject | undefined {
  const name = release.after?.namespace;
  const createsNamespace = helmCommand !== 'upgrade' && childOf(release.resource.after, 'create_namespace') === true;
  return createsNamespace && name !== undefined ? namespaceObject(name) : undefined;
}

export function namespaceObject(name: string): KubeObject {
  return namedObject({ apiVersion: 'v1', kind: 'Namespace' }, name);
}

/** The effects of a resource of the kubernetes or kubectl provider. Any other resource has none. */
export function effectsOfResource(resource: Resource): ObjectEffect[] {
  const [before, after] = [objectOfResource(resource, 'before'), objectOfResource(resource, 'after')];
  const { actions, action, type, importing } = resource;
  const effects: ObjectEffect[] = [];
  // With `apply_only`, kubectl_manifest leaves its object in the cluster.
  const deletesObject = actions.includes('delete') && childOf(resource.before, 'apply_only') !== true;
  if (before && deletesObject) effects.push(plainEffect(resource, 'uninstall', 'delete', before));
  else if (before && action !== 'update') effects.push(plainEffect(resource, 'objects', 'leave', before));
  if (after && action === 'update') effects.push({ ...plainEffect(resource, 'objects', 'update', after), before });
  else if (after && actions.includes('create')) {
    effects.push(
      plainEffect(resource, 'objects', type === 'kubectl_manifest' || importing ? 'ensure' : 'create', after),
    );
  }
  return effects;
}

function plainEffect(
  resource: Resource,
  stage: ApplyStep['stage'],
  action: ObjectEffect['action'],
  object: KubeObject,
): ObjectEffect {
  return { resource, stage, action, object, bodyWithOwner: () => object.body };
}
