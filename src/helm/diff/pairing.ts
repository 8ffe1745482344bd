import { diffArrays } from 'diff';
import { countLeading, groupBy } from '../../base/collections';
import { childOf, childrenOf, sameValue, type Json } from '../../base/json';
import { holdsUnknown, UNKNOWN } from '../values/tree';
import { fullIdentityOf, identityOf } from './identity';
import { editedPairs } from './resemblance';
import { encodeJson } from '../../terraform/eval/functions/encoders';

export interface Pairing {
  /** For each new item, the index that it had in the old list. */
  readonly partners: readonly (number | undefined)[];
  /** The new indexes of the largest set of paired items that keep their order. The other paired items have moved. */
  readonly unmovedIndexes: ReadonlySet<number>;
}

interface ListItem {
  readonly index: number;
  readonly value: Json;
  readonly identity: string | undefined;
  partner?: ListItem;
}

/** Limits the two searches whose time grows quadratically: the edit script, and `pairUnknown`. */
const MAX_EDITS = 200;

export function pairItems(before: readonly Json[], after: readonly Json[]): Pairing {
  const shortest = Math.min(before.length, after.length);
  // Equal items at the start and at the end pair by their place.
  let [head, tail] = [0, 0];
  while (head < shortest && sameValue(before[head], after[head])) head++;
  while (head + tail < shortest && sameValue(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const middleOf = (list: readonly Json[]): ListItem[] =>
    list
      .slice(head, list.length - tail)
      .map((value, offset) => ({ index: head + offset, value, identity: identityOf(value) }));
  const [oldItems, newItems] = [middleOf(before), middleOf(after)];

  forEachGroup(oldItems, newItems, item => item.identity, pairSameIdentity);
  const hasNoIdentity = (item: ListItem): boolean => item.identity === undefined;
  pairEqualContent(oldItems.filter(hasNoIdentity), newItems.filter(hasNoIdentity));
  pairEdited(oldItems, newItems);
  pairUnknown(oldItems, newItems);
  const unmovedInMiddle = longestInOrder(newItems);

  const partners = after.map((_, index) => {
    if (index < head) return index;
    return index < after.length - tail ? newItems[index - head]?.partner?.index : index + before.length - after.length;
  });
  return {
    partners,
    unmovedIndexes: new Set(
      [...after.keys()].filter(index => index < head || index >= after.length - tail || unmovedInMiddle.has(index)),
    ),
  };
}

/** Pairs items of the same identity in their order, unless that would show an insertion, removal or swap as edits. */
function pairSameIdentity(oldItems: readonly ListItem[], newItems: readonly ListItem[]): void {
  if (oldItems.length > 1 || newItems.length > 1) {
    forEachGroup(
      oldItems,
      newItems,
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
  pairInOrder(oldItems, newItems);
}

/** Pairs equal items, first by the shortest edit script, so that duplicates that stay in order are paired. */
function pairEqualContent(oldItems: readonly ListItem[], newItems: readonly ListItem[]): void {
  if (oldItems.length === 0 || newItems.length === 0) return;
  const content = new Map([...oldItems, ...newItems].map(item => [item, encodeJson(item.value)]));
  const script = diffArrays(
    oldItems.map(item => content.get(item)),
    newItems.map(item => content.get(item)),
    { maxEditLength: MAX_EDITS },
  );
  let [oldPosition, newPosition] = [0, 0];
  for (const { added, removed, count } of script ?? []) {
    if (!added && !removed) {
      pairInOrder(oldItems.slice(oldPosition, oldPosition + count), newItems.slice(newPosition, newPosition + count));
    }
    if (!added) oldPosition += count;
    if (!removed) newPosition += count;
  }
  forEachGroup(oldItems, newItems, item => content.get(item), pairInOrder);
}

/** An item with an unknown part may turn out to be an old item, so that old item is not reported as removed. */
function pairUnknown(oldItems: readonly ListItem[], newItems: readonly ListItem[]): void {
  const candidates = unpaired(oldItems).slice(0, MAX_EDITS);
  for (const newItem of unpaired(newItems).filter(({ value }) => holdsUnknown(value))) {
    const oldItem = candidates.find(({ partner, value }) => !partner && mayEqual(value, newItem.value));
    if (oldItem) pair(oldItem, newItem);
  }
}

function mayEqual(before: Json | undefined, after: Json | undefined): boolean {
  if (after === UNKNOWN) return before !== undefined;
  if (!holdsUnknown(after)) return sameValue(before, after);
  const children = childrenOf(after);
  return (
    children.length === childrenOf(before).length &&
    children.every(([step, child]) => mayEqual(childOf(before, step), child))
  );
}

/** An unpaired old and new item without an identity may be one edited item, if they lie between the same neighbours. */
function pairEdited(oldItems: readonly ListItem[], newItems: readonly ListItem[]): void {
  const unmoved = longestInOrder(newItems);
  const sections = new Map<ListItem, number>();
  for (const items of [oldItems, newItems]) {
    let section = 0;
    for (const item of items) {
      if (item.partner && unmoved.has(items === newItems ? item.index : item.partner.index)) section++;
      else if (item.identity === undefined) sections.set(item, section);
    }
  }
  forEachGroup(
    oldItems,
    newItems,
    item => sections.get(item),
    (removed, added) => {
      for (const [oldItem, newItem] of editedPairs(removed, added)) pair(oldItem, newItem);
    },
  );
}

/** Visits the unpaired items that share a key, wherever both lists have some. */
function forEachGroup(
  oldItems: readonly ListItem[],
  newItems: readonly ListItem[],
  keyOf: (item: ListItem) => unknown,
  visit: (oldItems: readonly ListItem[], newItems: readonly ListItem[]) => void,
): void {
  const oldGroups = groupBy(unpaired(oldItems), keyOf);
  for (const [key, newGroup] of groupBy(unpaired(newItems), keyOf)) {
    const oldGroup = oldGroups.get(key);
    if (key !== undefined && oldGroup) visit(oldGroup, newGroup);
  }
}

function pairInOrder(oldItems: readonly ListItem[], newItems: readonly ListItem[]): void {
  const unpairedOldItems = unpaired(oldItems);
  for (const [position, newItem] of unpaired(newItems).entries()) {
    const oldItem = unpairedOldItems[position];
    if (oldItem) pair(oldItem, newItem);
  }
}

function pair(oldItem: ListItem, newItem: ListItem): void {
  oldItem.partner = newItem;
  newItem.partner = oldItem;
}

function unpaired(items: readonly ListItem[]): ListItem[] {
  return items.filter(item => !item.partner);
}

/** The indexes of the longest subsequence of new items whose old indexes ascend, found by patience sorting. */
function longestInOrder(newItems: readonly ListItem[]): Set<number> {
  interface Subsequence {
    readonly index: number;
    readonly oldIndex: number;
    readonly previous: Subsequence | undefined;
  }
  // For each length, the subsequence so far that ends in the lowest old index.
  const bestByLength: Subsequence[] = [];
  for (const { index, partner } of newItems) {
    if (!partner) continue;
    const length = countLeading(bestByLength, ({ oldIndex }) => oldIndex < partner.index);
    bestByLength[length] = { index, oldIndex: partner.index, previous: bestByLength[length - 1] };
  }
  const unmoved = new Set<number>();
  for (let last = bestByLength.at(-1); last; last = last.previous) unmoved.add(last.index);
  return unmoved;
}
