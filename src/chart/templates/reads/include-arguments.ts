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
    const { keys, dicts, literals, item, items, computed, templates, actual } = value;
    let text = `${Number(computed)}=${this.idOf(actual)}`;
    for (const part of [keys, literals, templates]) text += `;${part.map(entry => this.idOf(entry)).join()}`;
    text += `;${dicts.map(dict => this.dictId(dict)).join()}`;
    if (items) return `${text}[${items.map(inner => this.fingerprint(inner)).join(' ')}]`;
    return item ? `${text}(${this.fingerprint(item)})` : text;
  }

  /**
   * Makes the argument of a template that keeps including itself less exact, so that the recursion ends. The parts that
   * differ from the previous call's are marked as read whole, and replaced by an unknown value.
   */
  widened(argument: TemplateValue, previousArgument: TemplateValue | undefined, depth = 0): TemplateValue {
    if (previousArgument && this.fingerprint(argument) === this.fingerprint(previousArgument)) return argument;
    const [dict, previousDict] = [dictIn(argument), previousArgument && dictIn(previousArgument)];
    if (depth === 0 && argument.items) {
      return listValue(argument.items.map((item, index) => this.widened(item, previousArgument?.items?.[index], 1)));
    }
    if (depth > 0 || !dict) return withActual(this.execution.readWhole(argument), undefined);
    const rest = this.widened(dict.rest, previousDict?.rest, 1);
    const copied = this.widened(dict.copied, previousDict?.copied, 1);
    const entries = [...dict.entries].map(
      ([name, value]) => [name, this.widened(value, previousDict?.entries.get(name), 1)] as const,
    );
    return this.execution.newDict(entries, rest, copied);
  }

  private dictId(dict: TemplateDict): number {
    const { writeCount } = this.execution;
    const known = this.dictIds.get(dict);
    if (known?.writeCount === writeCount) return known.id;
    // This ends the recursion for a dict that holds itself.
    this.dictIds.set(dict, { writeCount, id: this.idOf(dict) });
    let text = `${Number(dict.changed)} ${this.fingerprint(dict.rest)} ${this.fingerprint(dict.copied)}`;
    for (const [name, value] of dict.entries) text += ` ${this.idOf(name)}:${this.fingerprint(value)}`;
    const id = this.idOf(`\0${text}`);
    this.dictIds.set(dict, { writeCount, id });
    return id;
  }

  private idOf(thing: unknown): number {
    return cached(this.ids, thing, () => this.ids.size);
  }
}
