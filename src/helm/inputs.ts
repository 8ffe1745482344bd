import { once } from '../base/collections';
import { childOf, listOf, type Json, type Path } from '../base/json';
import { textOf } from '../terraform/eval/functions/builtins';
import { hasMark, isMarked, marksAt, type Marks } from '../terraform/plan/marks';
import { RELEASE_INPUTS } from '../terraform/plan/plan';
import type { Provider } from './provider';
import type { YamlDetails } from './yaml/construct';
import { readYamlDetails, type YamlResult } from './yaml/read';
import type { YamlReader } from './yaml/shared-reader';

export type SetArgument = 'set' | 'set_list' | 'set_sensitive';

interface InputBase {
  /** The input's path in the resource, such as `['values', 0]`. It has no index if the whole list is unknown. */
  readonly path: Path;
  /** Some part is known only after the apply. */
  readonly unknown: boolean;
  /**
   * Terraform hides the content, because the input or its list is marked sensitive. With provider 2, a list that is
   * unknown can lose that mark.
   */
  readonly sensitive: boolean;
}

/** One element of `values`. */
export interface ValuesDocument extends InputBase {
  readonly argument: 'values';
  /** `undefined` when unknown. */
  readonly text: string | undefined;
  parsed(): YamlResult;
  details(): YamlDetails;
}

/** One element of `set`, `set_list` or `set_sensitive`. */
export interface SetEntry extends InputBase {
  readonly argument: SetArgument;
  readonly provider: Provider;
  /** `undefined` when unknown. */
  readonly name: string | undefined;
  /** The text that the provider puts after `name=`, so `{a,b}` for `set_list`. `undefined` when unknown. */
  readonly value: string | undefined;
  /** The items of a `set_list`, without those that the provider drops. */
  readonly items?: readonly string[];
  /** `auto`, `string` or `literal`, unless the configuration is wrong. */
  readonly type: string;
  /** `type` as the configuration has it: empty where it is left out. */
  readonly writtenType: string;
  /** The whole list is marked sensitive, as with provider 2, so the mark does not say which entry holds the secret. */
  readonly markedWithList: boolean;
  /** The entry's `name` is itself marked sensitive. */
  readonly nameSensitive: boolean;
}

export type Input = ValuesDocument | SetEntry;

/** A resource's attributes before or after the apply. */
export interface Attributes {
  readonly values: Json;
  readonly unknown: Marks;
  readonly sensitive: Marks;
  /** A release's old and new attributes share one reader, so that the YAML that they have in common is parsed once. */
  readonly readYaml: YamlReader;
}

/** Everything that feeds a release's values, argument by argument as the provider applies it. */
export function inputsOf(attributes: Attributes, provider: Provider): Input[] {
  return RELEASE_INPUTS.flatMap(argument => {
    const inputAt = (path: Path, element?: Json): Input =>
      argument === 'values'
        ? documentAt(attributes, path, element)
        : entryAt(attributes, argument, path, element, provider);
    if (isMarked(attributes.unknown, [argument])) return [inputAt([argument])];
    return listOf(childOf(attributes.values, argument)).map((element, position) =>
      inputAt([argument, position], element),
    );
  });
}

function documentAt(attributes: Attributes, path: Path, element: Json | undefined): ValuesDocument {
  const unknown = hasMark(attributes.unknown, path);
  const text = textOrEmpty(element);
  return {
    argument: 'values',
    path,
    unknown,
    sensitive: hasMark(attributes.sensitive, path),
    text: unknown ? undefined : text,
    parsed: () => attributes.readYaml(text),
    details: once(() => readYamlDetails(text)),
  };
}

function entryAt(
  attributes: Attributes,
  argument: SetArgument,
  path: Path,
  element: Json | undefined,
  provider: Provider,
): SetEntry {
  const unknown = marksAt(attributes.unknown, path);
  const valueKnown = !hasMark(unknown, ['value']) && !hasMark(unknown, ['type']);
  const writtenType = textOrEmpty(childOf(element, 'type'));
  const entry = {
    argument,
    provider,
    path,
    unknown: hasMark(unknown),
    sensitive: argument === 'set_sensitive' || hasMark(attributes.sensitive, path),
    // An unknown list is one input, so the list's mark is that input's own.
    markedWithList: path.length > 1 && isMarked(attributes.sensitive, [argument]),
    nameSensitive: childOf(marksAt(attributes.sensitive, path), 'name') === true,
    name: hasMark(unknown, ['name']) ? undefined : textOrEmpty(childOf(element, 'name')),
    type: writtenType || 'auto',
    writtenType,
  };
  if (!valueKnown) return { ...entry, value: undefined };
  if (argument !== 'set_list') return { ...entry, value: textOrEmpty(childOf(element, 'value')) };
  const items = listOf(childOf(element, 'value'))
    .filter(item => item !== null && !(item === '' && provider.dropsEmptyListItems))
    .map(textOrEmpty);
  return { ...entry, items, value: `{${items.join(',')}}` };
}

function textOrEmpty(value: Json | undefined): string {
  return textOf(value) ?? '';
}
