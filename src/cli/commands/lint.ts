import type { Command } from 'commander';
import { lint } from '../../commands/lint';
import { addReportFlags, type ReportFlags } from '../flags/report';
import { runReport } from '../run-report';
import { printNote } from '../terminal';
import { optimiseSooner } from '../v8';

export function define(command: Command): void {
  addReportFlags(command, 'gives exit code 1 (default: warning)')
    .description('check the source alone, with no plan, state or init')
    .argument('[dir...]', 'every module in or below these is checked; a file stands for its folder', ['.'])
    .option('--fix', 'replace unstable references, and report what is left')
    .action(printLint);
}

async function printLint(paths: string[], flags: ReportFlags & { readonly fix?: boolean }): Promise<void> {
  optimiseSooner();
  await runReport(flags, [], async options => {
    const { notes, ...run } = await lint(paths, { ...options, env: process.env, fix: flags.fix });
    notes.forEach(printNote);
    return run;
  });
}
