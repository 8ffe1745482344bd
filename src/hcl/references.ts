import type { Path, Step } from '../base/json';
import type { Expression } from './syntax';

/** The steps of a reference, up to its first computed index or splat. */
export function staticSteps(expression: Expression): Step[] | undefined {
  if (expression.kind === 'name') return [expression.name];
  if (expression.kind !== 'traversal' || expression.from.kind !== 'name') return undefined;
  const steps: Step[] = [expression.from.name];
  for (const selector of expression.selectors) {
    if (selector.kind !== 'key') break;
    steps.push(selector.key);
  }
  return steps;
}

/** Every reference in an expression, except those to a name that a `for` inside it binds. */
export function freeReferences(expression: Expression, bound: string[] = [], found: Expression[] = []): Expression[] {
  const root = expression.kind === 'traversal' ? expression.from : expression;
  if (root.kind === 'name' && !bound.includes(root.name)) found.push(expression);
  if (expression.kind === 'for') freeReferences(expression.collection, bound, found);
  const names = expression.kind === 'for' ? [...bound, expression.valueName, expression.keyName ?? ''] : bound;
  for (const part of partsOf(expression).slice(root.kind === 'name' ? 1 : 0)) {
    if (part) freeReferences(part, names, found);
  }
  return found;
}

/** The static steps of each reference that `freeReferences` finds. */
export function referencesIn(expression: Expression): Path[] {
  return freeReferences(expression).map(reference => staticSteps(reference) ?? []);
}

/** An expression's children. The collection of a `for` is left out, since it is evaluated in the outer scope. */
export function partsOf(expression: Expression): readonly (Expression | undefined)[] {
  switch (expression.kind) {
    case 'traversal':
      return [
        expression.from,
        ...expression.selectors.map(selector => (selector.kind === 'index' ? selector.index : undefined)),
      ];
    case 'template':
      return expression.parts;
    case 'tuple':
      return expression.items;
    case 'object': {
      // A loop, since `flatMap` is several times slower, and values documents have many entries.
      const parts: Expression[] = [];
      for (const { key, value } of expression.entries) parts.push(key, value);
      return parts;
    }
    case 'call':
      return expression.arguments;
    case 'conditional':
      return [expression.condition, expression.ifTrue, expression.ifFalse];
    case 'operation':
      return expression.operands;
    case 'for':
      return [expression.key, expression.value, expression.condition];
    case 'opaque':
      return expression.references;
    default:
      return [];
  }
}
