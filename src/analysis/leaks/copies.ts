// Finds a release's unmasked secrets in the known values of the outputs, actions and other resources that read it.
import { groupBy, perObject } from '../../base/collections';
import { childOf, leavesOf, parseJson, sameValue, stringOf, type Json } from '../../base/json';
import { isOrdinary } from '../../disclosure/secrets/ordinary';
import type { UnmaskedAttribute } from '../../disclosure/unmasked';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { releaseOf } from '../../helm/release';
import { withoutKeys, type Address } from '../../terraform/plan/address';
import { hasMark, type Marks } from '../../terraform/plan/marks';
import { isRelease, type Plan, type Resource } from '../../terraform/plan/plan';
import { leaksOf } from './leaks';
import { textsDiffer, secretTextsIn, type SecretText } from './rendered-text';
import { isLocated } from './secret-leaf';
import { stateWithValues } from './stored-values';

/** The attributes of a release, and the fields of its `metadata`, that never hold a secret. */
const HARMLESS_FIELDS: readonly unknown[] = ['id', 'name', 'namespace', 'version', 'status'];

/** Whether a value holds a secret that is unmasked in an attribute of a release. */
export function holdsCopy(
  value: Json | undefined,
  resource: Resource,
  attribute: UnmaskedAttribute,
  context: DisclosureContext,
): boolean {
  const leaks = leaksOf(resource, context);
  if (attribute !== 'values') {
    const { now, later } = leaks[attribute]();
    return secretTextsIn(value, leaks.findSecrets).some(({ text }) =>
      [...now, ...later].some(rendered => text.includes(rendered.text.trim()) || rendered.text.includes(text)),
    );
  }
  const { now } = leaks.values();
  if (now.length === 0) return false;
  const texts = leavesOf(value).flatMap(([, leaf]) => (typeof leaf === 'string' ? leaf : []));
  const isCopied = (secret: string): boolean =>
    !context.gate.secrets.identifiesRelease(secret) &&
    texts.some(text => (isOrdinary(secret) ? text === secret : text.toLowerCase().includes(secret.toLowerCase())));
  const storedSecrets = now.filter(isLocated).flatMap(leaf => (typeof leaf.value === 'string' ? leaf.value : []));
  return (
    holdsAllValues(value, resource, context) ||
    storedSecrets.some(isCopied) ||
    (storedSecrets.some(text => leaks.findSecrets(text).length > 0) &&
      secretTextsIn(value, leaks.findSecrets).length > 0)
  );
}

/** Whether a value contains all of the old `metadata.values`: as text, encoded or decoded. */
export function holdsAllValues(value: Json | undefined, resource: Resource, { plan }: DisclosureContext): boolean {
  const text = stringOf(childOf(stateWithValues(releaseOf(resource), plan)?.metadata, 'values'));
  if (text === undefined) return false;
  const forms = [text, JSON.stringify(text).slice(1, -1), Buffer.from(text).toString('base64')];
  const decoded = parseJson(text);
  const visit = (part: Json | undefined): boolean =>
    typeof part === 'object' && part !== null
      ? sameValue(part, decoded) || Object.values(part).some(visit)
      : typeof part === 'string' && forms.some(form => part.includes(form));
  return visit(value);
}

/** The resources, without instance keys, from which some change reads an attribute that may hold a secret. */
const blocksReadByChanges = perObject(
  ({ relevantAttributes }: Plan) =>
    new Set(
      relevantAttributes
        .filter(({ path }) => !HARMLESS_FIELDS.includes(path.at(-1)))
        .map(({ resource }) => withoutKeys(resource)),
    ),
);

/** The changing resources that read an unmasked attribute, grouped by the release or `helm_template` that has it. */
const readersByRelease = perObject(({ plan, evaluator, gate }: DisclosureContext) =>
  groupBy(
    plan.resources
      .filter(reader => reader.action !== 'no-op' && !isRelease(reader) && !reader.standIn)
      .flatMap(reader =>
        gate.unmaskedBehind(evaluator.origins(reader, [])).map(({ resource }) => ({ reader, resource })),
      ),
    ({ resource }) => resource,
  ),
);

/** An action or another resource in which this plan prints a secret from an attribute of a release. */
export function addressThatPrints(
  resource: Resource,
  attribute: UnmaskedAttribute,
  context: DisclosureContext,
): Address | undefined {
  const unmarkedCopiesIn = (value: Json | undefined, ...marks: Marks[]): SecretText[] =>
    leavesOf(value).flatMap(([path, leaf]) =>
      typeof leaf === 'string' &&
      !marks.some(mark => hasMark(mark, path)) &&
      holdsCopy(leaf, resource, attribute, context)
        ? { path, text: leaf, origins: [] }
        : [],
    );
  // Terraform prints all of an action's configuration.
  const action = context.plan.invocations.find(
    ({ config, sensitive }) => unmarkedCopiesIn(config, sensitive).length > 0,
  );
  if (action) return action.address;
  // The plan lists the releases that changes read, so the other releases need no tracing.
  if (isRelease(resource) && !blocksReadByChanges(context.plan).has(withoutKeys(resource.address))) return undefined;
  return readersByRelease(context)
    .get(resource)
    ?.find(({ reader: { before, after, beforeSensitive, afterSensitive } }) =>
      textsDiffer(
        unmarkedCopiesIn(before, beforeSensitive, afterSensitive),
        unmarkedCopiesIn(after, beforeSensitive, afterSensitive),
      ),
    )?.reader.address;
}
