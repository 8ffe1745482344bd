import { perObject } from '../../base/collections';
import { childOf, isList, isObject, listOf, objectOf, type Json, type JsonObject } from '../../base/json';
import { formatKey, parseSegments } from '../plan/address';
import type { Block, Body, Expression } from '../../hcl/syntax';

/** The arguments that plan JSON keeps outside `expressions`. */
const SEPARATE_FIELDS = { count: 'count_expression', for_each: 'for_each_expression', value: 'expression' };

/** Rebuilds an expression from plan JSON, which keeps a constant or a list of references and nothing else. */
function expressionOf(json: Json | undefined): Expression {
  const { references, constant_value: constant } = objectOf(json);
  if (!isList(references) && constant !== undefined) return { kind: 'literal', value: constant };
  return { kind: 'opaque', references: writtenReferences(listOf(references)).flatMap(text => referenceOf(text) ?? []) };
}

/** Plan JSON lists `a.b.c` and then its prefix `a.b` too. This drops the prefixes, which are not in the source. */
function writtenReferences(listed: readonly Json[]): string[] {
  const texts = listed.filter(text => typeof text === 'string');
  return texts.filter((text, position) => {
    const previous = texts[position - 1] ?? '';
    return !(previous.startsWith(`${text}.`) || previous.startsWith(`${text}[`));
  });
}

function referenceOf(text: string): Expression | undefined {
  const [first, ...rest] = parseSegments(text) ?? [];
  return (
    first && {
      kind: 'traversal',
      from: { kind: 'name', name: String(first.step) },
      selectors: rest.map(({ step, bracketed }) => ({ kind: 'key', key: step, bracketed })),
    }
  );
}

/** The text of a reference, or of its first `length` steps. */
export function referenceText(reference: Expression, length = Infinity): string {
  if (reference.kind !== 'traversal') return '';
  const { range, from, selectors } = reference;
  if (range) return range.file.text.slice(range.start, selectors[length - 1]?.range?.start ?? range.end);
  const steps = selectors.slice(0, length - 1).map(selector => {
    if (selector.kind !== 'key') return '';
    return selector.bracketed ? formatKey(selector.key) : `.${selector.key}`;
  });
  return `${from.kind === 'name' ? from.name : ''}${steps.join('')}`;
}

/** Every reference that is listed in or under an expression, prefixes included. */
export function referencesUnder(json: Json | undefined, found: string[] = []): string[] {
  if (typeof json !== 'object' || json === null) return found;
  const references = childOf(json, 'references');
  const isConstant = childOf(json, 'constant_value') !== undefined;
  for (const part of isList(references) ? references : isConstant ? [] : Object.values(json)) {
    if (typeof part === 'string') found.push(part);
    else referencesUnder(part, found);
  }
  return found;
}

function isExpression(json: JsonObject): boolean {
  return isList(json['references']) || Object.keys(json).every(key => key === 'constant_value');
}

function contentOf(expressions: JsonObject): { attributes: Map<string, Expression>; blocks: Block[] } {
  const attributes = new Map<string, Expression>();
  const blocks: Block[] = [];
  for (const [name, json] of Object.entries(expressions)) {
    if (isObject(json) && isExpression(json)) attributes.set(name, expressionOf(json));
    else {
      for (const nested of isList(json) ? json : [json]) {
        blocks.push({ type: name, labels: [], ...contentOf(objectOf(nested)) });
      }
    }
  }
  return { attributes, blocks };
}

/** A resource, module call or output of the plan's configuration, in the shape that its source has. */
export const bodyOf = perObject((declaration: JsonObject): Body => {
  const body = contentOf(objectOf(declaration['expressions']));
  for (const [name, field] of Object.entries(SEPARATE_FIELDS)) {
    if (isObject(declaration[field])) body.attributes.set(name, expressionOf(declaration[field]));
  }
  return body;
});
