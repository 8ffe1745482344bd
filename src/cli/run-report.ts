// What check, plan, apply and lint share: read the configuration, do the checking, and write the report.
import { existsSync } from 'node:fs';
import { InputError } from '../base/errors';
import { counted } from '../base/wording';
import type { CheckOptions, CheckResult } from '../commands/check';
import { formatReport } from '../commands/format';
import { CONFIG_NAME, findConfig } from '../config/file';
import { inputFailureOf, totalsOf, type Run } from '../output/run';
import { readPlanArgument } from './flags/plans';
import { configWithFlags, type ReportFlags } from './flags/report';
import { isOverwritten, isStdout, needsDiffs, writeFiles } from './output-files';
import {
  EXIT_FINDINGS,
  EXIT_UNCHECKED,
  print,
  printError,
  printNote,
  printStackFrames,
  terminalStyle,
} from './terminal';

const EXIT_CODES = { passed: 0, blocked: EXIT_FINDINGS, incomplete: EXIT_UNCHECKED };

/**
 * Runs `work` with the options that the flags give, writes its report wherever they ask, and sets the exit code.
 * `inputs` are the files that --output must not overwrite. It resolves to whether the check passed.
 */
export async function runReport(
  flags: ReportFlags,
  inputs: readonly string[],
  work: (options: CheckOptions) => Promise<CheckResult>,
): Promise<boolean> {
  let { output } = flags;
  const assertNotOverwritten = (path: string): void => {
    if (!isOverwritten(path, flags)) return;
    // The report of this failure must not overwrite the input either.
    output = [];
    throw new InputError(`${path}: --output would overwrite this input. Name another file.`);
  };
  let checkedRun: Run;
  try {
    inputs.forEach(assertNotOverwritten);
    const options = await checkOptions(flags, assertNotOverwritten);
    checkedRun = withNotesPrinted(await work(options), options);
  } catch (error) {
    printStackFrames(error);
    checkedRun = failedRun(error);
  }
  // Files are written even when nothing was checked, so that none is left over from a run that passed.
  const inputFailures = [...checkedRun.inputFailures, ...(await writeFiles(checkedRun, { ...flags, output }))];
  const run = { ...checkedRun, inputFailures };
  const { format, maxSize: maxBytes, details } = flags;
  const { status } = totalsOf(run);
  const isPolicyCheck = format === 'atlantis-policy';
  if (run.units.length > 0 || isPolicyCheck) {
    await print(await formatReport(run, { ...terminalStyle(), format, maxBytes, details }));
  }
  if (!isPolicyCheck) {
    for (const { message } of inputFailures) printError(message);
    process.exitCode = EXIT_CODES[status];
  }
  return status === 'passed';
}

async function checkOptions(flags: ReportFlags, assertNotOverwritten: (path: string) => void): Promise<CheckOptions> {
  if (flags.writeIgnores && flags.config === false) {
    throw new InputError('--write-ignores writes to the configuration, so it cannot go with --no-config');
  }
  const path = (flags.config ?? findConfig('.')) || undefined;
  if (path) assertNotOverwritten(path);
  const createsConfig = flags.writeIgnores && !existsSync(path ?? '');
  return {
    config: await configWithFlags(createsConfig ? undefined : path, flags),
    writeIgnores: flags.writeIgnores ? (path ?? CONFIG_NAME) : undefined,
    workspace: process.env['GITHUB_WORKSPACE'] ?? process.env['CI_PROJECT_DIR'],
    diffs: needsDiffs(flags),
    isOutput: isStdout,
    onInternalError: printStackFrames,
    // A file in a folder is known to be a plan only once it is read.
    async read(file, options) {
      const plan = await readPlanArgument(file, options);
      assertNotOverwritten(file);
      return plan;
    },
  };
}

function withNotesPrinted({ passedOver, addedIgnores, ...run }: CheckResult, { writeIgnores }: CheckOptions): Run {
  notePassedOver(passedOver);
  if (writeIgnores === undefined) return run;
  printNote(
    addedIgnores === undefined
      ? `${writeIgnores} is left as it was, since not every plan could be checked.`
      : `Added ${counted(addedIgnores, 'ignore')} to ${writeIgnores}.`,
  );
  return run;
}

export function notePassedOver(count = 0): void {
  if (count > 0) printNote(`Passed over ${counted(count, 'JSON file')} that held no plan.`);
}

/** Prints FAIL and leaves the exit code at 0. On another code Atlantis discards the output, and may pass the check. */
export async function failPolicyCheck(): Promise<void> {
  await print(
    await formatReport(failedRun(new InputError('tfhelm was called wrongly')), { format: 'atlantis-policy' }),
  );
}

function failedRun(error: unknown): Run {
  return { units: [], inputFailures: [inputFailureOf(error)], staleIgnores: [], failOn: 'error' };
}
