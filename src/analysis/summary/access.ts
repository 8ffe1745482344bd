import { groupBy, uniqueBy } from '../../base/collections';
import { valueAt, type Path } from '../../base/json';
import type { RenderView } from '../../disclosure/objects/view';
import { joinShown, listShown, say, type Shown } from '../../disclosure/shown';
import { groupOf, RBAC_GROUP } from '../../kube/kinds';
import { isHook, type KubeObject } from '../../kube/objects';
import type { ObjectNote } from './release-effects';
import {
  objectName,
  pathsAt,
  riskiestFirst,
  scalarsAt,
  shownScalar,
  type ObjectScalar,
  type ObjectVersions,
  type RankedNote,
} from './fields';

/** One verb on one resource or URL. */
interface Permission {
  readonly verb: ObjectScalar;
  readonly resource: ObjectScalar;
  /** The API group. Absent for a non-resource URL. */
  readonly group: ObjectScalar | undefined;
  /** The rule's `resourceNames`. Empty if it covers every object. */
  readonly names: readonly string[];
}

/** The verbs and resources that lead to more privileges, from Kubernetes's "RBAC good practices". */
const RISKY_VERBS = /^(escalate|bind|impersonate)$/;
const RISKY_RESOURCES =
  /^(\*|secrets|pods\/(exec|attach)|nodes\/proxy|serviceaccounts\/token|(cluster)?role(binding)?s|\w+webhookconfigurations)$/;
const READ_VERBS = /^(get|list|watch)$/;
const EVERYONE_SUBJECTS = /^system:(anonymous|unauthenticated|authenticated|serviceaccounts)$/;

/** Ranks for sorting the notes. `toNewRole` and `toOldRole` rank bindings, by whether this apply adds the role. */
const RISK = { toNewRole: 0, read: 1, write: 2, toOldRole: 5, risky: 6, admin: 9 };

/** The permissions that roles gain, and the subjects that bindings gain. */
export function accessChanges(view: RenderView, objects: readonly ObjectVersions[]): ObjectNote[] {
  const rbacObjects = objects.filter(({ after }) => groupOf(after.apiVersion) === RBAC_GROUP);
  const newRoles = new Set(rbacObjects.flatMap(({ before, after }) => (before ? [] : `${after.kind} ${after.name}`)));
  return riskiestFirst(
    rbacObjects.flatMap(versions =>
      versions.after.kind.endsWith('Binding')
        ? bindingNotes(view, versions, newRoles)
        : [...permissionNotes(view, versions), ...aggregationNotes(view, versions)],
    ),
  );
}

/** A note for each set of verbs that the role gains. */
function permissionNotes(view: RenderView, { before, after }: ObjectVersions): RankedNote[] {
  const oldPermissions = before ? permissionsOf(before) : [];
  const gainedPermissions = permissionsOf(after)
    .filter(permission => !wasAllowed(permission, oldPermissions))
    .sort((left, right) => riskOf(right) - riskOf(left));
  const verbsOf = (permissions: readonly Permission[]): string =>
    [...new Set(permissions.map(({ verb }) => verb.text))].sort().join();
  const byResource = groupBy(
    gainedPermissions,
    permission =>
      `${permission.resource.text} ${wildcardGroupOf(permission)?.text ?? ''} ${permission.names.length > 0}`,
  ).values();
  return [...groupBy(byResource, verbsOf).values()].map(resourceGroups => {
    const permissions = resourceGroups.flat();
    const shown = ({ path }: ObjectScalar): Shown => shownScalar(view, after, path);
    const verbs = uniqueBy(permissions, ({ verb }) => verb.text).map(({ verb }) => shown(verb));
    const resources = resourceGroups
      .flatMap(group => group.slice(0, 1))
      .map(permission => {
        const group = wildcardGroupOf(permission);
        const resource = group ? say`*.${shown(group)}` : shown(permission.resource);
        return permission.names.length > 0 ? say`named ${resource}` : resource;
      });
    const change = say`gains ${joinShown(verbs, ', ')} on ${listShown(resources, 2)}`;
    const risk = permissions.reduce((most, permission) => Math.max(most, riskOf(permission)), 0);
    // A cluster-wide permission ranks above a namespaced one. A hook's role ranks lower, since it is short-lived.
    // Halved, so that it never outweighs a step of `RISK`.
    const rankAdjustment = Number(after.kind === 'ClusterRole') - Number(isHook(after));
    return { note: { ...objectName(view, after), change, verbs, resources }, risk: risk + rankAdjustment / 2 };
  });
}

