import { cached } from '../../../base/collections';
import type { Execution } from './execution';
import { dictIn, listValue, withActual, type TemplateDict, type TemplateValue } from './template-value';

/** Compares the arguments of `include`, so that a named template is run only once for each distinct one. */
export class IncludeArguments {
  private readonly ids = new Map<unknown, number>();
  private readonly dictIds = new Map<TemplateDict, { readonly writeCount: number; readonly id: number }>();

  constructor(private readonly execution: Execution) {}

  /** Equal for values that a template cannot tell apart. */
  fingerprint(value: TemplateValue): string {
    this.execution.countStep();
    const { keys, dicts, literals, item, items, mayBeComputed, templates, actual } = value;
    let text = `${Number(mayBeComputed)}=${this.idOf(actual)}`;
    for (const part of [keys, literals, templates]) text += `;${part.map(entry => this.idOf(entry)).join()}`;
    text += `;${dicts.map(dict => this.dictId(dict)).join()}`;
    if (items) return `${text}[${items.map(inner => this.fingerprint(inner)).join(' ')}]`;
    return item ? `${text}(${this.fingerprint(item)})` : text;
  }

  /**
   * Makes the argument of a template that keeps including itself less exact, so that the recursion ends. The parts that
   * differ from the previous call's are marked as read whole, and replaced by an unknown value.
   */
  widen(argument: TemplateValue, previous: TemplateValue | undefined): TemplateValue {
    if (this.isSame(argument, previous)) return argument;
    const widenPart = (part: TemplateValue, previousPart: TemplateValue | undefined): TemplateValue =>
      this.isSame(part, previousPart) ? part : withActual(this.execution.readWhole(part), undefined);
    if (argument.items) {
      return listValue(argument.items.map((item, index) => widenPart(item, previous?.items?.[index])));
    }
    const [dict, previousDict] = [dictIn(argument), previous && dictIn(previous)];
    if (!dict) return widenPart(argument, previous);
    return this.execution.newDict(
      [...dict.entries].map(([name, value]) => [name, widenPart(value, previousDict?.entries.get(name))]),
      widenPart(dict.rest, previousDict?.rest),
      widenPart(dict.copiedValues, previousDict?.copiedValues),
    );
  }

  private isSame(value: TemplateValue, other: TemplateValue | undefined): boolean {
    return other !== undefined && this.fingerprint(value) === this.fingerprint(other);
  }

  private dictId(dict: TemplateDict): number {
    const { writeCount } = this.execution;
    const known = this.dictIds.get(dict);
    if (known?.writeCount === writeCount) return known.id;
    // This ends the recursion for a dict that holds itself.
    this.dictIds.set(dict, { writeCount, id: this.idOf(dict) });
    let text = `${Number(dict.hasChanged)} ${this.fingerprint(dict.rest)} ${this.fingerprint(dict.copiedValues)}`;
    for (const [name, value] of dict.entries) text += ` ${this.idOf(name)}:${this.fingerprint(value)}`;
    const id = this.idOf(`\0${text}`);
    this.dictIds.set(dict, { writeCount, id });
    return id;
  }

  private idOf(thing: unknown): number {
    return cached(this.ids, thing, () => this.ids.size);
  }
}
