import { builtin } from '../../base/builtin';
import { once } from '../../base/collections';
import { leavesOf, type Json } from '../../base/json';

const HASH_ALGORITHMS = ['md5', 'sha1', 'sha256'];
/** Only the start of a hash is searched for, since `substr()` often shortens it. */
const HASH_PREFIX_LENGTH = 8;
/** Matches a word of six or more hex digits that has both a letter and a number, or a SHA-256 or SHA-512 in base64. */
const LOOKS_LIKE_HASH = /(?<![a-z\d])(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{6,}(?![a-z\d])|^[\w+/]{42,}==?$/i;

function textsOf(json: Json | undefined): string[] {
  return leavesOf(json).flatMap(([, leaf]) =>
    typeof leaf === 'number' || (typeof leaf === 'string' && leaf.trim() !== '') ? String(leaf) : [],
  );
}

/** Ignores case and punctuation, which `lower()` and `replace()` change. */
function normalize(text: string): string {
  return text.toLowerCase().replace(/[^a-z\d\xc0-\uffff]+/g, '-');
}

/** Searches the text in an argument's value. Without source, that shows which attributes the value was made from. */
export class ArgumentText {
  private readonly texts: ReadonlySet<string>;
  private readonly normalized: string;
  /** A short name such as `db`, or a number, turns up inside a hash by chance. */
  private readonly withoutHashes = once(() => this.normalized.replace(new RegExp(LOOKS_LIKE_HASH, 'gi'), '-'));
  private readonly numbers = once(() => new Set(this.withoutHashes().match(/\d+/g)));
  /** A part of the value looks like a hash, so it may have been made from anything. */
  readonly looksHashed: boolean;

  constructor(private readonly value: Json | undefined) {
    const texts = textsOf(value);
    const base64Decoded = texts
      .filter(text => /^[\w+/]{4,}={0,2}$/.test(text))
      .map(text => Buffer.from(text, 'base64').toString());
    this.texts = new Set(texts);
    this.looksHashed = texts.some(text => LOOKS_LIKE_HASH.test(text));
    this.normalized = normalize(` ${[...texts, ...base64Decoded.filter(text => /^[ -~]+$/.test(text))].join(' ')} `);
  }

  /** Whether the value's only text is `part`, or one of the texts in `part`. */
  equals(part: Json | undefined): boolean {
    return (
      this.texts.size === 1 &&
      (typeof part === 'string' ? this.texts.has(part) : textsOf(part).some(text => this.texts.has(text)))
    );
  }

  /** Whether the value holds some text of `part`, plainly or as a hash. A number inside a longer one does not count. */
  contains(part: Json | undefined): boolean {
    return textsOf(part).some(text => this.containsPlainly(text) || this.containsHashOf(text));
  }

  private containsPlainly(text: string): boolean {
    if (/^\d+$/.test(text)) return this.numbers().has(text);
    return (LOOKS_LIKE_HASH.test(text) ? this.normalized : this.withoutHashes()).includes(normalize(text));
  }

  private containsHashOf(text: string): boolean {
    const hashPrefix = (algorithm: string): string =>
      builtin('node:crypto').hash(algorithm, text).slice(0, HASH_PREFIX_LENGTH);
    return this.looksHashed && HASH_ALGORITHMS.some(algorithm => this.normalized.includes(hashPrefix(algorithm)));
  }

  /** Whether the value may be the result of `substr()`, `trimprefix()` or `replace()` on `whole`. */
  mayBeCutFrom(whole: Json | undefined): boolean {
    if (typeof this.value !== 'string' || typeof whole !== 'string') return false;
    const half = Math.max(3, Math.ceil(whole.length / 2));
    return (
      (this.value.length > 2 && whole.includes(this.value)) ||
      [whole.slice(0, half), whole.slice(-half)].some(part => this.normalized.includes(part))
    );
  }
}
