import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, relative } from 'node:path';
import { compareText, groupBy, uniqueBy } from '../base/collections';
import { InputError } from '../base/errors';
import { pathWithin, withForwardSlashes } from '../base/repository';
import { statOf } from '../base/stat';
import { assertNoSecrets } from '../disclosure/output-scan';
import { listShown, say, type Shown } from '../disclosure/shown';
import { positionOf } from '../hcl/position';
import type { Range } from '../hcl/syntax';
import { unreadVariablesFiles } from '../rules/migrate/source/environments';
import type { RuleResult } from '../rules/rule';
import { patchOrWrite } from './fix/patch-or-write';
import { combinedGate, type MigratedModule, migrateModules } from './migrate/modules';
import type { SourceOptions } from './options';

export interface MigrateOptions extends Pick<SourceOptions, 'env'> {
  /** Change the files, and make no patch. */
  readonly write?: boolean | undefined;
  /** Called with the error that a rule threw, before `migrate()` itself throws. */
  readonly onInternalError?: ((error: unknown) => void) | undefined;
}

/** Something that only a person can decide. */
export interface MigrationQuestion {
  /** Relative to the folder that was given. */
  readonly file: Shown;
  readonly line: number;
  readonly message: Shown;
  /** What can be done about it. */
  readonly choices: Shown;
}

export interface MigrateResult {
  /** Empty after a write, when there is nothing to change, and when the patch would show a secret. */
  readonly patch: string;
  /** What was done, and what was not looked at. */
  readonly notes: readonly Shown[];
  readonly questions: readonly MigrationQuestion[];
  /** What to run next, and what the first plan will show. Empty when there was nothing to migrate. */
  readonly nextSteps: readonly Shown[];
}

const NEXT_STEPS = [
  say`Next, run "terraform init -upgrade" and "tfhelm plan" in each root module.`,
  say`The first plan updates every release in place. Helm gets the same values, and each release gains a revision.`,
  say`That plan does not know any release's id or metadata, and reads data sources that depend on a release only during the apply. Look at whatever it replaces.`,
];

/**
 * Rewrites the modules in or below a folder from Helm provider 2 to 3, with the local modules that they call.
 * @throws InputError if a file cannot be read, parsed or written. No file has changed then.
 */
export async function migrate(directory: string, options: MigrateOptions = {}): Promise<MigrateResult> {
  if (statOf(directory)?.isFile()) throw new InputError(`${directory} is a file. Give the folder of its module.`);
  const modules = migrateModules(directory, options);
  const gate = combinedGate(modules);
  if (!gate) {
    return { patch: '', notes: [say`Nothing to migrate: no module here uses Helm.`], questions: [], nextSteps: [] };
  }
  const root = realpathSync.native(directory);
  const nameOf = (path: string): Shown => gate.file(withForwardSlashes(relative(root, path)));

  const results = modules.flatMap(module => module.results);
  const entriesWith = (severity: RuleResult['severity']): MigrationQuestion[] =>
    sortedEntries(
      results.filter(result => !result.edits && result.severity === severity),
      nameOf,
    );
  // Of the results without edits, errors are questions for the user, and notes are remarks.
  const questions = entriesWith('error');
  // Edits at the place of a question are held back. They are matched by place, since a module is examined both by
  // itself and within each caller, and only one of those runs may raise the question.
  const placesInQuestion = new Set(results.flatMap(({ edits, range }) => (!edits && range ? placeKeyOf(range) : [])));
  const edits = results.flatMap(({ edits: resultEdits = [], range }) =>
    range && placesInQuestion.has(placeKeyOf(range)) ? [] : resultEdits,
  );

  const outsideFolders = [...new Set(edits.map(({ range }) => dirname(range.file.path)))].filter(
    folder => folder !== root && pathWithin(root, folder) === undefined,
  );
  const needsMigration = edits.length + questions.length > 0;
  const remarks = entriesWith('note').map(({ file, line, message }) => say`${file}:${line}: ${message}`);
  const report = {
    notes: [
      ...(needsMigration ? [] : [say`Nothing to migrate.`]),
      ...(outsideFolders.length > 0
        ? [
            say`The changes reach outside this folder, to ${listShown(outsideFolders.map(nameOf))}. Migrate their other callers too.`,
          ]
        : []),
      ...notCheckedNotes(modules, nameOf),
      ...unreadVariablesNotes(modules, nameOf),
    ],
    questions,
    nextSteps: needsMigration ? [...NEXT_STEPS, ...remarks] : [],
  };
  for (const { analysis } of modules) assertNoSecrets(report, analysis);
  const { patch, notes } = await patchOrWrite(edits, { root, gate, write: options.write === true });
  return { ...report, patch, notes: [...notes, ...report.notes] };
}

function placeKeyOf({ file, start }: Range): string {
  return `${start} ${file.path}`;
}

function sortedEntries(results: readonly RuleResult[], nameOf: (path: string) => Shown): MigrationQuestion[] {
  const entries = results.flatMap(({ range, message, fix: choices = say`` }) =>
    range ? { file: nameOf(range.file.path), line: positionOf(range.file, range.start).line, message, choices } : [],
  );
  return uniqueBy(entries, ({ file, line, choices }) => `${file} ${line} ${choices}`).sort(
    (left, right) => compareText(left.file, right.file) || left.line - right.line,
  );
}

function notCheckedNotes(modules: readonly MigratedModule[], nameOf: (path: string) => Shown): Shown[] {
  const problems = modules.flatMap(({ analysis: { source, gate } }) =>
    (source?.problems() ?? []).map(problem => ({
      ...gate.notChecked(problem),
      ...(isAbsolute(problem.subject) && { subject: nameOf(problem.subject) }),
    })),
  );
  return [...groupBy(problems, ({ reason }) => reason)].map(([reason, group]) => {
    const subjects = listShown([...new Set(group.map(({ subject }) => subject))]);
    return say`Not checked: ${subjects}: ${reason}. What is there may still need provider 2, so run this again once "terraform init" passes.`;
  });
}

function unreadVariablesNotes(modules: readonly MigratedModule[], nameOf: (path: string) => Shown): Shown[] {
  const notes = modules.flatMap(({ analysis: { source, gate } }) =>
    (source ? unreadVariablesFiles(source) : []).map(problem => {
      const { reason, remedy } = gate.notChecked(problem);
      return say`Not checked: ${nameOf(problem.subject)}: ${reason}; ${remedy}. Chart versions and set names that come from it were not seen.`;
    }),
  );
  return [...new Set(notes)];
}
