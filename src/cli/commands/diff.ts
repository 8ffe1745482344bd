import type { Command } from 'commander';
import { diffPlans } from '../../commands/diff';
import { DIFF_FORMATS, formatDiff, type DiffFormat } from '../../output/diff/format-diff';
import { addChartFlags, chartOptions, type ChartFlags } from '../flags/charts';
import { formatOption, maxSizeOption } from '../flags/report';
import { isStdout } from '../output-files';
import { addPlanFlags, PLANS_HELP, readOptions, readPlanArgument, type PlanFlags } from '../flags/plans';
import { notePassedOver } from '../run-report';
import { repeatable } from '../flags/parsers';
import { EXIT_FINDINGS, EXIT_UNCHECKED, print, printError, printStackFrames, terminalStyle } from '../terminal';

interface DiffFlags extends PlanFlags, ChartFlags {
  readonly format: DiffFormat;
  readonly maxSize?: number;
  readonly release?: readonly string[];
  readonly showSensitive?: boolean;
}

export function define(command: Command): void {
  command
    .description("show what really changes in each release's values and objects")
    .argument('<plan...>', PLANS_HELP)
    .addOption(formatOption(DIFF_FORMATS))
    .addOption(maxSizeOption())
    .option('--release <pattern>', 'only releases whose address or name fits; * is any text (repeatable)', repeatable)
    .option('--show-sensitive', 'print secrets too; for your own terminal only')
    .action(printDiff);
  addChartFlags(addPlanFlags(command));
}

async function printDiff(paths: string[], flags: DiffFlags): Promise<void> {
  const { report, inputFailures, passedOver } = await diffPlans(paths, {
    ...readOptions(flags),
    charts: chartOptions(flags),
    releases: flags.release,
    showSensitive: flags.showSensitive,
    read: readPlanArgument,
    isOutput: isStdout,
    onInternalError: printStackFrames,
  });
  notePassedOver(passedOver);
  if (report) await print(formatDiff(report, { ...terminalStyle(), format: flags.format, maxBytes: flags.maxSize }));
  for (const { message } of inputFailures) printError(message);
  if (inputFailures.length > 0) process.exitCode = EXIT_UNCHECKED;
  else if (report?.releases.some(({ refusals }) => refusals.length > 0)) process.exitCode = EXIT_FINDINGS;
}
