import { distance } from 'fastest-levenshtein';
import { once } from '../../base/collections';
import { startsWith, type Path } from '../../base/json';
import type { ChartContent } from '../load/chart';
import { Reach } from '../templates/reads/key-tree';
import type { ValueReads } from '../templates/reads/value-reads';
import { defaultsOf } from '../values/coalesce';
import { keyPathsOf } from './chart-change';

/** How unlike two names may be, as a share of the longer one. */
const MAX_DIFFERENCE = 0.45;
/** A shorter name is not near another just because the other contains it. */
const MIN_CONTAINED_LENGTH = 4;
/** The cost of a key being nested one level deeper or higher, on the scale of `MAX_DIFFERENCE`. */
const COST_PER_LEVEL = 0.2;

/**
 * For a key that nothing reads, finds the one that was likely meant: a similar name in the same map, or the same name
 * at another level. `leaf` is a value below the key, or the key itself.
 */
export function nearestKeyFinder(chart: ChartContent, reads: ValueReads): (key: Path, leaf: Path) => Path | undefined {
  const knownPaths = once(() => [...keyPathsOf(defaultsOf(chart)), ...reads.namedPaths()]);
  return (key, leaf) => {
    const [parent, name] = [key.slice(0, -1), String(key.at(-1))];
    const siblings = [
      ...reads.namesUnder(parent),
      ...knownPaths().flatMap(path =>
        path.length === key.length && startsWith(path, parent) ? String(path.at(-1)) : [],
      ),
    ];
    const candidates = [
      ...siblings.map(sibling => ({ path: [...parent, sibling], cost: difference(name, sibling) })),
      ...knownPaths()
        .filter(path => path.at(-1) === name || path.at(-1) === leaf.at(-1))
        .map(path => ({ path, cost: COST_PER_LEVEL * levelsApart(path, path.at(-1) === name ? key : leaf) })),
    ];
    return candidates
      .filter(({ cost }) => cost <= MAX_DIFFERENCE)
      .sort((left, right) => left.cost - right.cost)
      .find(({ path }) => reads.reach(path) > Reach.never)?.path;
  };
}

/**
 * How unlike two names are, from 0, as for `pullpolicy` and `pullPolicy`, to 1. A name that contains the other, as
 * `replicaCount` contains `replica`, counts as near.
 */
function difference(typo: string, name: string): number {
  const [left = '', right = ''] = [typo, name].map(text => text.toLowerCase().replace(/[-_.]/g, '').replace(/s$/, ''));
  const [shorter, longer] = left.length < right.length ? [left, right] : [right, left];
  const isSwap =
    left.length === right.length && distance(left, right) === 2 && sortedLetters(left) === sortedLetters(right);
  const share = (isSwap ? 1 : distance(left, right)) / Math.max(1, longer.length);
  return shorter.length >= MIN_CONTAINED_LENGTH && longer.includes(shorter) ? share * MAX_DIFFERENCE : share;
}

const sortedLetters = (text: string): string => text.split('').sort().join('');

/** How many keys one path has to gain or lose to become the other. `Infinity` if that is not enough. */
function levelsApart(left: Path, right: Path): number {
  const [shorter, longer] = left.length < right.length ? [left, right] : [right, left];
  const matchedSteps = longer.reduce<number>((count, step) => count + Number(step === shorter[count]), 0);
  return matchedSteps === shorter.length ? longer.length - matchedSteps : Infinity;
}
