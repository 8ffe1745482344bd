// Describes in short lines what the apply does to one release.
import { posix } from 'node:path';
import type {
  ImageChange,
  ObjectCounts,
  ObjectName,
  ObjectNote,
  ReleaseEffects,
  Restart,
} from '../../analysis/summary/release-effects';
import { groupBy } from '../../base/collections';
import { counted, listed } from '../../base/wording';
import { repositoryOf } from '../../kube/image';
import type { ChartVersion, Finding, ReleaseRow } from '../report';

/** The labels of the lines in a release's summary, worst first. */
export const TOPICS = ['fails', 'deletes', 'restarts', 'images', 'access', 'exposure', 'values', 'objects'] as const;
export type Topic = (typeof TOPICS)[number];

export interface TopicLines {
  readonly topic: Topic;
  readonly lines: readonly string[];
}

const MAX_LINES = 3;
const MAX_NAMES = 3;
/** Captures the first 12 digits of an image's digest, which are all that is printed. */
const DIGEST = /(@sha256:[\da-f]{12})[\da-f]+/;

const RESTART_CAUSE_NOTES: Readonly<Record<Restart['cause'], string>> = {
  spec: '',
  labels: 'only a pod label changes',
  annotations: 'only a checksum or other pod annotation changes',
  reinstall: '',
  recreate_pods: 'recreate_pods deletes all their pods at once',
};

const RESTART_DELAY_NOTES: Readonly<Record<Restart['when'], string>> = {
  now: '',
  manual: 'not until its pods are deleted or its rollout is resumed',
  'next-run': 'from its next run',
};

/** `replace, web 1.0.0 -> 2.0.0, app 2.6.1 -> 2.9.10`. */
export function releaseHeading(release: ReleaseRow, { withAction }: { readonly withAction: boolean }): string {
  return [withAction && release.action, chartChange(release), appVersionChange(release)].filter(Boolean).join(', ');
}

/** `web 1.0.0`, `web 1.0.0 -> 2.0.0` or `web 1.0.0 -> other 3.0.0`. */
export function chartChange({ before, after }: ReleaseRow): string {
  const label = (side: ChartVersion | undefined): string =>
    [side?.chart && shortPath(side.chart), side?.version].filter(Boolean).join(' ');
  if (!before || !after || label(before) === label(after)) return label(after ?? before);
  return `${label(before) || '?'} -> ${(before.chart === after.chart ? after.version : label(after)) || '?'}`;
}

/** Removes the `..` steps from a chart's path, such as those from `${path.module}/../../charts/web`. */
function shortPath(chart: string): string {
  return chart.includes('/../') && !chart.includes('://') ? posix.normalize(chart) : chart;
}

/** Empty if the app version stays or is not known. */
function appVersionChange({ before, after }: ReleaseRow): string {
  if (after?.appVersion === undefined || after.appVersion === before?.appVersion) return '';
  return `app ${before ? `${before.appVersion ?? '?'} -> ` : ''}${after.appVersion}`;
}

/** The topics that apply to a release, worst first. Lists are shortened unless `details` is set. */
export function topicsOf(
  release: ReleaseRow,
  findings: readonly Finding[],
  { details }: { readonly details: boolean },
): TopicLines[] {
  const { action, effects } = release;
  const outcomes = (kind: 'fails' | 'deletes'): string[] => [
    ...new Set(
      findings.flatMap(({ outcome, confidence }) =>
        outcome?.kind === kind ? `${outcome.summary}${confidence === 'likely' ? ' (likely)' : ''}` : [],
      ),
    ),
  ];
  const lines: Record<Topic, readonly string[] | undefined> = {
    fails: outcomes('fails'),
    deletes: [...outcomes('deletes'), ...otherDeletions(release, findings, details)],
    restarts: effects && restartLines(effects.restarts, details),
    images: effects?.images.map(image => imageLine(image, action === 'create')),
    access: effects?.access.map(note => noteLine(note, details)),
    exposure: effects?.exposure.map(note => noteLine(note, details)),
    values: valueLines(release),
    objects: effects && [objectsLine(effects)],
  };
  const shorten = (all: readonly string[]): readonly string[] =>
    details || all.length <= MAX_LINES + 1 ? all : [...all.slice(0, MAX_LINES), `and ${all.length - MAX_LINES} more`];
  return TOPICS.flatMap(topic => (lines[topic]?.length ? { topic, lines: shorten(lines[topic]) } : []));
}

