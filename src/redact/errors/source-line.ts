import { spansOf, type Span } from '../../disclosure/secrets/search';

const BLOCK_HEADER =
  /^\s*(?:resource|data|ephemeral|action|module|provider|variable|output|check|dynamic|provisioner|backend)(?: +"[\w-]+"){1,2} *(?:\{|$)/;
/** The name of an attribute, or of a block without labels. */
const LEADING_NAME = /^\s*[A-Za-z_][\w-]*(?:\s*(?:=(?![=>])|\{\s*$)| \{(?=[ }]))/;
const PIECE = /"(?:[^"\\]|\\.)*"?|(?:#|\/\/|\/\*).*|[^\s"()[\]{},]+/g;
const REFERENCE =
  /^[!-]?(?:var|local|module|data|each|count|path|self|terraform|ephemeral|[a-z\d]+_[a-z\d_]+)\.[\w.*-]+$|^(?:\.[\w*-]+)+$/;
const SYNTAX = /^(?:[-+*/%?:!<>=&|.]{1,3}|\d{1,3}|true|false|null|for|in|if|string|number|bool|any|[a-z]|<<-?[A-Z]+)$/;
/** How far past a word to look for the `(` of a call or the `=` of a key. */
const LOOKAHEAD_LENGTH = 40;
const INTERPOLATION = /\$\{((?:var|local|module|data|each|path)\.[\w.-]+)\}/g;

/**
 * The parts of a line of source that may be a password. The engine quotes the line alone, so it may lie inside a
 * heredoc or be broken. Only references, calls, the names of attributes and blocks, and HCL's own syntax stay.
 */
export function literalSpans(line: string): Span[] {
  const from = (BLOCK_HEADER.exec(line) ?? LEADING_NAME.exec(line))?.[0].length ?? 0;
  return spansOf(line, PIECE).flatMap(({ start, end }) => {
    const piece = line.slice(start, end);
    if (end <= from || REFERENCE.test(piece) || SYNTAX.test(piece)) return [];
    if (piece.startsWith('"')) return spansAroundReferences(line, start + 1, end - Number(/."$/.test(piece)));
    const isCallOrKey =
      /^[a-z_][\w:]*$/i.test(piece) && /^(?:\(| +=(?![=>]))/.test(line.slice(end, end + LOOKAHEAD_LENGTH));
    return isCallOrKey ? [] : [{ start: Math.max(start, from), end }];
  });
}

function spansAroundReferences(line: string, start: number, end: number): Span[] {
  const spans: Span[] = [];
  let from = start;
  for (const reference of spansOf(line.slice(start, end), INTERPOLATION)) {
    spans.push({ start: from, end: start + reference.start });
    from = start + reference.end;
  }
  return [...spans, { start: from, end }].filter(span => /\w/.test(line.slice(span.start, span.end)));
}
