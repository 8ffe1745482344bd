// Computes a value with a placeholder for each piece that is sensitive or not known. Placeholders are text, so they
// pass through templates, encoders and parsers, and show where each piece ends up in the result.
import { cached, perObject } from '../../../base/collections';
import { isList, isObject, type Json } from '../../../base/json';
import { textOf } from '../functions/builtins';
import { weakerUse, type Use } from './reads';
import { jsonOf, plannedValue, type AttributeLookup } from '../resolve';
import { select, shapeOf } from '../select';
import {
  marksSensitive,
  MISSING,
  unwrap,
  type Choice,
  type Collection,
  type Derived,
  type ProvenanceStep,
  type Value,
} from '../value';

/** The values that some placeholders stand for. */
export interface PlaceholderValues {
  /**
   * The sensitive, unknown or untraced values behind the placeholders, and how each is used. It is empty if the
   * placeholder is only for an unevaluated function of values that are known and not sensitive.
   */
  readonly uses: ReadonlyMap<Value, Use>;
  /** The result is exactly one placeholder, so every part of the result is made from those values. */
  readonly whole: boolean;
  /** The calls on the way that may have cut those values out, such as `regex` and `split`. */
  readonly cuts?: ReadonlySet<Derived>;
}

// Unicode sets these characters aside for a program's internal use. YAML and JSON take them as they are.
const [FIRST_DIGIT, OPEN, CLOSE] = [0xfdd0, '\ufde0', '\ufde1'];
const PLACEHOLDER = /\ufde0[\ufdd0-\ufddf]+\ufde1/g;

/** A pattern that matches one placeholder. */
export const PLACEHOLDER_PATTERN = PLACEHOLDER.source;

const containerHoldsPlaceholder = perObject((json: Extract<Json, object>): boolean =>
  Object.entries(json).some(([key, child]) => key.includes(OPEN) || holdsPlaceholder(child)),
);

export function holdsPlaceholder(json: Json | undefined): boolean {
  if (typeof json === 'string') return json.includes(OPEN);
  return typeof json === 'object' && json !== null && containerHoldsPlaceholder(json);
}

/** As in `r[i].a` with an unknown `i`. It gets one placeholder, so that a finding can point at the whole reference. */
function isChoiceOfAttributes(value: Value): boolean {
  return value.kind === 'choice' && !shapeOf(value) && value.options.every(({ kind }) => kind === 'attribute');
}

export class PlaceholderResolver {
  private readonly byPlaceholder = new Map<string, PlaceholderValues>();
  private readonly replacedValues = new Map<string, Value>();
  private readonly results = new WeakMap<Value, Json>();

  /** `lookUp` gives `undefined` for an attribute that is to get a placeholder. */
  constructor(private readonly lookUp: AttributeLookup) {}

  resolve(value: Value): Json {
    if (value.kind === 'known') return value.json;
    const inner = unwrap(value);
    if (this.isWithheld(value)) return this.placeholderFor(value);
    switch (inner.kind) {
      case 'known':
        return inner.json;
      case 'attribute': {
        const json = this.lookUp(inner.resource, inner.path);
        return json === undefined ? this.placeholderFor(value) : json;
      }
      case 'collection':
      case 'derived':
      case 'choice':
        return isChoiceOfAttributes(inner)
          ? this.placeholderFor(value)
          : cached(this.results, inner, () => this.noteReplaced(this.compute(inner), inner));
      default:
        return this.placeholderFor(value);
    }
  }

  /**
   * Whether a value gets one placeholder as a whole. It does if it is sensitive, is in `nonsensitive()`, is `x[i]`
   * with a secret or unknown `i`, or is a map's key that is secret or unknown.
   */
  isWithheld(value: Value): boolean {
    for (let inner = value; inner.kind === 'via'; inner = inner.value) {
      if (this.stepWithholds(inner.step, inner.value)) return true;
    }
    return false;
  }

  placeholder(values: PlaceholderValues): string {
    const digits = Array.from(this.byPlaceholder.size.toString(16), digit => FIRST_DIGIT + parseInt(digit, 16));
    const text = OPEN + String.fromCharCode(...digits) + CLOSE;
    this.byPlaceholder.set(text, values);
    return text;
  }

