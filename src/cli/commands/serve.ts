import { InvalidArgumentError, type Command } from 'commander';
import { InputError } from '../../base/errors';
import type { ServiceCharts } from '../../runtask/job';
import { LIMITS } from '../../runtask/limits';
import { addChartFlagsWithoutCluster, chartOptions, hasHelm, type ChartFlags } from '../flags/charts';
import { fileName, wholeNumber } from '../flags/parsers';
import { addThresholdFlags, configWithFlags, type ThresholdFlags } from '../flags/report';
import { STOP_SIGNALS } from '../signals';
import { printNote } from '../terminal';

const DEFAULT_ORIGIN = 'https://app.terraform.io';

interface ServeFlags extends ThresholdFlags, ChartFlags {
  readonly chartOrigin?: readonly string[];
  readonly port: number;
  readonly host: string;
  readonly origin?: readonly string[];
  readonly config?: string;
  readonly workers: number;
  readonly workerMemory: number;
}

export function define(command: Command): void {
  command
    .description('run as an HCP Terraform or Terraform Enterprise run task')
    .requiredOption('--port <number>', 'the port to listen on; 0 takes a free one', wholeNumber(0, 65_535))
    .option('--host <address>', 'the address to listen on', parseHost, '127.0.0.1')
    .option('--origin <url>', `where a run's token may be sent; repeatable (default: ${DEFAULT_ORIGIN})`, addOrigin)
    .option('--config <file>', "severities and ignores; a run's own .tfhelm.yaml is never read", fileName)
    .option(
      '--workers <number>',
      'how many plans are analysed at once',
      wholeNumber(1, LIMITS.activeRuns),
      LIMITS.workers,
    )
    .option(
      '--worker-memory <mb>',
      "the cap on each worker's heap",
      wholeNumber(32, 65_536),
      LIMITS.workerHeapMegabytes,
    )
    .addHelpText('after', "\nTFHELM_HMAC_KEY must hold the run task's HMAC key.")
    .action(serve);
  addChartFlagsWithoutCluster(command).option(
    '--chart-origin <url>',
    'where --pull may fetch from (repeatable)',
    addOrigin,
  );
  addThresholdFlags(command, 'fails a run (default: error)');
}

async function serve(flags: ServeFlags): Promise<void> {
  const key = process.env['TFHELM_HMAC_KEY'] ?? '';
  if (!key.trim()) {
    throw new InputError(
      'TFHELM_HMAC_KEY is not set. Make a key with: openssl rand -hex 32, and give the run task the same one.',
    );
  }
  const config = await configWithFlags(flags.config, flags);
  const charts = serviceCharts(flags);
  const origins = flags.origin ?? [DEFAULT_ORIGIN];
  const { startService } = await import('../../runtask/service');
  const service = await startService({
    // A key that was saved to a file or a Secret often ends in a newline, which the run task's form cannot hold.
    key: key.replace(/[\r\n]+$/, ''),
    host: flags.host,
    port: flags.port,
    origins,
    config,
    limits: { ...LIMITS, workers: flags.workers, workerHeapMegabytes: flags.workerMemory },
    charts,
    workerScript: process.argv[1] ?? '',
    log,
  });
  // A second signal is ignored, since npm and npx forward a signal that the terminal has already sent.
  const stopSignalReceived = new Promise(resolve => STOP_SIGNALS.forEach(name => process.on(name, resolve)));
  log(`listening on ${service.url} for ${origins.join(', ')}`);
  await stopSignalReceived;
  log('stopping once the accepted runs are finished');
  await service.close();
}

function serviceCharts({ chartOrigin: origins = [], ...flags }: ServeFlags): ServiceCharts | undefined {
  if (origins.length > 0 !== Boolean(flags.pull)) {
    throw new InputError(
      '--pull and --chart-origin go together, since whoever opens a pull request names the repositories',
    );
  }
  const options = chartOptions(flags, new AbortController().signal);
  if (!options) return undefined;
  if (!hasHelm()) throw new InputError('helm is not on PATH. Install Helm 3.13 or later, or Helm 4.');
  const { directories, pull, plainHttp, apiVersions, kubeVersion, timeoutSeconds } = options;
  const env = { ...process.env, TFHELM_HMAC_KEY: undefined };
  return { directories, pull, plainHttp, apiVersions, kubeVersion, timeoutSeconds, origins, env };
}

function log(line: string): void {
  printNote(`${new Date().toISOString()} ${line}`);
}

/** Refuses an empty host, as an unset shell variable gives. Node would take it to mean every interface. */
function parseHost(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give an address, such as 0.0.0.0 for every interface.');
  return text;
}

function addOrigin(text: string, origins: readonly string[] = []): string[] {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new InvalidArgumentError('Give a URL such as https://tfe.example.com.');
  }
  return [...origins, new URL(text).origin];
}
