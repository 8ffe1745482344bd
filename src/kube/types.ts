import { typesJson } from '../../data/kubernetes/types.mjs';
import { once } from '../base/collections';

/** A field of a built-in type, as Kubernetes's OpenAPI data describes it. */
export interface FieldType {
  /** A scalar such as `int32` or `quantity`, `any`, the name of a struct, `[]T` for a list or `{}T` for a map. */
  readonly type: string;
  readonly required?: true;
  readonly mergeKey?: string;
  /** `merge`, `retainKeys` or `replace`, with commas between them. */
  readonly strategy?: string;
  readonly enum?: readonly string[];
  /** The first minor version that is known to have the field, if the field is newer than its struct. */
  readonly added?: number;
  /** The first minor version that is known to no longer have the field. */
  readonly removed?: number;
}

type StructFields = Readonly<Record<string, string | FieldType>>;

const structs = once(() => JSON.parse(typesJson) as Readonly<Record<string, StructFields>>);

export function isStruct(type: string): boolean {
  return Object.hasOwn(structs(), type);
}

export function fieldNamesOf(struct: string): string[] {
  return Object.keys(structs()[struct] ?? {});
}

export function fieldTypeOf(struct: string, name: string): FieldType | undefined {
  const fields = structs()[struct];
  const field = fields && Object.hasOwn(fields, name) ? fields[name] : undefined;
  return typeof field === 'string' ? { type: field } : field;
}

export function isListType(type: string): boolean {
  return type.startsWith('[]');
}

export function isMapType(type: string): boolean {
  return type.startsWith('{}');
}

/** The type of a list's items or a map's values. */
export function elementTypeOf(type: string): string {
  return type.slice(2);
}

const firstMinors = once(() => {
  const minors = new Map<string, number>();
  for (const [name, field] of Object.values(structs()).flatMap(fields => Object.entries(fields))) {
    minors.set(name, Math.min(minors.get(name) ?? Infinity, typeof field === 'string' ? 0 : (field.added ?? 0)));
  }
  return minors;
});

/** Whether some built-in type has a field of this name. */
export function isFieldName(name: string): boolean {
  return firstMinors().has(name);
}

/** The first minor version in which some type has a field of this name. 0 if the field is old, or not known. */
export function firstMinorWith(name: string): number {
  return firstMinors().get(name) ?? 0;
}
