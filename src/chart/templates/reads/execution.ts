import { minReach, Reach, type KeyNode, type KeyUse } from './key-tree';
import {
  actualOf,
  computedValue,
  either,
  NIL,
  NOTHING,
  union,
  withActual,
  type TemplateDict,
  templateValue,
  type TemplateValue,
} from './template-value';

/** The largest public charts take under a tenth of this many steps. */
const MAX_STEPS = 500_000;

/** Thrown when the templates cannot be followed in a bounded time. They are then assumed to read every key. */
export class TooComplex extends Error {}

/** A `range` whose body is run for all items at once, again and again until that changes nothing outside it. */
interface Loop {
  readonly startedAt: number;
  repeating: boolean;
  changed: boolean;
}

/** The state of one run of a release's templates, including the branches and loops that enclose the current code. */
export class Execution {
  reach: Reach = Reach.certain;
  /** The `now()` at which the innermost branch that depends on values began. */
  branchStartedAt = 0;
  /** The earliest `createdAt` among the dicts that have been written to. */
  oldestWrittenDictAt = Infinity;
  /** Counts the writes to dicts. */
  writeCount = 0;
  /** The template code that has been stored in computed maps. It may turn up in any text that `tpl` is given. */
  storedTemplates: TemplateValue['templates'] = [];
  /** The template code that has been stored at keys of `.Values`. */
  private readonly storedAtKeys = new Map<KeyNode, TemplateValue['templates']>();
  private readonly loops: Loop[] = [];
  private changesToValues = 0;
  private clock = 0;
  private steps = 0;

  /** @throws TooComplex */
  countStep(): void {
    if (++this.steps > MAX_STEPS) throw new TooComplex();
  }

  /** Changes when a template writes something new into `.Values`. */
  stateOfValues(): number {
    return this.changesToValues + this.storedTemplates.length;
  }

  /** A counter that tells whether a variable or a dict is older than a branch or a loop. */
  now(): number {
    return ++this.clock;
  }

  /** Runs a branch that depends on values. `taken` is whether this release's values enter it, if that is known. */
  branch<Result>(taken: boolean | undefined, run: () => Result): Result {
    const { reach, branchStartedAt } = this;
    if (taken !== true) this.reach = minReach(reach, taken === false ? Reach.switchedOff : Reach.possible);
    this.branchStartedAt = this.now();
    const result = run();
    this.reach = reach;
    this.branchStartedAt = branchStartedAt;
    return result;
  }

  loop(run: () => void): void {
    const loop: Loop = { startedAt: this.now(), repeating: false, changed: true };
    this.loops.push(loop);
    while (loop.changed) {
      this.countStep();
      loop.changed = false;
      run();
      loop.repeating = true;
    }
    this.loops.pop();
  }

  newDict(entries: Iterable<readonly [string, TemplateValue]> = [], rest = NIL, copiedValues = NOTHING): TemplateValue {
    const dict = { createdAt: this.now(), entries: new Map(entries), rest, copiedValues, changed: false };
    const isEmpty = dict.entries.size === 0 && rest === NIL && copiedValues === NOTHING;
    return templateValue({ dicts: [dict], actual: isEmpty ? {} : undefined });
  }

  markTested(value: TemplateValue): void {
    for (const key of value.keys) key.mark('tested', this.reach);
    for (const { copiedValues } of value.dicts) this.markTested(copiedValues);
  }

  /** Marks all that a value holds as read. The result holds no keys, and keeps only the template code and `actual`. */
  readWhole(value: TemplateValue): TemplateValue {
    if (value.keys.length === 0 && value.dicts.length === 0 && !value.item) {
      return computedValue(value.actual, value.templates);
    }
    let templates: TemplateValue['templates'] = [];
    const seen = new Set<TemplateDict>();
    const visit = ({ keys, dicts, item, templates: own }: TemplateValue, use: KeyUse): void => {
      templates = union(templates, own);
      for (const key of keys) {
        key.mark(use, this.reach);
        templates = union(templates, key.templates());
        for (const [target, stored] of this.storedAtKeys) {
          if (key.overlaps(target)) templates = union(templates, stored);
        }
      }
      if (item) visit(item, use);
      for (const dict of dicts) {
        if (seen.has(dict)) continue;
        seen.add(dict);
        // Switched-off code that prints the whole context, or includes an undefined template, is usually a bug that
        // never ran. If it counted as reading every key, no misspelled key would be found in the whole chart.
        for (const [name, inner] of dict.entries) {
          visit(inner, name === 'Values' && this.reach === Reach.switchedOff ? 'passedToUnknownCode' : use);
        }
        for (const inner of [dict.rest, dict.copiedValues]) visit(inner, use);
      }
    };
    visit(value, 'readWhole');
    return computedValue(actualOf(value), templates);
  }

