import { diffArrays } from 'diff';
import { countLeading, groupBy } from '../../base/collections';
import { sameValue, type Json } from '../../base/json';
import { fullIdentityOf, identityOf } from './identity';
import { editedPairs } from './resemblance';
import { encodeJson } from '../../terraform/eval/functions/encoders';

export interface Pairing {
  /** For each new item, the index that it had in the old list. */
  readonly partners: readonly (number | undefined)[];
  /** The new indexes of the largest set of paired items that keep their order. The other paired items have moved. */
  readonly unmoved: ReadonlySet<number>;
}

interface ListItem {
  readonly index: number;
  readonly value: Json;
  readonly identity: string | undefined;
  partner?: ListItem;
}

/** The search for the shortest edit script gives up after this many edits, since its time grows quadratically. */
const MAX_EDITS = 200;

export function pairItems(before: readonly Json[], after: readonly Json[]): Pairing {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && sameValue(before[head], after[head])) head++;
  while (head + tail < shortest && sameValue(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const middleOf = (list: readonly Json[]): ListItem[] =>
    list
      .slice(head, list.length - tail)
      .map((value, offset) => ({ index: head + offset, value, identity: identityOf(value) }));
  const [olds, news] = [middleOf(before), middleOf(after)];

  forEachGroup(olds, news, item => item.identity, pairSameIdentity);
  const hasNoIdentity = (item: ListItem): boolean => item.identity === undefined;
  pairEqualContent(olds.filter(hasNoIdentity), news.filter(hasNoIdentity));
  const unmoved = longestInOrder(news);
  pairEdited(olds, news, unmoved);

  const partners = after.map((_, index) => {
    if (index < head) return index;
    return index < after.length - tail ? news[index - head]?.partner?.index : index + before.length - after.length;
  });
  return {
    partners,
    unmoved: new Set(
      [...after.keys()].filter(index => index < head || index >= after.length - tail || unmoved.has(index)),
    ),
  };
}

/** Pairs items of the same identity in their order, unless that would show an insertion, removal or swap as edits. */
function pairSameIdentity(olds: readonly ListItem[], news: readonly ListItem[]): void {
  if (olds.length > 1 || news.length > 1) {
    forEachGroup(
      olds,
      news,
      item => fullIdentityOf(item.value),
      (oldGroup, newGroup) => {
        const contents = (items: readonly ListItem[]): string =>
          items
            .map(item => encodeJson(item.value))
            .sort()
            .join();
        if (oldGroup.length !== newGroup.length || contents(oldGroup) === contents(newGroup)) {
          pairEqualContent(oldGroup, newGroup);
        }
        pairInOrder(oldGroup, newGroup);
      },
    );
  }
  pairInOrder(olds, news);
}

/**
 * Pairs equal items. The shortest edit script is used first, so that among duplicates those that stay in order are
 * paired.
 */
function pairEqualContent(olds: readonly ListItem[], news: readonly ListItem[]): void {
  if (olds.length === 0 || news.length === 0) return;
  const content = new Map([...olds, ...news].map(item => [item, encodeJson(item.value)]));
  const script = diffArrays(
    olds.map(item => content.get(item)),
    news.map(item => content.get(item)),
    { maxEditLength: MAX_EDITS },
  );
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of script ?? []) {
    if (!added && !removed) pairInOrder(olds.slice(oldAt, oldAt + count), news.slice(newAt, newAt + count));
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  forEachGroup(olds, news, item => content.get(item), pairInOrder);
}

/** An unpaired old and new item without an identity may be one edited item, if they lie between the same neighbours. */
function pairEdited(olds: readonly ListItem[], news: readonly ListItem[], unmoved: Set<number>): void {
  const sections = new Map<ListItem, number>();
  for (const items of [olds, news]) {
    let section = 0;
    for (const item of items) {
      if (item.partner && unmoved.has(items === news ? item.index : item.partner.index)) section++;
      else if (item.identity === undefined) sections.set(item, section);
    }
  }
  forEachGroup(
    olds,
    news,
    item => sections.get(item),
    (removed, added) => {
      for (const [old, fresh] of editedPairs(removed, added)) {
        pair(old, fresh);
        unmoved.add(fresh.index);
      }
    },
  );
}

/** Visits the unpaired items that share a key, wherever both lists have some. */
function forEachGroup(
  olds: readonly ListItem[],
  news: readonly ListItem[],
  keyOf: (item: ListItem) => unknown,
  visit: (olds: readonly ListItem[], news: readonly ListItem[]) => void,
): void {
  const oldGroups = groupBy(unpaired(olds), keyOf);
  for (const [key, newGroup] of groupBy(unpaired(news), keyOf)) {
    const oldGroup = oldGroups.get(key);
    if (key !== undefined && oldGroup) visit(oldGroup, newGroup);
  }
}

function pairInOrder(olds: readonly ListItem[], news: readonly ListItem[]): void {
  const waiting = unpaired(olds);
  for (const [position, fresh] of unpaired(news).entries()) {
    const old = waiting[position];
    if (old) pair(old, fresh);
  }
}

function pair(old: ListItem, fresh: ListItem): void {
  old.partner = fresh;
  fresh.partner = old;
}

function unpaired(items: readonly ListItem[]): ListItem[] {
  return items.filter(item => !item.partner);
}

/** The indexes of the longest subsequence of new items whose old indexes ascend, found by patience sorting. */
function longestInOrder(news: readonly ListItem[]): Set<number> {
  interface Subsequence {
    readonly index: number;
    readonly oldIndex: number;
    readonly previous: Subsequence | undefined;
  }
  const runs: Subsequence[] = [];
  for (const { index, partner } of news) {
    if (!partner) continue;
    const length = countLeading(runs, run => run.oldIndex < partner.index);
    runs[length] = { index, oldIndex: partner.index, previous: runs[length - 1] };
  }
  const unmoved = new Set<number>();
  for (let run = runs.at(-1); run; run = run.previous) unmoved.add(run.index);
  return unmoved;
}
