import {
  childOf,
  childrenOf,
  isList,
  isObject,
  listOf,
  sameValue,
  stringOf,
  valueAt,
  type Json,
  type Path,
  parseJson,
} from '../../base/json';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { formatPath, withoutKeys } from '../../terraform/plan/address';
import { hasMark, markedPaths, type Marks } from '../../terraform/plan/marks';
import type { Resource } from '../../terraform/plan/plan';
import { isPlainAddress } from '../credentials';
import { takesHelmValues } from '../unmasked';

export interface Secret {
  readonly text: string;
  /** Where it is declared or kept, such as `var.password` or `random_password.db.result`. */
  readonly origin: string;
  /** Whether the mark is on this value itself. If false, it is only a part of a sensitive map, list or text. */
  readonly markedItself: boolean;
}

/** A map or object that is sensitive as a whole, so that its keys are secrets too. */
interface SensitiveMap {
  readonly keys: readonly string[];
  readonly origin: string;
}

interface SensitiveValue {
  readonly value: Json | undefined;
  readonly origin: string;
  /** Leave out entries such as `DB_HOST`: the provider marks all of a Kubernetes Secret's data, hosts included. */
  readonly skipsPlainAddresses?: boolean;
}

/** Arguments of a Helm resource that are marked as a whole for any one secret inside. */
const MARKED_AS_A_WHOLE: ReadonlySet<unknown> = new Set([
  'values',
  'set',
  'set_list',
  'set_string',
  'set_sensitive',
  'metadata',
]);

/** Every secret in the plan. Variables and generated values come before their copies, so that findings name them. */
export function collectSecrets(evaluator: Evaluator): { readonly values: Secret[]; readonly maps: SensitiveMap[] } {
  const values: Secret[] = [];
  const maps: SensitiveMap[] = [];
  const visit = (part: Json | undefined, whole: SensitiveValue): void => {
    const { origin } = whole;
    const markedItself = part === whole.value;
    if (typeof part === 'number' || (typeof part === 'string' && part !== '')) {
      values.push({ text: String(part), origin, markedItself });
      // The configuration may pass a JSON secret to `jsondecode`, which makes each string in it a secret.
      if (typeof part === 'string' && /^\s*[{[]/.test(part)) visit(parseJson(part), whole);
    } else if (typeof part === 'object' && part !== null) {
      if (isObject(part)) maps.push({ keys: Object.keys(part), origin });
      for (const [key, child] of Object.entries(part)) {
        if (!(markedItself && whole.skipsPlainAddresses && isPlainAddress(key, child))) visit(child, whole);
      }
    }
  };
  for (const whole of sensitiveValues(evaluator)) visit(whole.value, whole);
  return { values, maps };
}

function sensitiveValues(evaluator: Evaluator): SensitiveValue[] {
  const { plan } = evaluator;
  const resources = [...plan.resources, ...plan.drift.values()];
  const markedResources = resources.filter(
    resource => hasMark(resource.afterSensitive) || hasMark(resource.beforeSensitive),
  );
  const secretMakersFirst = [
    ...markedResources.filter(makesOrFetchesSecrets),
    ...markedResources.filter(resource => !makesOrFetchesSecrets(resource)),
  ];
  return [
    ...evaluator.sensitiveVariables().map(({ address, value }) => ({ value, origin: withoutKeys(address) })),
    ...writeOnlySecrets(plan.configuration['root_module'], ''),
    ...secretMakersFirst.flatMap(resource => [
      ...markedSecrets(resource, resource.after, resource.afterSensitive),
      ...(resource.action === 'no-op' && sameValue(resource.beforeSensitive, resource.afterSensitive)
        ? []
        : markedSecrets(resource, resource.before, resource.beforeSensitive)),
    ]),
    ...resources.filter(takesHelmValues).flatMap(setSensitiveSecrets),
    ...plan.invocations.flatMap(({ address, config, sensitive }) =>
      markedPaths(sensitive).map(path => ({ value: valueAt(config, path), origin: `${address}.${formatPath(path)}` })),
    ),
    // A sensitive output of a whole module or resource says nothing about its parts.
    ...plan.outputs.flatMap(({ name, before, after, beforeSensitive, afterSensitive }) =>
      beforeSensitive === true || afterSensitive === true
        ? [before, after].filter(value => typeof value !== 'object').map(value => ({ value, origin: `output.${name}` }))
        : [],
    ),
  ];
}

function makesOrFetchesSecrets({ mode, type }: Resource): boolean {
  return mode !== 'managed' || /^(random|tls)_/.test(type);
}

/** The literal `set_wo` values in a module and in the modules that it calls. */
function writeOnlySecrets(module: Json | undefined, prefix: string): SensitiveValue[] {
  return [
    ...listOf(childOf(module, 'resources')).flatMap(resource =>
      writeOnlyLiterals(valueAt(resource, ['expressions', 'set_wo'])).map(value => ({
        value,
        origin: `${prefix}${stringOf(childOf(resource, 'address')) ?? ''}.set_wo`,
      })),
    ),
    ...childrenOf(childOf(module, 'module_calls')).flatMap(([name, call]) =>
      writeOnlySecrets(childOf(call, 'module'), `${prefix}module.${name}.`),
    ),
  ];
}

function writeOnlyLiterals(expression: Json | undefined): (Json | undefined)[] {
  if (isList(expression)) return expression.map(block => valueAt(block, ['value', 'constant_value']));
  return listOf(childOf(expression, 'constant_value')).map(entry => childOf(entry, 'value'));
}

function markedSecrets(resource: Resource, object: Json | undefined, marks: Marks): SensitiveValue[] {
  const skipsPlainAddresses = resource.mode === 'managed' && resource.type.startsWith('kubernetes_secret');
  return markedPaths(marks).flatMap(path => {
    const value = valueAt(object, path);
    return value == null || isMarkedForOnePart(resource, path, value)
      ? []
      : { value, origin: `${resource.address}.${formatPath(path)}`, skipsPlainAddresses };
  });
}

/** Terraform marks a whole set of blocks when one field of one block is sensitive. */
function isMarkedForOnePart(resource: Resource, path: Path, value: Json): boolean {
  return (
    path.length === 0 ||
    (takesHelmValues(resource) && MARKED_AS_A_WHOLE.has(path[0])) ||
    (isList(value) && value.some(isObject))
  );
}

function setSensitiveSecrets({ address, before, after }: Resource): SensitiveValue[] {
  const entries = listOf(childOf(after, 'set_sensitive')).concat(listOf(childOf(before, 'set_sensitive')));
  return entries.map(entry => ({ value: childOf(entry, 'value'), origin: `${address}.set_sensitive` }));
}
