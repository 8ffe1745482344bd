import { cached } from '../../../base/collections';
import type { Execution } from './execution';
import { dictIn, listValue, withActual, type TemplateDict, type TemplateValue } from './template-value';

/** Compares the arguments of `include`, so that a named template is run only once for each distinct one. */
export class IncludeArguments {
  private readonly ids = new Map<unknown, number>();
  private readonly dicts = new Map<TemplateDict, { readonly writes: number; readonly id: number }>();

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
   * Widens the argument of a template that keeps including itself. The parts that differ from the last call are no
   * longer followed, so that the recursion ends.
   */
  generalized(argument: TemplateValue, last: TemplateValue | undefined, depth = 0): TemplateValue {
    if (last && this.fingerprint(argument) === this.fingerprint(last)) return argument;
    const [dict, lastDict] = [dictIn(argument), last && dictIn(last)];
    if (depth === 0 && argument.items) {
      return listValue(argument.items.map((item, index) => this.generalized(item, last?.items?.[index], 1)));
    }
    if (depth > 0 || !dict) return withActual(this.execution.readWhole(argument), undefined);
    const rest = this.generalized(dict.rest, lastDict?.rest, 1);
    const copied = this.generalized(dict.copied, lastDict?.copied, 1);
    const entries = [...dict.entries].map(
      ([name, value]) => [name, this.generalized(value, lastDict?.entries.get(name), 1)] as const,
    );
    return this.execution.newDict(entries, rest, copied);
  }

  private dictId(dict: TemplateDict): number {
    const { writes } = this.execution;
    const known = this.dicts.get(dict);
    if (known?.writes === writes) return known.id;
    // This ends the recursion for a dict that holds itself.
    this.dicts.set(dict, { writes, id: this.idOf(dict) });
    let text = `${Number(dict.changed)} ${this.fingerprint(dict.rest)} ${this.fingerprint(dict.copied)}`;
    for (const [name, value] of dict.entries) text += ` ${this.idOf(name)}:${this.fingerprint(value)}`;
    const id = this.idOf(`\0${text}`);
    this.dicts.set(dict, { writes, id });
    return id;
  }

  private idOf(thing: unknown): number {
    return cached(this.ids, thing, () => this.ids.size);
  }
}
