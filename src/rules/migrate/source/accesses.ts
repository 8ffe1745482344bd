import { traversalPrefix } from '../../../analysis/replacement/rewrite/field-selection';
import { perObject } from '../../../base/collections';
import type { Expression, Range, Selector } from '../../../hcl/syntax';
import type { ExpressionSite } from './sites';

/** One place where an attribute is taken from a value: `base.name`, `base["name"]` or `lookup(base, "name")`. */
export interface AttributeAccess {
  readonly site: ExpressionSite;
  readonly name: string;
  readonly base: Expression;
  /** `base.name` as one expression. `range` is its place in the source. */
  readonly whole: Expression;
  readonly range: Range;
  /** The selectors that follow. */
  readonly rest: readonly Selector[];
  /** The last splat in `base`. With one, the attribute is taken from each element. */
  readonly splat: Range | undefined;
}

export const accessesIn = perObject((site: ExpressionSite): AttributeAccess[] => {
  const { expression } = site;
  const { range } = expression;
  if (!range) return [];
  if (expression.kind === 'call') {
    const [base, key] = expression.name === 'lookup' ? expression.arguments : [];
    const name = key?.kind === 'literal' ? key.value : undefined;
    return base && typeof name === 'string'
      ? [{ site, name, base, whole: expression, range, rest: [], splat: undefined }]
      : [];
  }
  if (expression.kind !== 'traversal') return [];
  const { from, selectors } = expression;
  // In `var.metadata`, `metadata` is a name and not an attribute.
  const firstAttribute = from.kind === 'name' && ['var', 'local', 'module', 'helm_release'].includes(from.name) ? 1 : 0;
  return selectors.flatMap((selector, position) =>
    position >= firstAttribute && selector.kind === 'key' && typeof selector.key === 'string' && selector.range
      ? {
          site,
          name: selector.key,
          base: traversalPrefix(expression, position),
          whole: traversalPrefix(expression, position + 1),
          range: { ...range, end: selector.range.end },
          rest: selectors.slice(position + 1),
          splat: selectors.slice(0, position).findLast(({ kind }) => kind === 'splat')?.range,
        }
      : [],
  );
});