  /** What a variable holds after `=`. */
  valueAfterAssignment(old: TemplateValue, value: TemplateValue, declaredAt: number): TemplateValue {
    return declaredAt > this.branchStartedAt ? value : this.afterWrite(old, value, declaredAt);
  }

  /** Sets an entry of a dict. Without a name, any entry may be the one that is set. */
  write(dict: TemplateDict, name: string | undefined, value: TemplateValue): void {
    this.noteWrite(dict);
    const write = (key: string, written: TemplateValue): void => {
      dict.entries.set(key, this.afterWrite(dict.entries.get(key) ?? dict.rest, written, dict.createdAt));
    };
    if (name === undefined) {
      const uncertainValue = withActual(value, undefined);
      for (const key of dict.entries.keys()) write(key, uncertainValue);
      dict.rest = this.afterWrite(dict.rest, uncertainValue, dict.createdAt);
    } else write(name, value);
  }

  /** Merges parts of `.Values` into a dict. */
  copyInto(dict: TemplateDict, { keys, actual }: TemplateValue): void {
    if (keys.length === 0) return;
    this.noteWrite(dict);
    const copy = templateValue({ keys, actual: dict.copiedValues === NOTHING ? actual : undefined });
    dict.copiedValues = this.afterWrite(dict.copiedValues, copy, dict.createdAt);
  }

  /** Writes into a part of `.Values`, or into a computed map. What is written there is not followed further. */
  overwrite({ keys, computed }: TemplateValue, names: readonly string[] | undefined, value: TemplateValue): void {
    if (keys.length === 0 && !computed) return;
    const { templates } = this.readWhole(value);
    if (computed) this.storedTemplates = union(this.storedTemplates, templates);
    for (const key of keys.flatMap(map => names?.map(name => map.child(name)) ?? map)) {
      const earlier = this.storedAtKeys.get(key) ?? [];
      const stored = union(earlier, templates);
      const isFirstWrite = this.reach > Reach.switchedOff && !key.isOverwritten;
      if (stored !== earlier) this.storedAtKeys.set(key, stored);
      if (isFirstWrite) key.isOverwritten = true;
      if (isFirstWrite || stored !== earlier) this.changesToValues++;
    }
  }

  private noteWrite(dict: TemplateDict): void {
    dict.changed = true;
    this.writeCount++;
    this.oldestWrittenDictAt = Math.min(this.oldestWrittenDictAt, dict.createdAt);
  }

  /** What a variable or an entry holds after a write. It may still be `old`, since other values may skip the write. */
  private afterWrite(old: TemplateValue, value: TemplateValue, createdAt: number): TemplateValue {
    const loops = this.loops.filter(loop => loop.startedAt > createdAt);
    const isCertain = this.reach === Reach.certain && loops.length === 0;
    const actual = this.reach === Reach.switchedOff ? old.actual : isCertain ? value.actual : undefined;
    if (loops.length === 0) return withActual(either(old, value), actual);
    let addition = missingFrom(old, value);
    // A value that still grows in a loop's second round may grow without end, so it is no longer followed.
    if (addition && loops.some(loop => loop.repeating)) addition = missingFrom(old, this.readWhole(addition));
    if (addition || old.items || old.actual !== actual) for (const loop of loops) loop.changed = true;
    return { ...either(old, addition ?? NOTHING), items: undefined, actual };
  }
}

/** The possibilities of `value` that `old` does not have yet. */
function missingFrom(old: TemplateValue, value: TemplateValue): TemplateValue | undefined {
  const without = <Item>(items: readonly Item[], known: readonly Item[]): Item[] =>
    items.filter(item => !known.includes(item));
  const missing = templateValue({
    keys: without(value.keys, old.keys),
    dicts: without(value.dicts, old.dicts),
    literals: old.computed ? [] : without(value.literals, old.literals),
    item: value.item && old.item ? missingFrom(old.item, value.item) : value.item,
    computed: value.computed && !old.computed,
    templates: without(value.templates, old.templates),
  });
  const { keys, dicts, literals, templates, item, computed } = missing;
  return keys.length + dicts.length + literals.length + templates.length > 0 || item || computed ? missing : undefined;
}
