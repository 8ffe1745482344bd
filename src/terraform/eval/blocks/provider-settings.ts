import { objectOf, stringOf, valueAt, type Json, type Path } from '../../../base/json';
import { literalText } from '../../../hcl/walk';
import { matchesPlan } from '../../infer/agreement';
import { bodyOf } from '../../infer/configuration';
import { valueAtPath } from './argument';
import type { ModuleTree } from '../modules';
import { holdsPlaceholder, PlaceholderResolver } from '../placeholders';
import { plannedAttribute, plannedValue } from '../resolve';
import { MISSING } from '../value';

/**
 * Evaluates an argument of the provider configuration that has this key in the plan's `provider_config`. Gives `null`
 * if it is not set, and `undefined` if it is not known. `pathexpand` leaves a leading `~` as it is.
 */
export function providerSetting(tree: ModuleTree, key: string, path: Path): Json | undefined {
  const plannedConfig = objectOf(valueAt(tree.plan.configuration, ['provider_config', key]));
  const module = tree.instance(stringOf(plannedConfig['module_address']) ?? '') ?? tree.root;
  const writtenBlock = module.definition
    .source()
    ?.blocks('provider')
    .find(block => block.labels[0] === plannedConfig['name'] && literalText(block, 'alias') === plannedConfig['alias']);
  const body =
    writtenBlock && matchesPlan(writtenBlock, bodyOf(plannedConfig), 'provider') ? writtenBlock : bodyOf(plannedConfig);
  const value = valueAtPath({ body, scope: { module } }, undefined, path);
  if (value === MISSING) return null;
  const json = plannedValue(value) ?? new PlaceholderResolver(plannedAttribute).resolve(value);
  return holdsPlaceholder(json) ? undefined : json;
}
