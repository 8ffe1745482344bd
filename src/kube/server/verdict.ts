import { newestMinor } from '../../../data/kubernetes/kinds.mjs';
import { uniqueBy } from '../../base/collections';
import {
  childOf,
  isList,
  isObject,
  listOf,
  objectOf,
  sameValue,
  startsWith,
  valueAt,
  type Json,
  type JsonObject,
} from '../../base/json';
import { builtInKind, kindOf, minorOf } from '../kinds';
import { applyPatch, helmPatch } from '../patch/helm-patch';
import { applyJsonMergePatch } from '../patch/json-merge';
import { orRefusal, refusal, type Refusal } from '../refusal';
import { builtInModel } from './built-in-model';
import { customModel } from './custom/custom-model';
import type { KindModel } from './kind-model';
import { amountOf } from '../quantity';

/** What Helm asks of the API server for one object. */
export interface ObjectRequest {
  readonly action: 'create' | 'patch' | 'replace';
  /** The object as Helm sends it. */
  readonly after: JsonObject;
  /** The object in the old manifest. If both this and `live` are absent, an update is validated like a new object. */
  readonly before?: JsonObject | undefined;
  /** The live object. If absent, it is worked out from `before`. */
  readonly live?: JsonObject | undefined;
}

export interface ServerSettings {
  /** Defaults to the newest known version. */
  readonly kubeVersion?: string | undefined;
  /** The CRD of a custom resource. If absent, only the resource's metadata is checked. */
  readonly crd?: JsonObject | undefined;
  /** Whether Helm validates the manifest against OpenAPI, as it does unless `disable_openapi_validation` is set. */
  readonly helmValidates?: boolean;
}

/** From this minor version on, Helm leaves unknown fields to the API server, which drops them. */
const FIRST_MINOR_WITH_FIELD_VALIDATION = 25;
const RESOURCE_VERSION = ['metadata', 'resourceVersion'];

/** Why Helm or the API server will refuse a request, as far as the offline model can tell. */
export function foreseenRefusals(fullRequest: ObjectRequest, settings: ServerSettings = {}): Refusal[] {
  const [before, after] = [
    fullRequest.before && withoutLargeSchemas(fullRequest.before),
    withoutLargeSchemas(fullRequest.after),
  ];
  const request = { ...fullRequest, before, after };
  const minor = minorOf(settings.kubeVersion) ?? newestMinor;
  const kind = kindOf(request.after);
  const missingTypeFields = (['apiVersion', 'kind'] as const).filter(name => kind[name] === '');
  if (missingTypeFields.length > 0) return missingTypeFields.map(name => refusal('invalid', [name], 'is required'));
  const struct = builtInKind(kind)?.type;
  const model = struct ? builtInModel(kind.kind, struct, minor) : customModel(kind, settings.crd, minor);
  const sent = model.decode(request.after);
  // Applying a patch truncates a number that is too large for its type, so a patch may pass with one.
  const mayPass = (one: Refusal): boolean => one.kind === 'too-large' && request.action === 'patch';
  if (sent.refusals.length > 0) return sent.refusals.map(one => (mayPass(one) ? { ...one, isUnproven: true } : one));
  if (settings.helmValidates && minor < FIRST_MINOR_WITH_FIELD_VALIDATION && sent.unknownFields.length > 0) {
    return sent.unknownFields.map(path => refusal('invalid', path, 'is not a field of this kind'));
  }
  // A server that is newer than the data may know a field that the model has dropped.
  const isNearNewField = ({ path }: Refusal): boolean =>
    minor > newestMinor &&
    sent.unknownFields.some(field => startsWith(path, field) || sameValue(path, field.slice(0, -1)));
  const refusals = [orRefusal(() => refusalsOf(request, sent.body, model))].flat();
  return uniqueBy(refusals, ({ path }) => JSON.stringify(path)).map(one =>
    isNearNewField(one) ? { ...one, isUnproven: true } : one,
  );
}

