import { childOf, listOf, stringOf, valueAt, type Json, type Path } from '../../base/json';
import { STORAGE_REQUEST } from '../quantity';
import { CLAIM_CANNOT_GROW, reason, refusal, type Refusal } from '../refusal';
import type { ApiResponse } from './api';

/** The API server's answer to what Helm would send, asked with `dryRun=All`. */
export type DryRun =
  { readonly verdict: 'accepted' } | { readonly verdict: 'refused'; readonly refusals: readonly Refusal[] };

/** `forbidden`: the account may not write. `unclear`: any other answer that says nothing about the object. */
export type NoVerdict = 'forbidden' | 'unclear';

/** tfhelm's wording for each `reason` that a cause in the server's Status can have. */
const FIELD_ERRORS = new Map([
  ['FieldValueRequired', reason`is required`],
  ['FieldValueDuplicate', reason`is a duplicate`],
  ['FieldValueNotSupported', reason`is not one of the supported values`],
  ['FieldValueNotFound', reason`names something that is not there`],
  ['FieldValueForbidden', reason`is not allowed here`],
  ['FieldValueTooLong', reason`is too long`],
  ['FieldValueTooMany', reason`is too long`],
]);

const ACCEPTED: DryRun = { verdict: 'accepted' };
const NOT_AUTHORIZED = /User ".*" cannot \w+ resource|attempting to grant RBAC permissions/;
const WEBHOOK_DENIAL = /^admission webhook "([^"]+)" denied the request/;
const CANNOT_CHANGE =
  /immutable|(?:may|can|must) ?not (?:be )?(?:change|update|modif)|updates? (?:to .*)?(?:are|is) forbidden|may only be (?:changed|updated)/i;

/** Reads the verdict from a response. The server's message may quote secrets, so it only selects a fixed wording. */
export function readDryRun({ status, body }: ApiResponse): DryRun | NoVerdict {
  if (status < 300) return ACCEPTED;
  // The server checks whether the name is taken last, so the object has passed validation and admission.
  if (status === 409 && childOf(body, 'reason') === 'AlreadyExists') return ACCEPTED;
  const message = stringOf(childOf(body, 'message')) ?? '';
  const refusals = admissionRefusal(message) ?? objectRefusals(status, message, body);
  return refusals ? { verdict: 'refused', refusals: [refusals].flat() } : noVerdict(status);
}

/** Reads the verdict on a deletion, which only admission can refuse. For Helm, a missing object counts as deleted. */
export function readDeletionDryRun({ status, body }: ApiResponse): DryRun | NoVerdict {
  if (status < 300 || (status === 404 && childOf(body, 'reason') === 'NotFound')) return ACCEPTED;
  const denial = admissionRefusal(stringOf(childOf(body, 'message')) ?? '');
  return denial ? { verdict: 'refused', refusals: [{ ...denial, deniesDeletion: true }] } : noVerdict(status);
}

function noVerdict(status: number): NoVerdict {
  return status === 403 || status === 405 ? 'forbidden' : 'unclear';
}

/** The names of objects that the server says it cannot find, such as a pod's ServiceAccount. */
export function namesNotFound({ body }: ApiResponse): string[] {
  const message = stringOf(childOf(body, 'message')) ?? '';
  const matches = message.matchAll(
    /([\w.:-]+)["']? (?:was |is )?(?:not found|does not exist)|with name (\S+) was found/g,
  );
  return [...matches].map(([, quoted, plain]) => quoted ?? plain ?? '');
}

export function isWebhookDenial({ body }: ApiResponse): boolean {
  return WEBHOOK_DENIAL.test(stringOf(childOf(body, 'message')) ?? '');
}

function admissionRefusal(message: string): Refusal | undefined {
  const ifMatches = (pattern: RegExp, result: Refusal): Refusal | undefined => {
    const name = pattern.exec(message)?.[1];
    return name === undefined ? undefined : { ...result, by: name };
  };
  return (
    ifMatches(
      /^[^:]*(?::[^ ]*)* is (?:forbidden|invalid): (?:: )?ValidatingAdmissionPolicy '([^']+)'/,
      refusal('policy', [], 'is denied by an admission policy'),
    ) ??
    ifMatches(WEBHOOK_DENIAL, refusal('policy', [], 'is denied by an admission webhook')) ??
    ifMatches(
      /^Internal error occurred: failed calling webhook "([^"]+)"/,
      refusal('policy', [], 'needs an admission webhook that does not answer'),
    ) ??
    ifMatches(/ is forbidden: exceeded quota: ([^,]+),/, refusal('quota', [], 'exceeds a ResourceQuota')) ??
    ifMatches(
      / is forbidden: failed quota: ([^:]+):/,
      refusal('quota', [], 'lacks the requests or limits that a ResourceQuota demands'),
    )
  );
}