/** The deleted objects that no finding names. */
function otherDeletions({ effects }: ReleaseRow, findings: readonly Finding[], details: boolean): string[] {
  const objectsInFindings = new Set<unknown>(
    findings.map(({ outcome, object }) => outcome?.kind === 'deletes' && object),
  );
  const others = effects?.deletes.filter(({ kind, name }) => !objectsInFindings.has(`${kind}/${name}`)) ?? [];
  return others.length > 0 ? [objectList(others, details)] : [];
}

function valueLines({ action, after, changedValues, valueSummary = [] }: ReleaseRow): string[] {
  if (!after || action === 'move' || action === 'import') return [];
  if (changedValues === undefined) {
    return [...valueSummary, `${valueSummary.length > 0 ? 'the rest is ' : ''}not known from this plan`];
  }
  if (changedValues === 0) return [action === 'create' ? "the chart's defaults" : 'no change'];
  if (valueSummary.length === 0) {
    return [action === 'create' ? `${counted(changedValues, 'key')} set` : `${changedValues} changed`];
  }
  const rest = changedValues - valueSummary.length;
  return [...valueSummary, ...(rest > 0 ? [`and ${rest} more`] : [])];
}

/** `Deployment api, web, StatefulSet db and 3 more`. */
function objectList(objects: readonly ObjectName[], details: boolean): string {
  const names = [...groupBy(objects, ({ kind }) => kind).values()].flatMap(objectsOfKind =>
    objectsOfKind.map(({ kind, name }, position) => (position === 0 ? `${kind} ${name}` : name)),
  );
  return listed(names, details ? Infinity : MAX_NAMES);
}

/** Workloads that restart for the same reason and at the same time share a line. */
function restartLines(restarts: readonly Restart[], details: boolean): string[] {
  const noteOn = ({ when, cause, likely }: Restart): string =>
    [likely && 'likely', RESTART_DELAY_NOTES[when] || RESTART_CAUSE_NOTES[cause]].filter(Boolean).join('; ');
  return [...groupBy(restarts, noteOn)].map(
    ([note, workloads]) => `${objectList(workloads, details)}${note && ` (${note})`}`,
  );
}

/** `example.com/logs 2.6.1 -> 2.9.10`, or both whole names if the repository changes. */
function imageLine({ before, after }: ImageChange, isInstall: boolean): string {
  const [oldImage, newImage] = [before?.replace(DIGEST, '$1'), after.replace(DIGEST, '$1')];
  if (oldImage === undefined) return isInstall ? newImage : `${newImage} is new`;
  const repository = repositoryOf(newImage);
  if (repositoryOf(oldImage) !== repository || oldImage === newImage) return `${oldImage} -> ${newImage}`;
  const version = (image: string): string => image.slice(repository.length + 1) || 'latest';
  const tag = (image: string): string => version(image).replace(/@.*/, '');
  // The digests are noise, unless they are all that differs.
  return `${repository} ${[oldImage, newImage].map(tag(oldImage) === tag(newImage) ? version : tag).join(' -> ')}`;
}

function noteLine({ kind, name, change, verbs, resources }: ObjectNote, details: boolean): string {
  if (details && verbs && resources) return `${kind} ${name} gains ${verbs.join(', ')} on ${listed(resources)}`;
  return `${kind} ${name}${/^\S+ -> /.test(change) ? ':' : ''} ${change}`;
}

function objectsLine({ objects, approximate }: ReleaseEffects): string {
  const states = ['added', 'changed', 'deleted', 'kept'] satisfies (keyof ObjectCounts)[];
  const counts = states
    .filter(state => objects[state] > 0)
    .map(state => `${objects[state]} ${state === 'kept' ? 'left in the cluster' : state}`);
  return [
    counts.join(', ') || 'no change',
    objects.hooks > 0 ? `; ${counted(objects.hooks, 'hook')}` : '',
    approximate ? ' (as far as the chart could be rendered)' : '',
  ].join('');
}
