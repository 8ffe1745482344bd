import type { Command } from 'commander';
import { InputError } from '../../base/errors';
import { apply } from '../../commands/apply';
import { checkPlan } from '../../commands/check';
import type { LoadedPlan } from '../../commands/input/loaded-plan';
import { addPlanAndApplyFlags, planAndApplyOptions, isReadByPeople, type PlanAndApplyFlags } from '../flags/engine';
import { readOptions, readPlanArgument } from '../flags/plans';
import { runReport } from '../run-report';
import { abortAndWait } from '../signals';
import { printEngineText, printNote, printStackFrames, terminalStyle } from '../terminal';

export function define(command: Command): void {
  addPlanAndApplyFlags(command, 'stops the apply (default: error)')
    .description('check a saved plan, then apply it with the output redacted')
    .usage('[options] <file> [-- <arguments for the engine>...]')
    .argument('<file>', 'a plan from "tfhelm plan --out" or "terraform plan -out"')
    .argument('[args...]', "for the engine's apply, such as -parallelism=4")
    .action(checkAndApply);
}

async function checkAndApply(file: string, args: string[], flags: PlanAndApplyFlags): Promise<void> {
  if (flags.format === 'atlantis-policy') {
    throw new InputError('--format atlantis-policy always exits 0, so it would hide a failed apply');
  }
  const signal = abortAndWait();
  let plan: LoadedPlan | undefined;
  const passed = await runReport(flags, [file], async reportOptions => {
    const options = { ...reportOptions, ...planAndApplyOptions(flags, signal) };
    plan = await readPlanArgument(file, options);
    return checkPlan(plan, options);
  });
  if (!passed || !plan) {
    printNote('Nothing was applied.');
    return;
  }

  const forPeople = isReadByPeople(flags);
  if (forPeople) printEngineText('stdout', '\n');
  const succeeded = await apply(plan, {
    ...readOptions(flags),
    args,
    colour: forPeople && terminalStyle().colour,
    onOutput: (stream, text) => printEngineText(forPeople ? stream : 'stderr', text),
    onInternalError: printStackFrames,
  });
  if (!succeeded) throw new InputError(signal.aborted ? 'the apply was interrupted' : 'the apply failed');
}