  /** What the placeholders in a value and its keys stand for. A use that is stronger than `limit` is lowered to it. */
  valuesBehind(json: Json | undefined, limit: Use = 'flows'): Required<PlaceholderValues> {
    const uses = new Map<Value, Use>();
    const cuts = new Set<Derived>();
    const visit = (part: Json | undefined): void => {
      if (!holdsPlaceholder(part)) return;
      if (typeof part === 'object' && part !== null) Object.entries(part).flat().forEach(visit);
      for (const text of (typeof part === 'string' && part.match(PLACEHOLDER)) || []) {
        const recordedValues = this.byPlaceholder.get(text);
        for (const cut of recordedValues?.cuts ?? []) cuts.add(cut);
        for (const [value, recordedUse] of recordedValues?.uses ?? []) {
          const use = weakerUse(recordedUse, limit);
          const earlierUse = uses.get(value) ?? use;
          uses.set(value, weakerUse(earlierUse, use) === use ? earlierUse : use);
        }
      }
    };
    visit(json);
    return { uses, cuts, whole: typeof json === 'string' && this.byPlaceholder.get(json)?.whole === true };
  }

  /** The text with each placeholder replaced by its planned value. `undefined` if one of those is not known. */
  plannedText(outline: string): string | undefined {
    const texts = (outline.match(PLACEHOLDER) ?? []).map(placeholder =>
      textOf(plannedValue(this.replacedValues.get(placeholder) ?? MISSING)),
    );
    return texts.includes(undefined) ? undefined : outline.replace(PLACEHOLDER, () => texts.shift() ?? '');
  }

  private placeholderFor(value: Value): Json {
    return cached(this.results, value, () =>
      this.noteReplaced(this.placeholder({ uses: new Map([[value, 'flows']]), whole: true }), value),
    );
  }

  /** If `result` is a new placeholder, notes for `plannedText` that it replaces `value`. Gives `result` back. */
  private noteReplaced(result: Json, value: Value): Json {
    if (typeof result === 'string' && this.byPlaceholder.has(result)) cached(this.replacedValues, result, () => value);
    return result;
  }

  private stepWithholds(step: ProvenanceStep, value: Value): boolean {
    if (step.kind === 'decided') return step.isIndex && holdsPlaceholder(this.resolve(step.by));
    if (step.kind !== 'key') return marksSensitive(step) || (step.kind === 'call' && step.name === 'nonsensitive');
    const map = this.resolve(step.of);
    return !isObject(map) || !Object.hasOwn(map, textOf(this.resolve(value)) ?? '');
  }

  private compute(value: Collection | Derived | Choice): Json {
    if (value.kind === 'derived') return this.apply(value);
    const shape = shapeOf(value);
    if (!shape) return this.choose(value as Choice);
    const members = shape.keys.map(key => this.resolve(select(value, key)));
    const json = shape.list
      ? members
      : Object.fromEntries(
          shape.keys.map((key, position) => {
            const keySource = value.kind === 'collection' ? value.keyAt?.(key) : undefined;
            return [(keySource && textOf(this.resolve(keySource))) ?? key, members[position]];
          }),
        );
    return jsonOf(json) ?? this.placeholder(this.valuesBehind(json));
  }

  private apply(call: Derived): Json {
    const { inputs, operation, partial } = call;
    const resolvedInputs = inputs.map(input => this.resolve(input));
    const exactResult = resolvedInputs.some(holdsPlaceholder) ? undefined : operation.compute?.(resolvedInputs);
    const result = jsonOf(exactResult === undefined ? operation.withPlaceholders?.(resolvedInputs) : exactResult);
    if (result !== undefined) return result;

    const [first] = resolvedInputs;
    if (operation.onlyInspects) return this.placeholder(this.valuesBehind(resolvedInputs, 'decides'));
    if (partial && operation.withPlaceholders && typeof first === 'object') {
      // The selected key is not among the known keys, so it can only be one of the keys that hold a placeholder.
      const placeholderEntries = isList(first)
        ? []
        : Object.entries(first ?? {}).filter(([key]) => holdsPlaceholder(key));
      return this.placeholder(this.valuesBehind(Object.fromEntries(placeholderEntries), 'may-flow'));
    }
    const behindOnlyInput = resolvedInputs.length === 1 ? this.valuesBehind(first) : undefined;
    const values =
      behindOnlyInput?.whole && !operation.mayIgnoreInputs
        ? behindOnlyInput
        : this.valuesBehind(resolvedInputs, partial || operation.mayIgnoreInputs ? 'may-flow' : 'flows');
    return this.placeholder(operation.cutsText ? { ...values, cuts: new Set(values.cuts).add(call) } : values);
  }

  private choose({ deciders, options, prefersFirst }: Choice): Json {
    const [first = null, ...others] = options.filter(option => option !== MISSING).map(option => this.resolve(option));
    const limitedTo = (json: Json, limit: Use): string => this.placeholder(this.valuesBehind(json, limit));
    const conditions = deciders.map(decider => this.resolve(decider));
    const parts = [
      limitedTo(conditions, 'decides'),
      limitedTo(first, prefersFirst ? 'flows' : 'may-flow'),
      limitedTo(others, 'may-flow'),
    ];
    return this.placeholder(this.valuesBehind(parts));
  }
}
