import type { Command } from 'commander';
import { fixPlans } from '../../commands/fix';
import { addEngineFlag, PLANS_HELP, readOptions, readPlanArgument, type PlanFlags } from '../flags/plans';
import { print, printNote } from '../terminal';

interface FixFlags extends PlanFlags {
  readonly write?: boolean;
}

export function define(command: Command): void {
  addEngineFlag(command)
    .description('replace unstable references in the source; prints a patch unless --write is given')
    .argument('<plan...>', PLANS_HELP)
    .option('--source <dir>', "the root module (default: the plan's folder)")
    .option('--write', 'change the files')
    .action(printFix);
}

async function printFix(paths: string[], flags: FixFlags): Promise<void> {
  const options = { ...readOptions(flags), read: readPlanArgument, write: flags.write };
  const { patch, notes } = await fixPlans(paths, options);
  if (patch !== '') await print(patch);
  notes.forEach(printNote);
}
