import { perObject } from '../../base/collections';
import { childOf, childrenOf, type Json } from '../../base/json';
import type { SetEntry } from '../../helm/inputs';
import type { Plan } from '../../terraform/plan/plan';
import { isCommonName } from '../secrets/common-words';
import type { KnownSecrets } from '../secrets/known';

/**
 * Whether the name of a `set` entry may be shown. Provider 2 marks a whole list of entries, so the plan does not say
 * whether a name is the secret. Such a name is shown only if it is made of common words or is a literal in the
 * configuration.
 */
export function isOpenEntryName(entry: SetEntry, plan: Plan, secrets: KnownSecrets): boolean {
  const { name = '', nameSensitive, sensitive, markedWithList } = entry;
  if (nameSensitive) return false;
  if (!sensitive) return true;
  if (markedWithList && literalNames(plan).has(name)) return true;
  return markedWithList ? isCommonName(name) : !name.split(/(?<!\\)\./).some(key => secrets.isSecretKey(key));
}

const literalNames = perObject((plan: Plan) => {
  const names = new Set<Json | undefined>();
  const visit = (node: Json | undefined): void => {
    const name = childOf(node, 'name');
    names.add(childOf(name, 'constant_value') ?? name);
    for (const [, child] of childrenOf(node)) if (typeof child === 'object') visit(child);
  };
  visit(plan.configuration);
  return names;
});
