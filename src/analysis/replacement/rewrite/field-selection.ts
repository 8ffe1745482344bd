// Recognises the ways of writing "this field of that release" by their syntax alone, and rewrites them.
import { cached } from '../../../base/collections';
import type { Step } from '../../../base/json';
import type { Edit } from '../../../hcl/edit/edit';
import type { Expression, Range, Selector } from '../../../hcl/syntax';
import { staticSteps } from '../../../hcl/references';
import { formatKey } from '../../../terraform/plan/address';
import { matchingArgument, type StableArgument, type UnstableField } from '../release-fields';

/** An expression that does nothing but select `id` or one field of `metadata` from `base`. */
export interface FieldSelection {
  readonly range: Range;
  /** The part that gives the release, such as `helm_release.a[0]`. */
  readonly base: Expression;
  readonly field: UnstableField;
  /** The text that a rewrite keeps. Calls around it, such as `one()` or `lookup()`, are dropped. */
  readonly kept: Range;
  /** The part of `kept` that the argument's name replaces, such as `.metadata[0].name`. */
  readonly selectors: Range;
  /** Whether a splat or a `for` makes the result a list that holds only the field. */
  readonly list: false | 'splat' | 'for';
  /** `base` is a splat, so there is a result for each instance. */
  readonly perInstance: boolean;
  /** The release's name and key, when a local holds its metadata. A rewrite then replaces all of the text. */
  readonly behindLocal?: { readonly name: string; readonly key: Step | undefined };
}

/** A selection so far, built from the inside out. It has no `field` while it gives all the metadata. */
interface PartialSelection extends Omit<FieldSelection, 'range' | 'field'> {
  readonly field?: UnstableField;
}

type Traversal = Extract<Expression, { kind: 'traversal' }>;
type LocalLookup = (name: string) => Expression | undefined;

const partials = new WeakMap<Expression, PartialSelection | undefined>();

export function fieldSelectionOf(expression: Expression, local: LocalLookup): FieldSelection | undefined {
  const { range } = expression;
  const partial = range && partialSelectionOf(expression, local);
  return range && partial?.field && !(partial.perInstance && partial.list)
    ? { ...partial, field: partial.field, range }
    : undefined;
}

interface RewriteOptions {
  readonly metadataIsList: boolean;
  /** Drops the argument's sensitive mark. The field has none, and a root output that gained one would stop the plan. */
  readonly dropsMark: boolean;
  /** Replaces all of the selection's text. */
  readonly reference?: string | undefined;
}

/** The edits that make a selection read `argument` and keep its type. */
export function rewriteSelection(selection: FieldSelection, argument: StableArgument, options: RewriteOptions): Edit[] {
  const { range, kept, selectors, list, perInstance, behindLocal } = selection;
  const {
    metadataIsList,
    dropsMark,
    reference = behindLocal && `helm_release.${behindLocal.name}${formatKey(behindLocal.key)}.${argument}`,
  } = options;
  const edit = (start: number, end: number, replacement: string): Edit[] =>
    range.file.text.slice(start, end) === replacement ? [] : [{ range: { ...range, start, end }, replacement }];
  // The type must stay the same: a splat gives a list if `metadata` is a list, and a tuple if it is an object.
  const [open, close] = !list ? ['', ''] : list === 'splat' && metadataIsList ? ['tolist([', '])'] : ['[', ']'];
  // Before Terraform 1.7, `nonsensitive()` fails on a value with no mark, which another instance or caller may give.
  // It would also leave the marks of a list's items.
  const nonsensitiveWrapper = perInstance
    ? ['[for item in ', ' : nonsensitive(sensitive(item))]']
    : ['nonsensitive(sensitive(', '))'];
  const [unmarkOpen = '', unmarkClose = ''] = dropsMark ? nonsensitiveWrapper : [];
  if (reference) return edit(range.start, range.end, open + unmarkOpen + reference + unmarkClose + close);
  return [
    ...edit(range.start, kept.start, open),
    ...edit(kept.start, kept.start, unmarkOpen),
    ...edit(selectors.start, selectors.end, `.${argument}`),
    ...edit(kept.end, kept.end, unmarkClose),
    ...edit(kept.end, range.end, close),
  ];
}

function partialSelectionOf(expression: Expression, local: LocalLookup): PartialSelection | undefined {
  return cached(partials, expression, () => {
    // This ends the recursion if locals refer to each other in a cycle.
    partials.set(expression, undefined);
    if (expression.kind === 'traversal') return fromTraversal(expression, local) ?? fromLocal(expression, local);
    if (expression.kind === 'for') return fromLoop(expression, local);
    return expression.kind === 'call' ? fromCall(expression, local) : undefined;
  });
}

/** A traversal with only its first selectors. */
export function traversalPrefix({ from, selectors }: Traversal, count: number): Expression {
  return count === 0 ? from : { kind: 'traversal', from, selectors: selectors.slice(0, count) };
}

function isKey(selector: Selector | undefined, key: Step): boolean {
  return selector?.kind === 'key' && selector.key === key;
}

