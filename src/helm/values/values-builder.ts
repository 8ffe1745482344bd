import { isList, isObject, type Json, type JsonObject, type Path } from '../../base/json';
import type { Input } from '../inputs';
import { SetError, type Assignment } from './set-parser';
import { entriesOf, put, UNKNOWN, type MutableObject } from './tree';

/** An index past the end of a list fills the gap with nulls. This limits their total number. */
const MAX_PADDING = 1_000_000;

/** A value and the input that set it. It is split into child nodes only when a later input writes inside it. */
interface ValueNode {
  readonly value: Json;
  readonly input: Input | undefined;
  entries?: Map<string, ValueNode>;
  items?: ValueNode[];
}

/** Builds a release's values by applying its inputs one at a time. It never changes the trees that it is given. */
export class ValuesBuilder {
  /** The inputs so far that have unknown keys, and so may have set or replaced anything. */
  readonly opaqueInputs = new Set<Input>();
  private readonly root: ValueNode = { value: {}, input: undefined };
  private paddedItemCount = 0;

  /** Merges maps key by key. Any other value, including `null`, replaces the earlier value. */
  merge(values: JsonObject, input: Input | undefined, target = this.root): void {
    const entries = entriesIn(target);
    for (const [key, value] of entriesOf(values)) {
      const existingNode = entries.get(key);
      if (isObject(value)) this.noteWriteInside(existingNode);
      if (existingNode && isObject(existingNode.value) && isObject(value)) this.merge(value, input, existingNode);
      else entries.set(key, { value, input });
    }
  }

  replace(key: string, value: Json, input: Input): void {
    entriesIn(this.root).set(key, { value, input });
  }

  /** @throws SetError where Helm would refuse. */
  assign(assignment: Assignment, input: Input): void {
    this.assignKey(this.root, 0, assignment, input);
  }

  finish(): JsonObject {
    return valueOf(this.root) as JsonObject;
  }

  inputAt(path: Path): Input | undefined {
    let node: ValueNode | undefined = this.root;
    for (const step of path) {
      if (!node?.entries && !node?.items) break;
      node = typeof step === 'number' ? node.items?.[step] : node.entries?.get(step);
    }
    return node?.input;
  }

  private assignKey(map: ValueNode, depth: number, assignment: Assignment, input: Input): void {
    const { path, value, endsEarly } = assignment;
    const entries = entriesIn(map);
    const key = String(path[depth]);
    const store = (node: ValueNode): void => {
      if (key !== '') entries.set(key, node);
    };
    const next = path[depth + 1];
    if (next === undefined) {
      if (value !== undefined) store({ value, input });
      return;
    }
    this.noteWriteInside(entries.get(key));
    const child = this.container(entries.get(key), next, input);
    if (!child) return;
    if (typeof next === 'number') this.assignIndex(child, depth + 1, assignment, input);
    else this.assignKey(child, depth + 1, assignment, input);
    if (child.entries?.size !== 0) store(child);
    else if (!endsEarly) throw new SetError('a key has no value');
  }

  private assignIndex(list: ValueNode, depth: number, assignment: Assignment, input: Input): void {
    const { path, value, endsEarly } = assignment;
    const items = (list.items ??= (list.value as readonly Json[]).map(item => ({ value: item, input: list.input })));
    const index = Number(path[depth]);
    const next = path[depth + 1];
    if (next === undefined) {
      if (value !== undefined) this.storeItem(items, index, { value, input });
      return;
    }
    const existingNode = items[index];
    this.noteWriteInside(existingNode);
    // If the name goes on with a key, Helm overwrites an item that is not a map. If it goes on with an index, Helm
    // overwrites only a null.
    const overwrites = typeof next === 'string' ? !isObject(existingNode?.value) : existingNode?.value === null;
    const child = this.container(overwrites ? undefined : existingNode, next, input);
    if (!child) return;
    if (typeof next === 'number') this.assignIndex(child, depth + 1, assignment, input);
    else this.assignKey(child, depth + 1, assignment, input);
    if (!endsEarly || (existingNode && typeof next === 'string')) this.storeItem(items, index, child);
  }

  /** A document's unknown value may be a map or a list. Once an input writes inside it, its other keys are unknown. */
  private noteWriteInside(node: ValueNode | undefined): void {
    if (node?.value === UNKNOWN && node.input?.argument === 'values' && node.input.unknown) {
      this.opaqueInputs.add(node.input);
    }
  }

  /** The map or list that the next step goes into. `undefined` inside an unknown value, which stays unknown. */
  private container(existingNode: ValueNode | undefined, next: string | number, input: Input): ValueNode | undefined {
    const wantsList = typeof next === 'number';
    if (existingNode && (wantsList ? isList(existingNode.value) : isObject(existingNode.value))) return existingNode;
    if (!existingNode || this.opaqueInputs.size > 0) return { value: wantsList ? [] : {}, input };
    if (existingNode.value === UNKNOWN) return undefined;
    throw new SetError(
      wantsList ? 'the name indexes a value that is not a list' : 'the name leads into a value that is not a map',
    );
  }

  private storeItem(items: ValueNode[], index: number, node: ValueNode): void {
    this.paddedItemCount += Math.max(0, index - items.length);
    if (this.paddedItemCount > MAX_PADDING) throw new SetError('its indexes pad lists with more than a million nulls');
    const filler: ValueNode = { value: this.opaqueInputs.size > 0 ? UNKNOWN : null, input: node.input };
    while (items.length < index) items.push(filler);
    items[index] = node;
  }
}

function entriesIn(map: ValueNode): Map<string, ValueNode> {
  return (map.entries ??= new Map(
    entriesOf(map.value as JsonObject).map(([key, value]) => [key, { value, input: map.input }]),
  ));
}

function valueOf({ value, entries, items }: ValueNode): Json {
  if (!entries) return items?.map(valueOf) ?? value;
  const map: MutableObject = {};
  for (const [key, node] of entries) put(map, key, valueOf(node));
  return map;
}
