import { InvalidArgumentError, type Command } from 'commander';
import { delimiter, join } from 'node:path';
import { InputError } from '../../base/errors';
import { statOf } from '../../base/stat';
import type { ChartOptions, Progress } from '../../chart/options';
import { repeatable } from './parsers';
import { abortAndExit } from '../signals';
import { showProgress } from '../terminal';
import { optimiseLess } from '../v8';

type FlagsNamedAsOptions = 'pull' | 'plainHttp' | 'cluster' | 'kubeContext' | 'apiVersions' | 'kubeVersion';

export interface ChartFlags extends Pick<ChartOptions, FlagsNamedAsOptions> {
  readonly charts?: readonly string[];
  readonly helmTimeout?: number;
}

const MAX_TIMEOUT_SECONDS = 86_400;

export function addChartFlags(command: Command): Command {
  return addChartFlagsWithoutCluster(command)
    .option('--cluster', 'read the live objects, and have the API server try the changes (dry run)')
    .option('--kube-context <name>', 'the kubeconfig context for --cluster');
}

export function addChartFlagsWithoutCluster(command: Command): Command {
  return command
    .option('--charts <dir>', 'a folder of unpacked or .tgz charts (repeatable)', repeatable)
    .option('--pull', 'fetch charts with helm, into a cache')
    .option('--plain-http', 'pull from OCI registries without TLS')
    .option('--api-versions <list>', 'APIs that charts may test for (repeatable)', addApiVersions)
    .option('--kube-version <version>', 'the Kubernetes version that charts see', parseKubeVersion)
    .option('--helm-timeout <seconds>', 'the limit for one helm command (default: 120)', parseSeconds);
}

/** `undefined` unless a flag asks for charts. */
export function chartOptions(flags: ChartFlags, signal?: AbortSignal): ChartOptions | undefined {
  const { charts, pull, plainHttp, cluster, kubeContext, apiVersions, kubeVersion, helmTimeout } = flags;
  if (kubeContext !== undefined && !cluster) throw new InputError('--kube-context has no effect without --cluster');
  if (plainHttp && !pull) throw new InputError('--plain-http has no effect without --pull');
  if (!charts && !pull && !cluster) {
    if (apiVersions ?? kubeVersion) {
      throw new InputError('--api-versions and --kube-version have no effect without --charts, --pull or --cluster');
    }
    return undefined;
  }
  return {
    directories: charts,
    pull,
    plainHttp,
    cluster,
    kubeContext,
    apiVersions,
    kubeVersion,
    timeoutSeconds: helmTimeout,
    env: process.env,
    signal: signal ?? abortAndExit(),
    onProgress(progress) {
      if (progress.done === 0 && progress.total > 0) optimiseLess();
      showChartProgress(progress);
    },
  };
}

function addApiVersions(text: string, earlierVersions: readonly string[] = []): string[] {
  const versions = text.split(/[\s,]+/).filter(Boolean);
  if (!versions.every(version => /^[\w.-]+(\/[\w.-]+){0,2}$/.test(version))) {
    throw new InvalidArgumentError('Write GROUP/VERSION or GROUP/VERSION/Kind.');
  }
  return [...earlierVersions, ...versions];
}

function parseKubeVersion(text: string): string {
  if (!/^v?\d+\.\d+(\.\d+([-+][\w.+-]+)?)?$/.test(text)) {
    throw new InvalidArgumentError('Write a version such as 1.31 or v1.31.2.');
  }
  return text;
}

function parseSeconds(text: string): number {
  const limit = Number(text);
  if (!(limit > 0 && limit <= MAX_TIMEOUT_SECONDS)) {
    throw new InvalidArgumentError(`Write a number of seconds, at most ${MAX_TIMEOUT_SECONDS}.`);
  }
  return limit;
}

function showChartProgress({ done, total, pulling }: Progress): void {
  const line = `Rendering charts: ${done} of ${total} releases${pulling > 0 ? `, pulling ${pulling}` : ''}`;
  showProgress(done < total ? line : '');
}

export function hasHelm(): boolean {
  const folders = (process.env['PATH'] ?? '').split(delimiter);
  return folders.some(folder => ['helm', 'helm.exe'].some(name => statOf(join(folder, name))?.isFile()));
}
