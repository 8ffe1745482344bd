import type { Json, Path, Step } from '../../base/json';
import type { Provider } from '../provider';
import { MAX_DEPTH } from './tree';

export type SetProblem =
  | 'a key has no value'
  | 'a list index is not a number'
  | 'a list index is negative'
  | 'a list index is above 65536'
  | 'text follows a list index'
  | 'a list has no closing brace'
  | 'the name has more than 30 dots'
  | 'the name leads into a value that is not a map'
  | 'the name indexes a value that is not a list'
  | 'its type is not auto, string or literal'
  | SetLimit;

/** tfhelm's own limits. Helm might accept such an entry. */
export const SET_LIMITS = [
  'it nests more than 100 levels deep',
  'its indexes pad lists with more than a million nulls',
] as const;
type SetLimit = (typeof SET_LIMITS)[number];

export class SetError extends Error {
  constructor(readonly problem: SetProblem) {
    super(problem);
  }
}

/** One `name=value` of a line. */
export interface Assignment {
  readonly path: Path;
  /** Absent when the line ends inside the name, which Helm lets pass after a dot or an index. */
  readonly value?: Json;
  /** The line ends before a key has a value. Helm 3's parser then drops the list items that it made for the key. */
  readonly endsEarly: boolean;
}

/** A parsed line. If it has a problem, the assignments are those before it. */
export interface SetLine {
  readonly assignments: readonly Assignment[];
  readonly problem?: SetProblem;
  /** The part of the name that was read before the problem. */
  readonly unfinishedPath?: Path;
}

const MAX_INDEX = 65_536;
const MAX_DOTS = 30;

/**
 * Parses a line as `helm --set` does, or as `--set-string` does without `infersTypes`. Provider 2 uses Helm 3's parser.
 * Provider 3 uses Helm 2's, which has no limits and drops no list items.
 */
export function parseSetLine(line: string, infersTypes: boolean, provider: Provider): SetLine {
  const reader = new SetReader(line, infersTypes, provider.setParser === 'helm3');
  const assignments: Assignment[] = [];
  try {
    while (!reader.done) assignments.push(reader.assignment());
    return { assignments };
  } catch (error) {
    if (error instanceof SetError) {
      return { assignments, problem: error.problem, unfinishedPath: reader.path.slice(0, MAX_DEPTH) };
    }
    throw error;
  }
}

class SetReader {
  /** The name that is being read. */
  path: Step[] = [];
  private position = 0;

  constructor(
    private readonly line: string,
    private readonly infersTypes: boolean,
    private readonly isHelm3: boolean,
  ) {}

  get done(): boolean {
    return this.position >= this.line.length;
  }

  assignment(): Assignment {
    const path: Step[] = (this.path = []);
    for (let dots = 0; ;) {
      const key = this.readUntil('=[,.');
      path.push(key.text);
      if (key.stop === ',' || (key.stop === undefined && key.text !== '')) throw new SetError('a key has no value');
      if (this.isHelm3 && key.stop === '.' && ++dots > MAX_DOTS) throw new SetError('the name has more than 30 dots');
      const stop = key.stop === '[' ? this.indexes(path) : key.stop;
      if (path.length >= MAX_DEPTH) throw new SetError('it nests more than 100 levels deep');
      if (stop === undefined) return { path, endsEarly: this.isHelm3 };
      if (stop === '=') return { path, endsEarly: this.isHelm3 && this.done && key.stop === '=', value: this.value() };
    }
  }

  /** Reads the indexes after an opening bracket, such as `0][1]`, and gives the character that follows them. */
  private indexes(path: Step[]): string | undefined {
    for (;;) {
      const index = this.readUntil(']');
      if (index.stop === undefined || !/^[-+]?\d+$/.test(index.text)) {
        throw new SetError('a list index is not a number');
      }
      const number = Number(index.text) || 0;
      if (number < 0) throw new SetError('a list index is negative');
      if (this.isHelm3 && number > MAX_INDEX) throw new SetError('a list index is above 65536');
      path.push(number);
      const { text, stop } = this.readUntil('[.=');
      if (text !== '') throw new SetError('text follows a list index');
      if (stop !== '[') return stop;
    }
  }

  private value(): Json {
    if (this.line[this.position] !== '{') return this.scalar(this.readUntil(',').text);
    this.position++;
    const items: Json[] = [];
    for (;;) {
      const { text, stop } = this.readUntil(',}');
      if (stop === undefined) throw new SetError('a list has no closing brace');
      items.push(this.scalar(text));
      if (stop === '}') break;
    }
    if (this.line[this.position] === ',') this.position++;
    return items;
  }

  private scalar(text: string): Json {
    if (!this.infersTypes) return text;
    if (/^(?:true|false|null)$/iu.test(text)) return /^n/i.test(text) ? null : /^t/i.test(text);
    // Helm reads only what fits a 64-bit integer as a number, and keeps an unsigned one with a leading zero as text.
    if (!/^(?:0|[1-9]\d{0,18}|[-+]0*\d{1,19})$/.test(text)) return text;
    const integer = BigInt(text);
    return BigInt.asIntN(64, integer) === integer ? Number(integer) : text;
  }

  /** Reads up to and including one of the stops. A backslash takes the next character as it is. */
  private readUntil(stops: string): { text: string; stop: string | undefined } {
    let text = '';
    for (let start = this.position; ; this.position++) {
      const character = this.line[this.position];
      if (character === '\\') {
        text += this.line.slice(start, this.position);
        start = ++this.position;
      } else if (character === undefined || stops.includes(character)) {
        return { text: text + this.line.slice(start, this.position++), stop: character };
      }
    }
  }
}
