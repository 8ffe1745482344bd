import { childOf, childrenOf, type Json, type Path, type Step } from '../../../base/json';
import { templateTextsIn } from '../templates';

/** How sure it is that a render gets to a piece of a template, or to a use of a value. Higher is surer. */
export const Reach = {
  never: 0,
  /** The code runs only with other values, since it is behind a condition that is false. */
  switchedOff: 1,
  possible: 2,
  certain: 3,
} as const;
export type Reach = (typeof Reach)[keyof typeof Reach];

export const maxReach = (left: Reach, right: Reach): Reach => (left > right ? left : right);
export const minReach = (left: Reach, right: Reach): Reach => (left < right ? left : right);

export type KeyUse = 'tested' | 'readWhole' | 'passedToUnknownCode';

/** A key of `.Values` that a template names, or `.Values` itself. */
export class KeyNode {
  readonly children = new Map<string, KeyNode>();
  /** Stands for every child at once: the items of a `range`, a list index, or a key that is computed. */
  wildcard: KeyNode | undefined;
  /** How surely the key is tested for being set, empty or of some type, which does not read the keys below it. */
  tested: Reach = Reach.never;
  /** How surely the key is printed or passed on, with all that is below it. */
  readWhole: Reach = Reach.never;
  /** Set if switched-off code passes this `.Values`, inside a whole context, to code that cannot be followed. */
  passedToUnknownCode: Reach = Reach.never;
  /** How surely the key, or a key below it, is used in one of those three ways. */
  usedAtOrBelow: Reach = Reach.never;
  /** Whether a template writes to the key, so that the release's values no longer tell what it holds. */
  isOverwritten = false;
  /** The values that templates use when the key is empty, as with `default`. `undefined` stands for an unknown one. */
  readonly fallbacks = new Set<Json | undefined>();
  private templateStrings: readonly string[] | undefined;

  constructor(
    private readonly parent: KeyNode | undefined,
    /** `undefined` for `.Values` itself, and for a wildcard. */
    private readonly name: string | undefined,
    /** The release's values at this key. There are several below a wildcard. */
    private readonly values: readonly Json[],
  ) {}

  /** The strings at or below this key that `tpl` would run. */
  templates(): readonly string[] {
    return (this.templateStrings ??= this.values.flatMap(templateTextsIn));
  }

  child(name: string): KeyNode {
    let child = this.children.get(name);
    if (!child) {
      const values = this.values.map(value => childOf(value, name)).filter(value => value !== undefined);
      this.children.set(name, (child = new KeyNode(this, name, values)));
    }
    return child;
  }

  at(path: readonly string[]): KeyNode {
    return path.reduce<KeyNode>((node, name) => node.child(name), this);
  }

  anyChild(): KeyNode {
    return (this.wildcard ??= new KeyNode(
      this,
      undefined,
      this.values.flatMap(childrenOf).map(([, value]) => value ?? null),
    ));
  }

  mark(use: KeyUse, reach: Reach): void {
    this[use] = maxReach(this[use], reach);
    this.markUsed(reach);
  }

  private markUsed(reach: Reach): void {
    if (this.usedAtOrBelow >= reach) return;
    this.usedAtOrBelow = reach;
    this.parent?.markUsed(reach);
  }

  /** Whether the two may be the same key, or one may lie below the other. */
  overlaps(other: KeyNode): boolean {
    const otherNames = other.pathNames();
    return this.pathNames().every((name, depth) => name === undefined || name === (otherNames[depth] ?? name));
  }

  /** The path of this key. All charts of a release share `global`, so the path starts anew there. */
  private pathNames(): (string | undefined)[] {
    if (!this.parent) return [];
    return this.name === 'global' ? [this.name] : [...this.parent.pathNames(), this.name];
  }

  /** For each prefix of a path below this key, starting with the empty one, the nodes that match the prefix. */
  nodesAlong(path: Path): KeyNode[][] {
    let nodes: KeyNode[] = [this];
    return [nodes, ...path.map(step => (nodes = nodes.flatMap(node => node.childrenMatching(step))))];
  }

  private childrenMatching(step: Step): KeyNode[] {
    return [this.children.get(String(step)), this.wildcard].filter(node => node !== undefined);
  }

  /** Every path below this one that is named without a wildcard. */
  namedPaths(path: Path = []): Path[] {
    return [...this.children].flatMap(([name, child]) => [[...path, name], ...child.namedPaths([...path, name])]);
  }
}
