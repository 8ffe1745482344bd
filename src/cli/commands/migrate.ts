import type { Command } from 'commander';
import { EXIT_FINDINGS, print, printNote, printStackFrames } from '../terminal';

export function define(command: Command): void {
  command
    .description('rewrite the source from Helm provider 2 to 3; prints a patch unless --write is given')
    .argument('[dir]', 'every module in or below it is migrated', '.')
    .option('--write', 'change the files')
    .action(printMigration);
}

async function printMigration(directory: string, { write }: { readonly write?: boolean }): Promise<void> {
  const { migrate } = await import('../../commands/migrate');
  const options = { write, env: process.env, onInternalError: printStackFrames };
  const { patch, notes, questions, nextSteps } = await migrate(directory, options);
  if (patch !== '') await print(patch);
  const questionLines = questions.flatMap(({ file, line, message, choices }) => [
    `${file}:${line}: ${message}`,
    `  ${choices}`,
  ]);
  const sections = [
    notes,
    questionLines.length > 0 ? ['Left for you to decide, before you plan:', ...questionLines] : [],
    nextSteps,
  ];
  sections
    .flatMap(lines => (lines.length > 0 ? ['', ...lines] : []))
    .slice(1)
    .forEach(printNote);
  if (questions.length > 0) process.exitCode = EXIT_FINDINGS;
}