function withField(partial: PartialSelection, key: unknown): PartialSelection | undefined {
  return !partial.field && key !== 'id' && matchingArgument(key)
    ? { ...partial, field: key as UnstableField }
    : undefined;
}

/** Applies the selectors that follow `metadata`. */
function withSelectors(start: PartialSelection, selectors: readonly Selector[]): PartialSelection | undefined {
  let partial: PartialSelection | undefined = start;
  for (const selector of selectors) {
    if (!partial || partial.field || selector.kind === 'index') return undefined;
    if (selector.kind === 'splat') partial = { ...partial, list: 'splat' };
    else if (selector.key !== 0) partial = withField(partial, selector.key);
  }
  return partial;
}

function fromTraversal(traversal: Traversal, local: LocalLookup): PartialSelection | undefined {
  const { from, selectors, range } = traversal;
  if (!range) return undefined;
  const isId = isKey(selectors.at(-1), 'id');
  const position = isId ? selectors.length - 1 : selectors.findLastIndex(selector => isKey(selector, 'metadata'));
  const firstFieldRange = selectors[position]?.range;
  // In `local.metadata` and `helm_release.metadata`, `metadata` is a name and not an attribute.
  const isName = position === 0 && from.kind === 'name' && ['local', 'helm_release'].includes(from.name);
  if (firstFieldRange && !isName) {
    const start: PartialSelection = {
      base: traversalPrefix(traversal, position),
      kept: range,
      selectors: { ...range, start: firstFieldRange.start },
      list: false,
      perInstance: selectors.slice(0, position).some(selector => selector.kind === 'splat'),
    };
    return isId ? { ...start, field: 'id' } : withSelectors(start, selectors.slice(position + 1));
  }
  // The selectors follow another selection: `one(r.metadata).name`, `r.metadata.*.name[0]`, `(r[*].metadata)[0].name`.
  const inner = partialSelectionOf(from, local);
  if (!inner || !(inner.perInstance || inner.list)) return inner && withSelectors(inner, selectors);
  const [index, ...rest] = selectors;
  const element = isKey(index, 0) && index?.range ? firstElement(inner, { ...range, end: index.range.end }) : undefined;
  return element && withSelectors(element, rest);
}

/**
 * Applies `[0]`, `one()` or `element(…, 0)`. Where that picks one instance of the release, a rewrite keeps its text.
 * Where it only unwraps the list that provider 2 puts metadata in, a rewrite drops it.
 */
function firstElement(inner: PartialSelection, keptRange: Range): PartialSelection | undefined {
  if (!inner.perInstance) return inner.field && !inner.list ? undefined : { ...inner, list: false };
  return inner.field || inner.list ? undefined : { ...inner, perInstance: false, kept: keptRange };
}

function fromCall(
  { name, arguments: [first, second, ...rest], expandsLast, range }: Extract<Expression, { kind: 'call' }>,
  local: LocalLookup,
): PartialSelection | undefined {
  if (!first || !range || expandsLast) return undefined;
  if (name === 'join') {
    const listSelection = second && partialSelectionOf(second, local);
    return listSelection?.field && listSelection.list && !listSelection.perInstance && first.kind === 'literal'
      ? { ...listSelection, list: false }
      : undefined;
  }
  const inner = partialSelectionOf(first, local);
  if (!inner) return undefined;
  const key = second?.kind === 'literal' ? second.value : undefined;
  if (name === 'one' || (name === 'element' && key === 0)) return firstElement(inner, range);
  if (inner.perInstance) return undefined;
  if (name === 'tolist') return inner.list === 'for' || (inner.field && !inner.list) ? undefined : inner;
  return name === 'lookup' && !inner.list && rest.length <= 1 ? withField(inner, key) : undefined;
}

/** Recognises `[for m in r.metadata : m.name]`. */
function fromLoop(
  { collection, valueName, value, key, condition }: Extract<Expression, { kind: 'for' }>,
  local: LocalLookup,
): PartialSelection | undefined {
  const inner = partialSelectionOf(collection, local);
  const [root, field] = staticSteps(value) ?? [];
  const selectsOneKey =
    !key && !condition && root === valueName && value.kind === 'traversal' && value.selectors.length === 1;
  return inner && selectsOneKey && !inner.perInstance ? withField({ ...inner, list: 'for' }, field) : undefined;
}

/** Recognises `local.m.name`, where the local holds the metadata of one fixed release. */
function fromLocal(expression: Traversal, local: LocalLookup): PartialSelection | undefined {
  const [root, localName] = staticSteps(expression) ?? [];
  const definition = root === 'local' ? local(String(localName)) : undefined;
  const inner = definition && partialSelectionOf(definition, local);
  if (!inner || inner.field || inner.perInstance || inner.list || inner.base.kind !== 'traversal') return undefined;
  const steps = staticSteps(inner.base) ?? [];
  const [type, name, key] = steps;
  return type === 'helm_release' && steps.length === inner.base.selectors.length + 1
    ? withSelectors({ ...inner, behindLocal: { name: String(name), key } }, expression.selectors.slice(1))
    : undefined;
}
