import { childOf, childrenOf, type Json, type Path } from '../../base/json';

/** A tree shaped like a value, with `true` where it is unknown or sensitive. `[]`, `{}` and `[false]` mark nothing. */
export type Marks = Json | undefined;

/** The marks under a path: `true` when the path itself or an ancestor is marked. */
export function marksAt(marks: Marks, path: Path): Marks {
  let node = marks;
  for (const step of path) {
    if (node === true) break;
    node = childOf(node, step);
  }
  return node;
}

/** Whether the whole value at the path is marked. */
export function isMarked(marks: Marks, path: Path): boolean {
  return marksAt(marks, path) === true;
}

/** Whether the value at the path, or any part of it, is marked. */
export function hasMark(marks: Marks, path: Path = []): boolean {
  return holdsMark(marksAt(marks, path));
}

function holdsMark(marks: Marks): boolean {
  return typeof marks === 'object' && marks !== null ? Object.values(marks).some(holdsMark) : marks === true;
}

/** The outermost marked paths at or under a path. */
export function markedPaths(marks: Marks, path: Path = []): Path[] {
  const found: Path[] = [];
  const visit = (node: Marks, here: Path): void => {
    if (node === true) found.push(here);
    else for (const [step, child] of childrenOf(node)) if (child) visit(child, [...here, step]);
  };
  visit(marksAt(marks, path), path);
  return found;
}
