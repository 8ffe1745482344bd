import { cached, groupBy } from '../../base/collections';
import { counted } from '../../base/wording';
import { formatPath } from '../../terraform/plan/address';
import { valueText } from '../../disclosure/changes';
import type { ShownChange } from '../../disclosure/shown-change';
import type { ChartDiff, ObjectChange, RenderedDiff, ShownCollision } from './chart-changes';
import { changeLines } from './changes';

export interface DiffSection {
  readonly kind: 'values' | 'collisions' | 'objects' | 'defaults';
  readonly title: string;
  /** Each line starts with a sign as in `changeLines`, or with `!` for a collision. The caller escapes the lines. */
  readonly lines: readonly string[];
}

interface ObjectBlock {
  readonly objects: readonly ObjectChange[];
  readonly lines: readonly string[];
}

const MIN_REPEATS = 3;
const MAX_SHORT_SECTION_LINES = 5;
const MAX_SHORT_BLOCK_LINES = 100;
const DATA_KINDS = new Set<string>(['ConfigMap', 'PrometheusRule']);
const SIGNS = { added: '+', removed: '-', changed: '~' } as const;

/** The sections that are not empty, most important first. */
export function chartSections({ upstream = [], collisions = [], rendered }: Partial<ChartDiff>): DiffSection[] {
  const sections: DiffSection[] = [
    { kind: 'collisions', title: 'Where your values meet the new chart', lines: collisions.flatMap(collisionLines) },
    { kind: 'objects', title: 'Rendered objects', lines: rendered ? renderedLines(rendered) : [] },
    { kind: 'defaults', title: "The chart's defaults", lines: changeLines(upstream) },
  ];
  return sections.filter(({ lines }) => lines.length > 0);
}

/** Gives the earlier release that had the same section, if there is one. Short sections never count as repeats. */
export type RepeatFinder = (section: DiffSection, address: string, unitLabel: string | undefined) => string | undefined;

/** Releases of one chart often have the same diff, which is then printed once. */
export function createRepeatFinder(): RepeatFinder {
  const firstSeen = new Map<string, string>();
  return ({ title, lines }, address, unitLabel) => {
    const release = unitLabel === undefined ? address : `${address} of ${unitLabel}`;
    if (lines.length <= MAX_SHORT_SECTION_LINES) return undefined;
    const first = cached(firstSeen, [title, ...lines].join('\n'), () => release);
    return first === release ? undefined : first;
  };
}

function collisionLines({ kind, path, default: defaultValue, hidden = [], successor }: ShownCollision): string[] {
  const lead = `! ${formatPath(path)}:`;
  const newDefault =
    defaultValue === undefined ||
    defaultValue === '' ||
    typeof defaultValue === 'object' ||
    String(defaultValue).includes('\n')
      ? 'the new default'
      : `the new default ${valueText(defaultValue)}`;
  switch (kind) {
    case 'pinned':
      return [`${lead} a copy of the old default holds back ${newDefault}`];
    case 'overridden':
      return [`${lead} your value overrides ${newDefault}`];
    case 'orphaned':
      return [`${lead} no longer read${successor ? `; likely ${formatPath(successor)} now` : ''}`];
    default:
      return [
        `${lead} yours hides ${counted(hidden.length, kind === 'list' ? 'default item' : 'new line')}`,
        ...hidden.map(item => `      ${valueText(item)}`),
      ];
  }
}

function renderedLines({ objects, folded: { crds, versionLabels } }: RenderedDiff): string[] {
  const namespaces = new Set(objects.flatMap(({ namespace }) => namespace ?? []));
  const heading = ({ action, kind, name, namespace, template }: ObjectChange): string =>
    `${SIGNS[action]} ${kind} ${namespaces.size > 1 && namespace !== undefined ? `${namespace}/` : ''}${name}${template === undefined ? '' : `, from ${template}`}`;
  const lines = [
    ...withBulkyBlocksLast(blocksOf(objects)).flatMap(block => [
      ...(block.objects.length > 1 ? [`  The same in each of ${block.objects.length} objects:`] : []),
      ...block.objects.map(heading),
      ...block.lines.map(line => `${line.charAt(0)}    ${line.slice(1)}`),
    ]),
    ...(crds.changes > 0
      ? [`~ ${counted(crds.changes, 'change')} in ${counted(crds.objects, 'CustomResourceDefinition')}`]
      : []),
    ...(versionLabels.changes > 0
      ? [`~ ${counted(versionLabels.changes, 'version label')} on ${counted(versionLabels.objects, 'object')}`]
      : []),
  ];
  return lines.length > 0 ? lines : ['  no object changes'];
}

/** Dashboards and other data must not push the workloads out of sight, or past a size limit. */
function withBulkyBlocksLast(blocks: readonly ObjectBlock[]): ObjectBlock[] {
  const isData = ({ action, kind }: ObjectChange): boolean => action === 'changed' && DATA_KINDS.has(kind);
  const sizeOf = ({ objects, lines }: ObjectBlock): number =>
    lines.length > MAX_SHORT_BLOCK_LINES || objects.every(isData) ? lines.length : 0;
  return blocks.toSorted((left, right) => sizeOf(left) - sizeOf(right));
}

/** A block for each object's own changes, then one for each set of changes that several objects share. */
function blocksOf(objects: readonly ObjectChange[]): ObjectBlock[] {
  const entries = objects.flatMap((object, position) =>
    [
      ...object.changes.map(change => ({
        lines: changeLines([change]),
        sharedLines: changeLines([withoutContainerName(change)]),
      })),
      ...object.regenerated
        .map(path => [`~ ${formatPath(path)}: regenerated on every upgrade`])
        .map(lines => ({ lines, sharedLines: lines })),
    ].map(entry => ({ object, position, ...entry })),
  );
  const repeatedChanges = [...groupBy(entries, ({ sharedLines }) => JSON.stringify(sharedLines)).values()].filter(
    equalChanges => new Set(equalChanges.map(({ object }) => object)).size >= MIN_REPEATS,
  );
  const sharedChanges = new Set(repeatedChanges.flat());
  const ownChanges = groupBy(
    entries.filter(entry => !sharedChanges.has(entry)),
    ({ object }) => object,
  );
  return [
    ...objects
      .filter(object => object.action !== 'changed' || ownChanges.has(object))
      .map(object => ({ objects: [object], lines: ownChanges.get(object)?.flatMap(({ lines }) => lines) ?? [] })),
    ...[...groupBy(repeatedChanges, equalChanges => equalChanges.map(({ position }) => position).join()).values()].map(
      groups => ({
        objects: [...new Set(groups.flat().map(({ object }) => object))],
        lines: groups.flatMap(([first]) => first?.sharedLines ?? []),
      }),
    ),
  ];
}

/** Drops the container's name, so that the same change to differently named containers compares as equal. */
function withoutContainerName(change: ShownChange): ShownChange {
  const listNames = change.path.filter((_, depth) => typeof change.path[depth + 1] === 'number');
  return listNames.at(-1) === 'containers' ? { ...change, item: undefined } : change;
}
