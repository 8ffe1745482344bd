import { newestMinor } from '../../../data/kubernetes/kinds.mjs';
import { objectOf, type JsonObject } from '../../base/json';
import { builtInKind, groupOf, isCrd, kindOf } from '../kinds';
import { orRefusal, type Refusal } from '../refusal';
import { decode } from '../decode';
import { applyJsonMergePatch, jsonMergePatch } from './json-merge';
import { strategicDiff } from './strategic-diff';
import { strategicMerge } from './strategic-merge';
import type { PatchStrategy } from './strategy';

export interface HelmPatch {
  readonly contentType: 'application/strategic-merge-patch+json' | 'application/merge-patch+json';
  readonly body: JsonObject;
}

/**
 * The patch that Helm 3 sends for an object: `undefined` if it sends none, and a refusal if it fails to make one.
 * `before` is from the stored manifest, and `after` has been through `withHelmMetadata`. For an object that Helm
 * adopts, `before` is the same as `after`. `fitsItsType` skips the type check, for a caller that has decoded `after`.
 */
export function helmPatch(
  before: JsonObject,
  after: JsonObject,
  live: JsonObject,
  { fitsItsType = false } = {},
): HelmPatch | Refusal | undefined {
  const strategy = strategyFor(after);
  const hasTypeError = ({ struct }: PatchStrategy): boolean =>
    !fitsItsType && decode(after, struct, newestMinor).refusals.some(({ kind }) => kind === 'type');
  // Helm treats an object that does not fit its Go type like a custom resource, and ignores the live object.
  if (!strategy || hasTypeError(strategy)) {
    return patchOf('application/merge-patch+json', jsonMergePatch(before, after));
  }
  return orRefusal(() => {
    const deletions = strategicDiff(before, after, strategy, 'deletions');
    const changes = strategicDiff(live, after, strategy, 'changes');
    return patchOf('application/strategic-merge-patch+json', strategicMerge(deletions, changes, strategy, 'patch'));
  });
}

function patchOf(contentType: HelmPatch['contentType'], body: JsonObject): HelmPatch | undefined {
  return Object.keys(body).length > 0 ? { contentType, body } : undefined;
}

/** The object that the API server goes on to decode and validate. @throws RefusalError where the server fails. */
export function applyPatch(live: JsonObject, { contentType, body }: HelmPatch): JsonObject {
  const strategy = contentType === 'application/strategic-merge-patch+json' && strategyFor(live);
  return strategy ? strategicMerge(live, body, strategy, 'object') : applyJsonMergePatch(live, body);
}

/** Adds the label and annotations that Helm gives a manifest's objects as it sends them. It does not store them. */
export function withHelmMetadata(body: JsonObject, releaseName: string, releaseNamespace: string): JsonObject {
  const metadata = objectOf(body['metadata']);
  return {
    ...body,
    metadata: {
      ...metadata,
      labels: { ...stringMap(metadata, 'labels'), 'app.kubernetes.io/managed-by': 'Helm' },
      annotations: {
        ...stringMap(metadata, 'annotations'),
        'meta.helm.sh/release-name': releaseName,
        'meta.helm.sh/release-namespace': releaseNamespace,
      },
    },
  };
}

function stringMap(metadata: JsonObject, key: 'labels' | 'annotations'): JsonObject {
  return Object.fromEntries(Object.entries(objectOf(metadata[key])).map(([name, value]) => [name, value ?? '']));
}

/** Helm has the Go types of every built-in kind but APIService, and does not use those of a v1beta1 CRD. */
function strategyFor(body: JsonObject): PatchStrategy | undefined {
  const kind = kindOf(body);
  const struct = builtInKind(kind)?.type;
  const usesJsonMerge =
    groupOf(kind.apiVersion) === 'apiregistration.k8s.io' || (isCrd(kind) && kind.apiVersion.endsWith('beta1'));
  return struct === undefined || usesJsonMerge ? undefined : { path: [], struct };
}
