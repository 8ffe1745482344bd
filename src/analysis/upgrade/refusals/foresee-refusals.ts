import { uniqueBy } from '../../../base/collections';
import { childOf, startsWith, stringOf, valueAt, type JsonObject, type Path } from '../../../base/json';
import type { MissingInput } from '../../../chart/chart-analysis';
import { UNKNOWN_TEXT } from '../../../chart/revisions/render-inputs';
import { builtInKind, definesKind } from '../../../kube/kinds';
import { isDeletedOn, isSecret, type KubeObject } from '../../../kube/objects';
import { refusal, type Refusal } from '../../../kube/refusal';
import { foreseenRefusals, type ObjectRequest } from '../../../kube/server/verdict';
import type { Plan } from '../../../terraform/plan/plan';
import type { Analysis } from '../../analysis';
import { commandText, hooksOn, podOf } from '../hooks';
import { isDestroying } from '../plan/order';
import { provisionersOf } from '../plan/other-resources';
import type { WholePlan } from '../plan/whole-plan';
import { MANIFEST_MASK_PREFIX } from '../release-objects';
import { requestOf } from '../request';
import { sendsObject, type ObjectOperation, type ReleaseUpgrade } from '../upgrade';
import type { CrdInForce } from './crds-in-force';
import { missingReferences } from './hook-references';
import { plannedLimitRefusals } from './limit-ranges';
import type { ForeseenRefusal, RefusedObject } from './refused-object';

type ServerModel = (request: ObjectRequest) => Refusal[];

/** `set_wo` is for secrets, so a missing `set_wo` value cannot explain a change to these fields. */
const FIELDS_WITHOUT_SECRETS = new Set<unknown>(['selector', 'volumeClaimTemplates', 'podManagementPolicy', 'roleRef']);

/** The short names that kubectl takes for the kinds that charts delete to get past an immutable field. */
const SHORT_NAMES = new Map([
  ['StatefulSet', 'sts'],
  ['Deployment', 'deploy'],
  ['DaemonSet', 'ds'],
  ['Service', 'svc'],
]);

/** The release's objects on which the apply will fail. */
export function refusedObjectsOf(
  analysis: Analysis,
  upgrade: ReleaseUpgrade,
  crds: readonly CrdInForce[],
  plan: WholePlan,
): RefusedObject[] {
  const refused = upgrade.operations.flatMap((operation): RefusedObject | [] => {
    const { object, dryRun } = operation;
    const side = isDestroying(operation) ? 'before' : undefined;
    if (dryRun?.verdict === 'refused' && dryRun.refusals.some(({ deniesDeletion }) => deniesDeletion)) {
      const missing = upgrade.missingAt(object, ['kind'], side);
      const refusals = dryRun.refusals.map(one => ({ ...one, missing, isFromOldObject: false }));
      return { upgrade, operation, refusals, passesAsPatch: false, mayBeDeletedFirst: false };
    }
    if (!sendsObject(operation)) return [];
    const request = requestOf(upgrade, operation);
    const model = modelFor(analysis, upgrade, operation, crds);
    const found = [
      ...missingReferences(upgrade, operation, plan),
      ...missingNameRefusals(operation),
      ...plannedLimitRefusals(operation, plan),
      ...serverRefusals(upgrade, operation, request, model),
    ].filter(one => !isFromPlaceholder(one, object));
    if (found.length === 0) return [];
    const refusals = found.map((one): ForeseenRefusal => {
      const missing = upgrade.missingAt(object, one.path, side).filter(input => mayAffect(input, one));
      return { isFromOldObject: false, ...one, missing };
    });
    const passesAsPatch =
      request.action === 'replace' && model(request).length > 0 && model({ ...request, action: 'patch' }).length === 0;
    const mayBeDeletedFirst = seemsDeletedFirst(analysis.plan, upgrade, object);
    return { upgrade, operation, refusals, passesAsPatch, mayBeDeletedFirst };
  });
  // A hook of two events is sent twice.
  return uniqueBy(refused, ({ operation }) => operation.object);
}

/**
 * The API server names an object that has `generateName`, and a LimitRange even without. But Helm needs the name in the
 * template, to look for an object of the manifest and to delete a hook.
 */
function missingNameRefusals({ stage, object }: ObjectOperation): Refusal[] {
  const path = ['metadata', 'name'];
  const isNamedByServer = valueAt(object.body, ['metadata', 'generateName']) || object.kind === 'LimitRange';
  if (valueAt(object.body, path) || !isNamedByServer) return [];
  if (stage === 'objects') return [refusal('invalid', path, 'is required, since Helm looks for the object by name')];
  const isDeleted = isDeletedOn(object, 'before-hook-creation') || isDeletedOn(object, 'hook-succeeded');
  return isDeleted ? [refusal('invalid', path, 'is required, since Helm deletes the hook by name')] : [];
}

