import { cached } from '../../base/collections';
import { isObject } from '../../base/json';
import { entriesOf, put, type MutableObject } from '../values/tree';
import { firstDocument, readStrictYaml, readYaml, type YamlResult } from './read';

export type YamlReader = (text: string) => YamlResult;

const BEFORE_TOP_LEVEL_KEY = /\n(?=["'\w])/g;

/** What an alias, a tab or a byte order mark means depends on the lines before it. */
const NEEDS_WHOLE_DOCUMENT = /\*[\w-]|[\t\uFEFF]/;

/**
 * Makes a reader that gives the results of `readYaml`, but parses each top-level section only once. A release's old and
 * new values have most sections in common, and parsing is the largest part of a check.
 */
export function sharedYamlReader(): YamlReader {
  const documents = new Map<string, YamlResult>();
  const sections = new Map<string, YamlResult | undefined>();

  function readBySection(text: string): YamlResult | undefined {
    if (NEEDS_WHOLE_DOCUMENT.test(text)) return undefined;
    const value: MutableObject = {};
    for (const section of sectionsOf(firstDocument(text))) {
      const part = cached(sections, section, () => readStrictYaml(section));
      // The text is invalid, or it was split inside a quoted string or brackets.
      if (!isObject(part?.value)) return undefined;
      for (const [key, child] of entriesOf(part.value)) {
        // `readYaml` reports the repeated key.
        if (part.hasRepeatedKey || Object.hasOwn(value, key)) return undefined;
        put(value, key, child);
      }
    }
    return { value };
  }

  return text => cached(documents, text, () => readBySection(text) ?? readYaml(text));
}

/** Splits a document before each top-level key. Comments at the top stay with the first key. */
function sectionsOf(document: string): string[] {
  const cuts = Array.from(`\n${document}`.matchAll(BEFORE_TOP_LEVEL_KEY), ({ index }) => index).slice(1);
  return [0, ...cuts].map((start, position) => document.slice(start, cuts[position]));
}
