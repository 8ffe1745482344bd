// In the JSON syntax, only Terraform's schema tells blocks from arguments and code from text. The tables here are keyed
// by a block type, or by `parent.name` for an argument or a block directly inside a block of the type `parent`.

/** How Terraform reads a JSON string: usually as a template, but in places as plain text, or as a bare expression. */
export type StringUse = 'template' | 'text' | 'code';

/** The number of labels of each top-level block. A type that is not listed has none. */
export const TOP_LEVEL_LABELS: ReadonlyMap<string, number> = new Map([
  ['resource', 2],
  ['data', 2],
  ['ephemeral', 2],
  ['action', 2],
  ['module', 1],
  ['output', 1],
  ['variable', 1],
  ['provider', 1],
  ['check', 1],
]);

/** The nested blocks that the language defines, with their number of labels. */
export const NESTED_LABELS: ReadonlyMap<string, number> = new Map([
  ['lifecycle', 0],
  ['connection', 0],
  ['provisioner', 1],
  ['dynamic', 1],
  ['dynamic.content', 0],
  ['lifecycle.precondition', 0],
  ['lifecycle.postcondition', 0],
  ['lifecycle.action_trigger', 0],
  ['output.precondition', 0],
  ['variable.validation', 0],
  ['check.data', 2],
  ['check.assert', 0],
  ['terraform.required_providers', 0],
  ['terraform.backend', 1],
  ['terraform.cloud', 0],
  ['terraform.provider_meta', 1],
]);

/** Blocks in which every key is an argument, unless `NESTED_LABELS` has it as `parent.name`. */
export const WITHOUT_PROVIDER_BLOCKS: ReadonlySet<string> = new Set([
  'locals',
  'module',
  'output',
  'variable',
  'lifecycle',
  'dynamic',
  'terraform',
  'required_providers',
  'import',
]);

/** The arguments and blocks of a resource that Terraform handles itself, and does not pass to the provider. */
export const META_ARGUMENTS = new Set([
  'count',
  'for_each',
  'depends_on',
  'provider',
  'lifecycle',
  'provisioner',
  'connection',
]);

const TEXT_ARGUMENTS = new Set(['variable.default', 'variable.description', 'output.description']);

const CODE_ARGUMENTS = new Set([
  ...['resource', 'data', 'ephemeral', 'module', 'output'].map(type => `${type}.depends_on`),
  ...['resource', 'data', 'ephemeral', 'action', 'import'].map(type => `${type}.provider`),
  'module.providers',
  'variable.type',
  'lifecycle.ignore_changes',
  'lifecycle.replace_triggered_by',
  'action_trigger.events',
  'action_trigger.actions',
  'dynamic.iterator',
  'moved.from',
  'moved.to',
  'removed.from',
  'import.to',
]);

export function stringUseOf(blockType: string, argument: string): StringUse {
  const key = `${blockType}.${argument}`;
  if (TEXT_ARGUMENTS.has(key)) return 'text';
  return CODE_ARGUMENTS.has(key) ? 'code' : 'template';
}
