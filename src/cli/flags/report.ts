// The flags of the commands that give a report: check, plan, apply and lint.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { basename, resolve } from 'node:path';
import { isTerraformFile } from '../../commands/input/plan-files';
import { THRESHOLDS, type Config, type Threshold } from '../../config/config';
import { CONFIG_NAME, loadConfig } from '../../config/file';
import { FORMATS, type Format } from '../../output/formats';
import { fileName, wholeNumber } from './parsers';

export interface ThresholdFlags {
  readonly failOn?: Threshold;
  readonly strict?: boolean;
}

export interface OutputFile {
  readonly format: Format;
  readonly path: string;
}

export interface ReportFlags extends ThresholdFlags {
  readonly format: Format;
  readonly output?: readonly OutputFile[];
  readonly maxSize?: number;
  readonly details?: boolean;
  /** `false` after --no-config. */
  readonly config?: string | false;
  readonly writeIgnores?: boolean;
}

export const MIN_MARKDOWN_BYTES = 500;

export function addReportFlags(command: Command, effectOfFindings = 'gives exit code 1 (default: error)'): Command {
  command
    .addOption(formatOption(FORMATS))
    .option('--output <format=file>', 'also write a format to a file (repeatable)', addOutput)
    .option('--details', 'print every finding and list in full')
    .addOption(maxSizeOption());
  return addThresholdFlags(command, effectOfFindings)
    .option('--config <file>', `the configuration (default: the nearest ${CONFIG_NAME})`, fileName)
    .option('--no-config', 'use no configuration');
}

export function addThresholdFlags(command: Command, effectOfFindings: string): Command {
  return command
    .addOption(new Option('--fail-on <severity>', `the lowest severity that ${effectOfFindings}`).choices(THRESHOLDS))
    .option('--strict', 'also fail if anything could not be checked');
}

/** The first format is the default. */
export function formatOption(formats: readonly string[]): Option {
  return new Option('--format <format>', 'what goes to stdout').choices(formats).default(formats[0]);
}

export function maxSizeOption(): Option {
  return new Option('--max-size <bytes>', 'the most that markdown may take (default: 60000)').argParser(
    wholeNumber(MIN_MARKDOWN_BYTES, Infinity, `a number of bytes, at least ${MIN_MARKDOWN_BYTES}`),
  );
}

/** Loads the configuration, and lets --fail-on and --strict override it. */
export async function configWithFlags(path: string | undefined, { failOn, strict }: ThresholdFlags): Promise<Config> {
  const config = await loadConfig(path);
  return { ...config, failOn: failOn ?? config.failOn, strict: strict ?? config.strict };
}

function addOutput(text: string, earlierOutputs: readonly OutputFile[] = []): OutputFile[] {
  const format = FORMATS.find(name => text.startsWith(`${name}=`));
  const path = format && text.slice(format.length + 1);
  if (!format || !path) {
    throw new InvalidArgumentError(`Write FORMAT=FILE, where FORMAT is one of: ${FORMATS.join(', ')}.`);
  }
  if (path === '-') throw new InvalidArgumentError('--format chooses what goes to stdout.');
  if (isTerraformFile(basename(path))) {
    throw new InvalidArgumentError("That would be one of Terraform's files. Name another.");
  }
  if (earlierOutputs.some(output => resolve(output.path) === resolve(path))) {
    throw new InvalidArgumentError('Another --output writes that file.');
  }
  return [...earlierOutputs, { format, path }];
}
