import { cached } from '../../base/collections';
import type { Path } from '../../base/json';
import { say, word } from '../../disclosure/shown';
import { dynamicParts } from '../../hcl/edit/blocks/dynamic';
import { textIn } from '../../hcl/edit/layout';
import { positionOf } from '../../hcl/position';
import type { WrittenBlock } from '../../hcl/syntax';
import { PROVIDERS } from '../../helm/provider';
import { parseSetLine } from '../../helm/values/set-parser';
import { evaluate } from '../../terraform/eval/evaluate';
import { textOf } from '../../terraform/eval/functions/builtins';
import { plannedShape, plannedValue } from '../../terraform/eval/resolve';
import type { Scope } from '../../terraform/eval/scope';
import type { Rule } from '../rule';
import { migrationMeta, question } from './results';
import { environmentsOf } from './source/environments';
import { chartBlocks, instanceScopes, isForProvider2 } from './source/modules';
import { contentScopes } from './source/sites';

/** One key that a `set` block sets. */
interface SetKey {
  readonly block: WrittenBlock;
  readonly path: Path;
  /** Equal for entries that set the same value. */
  readonly valueKey: string | symbol;
  /** The value is empty and in a list item, as in `l[0].a`. Provider 2 drops the item unless it is already set. */
  readonly mayBeDropped: boolean;
  /** The block is static, or is a dynamic block whose `for_each` is known. */
  readonly isCertain: boolean;
}

/** Provider 2 stores these as sets. `set_list` keeps its order in both providers. */
const UNORDERED_BLOCKS = ['set', 'set_sensitive'] as const;

export const setOrder: Rule = {
  meta: migrationMeta('set-order', 'Two entries set one key, and provider 3 may let the other one win'),
  *check(analysis) {
    if (!chartBlocks(analysis.evaluator).some(({ merged }) => merged.blocks.length > 0)) return;
    for (const evaluator of [...environmentsOf(analysis), analysis.evaluator]) {
      for (const { module, merged, isRelease } of chartBlocks(evaluator)) {
        if (!isForProvider2(analysis, merged)) continue;
        const scopes = module.instances.flatMap(instance => instanceScopes(instance, merged));
        const whereToLook = isRelease ? say`"helm get values" shows` : say`the manifest shows`;
        for (const type of UNORDERED_BLOCKS) {
          const keysByInstance = scopes.map(scope => keysOf(merged, type, scope));
          const droppedKey = keysByInstance.flat().find(key => key.mayBeDropped);
          if (droppedKey) {
            yield question(
              module.instance,
              merged.range,
              say`The ${word(type)} entry at line ${lineOf(droppedKey)} puts an empty value into a list item. Provider 2 drops it unless the item is already there, and provider 3 keeps it.`,
              say`Move the list into values, as ${whereToLook} it, and run this again to convert the blocks.`,
            );
          }
          const [overlap] = keysByInstance.flatMap(firstOverlapIn);
          if (!overlap) continue;
          const [first = 0, second = 0] = overlap.map(lineOf);
          const entries =
            first === second
              ? say`Two ${word(type)} entries from line ${first}`
              : say`The ${word(type)} entries at lines ${first} and ${second}`;
          const provider3Behaviour = isRelease ? say`lets the last one win` : say`has another order`;
          yield question(
            module.instance,
            merged.range,
            say`${entries} set the same key, or one sets a part of the other. Provider 2 applies them in the order of their hashes, and provider 3 ${provider3Behaviour}.`,
            say`Keep the one that is meant (${whereToLook} which is in force), and run this again to convert the blocks.`,
          );
        }
      }
    }
  },
};

function lineOf({ block: { range } }: SetKey): number {
  return positionOf(range.file, range.start).line;
}

function keysOf({ blocks }: WrittenBlock, type: string, scope: Scope): SetKey[] {
  return blocks.flatMap(block => {
    if (block.type === type) return keysOfEntry(block, scope).map(key => ({ ...key, block, isCertain: true }));
    const parts = block.labels[0] === type ? dynamicParts(block) : undefined;
    if (!parts) return [];
    const isCertain = plannedShape(evaluate(parts.collection.value, scope)) !== undefined;
    return contentScopes(block, scope).flatMap(contentScope =>
      keysOfEntry(parts.content, contentScope).map(key => ({ ...key, block, isCertain })),
    );
  });
}

function keysOfEntry(entry: WrittenBlock, scope: Scope): Omit<SetKey, 'block' | 'isCertain'>[] {
  const [name, value, type = 'auto'] = ['name', 'value', 'type'].map(argument => {
    const expression = entry.attributes.get(argument);
    return expression && textOf(plannedValue(evaluate(expression, scope)));
  });
  if (name === undefined) return [];
  const { assignments } = parseSetLine(`${name}=${value ?? 'unknown'}`, type !== 'string', PROVIDERS[2]);
  // Static blocks with the same text set the same value. In a dynamic block's content, that depends on the iterator.
  const unknownValueKey = entry.type === 'content' ? Symbol() : textIn(entry.ranges.body);
  return assignments.map(({ path, value: parsed, endsEarly }) => ({
    path,
    mayBeDropped: endsEarly && path.some(step => typeof step === 'number'),
    valueKey: value === undefined ? unknownValueKey : JSON.stringify(parsed ?? null),
  }));
}

/** The first two keys whose order matters. */
function firstOverlapIn(keys: readonly SetKey[]): (readonly SetKey[])[] {
  const byPath = new Map<string, SetKey[]>();
  for (const key of keys.toSorted((left, right) => left.path.length - right.path.length)) {
    const other = key.path
      .flatMap((_, last) => byPath.get(JSON.stringify(key.path.slice(0, last + 1))) ?? [])
      .find(
        earlier =>
          (earlier.path.length < key.path.length || earlier.valueKey !== key.valueKey) && canBothApply(earlier, key),
      );
    if (other) return [keys.filter(candidate => candidate === other || candidate === key)];
    cached(byPath, JSON.stringify(key.path), () => []).push(key);
  }
  return [];
}

/** Two dynamic blocks whose collections are not known may well exclude each other. */
function canBothApply(left: SetKey, right: SetKey): boolean {
  return left.isCertain || right.isCertain;
}
