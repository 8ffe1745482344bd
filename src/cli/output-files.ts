// The results that do not go to stdout: the files of --output, and those that GitHub Actions reads.
import { appendFileSync, fstatSync, mkdirSync, writeFileSync, type Stats } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError, systemCause } from '../base/errors';
import { statOf } from '../base/stat';
import { formatReport } from '../commands/format';
import type { Format } from '../output/formats';
import { inputFailureOf, totalsOf, type InputFailure, type Run } from '../output/run';
import { MIN_MARKDOWN_BYTES, type ReportFlags } from './flags/report';

const MAX_STEP_SUMMARY_BYTES = 1024 * 1024;

function asksFor(format: Format, flags: ReportFlags): boolean {
  return flags.format === format || (flags.output ?? []).some(output => output.format === format);
}

/** Only Markdown prints the diffs, and a job summary is Markdown. */
export function needsDiffs(flags: ReportFlags): boolean {
  return asksFor('markdown', flags) || (asksFor('github', flags) && Boolean(process.env['GITHUB_STEP_SUMMARY']));
}

function isSameFile(left: Stats | undefined, right: Stats | undefined): boolean {
  return left?.isFile() === true && left.dev === right?.dev && left.ino === right.ino;
}

/** Whether stdout goes to this file. With `> report.json`, it exists before the folder is searched for plans. */
export function isStdout(path: string): boolean {
  return isSameFile(statOf(path), fstatSync(1));
}

/** Whether --output names this file, by whatever path. */
export function isOverwritten(path: string, { output = [] }: ReportFlags): boolean {
  return output.some(file => resolve(file.path) === resolve(path) || isSameFile(statOf(file.path), statOf(path)));
}

/** A file that cannot be written does not stop the others. */
export async function writeFiles(run: Run, flags: ReportFlags): Promise<InputFailure[]> {
  const { output = [], maxSize, details } = flags;
  const failures: InputFailure[] = [];
  const save = (path: string, text: string, write: (path: string, text: string) => void): void => {
    try {
      mkdirSync(dirname(path), { recursive: true });
      write(path, text);
    } catch (error) {
      failures.push(inputFailureOf(new InputError(`${path}: cannot write the result: ${systemCause(error)}`)));
    }
  };
  for (const { format, path } of output) {
    save(path, await formatReport(run, { format, maxBytes: maxSize, details }), writeFileSync);
  }
  if (!asksFor('github', flags)) return failures;

  const { GITHUB_STEP_SUMMARY: summaryFile, GITHUB_OUTPUT: outputsFile } = process.env;
  // GitHub drops a step's whole summary if it is too large, so what the step has written before counts too.
  const maxBytes = MAX_STEP_SUMMARY_BYTES - (statOf(summaryFile ?? '')?.size ?? 0) - '\n'.length;
  if (summaryFile && maxBytes >= MIN_MARKDOWN_BYTES) {
    save(summaryFile, `\n${await formatReport(run, { format: 'markdown', maxBytes, details })}`, appendFileSync);
  }
  if (outputsFile) save(outputsFile, stepOutputs(run), appendFileSync);
  return failures;
}

function stepOutputs(run: Run): string {
  const { errors, warnings, notes, ignored, notChecked } = totalsOf(run);
  return Object.entries({ errors, warnings, notes, ignored, 'not-checked': notChecked + run.inputFailures.length })
    .map(([name, count]) => `${name}=${count}\n`)
    .join('');
}
