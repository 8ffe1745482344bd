import type { Command } from 'commander';
import { check } from '../../commands/check';
import { addChartFlags, chartOptions, type ChartFlags } from '../flags/charts';
import { addPlanFlags, PLANS_HELP, readOptions, type PlanFlags } from '../flags/plans';
import { addReportFlags, type ReportFlags } from '../flags/report';
import { runReport } from '../run-report';

export function define(command: Command): void {
  addReportFlags(command)
    .description('say what the apply will do to each release, and what will go wrong')
    .argument('<plan...>', PLANS_HELP)
    .option('--write-ignores', "record today's findings in the configuration")
    .action(printCheck);
  addChartFlags(addPlanFlags(command));
}

async function printCheck(paths: string[], flags: ReportFlags & PlanFlags & ChartFlags): Promise<void> {
  await runReport(flags, paths, options =>
    check(paths, { ...options, ...readOptions(flags), charts: chartOptions(flags) }),
  );
}