function objectRefusals(status: number, message: string, body: Json | undefined): Refusal | Refusal[] | undefined {
  if (status === 413) return refusal('too-large', [], 'is larger than the API server takes');
  if (status === 403) return pluginRefusal(message);
  const causes = listOf(valueAt(body, ['details', 'causes']));
  const isUndecodable =
    causes.some(cause => childOf(cause, 'field') === 'patch') ||
    (status !== 422 &&
      /cannot be handled as|cannot unmarshal|unrecognized type|cannot convert|illegal base64/.test(message));
  if (isUndecodable) return decodingRefusal(message);
  if (status === 422) return causes.length > 0 ? causes.map(causeRefusal) : refusal('invalid', [], 'is not valid');
  const isAboutObject = status === 400 && childOf(body, 'kind') === 'Status' && !/dry.?run/i.test(message);
  return isAboutObject ? refusal('invalid', [], 'is not valid') : undefined;
}

/** A refusal by a built-in admission plugin. Only known messages count, since a proxy may answer 403 too. */
function pluginRefusal(message: string): Refusal | undefined {
  const cause = / is forbidden: (.*)/s.exec(message)?.[1];
  if (cause === undefined || NOT_AUTHORIZED.test(cause)) return undefined;
  if (cause.startsWith('violates PodSecurity')) {
    return refusal('policy', [], "violates its namespace's Pod Security level");
  }
  if (/(?:maximum|minimum) .* per |limit to request ratio/.test(cause)) {
    return refusal('policy', [], "is outside its namespace's LimitRange");
  }
  if (cause.includes('can be resized')) {
    return refusal('immutable', STORAGE_REQUEST, CLAIM_CANNOT_GROW);
  }
  if (/^error looking up service account|^no PriorityClass|RuntimeClass .* not found/.test(cause)) {
    return refusal('policy', [], 'names a ServiceAccount, PriorityClass or RuntimeClass that does not exist');
  }
  if (cause.includes('already marked as default')) {
    return refusal('policy', ['globalDefault'], 'is already set on another PriorityClass');
  }
  return undefined;
}

function decodingRefusal(message: string): Refusal {
  const field = /into Go struct field \w*\.([\w.]+) of type [\w.[\]]+$/.exec(message)?.[1];
  if (message.includes('quantities must match')) return refusal('type', [], 'holds a quantity that is not valid');
  return field === undefined
    ? refusal('type', [], 'holds a value of the wrong type')
    : refusal('type', pathOf(field), 'has the wrong type');
}

function causeRefusal(cause: Json): Refusal {
  const text = (key: string): string => stringOf(childOf(cause, key)) ?? '';
  const path = pathOf(text('field'));
  // The message quotes the value before its explanation. The value is cut out, since it could match the patterns below.
  const explanation = text('message').replace(/^Invalid value: (?:".*"|\{.*\}|\[.*\]): /s, '');
  if (explanation.includes('is already allocated')) return refusal('allocated', path, 'is already allocated');
  if (CANNOT_CHANGE.test(explanation)) return refusal('immutable', path, 'cannot change');
  if (/can ?not be less than (?:previous|status)/.test(explanation)) return refusal('immutable', path, 'cannot shrink');
  if (text('reason') === 'FieldValueTypeInvalid') return refusal('type', path, 'has the wrong type');
  return refusal('invalid', path, FIELD_ERRORS.get(text('reason')) ?? reason`is not valid`);
}

/** Parses a field as the server writes it: `spec.ports[0].name` or `data[a.b]`. `<nil>` and `[]` give an empty path. */
function pathOf(field: string): Path {
  if (!/^\w/.test(field)) return [];
  return [...field.matchAll(/\[(\d+)\]|\[([^\]]*)\]|([^.[]+)/g)].map(([, index, key, name]) =>
    index === undefined ? (key ?? name ?? '') : Number(index),
  );
}
