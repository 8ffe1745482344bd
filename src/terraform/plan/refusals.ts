import { InputError } from '../../base/errors';
import { isObject, parseJson, type Json } from '../../base/json';

export const MAX_PLAN_BYTES = 500 * 1000 * 1000;
export const MAX_NESTING = 1000;

const SHOW = 'terraform show -json plan.tfplan > plan.json';
// The command discards the output of `terraform plan`, because that text can hold secrets.
const PLAN_AND_SHOW = `terraform plan -out plan.tfplan > /dev/null && ${SHOW}`;

const MESSAGES = {
  empty: `the plan is empty. Write it with: ${SHOW}`,
  truncated: `the plan's JSON ends early: the file was cut short. Write it again with: ${SHOW}`,
  'invalid-json': `the plan is not valid JSON. Write it again with: ${SHOW}`,
  'saved-plan': `this is a binary plan. Convert it with: ${SHOW}`,
  encrypted: `this is an encrypted OpenTofu plan or state. Convert a plan with: tofu show -json plan.tfplan > plan.json`,
  state: `this is a state, not a plan. Name the plan file when you run show: ${PLAN_AND_SHOW}`,
  'plan-text': `this is a plan's text, not its JSON. Run: ${PLAN_AND_SHOW}`,
  'event-stream': `this is the event stream of "terraform plan -json", which holds no values. Run: ${PLAN_AND_SHOW}`,
  'text-around-json':
    "there is other text around the plan's JSON, as a CI wrapper or merged stderr adds. " +
    `Set terraform_wrapper: false in setup-terraform, and keep only the stdout of: ${SHOW}`,
  'not-a-plan': `this is not a Terraform plan. Write one with: ${PLAN_AND_SHOW}`,
  errored: `Terraform failed while planning, so the plan is incomplete. Fix its errors, then run: ${PLAN_AND_SHOW}`,
  'unknown-format-version': `the plan's format_version has a major version that this tfhelm does not know (it reads 0.x and 1.x). Upgrade tfhelm, or plan with an older Terraform and run: ${SHOW}`,
  'wrong-shape': `the plan is not shaped as Terraform writes it. Write it again, unedited, with: ${SHOW}`,
  'too-large': `the plan is larger than ${MAX_PLAN_BYTES / 1e6} MB. Split the configuration, or plan a part with: terraform plan -target=ADDRESS -out plan.tfplan`,
  'too-deep': `the plan nests deeper than ${MAX_NESTING} levels, which no real plan does. Write it again with: ${SHOW}`,
} as const;

export type PlanRefusal = keyof typeof MESSAGES;

/** The input is not a usable plan. */
export class PlanError extends InputError {
  constructor(
    readonly refusal: PlanRefusal,
    detail?: string,
  ) {
    super(detail === undefined ? MESSAGES[refusal] : `${detail}: ${MESSAGES[refusal]}`);
  }
}

const PLAN_START = /\{\s*"format_version"/;
const PLAN_TEXT =
  /will perform the following actions|No changes\.|Plan: .*\d+ to |Changes to Outputs:|Refreshing state\.\.\./;
const SAMPLE_LENGTH = 1 << 16;

/** Works out why a text does not parse as one JSON document. */
export function diagnoseText(text: string): PlanRefusal {
  const head = text.slice(0, SAMPLE_LENGTH).trimStart();
  if (text.trim() === '') return 'empty';
  // A saved plan is a zip archive, which starts with these bytes.
  if (head.startsWith('PK\x03\x04')) return 'saved-plan';
  if (/^\{"@level":/m.test(head)) return 'event-stream';
  const start = text.search(PLAN_START);
  if (start > 0 && text.slice(0, start).trim() !== '') return 'text-around-json';
  if (!head.startsWith('{')) {
    return PLAN_TEXT.test(head) || PLAN_TEXT.test(text.slice(-SAMPLE_LENGTH)) ? 'plan-text' : 'not-a-plan';
  }
  const end = endOfDocument(text);
  if (end === undefined) return 'truncated';
  return parseJson(text.slice(0, end)) === undefined ? 'invalid-json' : 'text-around-json';
}

/** Where the outermost braces close. */
function endOfDocument(text: string): number | undefined {
  let depth = 0;
  let inString = false;
  for (let position = 0; position < text.length; position++) {
    const character = text[position];
    if (character === '"') inString = !inString;
    else if (inString) position += Number(character === '\\');
    else if (character === '{') depth++;
    else if (character === '}' && --depth === 0) return position + 1;
  }
  return undefined;
}

/** Why a JSON document cannot be used as a plan. `undefined` if it can. */
export function diagnoseDocument(document: Json): PlanRefusal | undefined {
  if (!isObject(document)) return 'not-a-plan';
  if ('@level' in document) return 'event-stream';
  if ('encrypted_data' in document) return 'encrypted';
  if ('lineage' in document || ('serial' in document && 'resources' in document)) return 'state';
  const { format_version: version, ...sections } = document;
  if (typeof version !== 'string') return 'resource_changes' in sections ? 'wrong-shape' : 'not-a-plan';
  const isPlan = ['planned_values', 'resource_changes', 'configuration', 'errored'].some(
    section => section in sections,
  );
  const isState = 'values' in sections || Object.keys(sections).every(section => section === 'terraform_version');
  if (!/^[01](\.|$)/.test(version)) return 'unknown-format-version';
  if (!isPlan) return isState ? 'state' : 'not-a-plan';
  return document['errored'] === true ? 'errored' : undefined;
}
