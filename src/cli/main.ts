import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { inputFailureOf } from '../output/run';
import { EXIT_UNCHECKED, isAllWritten, printError, printStackFrames, write } from './terminal';

interface CommandModule {
  readonly define: (command: Command) => void;
}

const COMMANDS: Readonly<Record<string, () => Promise<CommandModule>>> = {
  plan: () => import('./commands/plan'),
  apply: () => import('./commands/apply'),
  check: () => import('./commands/check'),
  lint: () => import('./commands/lint'),
  fix: () => import('./commands/fix'),
  migrate: () => import('./commands/migrate'),
  diff: () => import('./commands/diff'),
  values: () => import('./commands/values'),
  redact: () => import('./commands/redact'),
  serve: () => import('./commands/serve'),
  explain: () => import('./commands/explain'),
  completion: () => import('./commands/completion'),
};

async function main(): Promise<unknown> {
  const workerMemory = process.send && process.env['TFHELM_WORKER_MEMORY'];
  if (workerMemory) return (await import('./serve-worker')).serveJobs(Number(workerMemory));
  const program = new Command('tfhelm')
    .description('Checks Terraform and OpenTofu plans that hold helm_release resources.')
    .version(version)
    .showHelpAfterError('(add --help for the usage)')
    .configureOutput({ writeOut: text => write('stdout', text), writeErr: text => write('stderr', text) })
    .exitOverride();
  // Start-up time counts, so only the command that runs is loaded. `completion` lists them all.
  const allCommands = Object.entries(COMMANDS);
  const chosenCommands = allCommands.filter(([name]) => name === process.argv[2] && name !== 'completion');
  for (const [name, load] of chosenCommands.length > 0 ? chosenCommands : allCommands) {
    (await load()).define(program.command(name));
  }
  return program.parseAsync().catch(async (error: unknown) => {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    if (isPolicyCheck()) await (await import('./run-report')).failPolicyCheck();
    else process.exitCode = EXIT_UNCHECKED;
  });
}

/** Whether the format is atlantis-policy. It reads the raw arguments, since parsing them has failed. */
function isPolicyCheck(): boolean {
  const [name = '', ...rest] = process.argv.slice(2);
  return ['check', 'plan', 'lint'].includes(name) && rest.some(word => /^(--format=)?atlantis-policy$/.test(word));
}

main()
  .catch((error: unknown) => {
    printError(inputFailureOf(error).message);
    printStackFrames(error);
    process.exitCode = EXIT_UNCHECKED;
  })
  .finally(() => {
    // Exiting here is faster: Node would otherwise finish a garbage collection first.
    if (isAllWritten()) process.exit();
  });
