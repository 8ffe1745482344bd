// One unknown value makes a whole `values` document unknown in the plan. The source still has the rest of it.
import { isObject, leavesOf, type JsonObject } from '../../base/json';
import type { Input } from '../../helm/inputs';
import type { Release } from '../../helm/release';
import { UNKNOWN, withLeaves } from '../../helm/values/tree';
import { shapeOf } from '../../terraform/eval/value';
import { mayBeCredential } from '../credentials';
import { leafText } from '../secrets/ordinary';
import type { DisclosureContext } from './inputs';
import { provenanceOfInput } from './provenance';

/**
 * Computes from the source the documents of an unknown `values` input. Unknown values and possible secrets become
 * `UNKNOWN`, so the rest may be shown. Gives `undefined` unless every key can be computed.
 */
export function sourceDocuments(
  context: DisclosureContext,
  { resource }: Release,
  input: Input,
): JsonObject[] | undefined {
  const { evaluator, gate } = context;
  if (input.argument !== 'values' || !evaluator.modules.source) return undefined;
  if (input.path.length === 1 && !shapeOf(evaluator.value(resource, input.path))) return undefined;
  const documents = provenanceOfInput(context, resource, input).documents();
  if (!documents.every(isObject)) return undefined;
  const leaves = documents.flatMap(document => leavesOf(document));
  // If the source gives no unknown value, it is not the source that the plan was made from.
  if (!leaves.some(([, value]) => value === UNKNOWN) || leaves.some(([path]) => path.includes(UNKNOWN))) {
    return undefined;
  }
  return documents.map(document =>
    withLeaves(document, (value, path) =>
      mayBeCredential(document, path, value) || gate.holdsSecret(leafText(value)) ? UNKNOWN : value,
    ),
  );
}
