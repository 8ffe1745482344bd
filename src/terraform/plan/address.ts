import type { Path, Step } from '../../base/json';
import { quoteHcl, unescapeHcl } from '../../hcl/strings';

declare const addressBrand: unique symbol;

/** The address of a resource, module, output or attribute: names and keys, and no other source text. */
export type Address = string & { readonly [addressBrand]: true };

/** One `module.name[key]` of an address. */
export interface ModuleStep {
  readonly name: string;
  readonly key: Step | undefined;
}

// These patterns use a range for the non-ASCII letters, since `\p{L}` takes a millisecond to compile.
const SEGMENT = /\.?([\w\xa0-\uffff-]+)|\[(\d+)\]|\["((?:[^"\\]|\\.)*)"\]/sy;
const IDENTIFIER = /^[A-Za-z_][\w-]*$/;

const WORD = String.raw`[\w\xa0-\uffff-]+`;
const INDEX = String.raw`\[(?:\*|${WORD}(?:\.${WORD})*|"(?:[^"\\]|\\.)*")\]`;
const ADDRESS = new RegExp(String.raw`^${WORD}\.${WORD}(?:\.${WORD}|\.\*|${INDEX})*$`, 's');

/** An expression or a comment could hold a secret, so any text but names and keys becomes `(an expression)`. */
export function toAddress(text: string): Address {
  return (ADDRESS.test(text) ? text : '(an expression)') as Address;
}

export interface Segment {
  readonly step: Step;
  readonly bracketed: boolean;
}

/** Splits an address or a reference, such as `a.b["k"].c[0]`. `undefined` if it is neither. */
export function parseSegments(text: string): Segment[] | undefined {
  const segments: Segment[] = [];
  for (SEGMENT.lastIndex = 0; SEGMENT.lastIndex < text.length;) {
    const match = SEGMENT.exec(text);
    if (!match) return undefined;
    const [, name, index, key] = match;
    segments.push(
      name === undefined
        ? { step: index === undefined ? unescapeHcl(key ?? '') : Number(index), bracketed: true }
        : { step: name, bracketed: false },
    );
  }
  return segments;
}

/** The module instances that an address lies in. */
export function parseModulePath(address: string): ModuleStep[] {
  const segments = parseSegments(address) ?? [];
  const modules: ModuleStep[] = [];
  for (let position = 0; segments[position]?.step === 'module' && position + 1 < segments.length;) {
    const key = segments[position + 2]?.bracketed ? segments[position + 2]?.step : undefined;
    modules.push({ name: String(segments[position + 1]?.step), key });
    position += key === undefined ? 2 : 3;
  }
  return modules;
}

export function formatKey(key: Step | undefined): string {
  if (key === undefined) return '';
  return `[${typeof key === 'number' ? key : quoteHcl(key)}]`;
}

/** A path as Terraform writes it: `metadata[0].name`, `labels["a.b"]`. */
export function formatPath(path: Path): string {
  return path
    .map((step, position) => {
      if (typeof step === 'number' || !IDENTIFIER.test(step)) return formatKey(step);
      return position === 0 ? step : `.${step}`;
    })
    .join('');
}

/** An instance address as the configuration knows it, with every key left out. */
export function withoutKeys<Text extends string>(address: Text, replacement: '' | '[*]' = ''): Text {
  return (address.includes('[') ? address.replace(/\[(?:\d+|"(?:[^"\\]|\\.)*")\]/gs, replacement) : address) as Text;
}