/** A large CRD's schema is parsed on first use, which is slow. This swaps it for a schema that allows anything. */
function withoutLargeSchemas(body: JsonObject): JsonObject {
  const spec = objectOf(body['spec']);
  const versions = listOf(spec['versions']);
  const isUnparsed = (version: Json): boolean =>
    Object.getOwnPropertyDescriptor(objectOf(childOf(version, 'schema')), 'openAPIV3Schema')?.get !== undefined;
  if (!versions.some(isUnparsed)) return body;
  const schema = { openAPIV3Schema: { 'x-kubernetes-preserve-unknown-fields': true } };
  const replaced = versions.map(version => (isUnparsed(version) ? { ...objectOf(version), schema } : version));
  return { ...body, spec: { ...spec, versions: replaced } };
}

function refusalsOf(request: ObjectRequest, decoded: JsonObject, model: KindModel): Refusal[] {
  const { action, before, after, live } = request;
  if (action === 'create') return model.validate(decoded, 'none');
  const old = oldObjectOf(request, model);
  if (!old) return model.validate(decoded, 'unknown');
  if (action === 'replace') return model.validate(decoded, old);
  const patchTarget = live ?? objectOf(withWrittenQuantities(old, before));
  const patch = helmPatch(before ?? after, after, patchTarget, { fitsItsType: true });
  if (!patch) return [];
  if ('reason' in patch) return [patch];
  // The server treats a resourceVersion in a patch as a precondition, and one written in a chart never matches.
  if (valueAt(patch.body, RESOURCE_VERSION)) return [refusal('invalid', RESOURCE_VERSION, 'must be left out')];
  const patched = model.decode(applyPatch(patchTarget, patch));
  return patched.refusals.length > 0 ? [...patched.refusals] : model.validate(patched.body, old);
}

function oldObjectOf({ before, after, live }: ObjectRequest, model: KindModel): JsonObject | undefined {
  return live ? model.decode(live).body : before && storedForm({ ...before, apiVersion: after['apiVersion'] }, model);
}

/** A built-in object before and after Helm's patch. `undefined` if the old object is not known, or the patch fails. */
export function patchOutcome(request: ObjectRequest): { old: JsonObject; patched: JsonObject } | undefined {
  const { before, after, live } = request;
  const kind = kindOf(after);
  const struct = builtInKind(kind)?.type;
  const old = struct && (live ?? oldObjectOf(request, builtInModel(kind.kind, struct, newestMinor)));
  if (!old) return undefined;
  const patch = helmPatch(before ?? after, after, old);
  if (patch && 'reason' in patch) return undefined;
  const outcome = orRefusal(() => ({ old, patched: patch ? applyPatch(old, patch) : old }));
  return 'reason' in outcome ? undefined : outcome;
}

/** Decoding turns `1Gi` into a number, which the patch would see as a change. This puts the written form back. */
function withWrittenQuantities(decoded: Json | undefined, written: Json | undefined): Json | undefined {
  if (typeof decoded === 'number' && typeof written === 'string' && amountOf(written) === decoded) return written;
  if (isList(decoded)) {
    return decoded.map((item, index) => withWrittenQuantities(item, childOf(written, index)) ?? null);
  }
  if (!isObject(decoded)) return decoded;
  const fields = Object.entries(decoded).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    fields.map(([name, value]) => [name, withWrittenQuantities(value, childOf(written, name))]),
  );
}

/** The object that the cluster holds for a manifest, or `undefined` if the server cannot have stored that manifest. */
function storedForm(manifest: JsonObject, model: KindModel): JsonObject | undefined {
  const { body, refusals } = model.decode(manifest);
  if (refusals.length > 0) return undefined;
  // The server gives each object a resourceVersion of its own, whatever the manifest says.
  return model.stored(applyJsonMergePatch(body, { metadata: { resourceVersion: null } }));
}
