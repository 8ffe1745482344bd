import { createContext, runInContext } from 'node:vm';
import { once } from '../../../base/collections';
import { objectOf, type JsonObject } from '../../../base/json';
import type { Kind } from '../../kinds';
import { refusal, type Refusal } from '../../refusal';
import { decode } from '../../decode';
import { newFaults, type KindModel } from '../kind-model';
import { validate } from '../validation/validate';
import { isCelRefusal } from './cel';
import { schemaRefusals } from './constraints';
import { pruneAndDefault, versionIn } from './schema';

/** A custom resource's `metadata` is decoded as that of a built-in struct. Any struct with that field will do. */
const STRUCT_WITH_METADATA = 'core.v1.PodTemplateSpec';
/** The first minor version in which the server evaluates a CRD's rules. */
const FIRST_MINOR_WITH_CEL = 25;
const VALIDATION_TIMEOUT_MS = 2000;

export function customModel({ apiVersion, kind }: Kind, crd: JsonObject | undefined, minor: number): KindModel {
  const version = crd && versionIn(crd, apiVersion.slice(apiVersion.indexOf('/') + 1));
  // Without its CRD, the kind may belong to an aggregated API, which has its own rules for names.
  const metadataFaults = (body: JsonObject): Refusal[] =>
    validate(body, undefined, { kind, minor, isCreation: false }).filter(({ path }) => crd ?? path[1] !== 'name');
  return {
    decode(body) {
      const { body: header, refusals } = decode({ metadata: body['metadata'] }, STRUCT_WITH_METADATA, minor);
      const { status, ...rest } = { ...body, ...header };
      const sent = status === undefined || version?.hasStatus ? rest : { ...rest, status };
      const pruned = version
        ? pruneAndDefault(sent, { ...version.schema, 'x-kubernetes-embedded-resource': true })
        : sent;
      return { body: objectOf(pruned), refusals, unknownFields: [] };
    },
    stored: body => body,
    validate(body, previous) {
      const old = typeof previous === 'string' ? undefined : previous;
      const schemaFaults = (version ? withinTimeLimit(() => schemaRefusals(body, old, version.schema, [])) : [])
        .filter(({ path }) => !version?.hasStatus || path[0] !== 'status')
        .filter(fault => minor >= FIRST_MINOR_WITH_CEL || !isCelRefusal(fault))
        // The server tolerates an invalid field that an update leaves as it is, and the old object is not known.
        .map((fault): Refusal => (previous === 'unknown' ? { ...fault, isUnproven: true } : fault));
      return [...newFaults(metadataFaults(body), () => (old ? metadataFaults(old) : [])), ...schemaFaults];
    },
  };
}

const sandbox = once(() => createContext({}));

/** Unlike Go, JavaScript can take exponential time on a CRD's pattern, mostly when the text does not match. */
function withinTimeLimit(work: () => Refusal[]): Refusal[] {
  try {
    return runInContext('work()', Object.assign(sandbox(), { work }), { timeout: VALIDATION_TIMEOUT_MS }) as Refusal[];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return [{ ...refusal('invalid', [], 'seems not to match a pattern in its CRD'), isUnproven: true }];
  }
}
