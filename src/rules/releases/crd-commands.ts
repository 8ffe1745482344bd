import type { Chart } from '../../chart/load/chart';
import { isArchivePath, localChartPath } from '../../chart/load/local-path';
import type { Gate } from '../../disclosure/gate';
import { shellWord } from '../../disclosure/objects/commands';
import { joinShown, say, type Shown } from '../../disclosure/shown';
import type { Release } from '../../helm/release';
import { hasMark } from '../../terraform/plan/marks';

/** The commands that apply a chart's CRDs. They avoid Helm 3's `helm show crds`, which omits `---` between files. */
export function applyCrdsCommands(
  { after, resource }: Release,
  chart: Chart,
  isLocal: boolean,
  files: readonly string[],
  gate: Gate,
): Shown {
  // Each file's path, cut off after its last `crds`.
  const folders = [...new Set(files.map(file => file.replace(/(^|\/)crds\/(?!.*\/crds\/|crds\/).*/, '$1crds')))];
  const apply = (root: Shown): Shown => {
    const folderFlags = folders.map(folder => say`-f ${root}/${shellWord(gate.file(folder))}`);
    return say`kubectl apply --server-side --force-conflicts -R ${joinShown(folderFlags, ' ')}`;
  };
  const argument = (name: 'chart' | 'repository', placeholder: Shown): Shown | undefined => {
    const text = after?.[name];
    return text === undefined ? undefined : hasMark(resource.afterSensitive, [name]) ? placeholder : gate.url(text);
  };
  const [reference = say`CHART`, repository] = [argument('chart', say`CHART`), argument('repository', say`REPOSITORY`)];
  const inTemporaryFolder = (...commands: Shown[]): Shown =>
    joinShown([say`dir=$(mktemp -d)`, ...commands, apply(say`"$dir"/${shellWord(gate.name(chart.name))}`)], '\n');

  const path = after && localChartPath(after);
  if (path !== undefined && isLocal) {
    const localChart = shellWord(path === after?.chart || !repository ? reference : say`${repository}/${reference}`);
    if (isArchivePath(path)) return inTemporaryFolder(say`tar -xzf ${localChart} -C "$dir"`);
    if (files.every(file => chart.files.has(file))) return apply(localChart);
    return inTemporaryFolder(say`helm package ${localChart} -d "$dir"`, say`tar -xzf "$dir"/*.tgz -C "$dir"`);
  }
  let pullArguments = shellWord(reference);
  if (repository && /^https?:/.test(after?.repository ?? '') && !reference.includes('://')) {
    pullArguments = say`--repo ${shellWord(repository)} ${pullArguments}`;
  } else if (repository && !reference.includes('/')) {
    pullArguments = shellWord(say`${repository}${repository.endsWith('/') ? say`` : say`/`}${reference}`);
  }
  return inTemporaryFolder(
    say`helm pull ${pullArguments} --version ${shellWord(gate.name(chart.version))} --untar --untardir "$dir"`,
  );
}
