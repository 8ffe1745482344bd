import { childOf, childrenOf, isList, stringOf, type Json, type Path, type Step } from '../../../base/json';
import { reason, refusal, type LiteralText, type Refusal } from '../../refusal';
import { isBehindFeatureGate } from '../feature-gates';
import type { TextFormat } from './text-formats';

/** The checks of each struct, by its name in the table of types. */
export type StructChecks = Readonly<Record<string, (struct: Cursor) => void>>;

export interface ValidationRun {
  readonly kind: string;
  /** The minor version of Kubernetes. */
  readonly minor: number;
  readonly isCreation: boolean;
  readonly refusals: Refusal[];
}

/** A place in a decoded object, with the checks that can be made there. All but `require` pass where nothing is set. */
export class Cursor {
  constructor(
    readonly run: ValidationRun,
    readonly value: Json | undefined,
    readonly path: Path = [],
  ) {}

  get isSet(): boolean {
    return this.value !== undefined;
  }

  get text(): string {
    return stringOf(this.value) ?? '';
  }

  get number(): number {
    return typeof this.value === 'number' ? this.value : 0;
  }

  /** The field's name, or its key in a map. */
  get key(): string {
    return String(this.path.at(-1));
  }

  /** The items of a list, or the entries of a map. */
  get children(): Cursor[] {
    return childrenOf(this.value).map(([step]) => this.at(step));
  }

  at(...steps: Step[]): Cursor {
    return new Cursor(this.run, steps.reduce(childOf, this.value), [...this.path, ...steps]);
  }

  refuse<Text extends string>(text: LiteralText<Text>): void {
    this.run.refusals.push(refusal('invalid', this.path, text));
  }

  /** Refuses a value that the server accepts only if it was started with other flags than the default ones. */
  refuseByDefault<Text extends string>(text: LiteralText<Text>): void {
    this.run.refusals.push({ ...refusal('invalid', this.path, text), isUnproven: true });
  }

  /** Refuses the field if it is set. */
  forbid<Text extends string>(text: LiteralText<Text>): void {
    if (this.isSet) this.refuse(text);
  }

  require(): this {
    const { value } = this;
    if (value === undefined || value === '' || (isList(value) && value.length === 0)) this.refuse('is required');
    return this;
  }

  matches({ accepts, requirement }: TextFormat): this {
    if (typeof this.value === 'string' && !accepts(this.value)) this.refuse(requirement);
    return this;
  }

  keyMatches({ accepts, requirement }: TextFormat): this {
    if (!accepts(this.key)) this.refuse(requirement);
    return this;
  }

  eachMatches(format: TextFormat): void {
    for (const item of this.children) item.matches(format);
  }

  oneOf(...allowed: string[]): void {
    if (typeof this.value === 'string' && !allowed.includes(this.value)) {
      this.refuse(reason`must be ${allowed.filter(Boolean)}`);
    }
  }

  atLeast(min: number): void {
    if (typeof this.value !== 'number' || this.value >= min) return;
    this.refuse(min === 0 ? reason`must not be negative` : reason`must be at least ${min}`);
  }

  between(min: number, max: number): void {
    if (typeof this.value === 'number' && (this.value < min || this.value > max)) {
      this.refuse(reason`must be between ${min} and ${max}`);
    }
  }

  /** For a union: exactly one of the fields must be set. */
  exactlyOne(...names: string[]): void {
    if (this.isSet && !names.some(name => this.at(name).isSet)) this.refuse(reason`needs one of ${names}`);
    this.atMostOne(...names);
  }

  atMostOne(...names: string[]): void {
    const setNames = names.filter(
      name => this.at(name).isSet && !isBehindFeatureGate([...this.path, name], this.run.minor),
    );
    if (setNames.length > 1) this.refuse(reason`may have only one of ${setNames}`);
  }
}

/** Refuses each field that repeats an earlier one. */
export function requireUnique(fields: readonly Cursor[], identityOf = (field: Cursor): unknown => field.value): void {
  const seen = new Set<unknown>();
  for (const field of fields.filter(({ isSet }) => isSet)) {
    if (seen.has(identityOf(field))) field.refuse('repeats an earlier item');
    seen.add(identityOf(field));
  }
}

/** The field `name` of each item of a list. */
export function fieldOfEach(list: Cursor, name: string): Cursor[] {
  return list.children.map(item => item.at(name));
}
