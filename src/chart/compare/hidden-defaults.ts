import { childOf, isList, sameValue, valueAt, type Json, type Path } from '../../base/json';
import { identityOf } from '../../helm/diff/identity';
import { holdsUnknown } from '../../helm/values/tree';
import { encodeJson } from '../../terraform/eval/functions/encoders';
import type { ChartContent } from '../load/chart';
import { Reach } from '../templates/reads/key-tree';
import type { ValueReads } from '../templates/reads/value-reads';
import { defaultAt, settingsOf, type ChartChange, type ChartReads, type ValueIssue } from './chart-change';

/** The values that hide a default of the new chart, or a part of one: they keep it from taking effect. */
export function hiddenDefaults(change: ChartChange, reads: ChartReads): ValueIssue[] {
  return settingsOf(change.values)
    .filter(([, value]) => value !== null && !holdsUnknown(value))
    .flatMap(([path, value]) => {
      const issues = [
        isPinned(change, reads, path, value) ? ({ kind: 'pinned', path } as const) : undefined,
        hiddenItems(change, path, value),
        hiddenLines(change, path, value),
      ].filter(issue => issue !== undefined);
      if (issues.length === 0) return overriddenDefault(change, path, value);
      return reads.after().reach(path) > Reach.switchedOff ? issues : [];
    });
}

/** Whether the value repeats the old chart's default, and the new chart has another. */
function isPinned({ before, after }: ChartChange, reads: ChartReads, path: Path, value: Json): boolean {
  if (!before || !reads.before) return false;
  const [oldDefault, newDefault] = [defaultAt(before, path), defaultAt(after, path)];
  const matchesValue = (other: Json | undefined): boolean => printsAlike(value, other);
  // Where values.yaml leaves a key blank, the templates may hold its default.
  const mayBeNewDefault = (): boolean =>
    isBlank(newDefault)
      ? templateDefaults(after, reads.after(), path).some(other => other === undefined || matchesValue(other))
      : matchesValue(newDefault);
  const staysEmpty = isEmpty(value) && isEmpty(newDefault);
  if (matchesValue(oldDefault)) return !matchesValue(newDefault) && !staysEmpty && !mayBeNewDefault();
  if (!isBlank(oldDefault) || typeof value === 'object' || mayBeNewDefault()) return false;
  const hasNewDefault = !isBlank(newDefault) || templateDefaults(after, reads.after(), path).length > 0;
  return hasNewDefault && templateDefaults(before, reads.before(), path).some(matchesValue);
}

/** The values that templates fall back to when this one is empty. For an image tag, the app version is assumed. */
function templateDefaults(chart: ChartContent, reads: ValueReads, path: Path): (Json | undefined)[] {
  const fallbacks = reads.fallbacks(path).filter(fallback => fallback === undefined || !isBlank(fallback));
  const isTag = /tag$/i.test(String(path.at(-1))) && reads.isTested(path);
  if (!isTag || fallbacks.some(fallback => fallback !== undefined)) return fallbacks;
  const version = appVersionAt(chart, path).replace(/^v/, '');
  return [version, `v${version}`];
}

/** The app version of the chart or subchart that the path belongs to. */
function appVersionAt(chart: ChartContent, path: Path): string {
  const owner = chart.subcharts.find(({ key }) => key === path[0]);
  return owner ? appVersionAt(owner.chart, path.slice(1)) : chart.appVersion;
}

/** `80` and `"80"` are alike. */
function printsAlike(value: Json, other: Json | undefined): boolean {
  return typeof value === 'object' || typeof other === 'object'
    ? sameValue(value, other)
    : other !== undefined && String(value) === String(other);
}

function hiddenItems({ before, after, oldValues }: ChartChange, path: Path, value: Json): ValueIssue | undefined {
  const [oldValue, newDefault] = [valueAt(oldValues, path), defaultAt(after, path)];
  // Without the old chart, its default is taken to be the same.
  const oldHiddenKeys = new Set(missingFrom(oldValue, before ? defaultAt(before, path) : newDefault).map(itemKey));
  const items = missingFrom(value, newDefault).filter(item => !oldHiddenKeys.has(itemKey(item)) && !isSample(item));
  return items.length > 0 ? { kind: 'list', path, items } : undefined;
}

/** An item for users to replace: its name is left blank, or it has the host that `helm create` writes in an ingress. */
function isSample(item: Json): boolean {
  const name = childOf(item, 'name');
  return name === null || name === '' || (childOf(item, 'host') ?? item) === 'chart-example.local';
}

function missingFrom(list: Json | undefined, defaults: Json | undefined): Json[] {
  if (!isList(list) || !isList(defaults)) return [];
  const presentKeys = new Set(list.map(itemKey));
  return defaults.filter(item => !presentKeys.has(itemKey(item)));
}

/** Identifies a list item. `--level=debug` and `--level=info` have one key, so neither counts as missing. */
function itemKey(item: Json): string {
  const flag = typeof item === 'string' ? /^[\w.-]+=/.exec(item)?.[0] : undefined;
  return (
    flag ??
    identityOf(item) ??
    (childOf(item, 'type') === undefined ? encodeJson(item) : `type ${encodeJson(childOf(item, 'type') ?? null)}`)
  );
}

function hiddenLines({ before, after }: ChartChange, path: Path, value: Json): ValueIssue | undefined {
  const newDefault = defaultAt(after, path);
  if (
    !before ||
    typeof value !== 'string' ||
    typeof newDefault !== 'string' ||
    !`${value}${newDefault}`.includes('\n')
  ) {
    return undefined;
  }
  const knownLines = new Set([...linesOf(value), ...linesOf(defaultAt(before, path))]);
  const lines = [...new Set(linesOf(newDefault))].filter(line => !knownLines.has(line));
  return lines.length > 0 ? { kind: 'text', path, lines } : undefined;
}

function linesOf(text: Json | undefined): string[] {
  return typeof text === 'string'
    ? text
        .split('\n')
        .map(line => line.trim())
        .filter(Boolean)
    : [];
}

function overriddenDefault({ before, after }: ChartChange, path: Path, value: Json): ValueIssue[] {
  const [oldDefault, newDefault] = [defaultAt(before, path), defaultAt(after, path)];
  return oldDefault !== undefined &&
    newDefault !== undefined &&
    !sameValue(oldDefault, newDefault) &&
    !sameValue(value, newDefault)
    ? [{ kind: 'overridden', path }]
    : [];
}

function isEmpty(value: Json | undefined): boolean {
  return isBlank(value) || sameValue(value, []) || sameValue(value, {});
}

function isBlank(value: Json | undefined): boolean {
  return value === undefined || value === null || value === '';
}
