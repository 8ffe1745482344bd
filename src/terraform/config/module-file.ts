import { join } from 'node:path';
import type { NotChecked } from '../../base/not-checked';
import { decodeText } from '../../base/text';
import { TOP_LEVEL_LABELS } from '../../hcl/terraform-schema';
import { parseFile } from '../../hcl/parse';
import { NESTS_TOO_DEEPLY, ParseError, tryParse } from '../../hcl/parse-error';
import type { ParsedFile } from '../../hcl/syntax';
import type { ModuleFolder, StoredFile } from './store';

export const RUN_VALIDATE = 'run "terraform validate", and give --source the files that the plan was made from';

export function loadFile(folder: ModuleFolder, storedFile: StoredFile): ParsedFile | NotChecked {
  const content = storedFile.read();
  if ('reason' in content) return content;
  const path = content.path ?? join(folder.path, storedFile.name);
  const file = { path, text: decodeText(content.bytes), downloaded: folder.downloaded || content.downloaded === true };
  const result = tryParse(() => checkTopLevel(parseFile(file)));
  if (!(result instanceof ParseError)) return result;
  const remedy = result.message === NESTS_TOO_DEEPLY ? 'move a part of that expression into a local' : RUN_VALIDATE;
  return { subject: path, reason: result.describe(file), remedy };
}

/** Throws for valid HCL that is not a Terraform file. A block of an unknown type may be from a newer Terraform. */
function checkTopLevel(parsed: ParsedFile): ParsedFile {
  const [attribute] = parsed.body.writtenAttributes;
  if (attribute) throw new ParseError(attribute.range.start, 'an argument is outside any block');
  for (const { type, labels, range, blocks } of parsed.body.blocks) {
    if (labels.length !== (TOP_LEVEL_LABELS.get(type) ?? labels.length)) {
      throw new ParseError(range.start, 'a block has the wrong number of labels');
    }
    if (type === 'locals' && blocks[0]) throw new ParseError(blocks[0].range.start, '"locals" cannot hold a block');
  }
  return parsed;
}
