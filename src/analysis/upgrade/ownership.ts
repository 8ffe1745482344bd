// Which release an object belongs to, as Helm's label and annotations say.
import { childOf, stringOf, valueAt, type JsonObject } from '../../base/json';
import { UNKNOWN_TEXT } from '../../chart/revisions/render-inputs';
import type { Release } from '../../helm/release';
import type { KubeObject } from '../../kube/objects';
import type { ReleaseUpgrade } from './upgrade';

export interface Owner {
  readonly name: string | undefined;
  readonly namespace: string | undefined;
}

/** The release after the apply. A name or namespace that is unknown in the plan is assumed to stay as it was. */
export function newOwner({ before, after }: Release): { name: string; namespace: string } {
  return {
    name: after?.name ?? before?.name ?? UNKNOWN_TEXT,
    namespace: after?.namespace ?? before?.namespace ?? UNKNOWN_TEXT,
  };
}

/** The release that an object's label and annotations name, if any. */
export function ownerOf(body: JsonObject | null | undefined): { name: string; namespace: string } | undefined {
  const [name, namespace] = ['release-name', 'release-namespace'].map(key =>
    stringOf(valueAt(body, ['metadata', 'annotations', `meta.helm.sh/${key}`])),
  );
  const hasLabel = valueAt(body, ['metadata', 'labels', 'app.kubernetes.io/managed-by']) === 'Helm';
  return hasLabel && name !== undefined && namespace !== undefined ? { name, namespace } : undefined;
}

export function isOwnedBy(body: JsonObject, owner: Owner | undefined): boolean {
  const named = ownerOf(body);
  return named !== undefined && named.name === owner?.name && named.namespace === owner.namespace;
}

/** Whether the live object belongs to another release than the one whose old manifest has it. */
export function isTakenOver({ before }: Release, live: JsonObject | null | undefined): live is JsonObject {
  return live != null && ownerOf(live) !== undefined && !isOwnedBy(live, before);
}

/** The provider leaves `take_ownership` out when `upgrade_install` turns a creation into an upgrade. */
export function takesOwnership({ release, helmCommand }: Pick<ReleaseUpgrade, 'release' | 'helmCommand'>): boolean {
  const { action, after } = release.resource;
  return childOf(after, 'take_ownership') === true && (helmCommand !== 'upgrade' || action === 'update');
}

/** Whether Helm takes an existing object into the release, instead of failing on it. */
export function adopts(upgrade: Pick<ReleaseUpgrade, 'release' | 'helmCommand'>, body: JsonObject): boolean {
  return takesOwnership(upgrade) || isOwnedBy(body, newOwner(upgrade.release));
}

/** Whether the object's name or namespace is unknown until the apply, so that it cannot be matched with others. */
export function hasUnknownName({ name, namespace = '' }: KubeObject): boolean {
  return name.includes(UNKNOWN_TEXT) || namespace.includes(UNKNOWN_TEXT);
}