function permissionsOf(role: KubeObject): Permission[] {
  return pathsAt(role.body, 'rules.*').flatMap(rule => {
    const scalarsOf = (field: string): ObjectScalar[] => scalarsAt(role, `${field}.*`, rule);
    const names = scalarsOf('resourceNames').map(({ text }) => text);
    const targets = [
      ...scalarsOf('apiGroups').flatMap(group => scalarsOf('resources').map(resource => ({ resource, group }))),
      ...scalarsOf('nonResourceURLs').map(resource => ({ resource, group: undefined })),
    ];
    return targets.flatMap(target => scalarsOf('verbs').map(verb => ({ ...target, verb, names })));
  });
}

function wasAllowed({ verb, resource, group, names }: Permission, oldPermissions: readonly Permission[]): boolean {
  const fitsResource = (pattern: string): boolean =>
    group === undefined
      ? pattern.endsWith('*') && resource.text.startsWith(pattern.slice(0, -1))
      : pattern === '*' || pattern === resource.text.replace(/^[^/]+(?=\/)/, '*');
  const matchingPermissions = oldPermissions.filter(
    old =>
      (old.verb.text === '*' || old.verb.text === verb.text) &&
      (old.group?.text === group?.text || (old.group?.text === '*' && group !== undefined)) &&
      (old.resource.text === resource.text || fitsResource(old.resource.text)),
  );
  return (
    matchingPermissions.some(old => old.names.length === 0) ||
    (names.length > 0 && names.every(name => matchingPermissions.some(old => old.names.includes(name))))
  );
}

/** The one API group that a `*` resource is limited to. The core group does not count, since it has Secrets and Pods. */
function wildcardGroupOf({ resource, group }: Permission): ObjectScalar | undefined {
  return resource.text === '*' && group?.text !== '*' && group?.text !== '' ? group : undefined;
}

function riskOf(permission: Permission): number {
  const { verb, resource, names } = permission;
  if (verb.text === '*' && resource.text === '*' && !wildcardGroupOf(permission)) return RISK.admin;
  if (RISKY_VERBS.test(verb.text) || (names.length === 0 && RISKY_RESOURCES.test(resource.text))) return RISK.risky;
  return READ_VERBS.test(verb.text) ? RISK.read : RISK.write;
}

/** An `aggregate-to-` label adds a ClusterRole's permissions to the built-in role admin, edit or view. */
function aggregationNotes(view: RenderView, { before, after }: ObjectVersions): RankedNote[] {
  const targets = [say`admin`, say`edit`, say`view`].filter(role => {
    const label = ['metadata', 'labels', `${RBAC_GROUP}/aggregate-to-${role}`];
    return valueAt(after.body, label) === 'true' && valueAt(before?.body, label) !== 'true';
  });
  const change = say`is aggregated into ${listShown(targets)}`;
  return targets.length > 0 ? [{ note: { ...objectName(view, after), change }, risk: RISK.write }] : [];
}

function bindingNotes(
  view: RenderView,
  { before, after }: ObjectVersions,
  newRoles: ReadonlySet<string>,
): RankedNote[] {
  const textOf = (binding: KubeObject | undefined, path: Path, fields = ['kind', 'name']): string =>
    fields.map(field => scalarsAt(binding, field, path)[0]?.text ?? '').join(' ');
  const subjectKey = (binding: KubeObject | undefined, path: Path): string =>
    `${textOf(binding, path)} ${textOf(binding, path, ['namespace']) || (after.namespace ?? '')}`;
  const role = textOf(after, ['roleRef']);
  const oldSubjects = role === textOf(before, ['roleRef']) ? pathsAt(before?.body, 'subjects.*') : [];
  const oldSubjectKeys = new Set(oldSubjects.map(path => subjectKey(before, path)));
  const subjects = pathsAt(after.body, 'subjects.*').filter(path => !oldSubjectKeys.has(subjectKey(after, path)));
  if (subjects.length === 0) return [];

  const label = (path: Path): Shown =>
    say`${shownScalar(view, after, [...path, 'kind'])} ${shownScalar(view, after, [...path, 'name'])}`;
  const change = say`grants ${label(['roleRef'])} to ${listShown(subjects.map(label), 2)}`;
  const isAdmin = role === 'ClusterRole cluster-admin';
  const isForEveryone = subjects.some(path => EVERYONE_SUBJECTS.test(textOf(after, path, ['name'])));
  // A binding to a role that the release adds ranks last, since that role's own notes say more.
  const risk = isAdmin || isForEveryone ? RISK.admin + 1 : newRoles.has(role) ? RISK.toNewRole : RISK.toOldRole;
  return [{ note: { ...objectName(view, after), change }, risk }];
}
