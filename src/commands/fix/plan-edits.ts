import { isAbsolute, resolve } from 'node:path';
import type { Analysis } from '../../analysis/analysis';
import { InputError } from '../../base/errors';
import type { NotChecked } from '../../base/not-checked';
import { pathWithin } from '../../base/repository';
import { assertNoSecrets } from '../../disclosure/output-scan';
import { say, type Shown } from '../../disclosure/shown';
import type { Edit } from '../../hcl/edit/edit';
import { RULES } from '../../rules/all';
import { runRules } from '../../rules/run';
import { DATA_FOLDER } from '../../terraform/config/files';
import type { Source } from '../../terraform/config/source';
import type { LoadedPlan } from '../input/loaded-plan';
import type { SourceOptions } from '../options';
import { prepare } from '../prepare/from-plan';
import { sourcePath } from '../report/findings';
import { notCheckedNotes, unfixedNotes } from './notes';

/** The edits that fix one plan's findings. */
export interface PlanEdits {
  readonly analysis: Analysis;
  readonly edits: readonly Edit[];
  /** Notes on what must be fixed by hand, and on what was not checked. */
  readonly todoNotes: readonly Shown[];
}

const NOT_IN_CACHE = say`Not checked: the unit's source is not in Terragrunt's cache; plan it here.`;

export async function editsOfPlan({ plan }: LoadedPlan, options: SourceOptions): Promise<PlanEdits> {
  // The files on disk are what is edited, so a saved plan's own copy of them is not read.
  const analysis = await prepare(plan, options);
  if (!analysis.source && analysis.releases.length > 0) return { analysis, edits: [], todoNotes: [NOT_IN_CACHE] };
  const ruleRun = runRules(
    RULES.filter(({ meta }) => meta.fixable),
    analysis,
  );
  const unreadableFile =
    analysis.source && firstUnreadableFile(analysis.source, options.env?.['TF_DATA_DIR'] || DATA_FOLDER);
  if (unreadableFile) {
    const { subject, reason, remedy } = unreadableFile;
    throw new InputError(`${sourcePath(subject, analysis)}: ${reason}. Nothing was changed; ${remedy}.`);
  }
  if (ruleRun.failedRules.length > 0) {
    throw new InputError(`${ruleRun.failedRules.join(' and ')} failed with an internal error. Nothing was changed.`);
  }
  const results = ruleRun.results.map(({ result }) => result);
  const todoNotes = [...unfixedNotes(results, analysis), ...notCheckedNotes(analysis)];
  assertNoSecrets(todoNotes, analysis);
  return {
    analysis,
    edits: [...new Set(results.flatMap(result => result.edits ?? []))].filter(({ range }) => !range.file.downloaded),
    todoNotes,
  };
}

/** The first of the user's own files that could not be read. Its content might make an edit wrong. */
function firstUnreadableFile(source: Source, dataDirectory: string): NotChecked | undefined {
  const downloadFolder = resolve(source.workingDirectory, dataDirectory);
  return source
    .problems()
    .find(({ subject }) => isAbsolute(subject) && pathWithin(downloadFolder, subject) === undefined);
}
