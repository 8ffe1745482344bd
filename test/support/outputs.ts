import { InputError } from '../../src/base/errors';
import {
  analyze,
  diff,
  DIFF_FORMATS,
  fix,
  formatDiff,
  formatReport,
  FORMATS,
  formatTaskResult,
  formatValues,
  redact,
} from '../../src';
import { runOf } from '../../src/commands/check/run';
import { DEFAULT_CONFIG } from '../../src/config/config';
import { toLoadedPlan } from '../../src/commands/input/loaded-plan';
import { prepare } from '../../src/commands/prepare/from-plan';
import { releaseValues } from '../../src/commands/values';

const moduleLocation = { folder: '.', folderInRepository: '.', fallbackFile: 'plan.json' };
const runWith = report => runOf({ results: [{ moduleLocation, report }], inputFailures: [] }, DEFAULT_CONFIG);

export const rendered = (report, format) => formatReport(runWith(report), { format });

/** A rule that throws must fail the test, and not just the check. */
function rethrow(error) {
  throw error;
}

const COMMANDS = {
  async check(plan, { source }) {
    const report = await analyze(plan, { source, diffs: true, onInternalError: rethrow });
    const formats = await Promise.all(FORMATS.map(format => rendered(report, format)));
    return [...formats, JSON.stringify(formatTaskResult(runWith(report)))];
  },

  async diff(plan, { source }) {
    const report = await diff(plan, { source });
    return DIFF_FORMATS.map(format => formatDiff(report, { format }));
  },

  async values(plan, { source }) {
    const analysis = await prepare(plan, { source });
    return Promise.all(
      analysis.releases.map(release =>
        outputOrRefusal(async () => {
          const { values, notes } = await releaseValues(analysis, release);
          return [await formatValues(values), JSON.stringify(values), ...notes];
        }),
      ),
    );
  },

  async redact(plan, { source, planText }) {
    if (planText === undefined) return [];
    return [await redact(plan, planText, { source })];
  },

  async fix(plan, { source }) {
    if (source === undefined) return [];
    const { patch, notes } = await fix(plan, { source });
    return [patch, ...notes];
  },
};

async function outputOrRefusal(produce) {
  try {
    return (await produce()).join('\n');
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** What each command prints for a plan, in all its formats. A refusal is output too; any other error is thrown. */
export async function everyOutput(planJson, options) {
  const outputs = {};
  for (const [name, command] of Object.entries(COMMANDS)) {
    outputs[name] = await outputOrRefusal(() => command(toLoadedPlan(planJson), options));
  }
  return outputs;
}