/** The refusals of the API server's dry run, or those of the model if there was no dry run. */
function serverRefusals(
  upgrade: ReleaseUpgrade,
  { dryRun }: ObjectOperation,
  request: ObjectRequest,
  model: ServerModel,
): Omit<ForeseenRefusal, 'missing'>[] {
  if (dryRun?.verdict === 'accepted') return [];
  let fromModel = model(request);
  // The model tolerates a fault that the old manifest has too, which is wrong if the server never stored that manifest.
  if (fromModel.length === 0 && request.before && !request.live && isOldSideDoubtful(upgrade)) {
    fromModel = model({ ...request, before: undefined });
  }
  const found = dryRun ? mostExactRefusals(dryRun.refusals, fromModel) : fromModel;
  if (found.length === 0) return [];
  const refusalsOnCreation = request.action === 'create' ? found : model({ action: 'create', after: request.after });
  return found.map(one => {
    const isOnlyInUpdate =
      fromModel.some(({ path }) => path === one.path) &&
      !refusalsOnCreation.some(({ path }) => pathsOverlap(path, one.path));
    return { ...one, isFromOldObject: one.kind === 'immutable' || isOnlyInUpdate };
  });
}

/** Whether an input that the render lacked may cause or prevent the refusal. */
function mayAffect(input: MissingInput, { kind, path }: Refusal): boolean {
  // A change between two renders of one local chart comes from the values, even if the chart was edited too.
  if (input === 'old-chart') return false;
  return input !== 'write-only-values' || kind !== 'immutable' || !path.some(step => FIELDS_WITHOUT_SECRETS.has(step));
}

/** The model of the API server, set up for the release's cluster and the object's definition. */
function modelFor(
  { charts }: Analysis,
  { kubeVersion, release, source }: ReleaseUpgrade,
  { object, action, stage }: ObjectOperation,
  crds: readonly CrdInForce[],
): ServerModel {
  const defines = ({ body }: { body: JsonObject }): boolean => definesKind(body, object);
  const crd = crds.find(defines);
  const helmValidates =
    stage !== 'crds' && (action === 'hook' || !childOf(release.resource.after, 'disable_openapi_validation'));
  return request => {
    const refusalsUnder = (definition: JsonObject | undefined): Refusal[] =>
      foreseenRefusals(request, { kubeVersion, crd: definition, helmValidates }).filter(
        one => source !== 'manifest' || !isFromMask(one, request, object),
      );
    const refusals = refusalsUnder(crd?.body);
    if (refusals.length === 0 || !crd?.isAssumed) return refusals;
    // Helm never upgrades `crds/`, but someone may have applied the new chart's by hand.
    const refusalsUnderNewCrd = refusalsUnder(charts?.get(release)?.after?.crds().find(defines)?.body);
    return refusals.map(one =>
      refusalsUnderNewCrd.some(({ path }) => pathsOverlap(path, one.path)) ? one : { ...one, isUnproven: true },
    );
  };
}

/** Whether only the provider's masking causes the refusal. A Secret's data is hashed, so a change to it is real. */
function isFromMask({ kind, path }: Refusal, { before, after }: ObjectRequest, object: KubeObject): boolean {
  if (isSecret(object) && path[0] === 'data') return kind !== 'immutable';
  const sides = kind === 'immutable' ? [before, after] : [after];
  return sides.some(side => JSON.stringify([path, valueAt(side, path)]).includes(MANIFEST_MASK_PREFIX));
}

/** Whether the refused text is tfhelm's placeholder for an unknown value, which is listed as not checked. */
function isFromPlaceholder({ kind, path }: Refusal, { body }: KubeObject): boolean {
  return kind !== 'immutable' && (stringOf(valueAt(body, path))?.includes(UNKNOWN_TEXT) ?? false);
}

/** Whether the old objects may differ from those that the API server stored. */
function isOldSideDoubtful({ missing, release }: ReleaseUpgrade): boolean {
  return missing.includes('old-chart') || release.before?.status !== 'deployed';
}

/** The server's refusals, or the model's if it agrees, since the model names the field and the rule more exactly. */
function mostExactRefusals(fromServer: readonly Refusal[], fromModel: readonly Refusal[]): Refusal[] {
  // A port or an address that is taken is a conflict with another object, which has its own rule.
  const withoutClashes = fromServer.filter(({ kind }) => kind !== 'allocated');
  const isAboutFields = ({ kind }: Refusal): boolean => kind !== 'policy' && kind !== 'quota';
  const agrees = fromModel.some(({ kind, path }) =>
    withoutClashes.filter(isAboutFields).some(other => pathsOverlap(other.path, path) || other.kind === kind),
  );
  return agrees ? fromModel.map(one => ({ ...one, isUnproven: false })) : withoutClashes;
}

/** Whether one path lies inside the other. List indexes are ignored: a patch shifts them, and messages omit them. */
function pathsOverlap(...paths: [Path, Path]): boolean {
  const [left = [], right = []] = paths.map(path => path.filter(step => typeof step === 'string'));
  return startsWith(left, right) || startsWith(right, left);
}

/** Whether a pre-upgrade hook or a provisioner seems to delete the object: the usual way past an immutable field. */
function seemsDeletedFirst(plan: Plan, { after }: ReleaseUpgrade, object: KubeObject): boolean {
  const kindNames = [object.kind.toLowerCase(), builtInKind(object)?.resource, SHORT_NAMES.get(object.kind)];
  // A kind may be followed by its group, as in `statefulsets.apps`.
  const namesObject = (word: string): boolean => word === object.name || kindNames.includes(word.replace(/\..*/, ''));
  const pods = hooksOn('pre-upgrade', after).map(hook => podOf(hook)?.spec);
  return [...pods, ...plan.resources.flatMap(resource => provisionersOf(plan, resource))].some(declaration => {
    const words = commandText(declaration).split(/[^\w.-]+/);
    return words.includes('delete') && words.some(namesObject);
  });
}
