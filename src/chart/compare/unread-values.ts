import { once, uniqueBy } from '../../base/collections';
import { isList, leavesOf, sameValue, startsWith, valueAt, type Json, type Path } from '../../base/json';
import { isTruthy } from '../templates/reads/template-value';
import { Reach } from '../templates/reads/key-tree';
import type { ValueReads } from '../templates/reads/value-reads';
import { defaultAt, settingsOf, type ChartChange, type ChartReads, type ValueIssue } from './chart-change';
import { nearestKeyFinder } from './nearest-key';
import { renameFinder } from './renamed-to';

/** An MD5, SHA-1 or SHA-256 in hex. People pass a chart's checksum as a value, so that an edit plans an upgrade. */
const CHECKSUM = /^(?:[\da-f]{32}|[\da-f]{40}|[\da-f]{64})$/;

/** The values that the new chart does not read: orphaned if the old one did, and else unused. */
export function unreadValues(change: ChartChange, reads: ChartReads): ValueIssue[] {
  const isChanged = (path: Path, value: Json): boolean => !sameValue(value, valueAt(change.oldValues, path));
  const candidates = settingsOf(change.values)
    .filter(([path, value]) => reads.before !== undefined || isChanged(path, value))
    .filter(([path, value]) => !sameValue(value, defaultAt(change.after, path)))
    // A list that the chart reads can still have items with keys that the chart does not read.
    .flatMap(([path, value]): [Path, Json][] =>
      isList(value) && reads.after().reach(path) > Reach.switchedOff ? leavesOf(value, path) : [[path, value]],
    );

  const lazyRenameFinder = once(() => renameFinder(change, reads));
  const orphans: ValueIssue[] = [];
  const unusedPaths: Path[] = [];
  for (const [path, value] of candidates) {
    const isOldDefault = sameValue(value, defaultAt(change.before, path));
    if (isOrphaned(path, value, reads)) {
      const newPath = lazyRenameFinder()(path);
      const newDefault = newPath && defaultAt(change.after, newPath);
      // A null, or a copy of the old default, loses something only if the new key has another default.
      const matters = (value !== null && !isOldDefault) || !sameValue(value, newDefault ?? value);
      if (matters) orphans.push({ kind: 'orphaned', path, renamedTo: newPath });
    } else if (value !== null && !isOldDefault && isChanged(path, value) && reads.after().reach(path) === Reach.never) {
      unusedPaths.push(path);
    }
  }
  return unusedPaths.length > 0 ? [...orphans, ...unusedKeys(unusedPaths, orphans, change, reads.after())] : orphans;
}

function isOrphaned(path: Path, value: Json, { before, after }: ChartReads): boolean {
  if (!before) return false;
  const reach = after().reach(path);
  if (reach > Reach.switchedOff) return false;
  const wasRead =
    reach === Reach.never
      ? before().quickReach(path) >= Reach.possible || before().exactReach(path) >= Reach.possible
      : // The chart still has the key, behind a switch that is new or whose default has flipped.
        isTruthy(value) && before().quickReach(path) === Reach.certain && after().exactReach(path) === reach;
  return wasRead && !before().readsEverythingAround(path);
}

/** Reports each unused leaf at the outermost key of its path that nothing reads. */
function unusedKeys(
  leaves: readonly Path[],
  orphans: readonly ValueIssue[],
  change: ChartChange,
  reads: ValueReads,
): ValueIssue[] {
  const isUnused = (path: Path): boolean =>
    reads.reach(path) === Reach.never && !orphans.some(orphan => startsWith(orphan.path, path));
  const outermostUnusedKey = (leaf: Path): Path =>
    leaf.map((_, last) => leaf.slice(0, last + 1)).find(isUnused) ?? leaf;
  const nearestTo = nearestKeyFinder(change.after, reads);
  return uniqueBy(leaves, leaf => JSON.stringify(outermostUnusedKey(leaf))).flatMap((leaf): ValueIssue[] => {
    const path = outermostUnusedKey(leaf);
    const nearest = nearestTo(path, leaf);
    const value = valueAt(change.values, path);
    const isIntended = (typeof value === 'string' && CHECKSUM.test(value)) || switchesOnParent(path, change, reads);
    return isIntended && !nearest ? [] : [{ kind: 'unused', path, nearest }];
  });
}

/** Whether an unread key still has an effect: it makes a map non-empty that is tested, as in `if .Values.tls`. */
function switchesOnParent(path: Path, { after, values }: ChartChange, reads: ValueReads): boolean {
  return path.some((_, length) => {
    const parent = path.slice(0, length);
    if (length === 0 || !reads.isTested(parent) || isTruthy(defaultAt(after, parent) ?? null)) return false;
    const leaves = leavesOf(valueAt(values, parent), parent);
    return leaves.every(([leaf]) => reads.reach(leaf) === Reach.never);
  });
}
