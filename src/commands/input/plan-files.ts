import { closeSync, openSync, readSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { groupBy } from '../../base/collections';
import { filesUnder } from '../../base/files-under';
import { withForwardSlashes } from '../../base/repository';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import { PlanError, type PlanRefusal } from '../../terraform/plan/refusals';

export { holdsTerraformFiles, isTerraformFile } from '../../terraform/config/files';

export interface PlanFile {
  /** `-` is stdin. */
  readonly path: string;
  /** What the report calls this plan. Absent when it is the only one. */
  readonly label: string | undefined;
  /** Set for a file that was found by searching a folder: the path from that folder to the file's own folder. */
  readonly subfolder?: string;
}

const DEFAULT_PLAN_NAME = /^(tf)?plan\.(json|tfplan)$|^tfplan$/i;
const JSON_NAME = /\.json$/i;
const SAVED_PLAN_NAME = /(^|\.)tfplan$/i;
const HEAD_BYTES = 4096;
/** A damaged plan can get these, and so can another tool's JSON. The start of the file then decides. */
const REFUSALS_OF_ANY_JSON: readonly PlanRefusal[] = [
  'invalid-json',
  'text-around-json',
  'truncated',
  'unknown-format-version',
  'too-deep',
];

/** The plan files that one argument stands for. If there are several arguments, each label starts with its argument. */
export function planFilesOf(path: string, isOnlyArgument: boolean): PlanFile[] {
  if (path === '-') return [{ path, label: isOnlyArgument ? undefined : 'stdin' }];
  if (!statOf(path)?.isDirectory()) {
    return [{ path, label: isOnlyArgument ? undefined : posix.normalize(withForwardSlashes(path)) }];
  }
  const candidates = filesUnder(path, name => JSON_NAME.test(name) || SAVED_PLAN_NAME.test(name));
  const jsonByStem = groupBy(
    candidates.filter(name => JSON_NAME.test(name)),
    stemOf,
  );
  // A saved plan is skipped if its JSON lies beside it, since both are the same plan.
  const names = candidates.filter(
    name => JSON_NAME.test(name) || !jsonByStem.get(stemOf(name))?.some(json => startsAsPlan(join(path, json))),
  );
  const defaultNamedByFolder = groupBy(
    names.filter(name => DEFAULT_PLAN_NAME.test(posix.basename(name))),
    name => posix.dirname(name),
  );
  return names.map(name => {
    const subfolder = posix.dirname(name);
    const isLabelledByFolder =
      defaultNamedByFolder.get(subfolder)?.length === 1 && DEFAULT_PLAN_NAME.test(posix.basename(name));
    const label = posix.join(isOnlyArgument ? '' : withForwardSlashes(path), isLabelledByFolder ? subfolder : name);
    return { path: join(path, name), label: label === '.' ? name : label, subfolder };
  });
}

/**
 * Whether a file that failed to load is unrelated JSON, which a search of a folder skips. A file that could be a broken
 * plan is never skipped, such as the empty file that a failed `show` leaves.
 */
export function isOtherJson(path: string, error: unknown): boolean {
  if (!(error instanceof PlanError) || !JSON_NAME.test(path) || /(^|\.)(tf)?plan\.json$/i.test(basename(path))) {
    return false;
  }
  if (['not-a-plan', 'state'].includes(error.refusal)) return true;
  if (!REFUSALS_OF_ANY_JSON.includes(error.refusal)) return false;
  const head = headOf(path).trimStart();
  const startsAsObject = /^\{\s*("[^"]*"\s*:|\/[/*])/.test(head);
  // Other tools write a `format_version` too, so an unsupported version is no sign of a plan.
  const hasPlanKey =
    /"(terraform_version|resource_changes)"/.test(head) ||
    (error.refusal !== 'unknown-format-version' && head.includes('"format_version"'));
  return startsAsObject && !hasPlanKey;
}

/** A plan's path without the endings that give its form: `a/prod` for both `a/prod.tfplan` and `a/prod.plan.json`. */
function stemOf(name: string): string {
  return `${posix.dirname(name)}/${posix.basename(name).replace(/((^|\.)(tf)?plan)*(\.json)?$/i, '')}`;
}

function startsAsPlan(path: string): boolean {
  return statOf(path) !== undefined && /"planned_values"|"format_version".*"variables"/s.test(headOf(path));
}

function headOf(path: string): string {
  const bytes = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, 'r');
  try {
    return decodeText(bytes.subarray(0, readSync(file, bytes)));
  } finally {
    closeSync(file);
  }
}
