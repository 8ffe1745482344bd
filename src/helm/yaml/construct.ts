import {
  CHOMPING_MODE,
  COLLECTION_STYLE,
  EVENT_ID,
  getScalarValue,
  SCALAR_STYLE,
  type AliasEvent,
  type Event,
  type MappingEvent,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import { isList, isObject, leavesOf, type Json, type Path, type Step } from '../../base/json';
import { entriesOf, MAX_DEPTH, put, type MutableObject } from '../values/tree';
import { YamlError } from './fault';
import { keyText, plainValue, type Scalar } from './scalars';

const MAX_ALIASED_WEIGHT = 1_000_000;
/** Each run of this many characters in a string counts as one more value toward `MAX_ALIASED_WEIGHT`. */
const CHARACTERS_PER_VALUE = 64;
/** How far before a key its `?` is looked for. */
const MAX_QUESTION_MARK_DISTANCE = 80;
const UP_TO_COLON = /["']?(?:\s|#.*\n)*:/y;
const TYPEOF_BY_TAG = new Map([
  ['!!int', 'number'],
  ['!!float', 'number'],
  ['!!bool', 'boolean'],
  ['!!null', 'object'],
]);

/** How a document is written, which its parsed value no longer shows. */
export interface YamlDetails {
  /** The paths of the nodes that an alias refers to. */
  readonly aliasedPaths: Path[];
  /** The written text of each number that JavaScript prints differently, such as `1.10`, by its path as JSON. */
  readonly writtenNumbers: Map<string, string>;
  /** If given, collects every scalar that is no key, including those that a repeated key overwrites. */
  readonly writtenScalars?: WrittenScalar[];
}

/** A scalar and its place, without quotes. `document` may be indented differently from the text that was read. */
export interface WrittenScalar {
  readonly path: Path;
  readonly value: Json;
  readonly document: string;
  readonly start: number;
  readonly end: number;
}

export interface YamlDocument {
  readonly value: Json;
  /** Whether a key is set twice, so that the text holds more than the value. */
  readonly hasRepeatedKey?: true;
}

interface Anchor {
  readonly value: Json;
  readonly path: Path;
  /** The number of nodes in the value. Helm refuses a document that consists almost wholly of aliased nodes. */
  readonly nodeCount: number;
  /** The size that counts toward `MAX_ALIASED_WEIGHT`: the number of nodes, with a long string counted as several. */
  readonly weight: number;
  /** How many levels the value nests. */
  readonly height: number;
}

/** Builds the first document as Helm does. js-yaml's own constructor differs in merge keys, tags and key types. */
export function construct(text: string, events: readonly Event[], details?: YamlDetails): YamlDocument {
  return new ValueConstructor(text, events, details).document();
}

class ValueConstructor {
  private readonly anchors = new Map<string, Anchor>();
  private readonly hasTabs: boolean;
  private readonly path: Step[] = [];
  /** Event 0 opens the document. */
  private nextEvent = 1;
  /** Where an error is reported: the start of the node that was read last. */
  private offset = 0;
  /** The offset at which the last scalar ended. `undefined` if a flow collection has closed since then. */
  private scalarEnd: number | undefined = 0;
  private firstInfinityOffset: number | undefined;
  private hasRepeatedKey = false;
  private flowDepth = 0;
  private greatestDepth = 0;
  private nodeCount = 0;
  private aliasedNodeCount = 0;
  private weight = 0;
  private aliasedWeight = 0;

  constructor(
    private readonly text: string,
    private readonly events: readonly Event[],
    private readonly details: YamlDetails | undefined,
  ) {
    this.hasTabs = text.includes('\t');
  }

  document(): YamlDocument {
    const value = this.node(0);
    // Helm converts the YAML to JSON, which has no infinity. An infinity that a repeated key overwrites does no harm.
    if (this.firstInfinityOffset !== undefined && leavesOf(value).some(([, leaf]) => isInfinite(leaf))) {
      throw new YamlError('a number is infinite or not a number', this.firstInfinityOffset);
    }
    return this.hasRepeatedKey ? { value, hasRepeatedKey: true } : { value };
  }

  private node(depth: number): Json {
    const event = this.events[this.nextEvent++];
    if (event?.type === EVENT_ID.ALIAS) return this.alias(event, depth);
    if (event?.type !== EVENT_ID.SCALAR && event?.type !== EVENT_ID.MAPPING && event?.type !== EVENT_ID.SEQUENCE) {
      return null;
    }
    if (event.anchorStart < 0) return this.content(event, depth);
    const name = this.anchorName(event);
    const { nodeCount, weight, greatestDepth } = this;
    this.anchors.delete(name);
    this.greatestDepth = depth;
    const value = this.content(event, depth);
    this.anchors.set(name, {
      value,
      path: [...this.path],
      nodeCount: this.nodeCount - nodeCount,
      weight: this.weight - weight,
      height: this.greatestDepth - depth,
    });
    this.greatestDepth = Math.max(this.greatestDepth, greatestDepth);
    return value;
  }

  private content(event: ScalarEvent | MappingEvent | SequenceEvent, depth: number): Json {
    this.nodeCount++;
    this.weight++;
    if (event.type === EVENT_ID.SCALAR) {
      const value = this.scalar(event);
      if (isInfinite(value)) this.firstInfinityOffset ??= this.offset;
      if (this.details && typeof value === 'number' && this.scalarText(event) !== String(value)) {
        this.details.writtenNumbers.set(JSON.stringify(this.path), this.scalarText(event));
      }
      return value;
    }
    this.offset = event.start;
    this.recordDepth(depth + 1);
    const flowLevels = Number(event.style === COLLECTION_STYLE.FLOW);
    this.flowDepth += flowLevels;
    const value = event.type === EVENT_ID.MAPPING ? this.mapping(depth + 1) : this.sequence(depth + 1);
    this.flowDepth -= flowLevels;
    if (flowLevels) this.scalarEnd = undefined;
    this.nextEvent++;
    return value;
  }

  private child(step: Step, depth: number): Json {
    const event = this.events[this.nextEvent];
    this.path.push(step);
    const value = this.node(depth);
    if (this.details?.writtenScalars && event?.type === EVENT_ID.SCALAR && event.valueStart >= 0) {
      const { valueStart: start, valueEnd: end } = event;
      this.details.writtenScalars.push({ path: [...this.path], value, document: this.text, start, end });
    }
    this.path.pop();
    return value;
  }

  private sequence(depth: number): Json {
    const items: Json[] = [];
    while (this.events[this.nextEvent]?.type !== EVENT_ID.POP) items.push(this.child(items.length, depth));
    return items;
  }

  private mapping(depth: number): Json {
    const map: MutableObject = {};
    for (let event; (event = this.events[this.nextEvent])?.type !== EVENT_ID.POP;) {
      const key = this.node(depth);
      const writtenNumber =
        event?.type === EVENT_ID.SCALAR && typeof key === 'number' ? getScalarValue(this.text, event) : undefined;
      const name =
        isObject(key) || isList(key)
          ? undefined
          : keyText(key, writtenNumber ?? (typeof key === 'number' ? String(key) : ''));
      if (name === undefined) throw new YamlError('a key is null, a list or a map', this.offset);
      if (this.flowDepth > 0 && event?.type === EVENT_ID.SCALAR) this.checkFlowKey(event);
      if (name === '<<' && event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN) {
        this.mergeInto(map, depth);
      } else this.set(map, name, this.child(name, depth));
    }
    return map;
  }

  private set(map: MutableObject, key: string, value: Json): void {
    this.hasRepeatedKey ||= Object.hasOwn(map, key);
    put(map, key, value);
  }

  /** Helm wants a key and its colon on one line even between braces, unless a `?` comes before the key. */
  private checkFlowKey({ valueStart, valueEnd }: ScalarEvent): void {
    UP_TO_COLON.lastIndex = valueEnd;
    if (valueStart < 0 || !UP_TO_COLON.test(this.text)) return;
    const spansLines = this.text.slice(valueStart, UP_TO_COLON.lastIndex).includes('\n');
    if (
      spansLines &&
      !/\?\s+["']?$/.test(this.text.slice(Math.max(0, valueStart - MAX_QUESTION_MARK_DISTANCE), valueStart))
    ) {
      throw new YamlError('the syntax is invalid', valueStart);
    }
  }

  /** Unlike in the YAML specification, merged keys replace those written above the `<<`. */
  private mergeInto(map: MutableObject, depth: number): void {
    const { offset } = this;
    const isWrittenAsList = this.events[this.nextEvent]?.type === EVENT_ID.SEQUENCE;
    const merged = this.node(depth);
    for (const source of isWrittenAsList && isList(merged) ? merged.toReversed() : [merged]) {
      if (!isObject(source)) throw new YamlError('a merge key takes only maps', offset);
      for (const [key, value] of entriesOf(source)) this.set(map, key, value);
    }
  }

  private alias(event: AliasEvent, depth: number): Json {
    this.offset = event.anchorStart - 1;
    const anchor = this.anchors.get(this.anchorName(event));
    if (!anchor) throw new YamlError('an alias has no anchor before it', this.offset);
    this.recordDepth(depth + anchor.height);
    this.nodeCount += anchor.nodeCount + 1;
    this.aliasedNodeCount += anchor.nodeCount;
    this.weight += anchor.weight;
    this.aliasedWeight += anchor.weight;
    // These thresholds are those of go-yaml, which Helm uses.
    if (this.nodeCount > 1000 && this.aliasedNodeCount > 0.99 * this.nodeCount) {
      throw new YamlError('aliases make up nearly all of it', this.offset);
    }
    if (this.aliasedWeight > MAX_ALIASED_WEIGHT) {
      throw new YamlError('its aliases expand to more than a million values', this.offset);
    }
    if (this.details) this.noteAlias(anchor, this.details);
    return anchor.value;
  }

  private noteAlias({ path, value }: Anchor, { aliasedPaths, writtenNumbers }: YamlDetails): void {
    if (!aliasedPaths.includes(path)) aliasedPaths.push(path);
    for (const [inner] of writtenNumbers.size > 0 ? leavesOf(value) : []) {
      const written = writtenNumbers.get(JSON.stringify([...path, ...inner]));
      if (written !== undefined) writtenNumbers.set(JSON.stringify([...this.path, ...inner]), written);
    }
  }

  private anchorName({ anchorStart, anchorEnd }: Pick<AliasEvent, 'anchorStart' | 'anchorEnd'>): string {
    const name = this.text.slice(anchorStart, anchorEnd);
    if (!/^[\w-]+(?:$|[?:%@`])/.test(name)) throw new YamlError('the syntax is invalid', anchorStart);
    return name;
  }

  private recordDepth(depth: number): void {
    if (depth > MAX_DEPTH) throw new YamlError('it nests more than 100 levels deep', this.offset);
    this.greatestDepth = Math.max(this.greatestDepth, depth);
  }

  private scalar(event: ScalarEvent): Scalar {
    if (event.valueStart >= 0) this.checkScalar(event);
    const text = this.scalarText(event);
    this.weight += text.length / CHARACTERS_PER_VALUE;
    if (event.tagStart < 0) return event.style === SCALAR_STYLE.PLAIN ? plainValue(text) : text;
    const tag = this.text.slice(event.tagStart, event.tagEnd);
    if (tag === '!!binary') {
      const bytes = Buffer.from(text, 'base64');
      if (bytes.toString('base64') !== text.replace(/[\r\n]/g, '')) {
        throw new YamlError('a value does not fit its tag', event.tagStart);
      }
      return bytes.toString();
    }
    const type = TYPEOF_BY_TAG.get(tag);
    const value = type === undefined ? text : plainValue(text);
    if (typeof value !== (type ?? 'string')) throw new YamlError('a value does not fit its tag', event.tagStart);
    return value;
  }

  /** If a block scalar ends the text without a line end, js-yaml adds one and Helm does not. */
  private scalarText(event: ScalarEvent): string {
    const text = getScalarValue(this.text, event);
    const hasAddedLineEnd =
      event.style >= SCALAR_STYLE.LITERAL_BLOCK &&
      event.chomping !== CHOMPING_MODE.STRIP &&
      event.valueEnd === this.text.length &&
      !/[\r\n]/.test(this.text.slice(-1));
    return hasAddedLineEnd ? text.slice(0, -1) : text;
  }

  /** Refuses what YAML 1.2 allows and Helm does not. */
  private checkScalar({ valueStart, valueEnd, style, fast }: ScalarEvent): void {
    if (this.hasTabs && this.flowDepth === 0 && this.scalarEnd !== undefined) {
      const spaceStart = Math.max(0, this.scalarEnd - 1);
      const tab = this.text
        .slice(spaceStart, style >= SCALAR_STYLE.LITERAL_BLOCK ? valueStart - 1 : valueStart)
        .search(/\t(?<=\n\t|\n *- +\t)/);
      if (tab >= 0) throw new YamlError('a tab is used as indentation', spaceStart + tab);
    }
    this.offset = valueStart;
    this.scalarEnd = valueEnd;
    if (style === SCALAR_STYLE.PLAIN && this.flowDepth > 0) {
      const reservedOffset = this.text.slice(valueStart, valueEnd).search(/^:|(?<=.)\?/s);
      if (reservedOffset >= 0) throw new YamlError('the syntax is invalid', valueStart + reservedOffset);
    } else if (style === SCALAR_STYLE.DOUBLE_QUOTED && !fast) {
      for (const { 1: refusedEscape, index } of this.text
        .slice(valueStart, valueEnd)
        .matchAll(/\\(?:(\/|u[dD][89a-fA-F])|[^])/g)) {
        if (refusedEscape) throw new YamlError('an escape sequence is invalid', valueStart + index);
      }
    }
  }
}

function isInfinite(value: Json): boolean {
  return typeof value === 'number' && !Number.isFinite(value);
}
