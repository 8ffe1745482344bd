import type { Command } from 'commander';
import type { CheckOptions } from '../../commands/check';
import { addChartFlags, chartOptions, hasHelm, type ChartFlags } from './charts';
import { addEngineFlag, readOptions, type PlanFlags } from './plans';
import { addReportFlags, type ReportFlags } from './report';

/** The flags of `check`, with charts pulled by default. */
export type PlanAndApplyFlags = ReportFlags & PlanFlags & ChartFlags;

export function addPlanAndApplyFlags(command: Command, effectOfFindings?: string): Command {
  addReportFlags(addEngineFlag(command), effectOfFindings)
    .showHelpAfterError("(the engine's own flags go after --, as in: -- -parallelism=4; add --help for the usage)")
    .option('--source <dir>', 'the root module (default: the current folder)')
    .option('--no-source', 'check the plan without its source');
  return addChartFlags(command).option('--no-pull', 'fetch no chart (default: fetch them if helm is on PATH)');
}

export function planAndApplyOptions(flags: PlanAndApplyFlags, signal: AbortSignal): CheckOptions {
  return { ...readOptions(flags), signal, charts: chartOptions({ ...flags, pull: flags.pull ?? hasHelm() }, signal) };
}

/** Whether the format is meant for people. Otherwise a program parses stdout, so the engine's text goes to stderr. */
export function isReadByPeople({ format }: ReportFlags): boolean {
  return ['text', 'atlantis', 'github'].includes(format);
}
