import { objectOf, stringOf, valueAt, type Json, type Path } from '../../../base/json';
import { staticSteps } from '../../../hcl/references';
import type { Expression } from '../../../hcl/syntax';
import { literalText } from '../../../hcl/walk';
import { matchesPlan } from '../../infer/agreement';
import { bodyOf } from '../../infer/configuration';
import { formatKey, parseSegments } from '../../plan/address';
import type { Resource } from '../../plan/plan';
import { providerKeyOf, usesForEach } from '../../plan/providers';
import { scopedBlockOf, valueAtPath } from './argument';
import { evaluate } from '../evaluate';
import { textOf } from '../functions/builtins';
import type { Scope } from '../scope';
import type { ModuleTree } from '../modules';
import { holdsPlaceholder, PlaceholderResolver } from '../provenance/placeholders';
import { plannedAttribute, plannedValue } from '../resolve';
import { MISSING } from '../value';

/**
 * The provider that manages a resource: its key in the plan's `provider_config`, followed by its instance's key if it
 * has `for_each`, as in `helm.by_region["eu"]`. `undefined` if that is not known. Only the source names the instance.
 */
export function providerInstanceOf(tree: ModuleTree, resource: Resource): string | undefined {
  const key = providerKeyOf(tree.plan, resource);
  if (key === undefined || !usesForEach(tree.plan, key)) return key;
  const scoped = scopedBlockOf(tree, resource);
  const [type = ''] = resource.type.split('_');
  const reference = scoped?.body.attributes.get('provider') ?? { kind: 'name', name: type };
  const instanceKey = scoped && instanceKeyIn(reference, scoped.scope);
  return instanceKey === undefined ? undefined : `${key}${formatKey(instanceKey)}`;
}

/** Follows a reference to a provider up through the `providers` of module calls, to one like `helm.alias[KEY]`. */
function instanceKeyIn(reference: Expression, scope: Scope): string | undefined {
  const selector = reference.kind === 'traversal' ? reference.selectors[1] : undefined;
  if (selector?.kind === 'key') return String(selector.key);
  if (selector?.kind === 'index') return textOf(plannedValue(evaluate(selector.index, scope)));
  const { call } = scope.module;
  const body = call?.parent.definition.body('call', call.name);
  if (!call || !body) return undefined;
  const nameOf = (expression: Expression): Json | undefined =>
    expression.kind === 'literal' ? expression.value : staticSteps(expression)?.join('.');
  const providers = body.attributes.get('providers');
  const entries = providers?.kind === 'object' ? providers.entries : [];
  const passedProvider = entries.find(({ key }) => nameOf(key) === nameOf(reference))?.value;
  return instanceKeyIn(passedProvider ?? reference, { module: call.parent, repetition: { body, key: call.key } });
}

/**
 * Evaluates an argument of a provider, as `providerInstanceOf` names it. Gives `null` if it is not set, and `undefined`
 * if it is not known. `pathexpand` leaves a leading `~` as it is.
 */
export function providerSetting(tree: ModuleTree, provider: string, path: Path): Json | undefined {
  const [key = ''] = provider.split('[');
  const instanceKey = key === provider ? undefined : parseSegments(`provider${provider.slice(key.length)}`)?.[1]?.step;
  const plannedConfig = objectOf(valueAt(tree.plan.configuration, ['provider_config', key]));
  const module = tree.instance(stringOf(plannedConfig['module_address']) ?? '') ?? tree.root;
  const writtenBlock = module.definition
    .source()
    ?.blocks('provider')
    .find(block => block.labels[0] === plannedConfig['name'] && literalText(block, 'alias') === plannedConfig['alias']);
  const body =
    writtenBlock && matchesPlan(writtenBlock, bodyOf(plannedConfig), 'provider') ? writtenBlock : bodyOf(plannedConfig);
  const value = valueAtPath({ body, scope: { module, repetition: { body, key: instanceKey } } }, undefined, path);
  if (value === MISSING) return null;
  const json = plannedValue(value) ?? new PlaceholderResolver(plannedAttribute).resolve(value);
  return holdsPlaceholder(json) ? undefined : json;
}
