import { isMap, isNode, isSeq, parseDocument, YAMLMap, YAMLSeq, type Document } from 'yaml';
import { uniqueBy } from '../base/collections';
import { exactGlob } from '../base/glob';
import { namesHiddenObject, type IgnorableFinding } from './apply';
import { withLineFeeds } from './parse';

const NEW_FILE_TEXT = 'version: 1\n';

/** A configuration's text with an ignore added for each finding, which must come worst first. Comments stay. */
export function withIgnores(
  text: string | undefined,
  findings: readonly (IgnorableFinding & { readonly unit?: string })[],
  today: string,
): string {
  const document = parseDocument(withLineFeeds(text ?? NEW_FILE_TEXT));
  const existingNode: unknown = document.get('ignore', true);
  const list = isSeq(existingNode) ? existingNode : new YAMLSeq();
  if (list !== existingNode) {
    if (isNode(existingNode)) list.commentBefore = existingNode.comment ?? existingNode.commentBefore;
    if (!isMap(document.contents) || document.contents.items.length === 0) startMap(document);
    document.set('ignore', list);
  }
  if (list.items.length === 0) list.flow = false;
  const distinctFindings = uniqueBy(findings, ({ rule, address, object, unit }) =>
    JSON.stringify([rule, address, object, unit]),
  );
  for (const { rule, severity, address, object, unit } of distinctFindings.filter(one => !namesHiddenObject(one))) {
    list.add(
      document.createNode({
        rule,
        address: exactGlob(address),
        object: object && exactGlob(object),
        unit: unit && exactGlob(unit),
        severity,
        reason: `Already there on ${today}.`,
      }),
    );
  }
  return document
    .toString({ lineWidth: 0, indentSeq: !/^- /m.test(text ?? '') })
    .replaceAll('\n', text?.includes('\r\n') ? '\r\n' : '\n');
}

/** Makes the top level a block map. A file of only comments has null there, and `{}` would be written on one line. */
function startMap(document: Document): void {
  const { comment, commentBefore } = document.contents ?? {};
  document.contents = Object.assign(new YAMLMap(), { comment, commentBefore });
}
