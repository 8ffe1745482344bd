import type { Command } from 'commander';
import { checkPlan, type CheckOptions, type CheckResult } from '../../commands/check';
import { EngineError } from '../../commands/engine/errors';
import { plan } from '../../commands/plan';
import { addPlanAndApplyFlags, planAndApplyOptions, isReadByPeople, type PlanAndApplyFlags } from '../flags/engine';
import { runReport } from '../run-report';
import { abortAndWait } from '../signals';
import { printEngineText, showProgress, terminalStyle } from '../terminal';

type PlanCommandFlags = PlanAndApplyFlags & { readonly out?: string };

export function define(command: Command): void {
  addPlanAndApplyFlags(command)
    .description('make a plan, print it redacted, and check it')
    .usage('[options] [-- <arguments for the engine>...]')
    .argument('[args...]', "for the engine's plan, such as -var-file=prod.tfvars")
    .option('--out <file>', 'keep the saved plan, for "tfhelm apply"')
    .option('--write-ignores', "record today's findings in the configuration")
    .action(async (args: string[], flags: PlanCommandFlags) => {
      await runReport(flags, flags.out === undefined ? [] : [flags.out], options =>
        planAndCheck(args, flags, { ...options, ...planAndApplyOptions(flags, abortAndWait()) }),
      );
    });
}

async function planAndCheck(args: string[], flags: PlanCommandFlags, options: CheckOptions): Promise<CheckResult> {
  const stream = isReadByPeople(flags) ? 'stdout' : 'stderr';
  showProgress('Planning');
  const planResult = await plan({
    ...options,
    args,
    out: flags.out,
    colour: stream === 'stdout' && terminalStyle().colour,
  })
    .finally(() => showProgress(''))
    .catch((error: unknown) => {
      if (error instanceof EngineError) printEngineText('stderr', error.diagnostics);
      throw error;
    });
  // Atlantis would read the word "fail" in the plan's text as a policy's verdict.
  if (flags.format !== 'atlantis-policy') {
    printEngineText(stream, planResult.text && `${planResult.text.trimEnd()}\n\n`);
  }
  const result = await checkPlan(planResult.plan, options);
  const refusals = planResult.refusal === undefined ? [] : [{ message: planResult.refusal }];
  return { ...result, inputFailures: [...result.inputFailures, ...refusals] };
}
