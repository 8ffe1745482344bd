import { cached, perObject } from '../../base/collections';
import { isList, isObject, sameValue, type Json, type Path } from '../../base/json';
import type { ChartContent } from '../load/chart';
import type { ValueReads } from '../templates/reads/value-reads';
import { defaultsOf } from '../values/coalesce';
import { defaultAt, keyPathsOf, type ChartChange, type ChartReads } from './chart-change';

/** Keys so common that sharing one says little. */
const COMMON_KEYS = new Set(['enabled', 'create', 'name', 'type', 'port', 'path', 'value', 'key']);
/** The score of the same uncommon key, or of the same distinctive default. A guess needs at least that much. */
const STRONG_CLUE_SCORE = 1.5;
const SHARED_STEM_SCORE = 1;
const COMMON_DEFAULT_SCORE = 0.5;
/** The score of two paths that have all their words in common. */
const ALL_WORDS_SCORE = 2;
const MIN_STEM_LENGTH = 4;

/** For a path that the new chart no longer reads, guesses the path that it reads instead. */
export function renameFinder({ before, after }: ChartChange, reads: ChartReads): (path: Path) => Path | undefined {
  const oldPaths = new Set(pathsOf(before, reads.before?.()).map(path => path.join('.')));
  // Globals are set at the top, whichever subchart reads them.
  const newPaths = pathsOf(after, reads.after()).filter(
    path => !oldPaths.has(path.join('.')) && path.lastIndexOf('global') <= 0,
  );
  const likeliestNewPath = (oldPath: Path): Path | undefined => {
    const oldDefault = defaultAt(before, oldPath);
    let best: { readonly path: Path; readonly score: number } | undefined;
    for (const path of newPaths) {
      const newDefault = defaultAt(after, path);
      if (oldDefault != null && newDefault != null && isObject(oldDefault) !== isObject(newDefault)) continue;
      const score = similarity(oldPath, path) + defaultsScore(oldDefault, newDefault);
      if (score >= STRONG_CLUE_SCORE && score > (best?.score ?? 0)) best = { path, score };
    }
    return best?.path;
  };
  const guesses = new Map<string, Path | undefined>();
  return path => {
    // The keys under a map move with it, so each ancestor that the old chart knows is tried too.
    for (let length = path.length; length > 0; length--) {
      const oldPath = path.slice(0, length);
      const guess =
        oldPaths.has(oldPath.join('.')) || length === 1
          ? cached(guesses, JSON.stringify(oldPath), () => likeliestNewPath(oldPath))
          : undefined;
      if (guess) return [...guess, ...path.slice(length)];
    }
    return undefined;
  };
}

/** The paths that a chart's defaults have or its templates name. */
function pathsOf(chart: ChartContent | undefined, reads: ValueReads | undefined): Path[] {
  if (!chart || !reads) return [];
  const keys = keyPathsOf(defaultsOf(chart));
  return [...keys, ...reads.namedPaths(), ...keys.flatMap(path => onlyItemPaths(defaultAt(chart, path), path))];
}

/** When a chart turns one map into a list of them, the map's keys move into the default list's only item. */
function onlyItemPaths(value: Json | undefined, path: Path): Path[] {
  const [item, ...others] = isList(value) ? value : [];
  return isObject(item) && others.length === 0 ? keyPathsOf(item, [...path, 0]) : [];
}

function similarity(oldPath: Path, newPath: Path): number {
  const [key, newKey] = [String(oldPath.at(-1)).toLowerCase(), String(newPath.at(-1)).toLowerCase()];
  const [oldWords, newWords] = [wordsIn(oldPath), wordsIn(newPath)];
  const sharedWordCount = [...oldWords].filter(word => newWords.has(word)).length;
  const sameKeyScore = key === newKey && !COMMON_KEYS.has(key) ? STRONG_CLUE_SCORE : 0;
  // Two keys of one map may share a stem, as `hosts` and `hostname` do.
  const sharedStemScore =
    sameValue(oldPath.slice(0, -1), newPath.slice(0, -1)) &&
    key.length >= MIN_STEM_LENGTH &&
    newKey.includes(key.replace(/s$/, ''))
      ? SHARED_STEM_SCORE
      : 0;
  const wordOverlap = sharedWordCount / (oldWords.size + newWords.size - sharedWordCount);
  return sameKeyScore + sharedStemScore + ALL_WORDS_SCORE * wordOverlap;
}

/** The words of a path. `podAnnotations` and `pod.annotation` have the same words, and `node-exporter` is one word. */
const wordsIn = perObject(
  (path: Path): ReadonlySet<string> =>
    new Set(
      path
        .join(' ')
        .replace(/([a-z\d])([A-Z])/g, '$1 $2')
        .toLowerCase()
        .split(/[^a-z\d-]+/)
        .map(word => word.replace(/s$/, '')),
    ),
);

function defaultsScore(oldDefault: Json | undefined, newDefault: Json | undefined): number {
  if (isObject(oldDefault) && isObject(newDefault) && Object.keys(oldDefault).length > 1) {
    return Object.keys(oldDefault).every(key => Object.hasOwn(newDefault, key)) ? STRONG_CLUE_SCORE : 0;
  }
  if (oldDefault === undefined || !sameValue(oldDefault, newDefault)) return 0;
  // An empty text or a one-digit number is the default of many keys.
  const isDistinctive =
    (typeof oldDefault === 'string' && oldDefault !== '') || (typeof oldDefault === 'number' && oldDefault > 9);
  return isDistinctive ? STRONG_CLUE_SCORE : COMMON_DEFAULT_SCORE;
}
