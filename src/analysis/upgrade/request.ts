import { isObject, valueAt, type JsonObject } from '../../base/json';
import { builtInKind } from '../../kube/kinds';
import { isSecret } from '../../kube/objects';
import { withHelmMetadata } from '../../kube/patch/helm-patch';
import type { ObjectRequest } from '../../kube/server/verdict';
import { forcesUpdate } from './operations';
import { newOwner, takesOwnership } from './ownership';
import type { ObjectOperation, ReleaseUpgrade } from './upgrade';

/** What Helm sends for an operation. Both the dry run and the model of the API server start from this. */
export function requestOf(upgrade: ReleaseUpgrade, operation: ObjectOperation): ObjectRequest {
  const { action, stage, object, before, live } = operation;
  if (stage !== 'objects') return { action: 'create', after: object.body };
  const { name, namespace } = newOwner(upgrade.release);
  // Helm fails on labels or annotations that are not a map. They stay as they are here, so that the check refuses them.
  const canAddMetadata = ['labels', 'annotations'].every(key => isMapOrAbsent(object.body, key));
  const after = canAddMetadata ? withHelmMetadata(object.body, name, namespace) : object.body;
  if (action === 'create') return { action, after };
  // An install that takes a custom resource over sets all its fields, which is the patch from an empty object.
  const setsAllFields = upgrade.helmCommand !== 'upgrade' && takesOwnership(upgrade) && !builtInKind(object);
  // The provider's manifest has hashes for a Secret's data, which would all differ from the live data.
  const isMaskedSecret = upgrade.source === 'manifest' && isSecret(object);
  return {
    action: forcesUpdate(upgrade.release) ? 'replace' : 'patch',
    after,
    before: setsAllFields ? {} : before?.body,
    live: isMaskedSecret ? undefined : (live ?? undefined),
  };
}

function isMapOrAbsent(body: JsonObject, key: string): boolean {
  const value = valueAt(body, ['metadata', key]);
  return value == null || isObject(value);
}
