import type { Command } from 'commander';
import { InputError } from '../../base/errors';
import { redact } from '../../commands/redact';
import { addPlanFlags, readOptions, readPlanArgument, type PlanFlags } from '../flags/plans';
import { print } from '../terminal';

export function define(command: Command): void {
  addPlanFlags(command)
    .description("filter Terraform's plan text, stdin to stdout, so that it is safe to post")
    .argument('<plan>', 'the same plan, saved or as JSON')
    .action(printRedacted);
}

async function printRedacted(path: string, flags: PlanFlags): Promise<void> {
  if (path === '-') throw new InputError("stdin is for the plan's text, so the saved plan or its JSON must be a file");
  if (process.stdin.isTTY) {
    throw new InputError('nothing is piped in. Pipe in the text that "terraform show" prints for this plan.');
  }
  const options = readOptions(flags);
  await print(await redact(await readPlanArgument(path, options), process.stdin, options));
}
