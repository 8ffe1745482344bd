import { isObject, parseJson, type JsonObject } from '../../base/json';
import { decodeText } from '../../base/text';

const PLANNED_VALUES_START = ',"planned_values":{';
const NEXT_SECTION_STARTS = ['},"resource_drift":[', '},"resource_changes":['];
const OTHER_USED_SECTIONS = [
  'variables',
  'prior_state',
  'configuration',
  'output_changes',
  'relevant_attributes',
  'deferred_changes',
  'action_invocations',
  'errored',
  'complete',
];

/**
 * Parses a plan but skips `planned_values`, which repeats `resource_changes` and is a quarter of the text. Gives
 * `undefined` unless the plan is laid out as Terraform writes it. The section is found by a text search. A false match
 * inside a nested value is harmless, since the two remaining pieces are then not valid JSON.
 */
export function parseWithoutPlannedValues(bytes: Buffer): JsonObject | undefined {
  const start = bytes.indexOf(PLANNED_VALUES_START);
  const end = NEXT_SECTION_STARTS.reduceRight((limit, marker) => {
    const position = bytes.subarray(0, limit + marker.length).indexOf(marker, start);
    return position < 0 ? limit : position;
  }, bytes.length);
  if (start < 0 || end === bytes.length) return undefined;
  const head = parseJson(`${decodeText(bytes.subarray(0, start))}}`);
  // The comma before the changes is briefly overwritten with `{`, since prepending a brace would copy the whole text.
  bytes.write('{', end + 1);
  const tailText = decodeText(bytes.subarray(end + 1));
  bytes.write(',', end + 1);
  const tail = isObject(head) ? parseJson(tailText) : undefined;
  if (!isObject(head) || !isObject(tail)) return undefined;
  const document = { ...head, ...tail };
  // A tool that reorders keys, such as `jq -S`, can put other sections among what was skipped.
  const skippedBytes = bytes.subarray(start, end);
  return OTHER_USED_SECTIONS.some(name => !(name in document) && skippedBytes.includes(`,"${name}":`))
    ? undefined
    : document;
}
