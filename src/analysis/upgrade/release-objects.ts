import { childOf } from '../../base/json';
import { plannedObjects } from '../../chart/applied';
import type { ChartAnalysis, MissingInput } from '../../chart/chart-analysis';
import { HIDDEN } from '../../disclosure/shown';
import { isApplied, type Release } from '../../helm/release';
import { sendsWriteOnly } from '../../helm/values/write-only';
import { isHook, isSentOn, objectsInManifest, type KubeObject } from '../../kube/objects';
import type { ReleaseUpgrade } from './upgrade';

/** A release's objects on both sides of the apply. */
export interface ReleaseObjects extends Pick<
  ReleaseUpgrade,
  'release' | 'helmCommand' | 'source' | 'before' | 'newCrds' | 'missing' | 'missingAt' | 'asksCluster'
> {
  /** `undefined` if the new objects are not known. */
  readonly after: readonly KubeObject[] | undefined;
}

/** The inputs that tfhelm's render can lack, but that the provider had when it made its `manifest`. */
const KNOWN_TO_PROVIDER: readonly MissingInput[] = ['postrender', 'capabilities', 'old-chart'];

/** How the provider's masks in `manifest` start. A hash follows. */
export const MANIFEST_MASK_PREFIX = HIDDEN.slice(0, -1);

export function callsHelm(release: Release): boolean {
  return !release.resource.deferred && (isApplied(release) || release.resource.action === 'delete');
}

/**
 * A render is preferred, since the provider masks its `manifest` and mostly renders it without lookups. The `manifest`
 * is used where it knows more: the provider saw the cluster's APIs, ran the post-renderer and stored the old objects.
 */
export function releaseObjectsOf(release: Release, chartAnalysis: Partial<ChartAnalysis> = {}): ReleaseObjects {
  const rendered = renderedObjects(release, chartAnalysis);
  const fromManifest = manifestObjects(rendered);
  // To know the new objects is worth more than to know the old ones.
  const knowledgeRank = ({ before, after }: ReleaseObjects): number => (after ? 2 : 0) + (before ? 1 : 0);
  if (!fromManifest || knowledgeRank(fromManifest) < knowledgeRank(rendered)) return rendered;
  const lacksInput = rendered.missing.some(input => KNOWN_TO_PROVIDER.includes(input));
  return knowledgeRank(fromManifest) > knowledgeRank(rendered) || lacksInput ? fromManifest : rendered;
}

function renderedObjects(release: Release, { before, after, mode }: Partial<ChartAnalysis>): ReleaseObjects {
  const helmCommand = mode === 'upgrade' ? 'upgrade' : helmCommandOf(release);
  const installs = helmCommand === 'install' || helmCommand === 'reinstall';
  return {
    release,
    helmCommand,
    source: 'render',
    before: before?.objects ?? (helmCommand === 'install' ? [] : undefined),
    after: release.after ? after?.objects.filter(object => isSentOn(installs ? 'install' : 'upgrade', object)) : [],
    newCrds: installs && childOf(release.resource.after, 'skip_crds') !== true ? (after?.crds() ?? []) : [],
    missing: [...new Set([...(before?.missing ?? []), ...(after?.missing ?? [])])],
    missingAt(object, path, side) {
      const revisions = side ? [{ before, after }[side]] : [before, after];
      return [...new Set(revisions.flatMap(revision => revision?.missingAt(object, path) ?? []))];
    },
    asksCluster: ({ template = '' }) => after?.templatesUsing('lookup', 'apiVersions').has(template) ?? false,
  };
}

/** The objects in the plan's `manifest`, if it has one. It lacks hooks and `crds/`, so those come from the render. */
function manifestObjects(rendered: ReleaseObjects): ReleaseObjects | undefined {
  const { release, helmCommand } = rendered;
  // The manifest of a failed revision is not the one that Helm upgrades from.
  const before =
    helmCommand === 'upgrade' && release.before?.status !== 'deployed' ? undefined : storedObjects(release);
  const after = plannedObjects(release);
  if (!before && !after) return undefined;
  const missing: MissingInput[] = sendsWriteOnly(release) ? ['write-only-values'] : [];
  const hooks = (objects: readonly KubeObject[] = []): KubeObject[] => objects.filter(isHook);
  return {
    ...rendered,
    source: 'manifest',
    before: before ? [...before, ...hooks(rendered.before)] : rendered.before,
    after: release.after ? after && [...after, ...hooks(rendered.after)] : [],
    missing,
    missingAt: (object, path, side) => (isHook(object) ? rendered.missingAt(object, path, side) : missing),
  };
}

/** The objects of the installed revision, if the provider's manifest experiment has put them in the state. */
export function storedObjects({ before }: Release): KubeObject[] | undefined {
  return before?.manifest === undefined ? undefined : objectsInManifest(before.manifest, before.namespace ?? 'default');
}

function helmCommandOf({ resource: { action, actions } }: Release): ReleaseUpgrade['helmCommand'] {
  if (action === 'update') return 'upgrade';
  if (action === 'delete') return 'uninstall';
  return actions.includes('delete') ? 'reinstall' : 'install';
}
