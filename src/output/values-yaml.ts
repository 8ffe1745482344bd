import { Document, Scalar, visit } from 'yaml';
import { plainValue } from '../helm/yaml/scalars';
import type { ShownValue } from '../disclosure/shown-change';
import { printable } from './printable';

/** YAML that Helm reads back the same and that is safe to print, with its keys sorted as `helm get values` has them. */
export function valuesYaml(values: ShownValue): string {
  // YAML 1.1 quotes what other tools would take for a date or a number in base 60.
  const document = new Document(values, { aliasDuplicateObjects: false, sortMapEntries: true, compat: 'yaml-1.1' });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && needsQuotes(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  const text = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, blockQuote: 'literal' });
  // Only double-quoted strings hold anything to escape, and there the escapes are YAML's own.
  return text
    .split('\n')
    .map(line => printable(line).replace(/[\ufeff\ufffe\uffff]/g, mark => `\\u${mark.charCodeAt(0).toString(16)}`))
    .join('\n');
}

function needsQuotes(text: string): boolean {
  return (
    plainValue(text) !== text ||
    text === '<<' ||
    /^\s|[\ufeff\ufffe\uffff]/.test(text) ||
    text.split('\n').some(line => printable(line) !== line || line.trimStart().startsWith('::'))
  );
}
