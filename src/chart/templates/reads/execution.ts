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
  isRepeating: boolean;
  hasChanged: boolean;
}

/** The state of one run of a release's templates, including the branches and loops that enclose the current code. */
export class Execution {
  /** How sure it is that a render gets to the current code. */
  reach: Reach = Reach.certain;
  /** The `now()` at which the innermost branch that depends on values began. */
  branchStartedAt = 0;
  /** The earliest `createdAt` among the dicts that have been written to. */
  oldestWrittenDictAt = Infinity;
  /** Counts the writes to dicts. What is cached about a dict's content holds only until this changes. */
  writeCount = 0;
  /** The template code that has been stored in computed maps. It may turn up in any text that `tpl` is given. */
  templatesInComputedMaps: TemplateValue['templates'] = [];
  /** The template code that has been stored at keys of `.Values`. */
  private readonly templatesStoredAtKeys = new Map<KeyNode, TemplateValue['templates']>();
  private readonly loops: Loop[] = [];
  private changesToValues = 0;
  private clock = 0;
  private steps = 0;

  /** @throws TooComplex */
  countStep(): void {
    if (++this.steps > MAX_STEPS) throw new TooComplex();
  }

  /** Changes when a template writes something new into `.Values`. */
  valuesVersion(): number {
    return this.changesToValues + this.templatesInComputedMaps.length;
  }

  /** A counter that tells whether a variable or a dict is older than a branch or a loop. */
  now(): number {
    return ++this.clock;
  }

  /** Runs a branch that depends on values. `isTaken` is whether this release's values enter it, if that is known. */
  branch<Result>(isTaken: boolean | undefined, run: () => Result): Result {
    const { reach, branchStartedAt } = this;
    if (isTaken !== true) this.reach = minReach(reach, isTaken === false ? Reach.switchedOff : Reach.possible);
    this.branchStartedAt = this.now();
    const result = run();
    this.reach = reach;
    this.branchStartedAt = branchStartedAt;
    return result;
  }

  loop(run: () => void): void {
    const loop: Loop = { startedAt: this.now(), isRepeating: false, hasChanged: true };
    this.loops.push(loop);
    while (loop.hasChanged) {
      this.countStep();
      loop.hasChanged = false;
      run();
      loop.isRepeating = true;
    }
    this.loops.pop();
  }

  newDict(entries: Iterable<readonly [string, TemplateValue]> = [], rest = NIL, copiedValues = NOTHING): TemplateValue {
    const dict = { createdAt: this.now(), entries: new Map(entries), rest, copiedValues, hasChanged: false };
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
    const visit = ({ keys, dicts, item, templates: ownTemplates }: TemplateValue, use: KeyUse): void => {
      templates = union(templates, ownTemplates);
      for (const key of keys) {
        key.mark(use, this.reach);
        templates = union(templates, key.templates());
        for (const [target, storedTemplates] of this.templatesStoredAtKeys) {
          if (key.overlaps(target)) templates = union(templates, storedTemplates);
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
    return declaredAt > this.branchStartedAt ? value : this.valueAfterWrite(old, value, declaredAt);
  }

  /** Sets an entry of a dict. Without a name, any entry may be the one that is set. */
  write(dict: TemplateDict, name: string | undefined, value: TemplateValue): void {
    this.noteWrite(dict);
    const write = (key: string, writtenValue: TemplateValue): void => {
      dict.entries.set(key, this.valueAfterWrite(dict.entries.get(key) ?? dict.rest, writtenValue, dict.createdAt));
    };
    if (name === undefined) {
      const uncertainValue = withActual(value, undefined);
      for (const key of dict.entries.keys()) write(key, uncertainValue);
      dict.rest = this.valueAfterWrite(dict.rest, uncertainValue, dict.createdAt);
    } else write(name, value);
  }

  /** Merges parts of `.Values` into a dict. */
  copyInto(dict: TemplateDict, { keys, actual }: TemplateValue): void {
    if (keys.length === 0) return;
    this.noteWrite(dict);
    const copy = templateValue({ keys, actual: dict.copiedValues === NOTHING ? actual : undefined });
    dict.copiedValues = this.valueAfterWrite(dict.copiedValues, copy, dict.createdAt);
  }

  /** Writes into a part of `.Values`, or into a computed map. What is written there is not followed further. */
  overwrite({ keys, mayBeComputed }: TemplateValue, names: readonly string[] | undefined, value: TemplateValue): void {
    if (keys.length === 0 && !mayBeComputed) return;
    const { templates } = this.readWhole(value);
    if (mayBeComputed) this.templatesInComputedMaps = union(this.templatesInComputedMaps, templates);
    for (const key of keys.flatMap(map => names?.map(name => map.child(name)) ?? map)) {
      const earlierTemplates = this.templatesStoredAtKeys.get(key) ?? [];
      const storedTemplates = union(earlierTemplates, templates);
      const isFirstWrite = this.reach > Reach.switchedOff && !key.isOverwritten;
      if (storedTemplates !== earlierTemplates) this.templatesStoredAtKeys.set(key, storedTemplates);
      if (isFirstWrite) key.isOverwritten = true;
      if (isFirstWrite || storedTemplates !== earlierTemplates) this.changesToValues++;
    }
  }

  private noteWrite(dict: TemplateDict): void {
    dict.hasChanged = true;
    this.writeCount++;
    this.oldestWrittenDictAt = Math.min(this.oldestWrittenDictAt, dict.createdAt);
  }

  /** What a variable or an entry holds after a write. It may still be `old`, since other values may skip the write. */
  private valueAfterWrite(old: TemplateValue, value: TemplateValue, createdAt: number): TemplateValue {
    const loops = this.loops.filter(loop => loop.startedAt > createdAt);
    const isCertain = this.reach === Reach.certain && loops.length === 0;
    const actual = this.reach === Reach.switchedOff ? old.actual : isCertain ? value.actual : undefined;
    if (loops.length === 0) return withActual(either(old, value), actual);
    let addition = newPossibilities(old, value);
    // A value that still grows in a loop's second round may grow without end, so it is no longer followed.
    if (addition && loops.some(loop => loop.isRepeating)) addition = newPossibilities(old, this.readWhole(addition));
    if (addition || old.items || old.actual !== actual) for (const loop of loops) loop.hasChanged = true;
    return { ...either(old, addition ?? NOTHING), items: undefined, actual };
  }
}

/** What `value` may be and `old` may not. `undefined` if there is nothing. */
function newPossibilities(old: TemplateValue, value: TemplateValue): TemplateValue | undefined {
  const without = <Item>(items: readonly Item[], known: readonly Item[]): Item[] =>
    items.filter(item => !known.includes(item));
  const missing = templateValue({
    keys: without(value.keys, old.keys),
    dicts: without(value.dicts, old.dicts),
    literals: old.mayBeComputed ? [] : without(value.literals, old.literals),
    item: value.item && old.item ? newPossibilities(old.item, value.item) : value.item,
    mayBeComputed: value.mayBeComputed && !old.mayBeComputed,
    templates: without(value.templates, old.templates),
  });
  const { keys, dicts, literals, templates, item, mayBeComputed } = missing;
  return keys.length + dicts.length + literals.length + templates.length > 0 || item || mayBeComputed
    ? missing
    : undefined;
}
