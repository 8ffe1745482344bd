import { Option, type Command } from 'commander';
import { InputError } from '../../base/errors';
import { values, type ValuesOptions } from '../../commands/values';
import { formatValues, VALUES_FORMATS, type ValuesFormat } from '../../output/values';
import { addChartFlags, chartOptions, type ChartFlags } from '../flags/charts';
import { addPlanFlags, PLAN_HELP, readOptions, readPlanArgument, type PlanFlags } from '../flags/plans';
import { formatOption } from '../flags/report';
import { print, printNote } from '../terminal';

interface ValuesFlags extends PlanFlags, ChartFlags {
  readonly format: ValuesFormat;
  readonly overrides?: boolean;
  readonly all?: boolean;
  readonly showSensitive?: boolean;
}

export function define(command: Command): void {
  command
    .description('print the values that Helm will hold after the apply')
    .argument('<plan>', PLAN_HELP)
    .argument('<release>', "a release's address or name, such as helm_release.app")
    .addOption(formatOption(VALUES_FORMATS))
    .addOption(new Option('--overrides', "only what differs from the chart's defaults").conflicts('all'))
    .option('--all', "the chart's defaults too, coalesced as Helm does")
    .option('--show-sensitive', 'print secrets too; for your own terminal only')
    .action(printValues);
  addChartFlags(addPlanFlags(command));
}

async function printValues(path: string, release: string, flags: ValuesFlags): Promise<void> {
  const options = { ...readOptions(flags), besideChart: besideChartOption(flags), showSensitive: flags.showSensitive };
  const result = await values(await readPlanArgument(path, options), release, options);
  await print(await formatValues(result.values, flags.format));
  result.notes.forEach(printNote);
}

function besideChartOption(flags: ValuesFlags): ValuesOptions['besideChart'] {
  const options = chartOptions(flags);
  const extent = (['overrides', 'all'] as const).find(name => flags[name]);
  if (extent && !options) throw new InputError(`--${extent} needs the chart. Add --charts DIR or --pull.`);
  if (options && !extent) {
    throw new InputError('the chart has no effect on the user-supplied values. Add --overrides or --all.');
  }
  return extent && options && { extent, options };
}
