// What a render gets in place of the values that are known only after the apply.
import { leavesOf, sameValue, startsWith, type Json, type JsonObject, type Path } from '../../base/json';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { holdsUnknown, UNKNOWN, withLeaves } from '../../helm/values/tree';
import { UNKNOWN_TEXT } from './render-inputs';
import type { RevisionContext } from './revision-context';

/** The inputs of a render that are known only after the apply. */
export interface UnknownValues {
  readonly paths: readonly Path[];
  /** Set if any field may differ. It says what is not known, besides the values at `paths`. */
  readonly anywhere: 'keys' | 'namespace' | 'reused-values' | undefined;
}

export function unknownPathsIn(values: JsonObject): Path[] {
  return leavesOf(values).flatMap(([path, value]) => (value === UNKNOWN ? [path] : []));
}

/** Gives each unknown value something that a chart will take: its earlier value unless that is text, or else text. */
export function withPlaceholders(
  { release, disclosure }: RevisionContext,
  values: JsonObject,
  earlierValueAt: (path: Path) => Json | undefined,
): JsonObject {
  if (!holdsUnknown(values)) return values;
  const { planned, knownTextsAt } = valuesWithSource(disclosure, release);
  return withLeaves(values, (value, path) => {
    if (value !== UNKNOWN) return value;
    const [argument, earlier] = [planned()?.inputAt(path)?.argument, earlierValueAt(path)];
    if (argument === 'set_list') return [UNKNOWN_TEXT];
    if (argument === 'values' && typeof earlier === 'object' && earlier !== null) return earlier;
    if (typeof earlier === 'number' || typeof earlier === 'boolean') return earlier;
    return knownTextsAt(path)?.join(UNKNOWN_TEXT) ?? UNKNOWN_TEXT;
  });
}

/** Whether `withPlaceholders` gave an unknown map or list its earlier value. */
export function isEarlierMapOrList(value: Json | undefined): boolean {
  return typeof value === 'object' && !sameValue(value, [UNKNOWN_TEXT]);
}

/** The values with other placeholders at the unknown paths. An empty `text` makes a list empty too. */
export function withOtherPlaceholders(values: JsonObject, unknownPaths: readonly Path[], text: string): JsonObject {
  return withLeaves(values, (value, path) => {
    const unknownPath = unknownPaths.find(other => startsWith(path, other));
    if (!unknownPath) return value;
    if (path.length > unknownPath.length) return text || undefined;
    if (typeof value === 'string') return value.replaceAll(UNKNOWN_TEXT, text);
    return typeof value === 'number' ? Number(!value) : !value;
  });
}
