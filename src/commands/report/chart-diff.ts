import { compareText } from '../../base/collections';
import type { Json, Path } from '../../base/json';
import { defaultsOf } from '../../chart/values/coalesce';
import { defaultAt, type ChartChange, type ValueIssue } from '../../chart/compare/chart-change';
import { byId, fieldKey, isHook, type Field, type KubeObject } from '../../kube/objects';
import { diffTrees, type Difference } from '../../helm/diff/diff';
import type { Release } from '../../helm/release';
import type { ChartDiff, ObjectChange, RenderedDiff, ShownCollision } from '../../output/diff/chart-changes';
import type { Analysis } from '../../analysis/analysis';
import { comparableBody } from '../../analysis/summary/comparable';
import { objectName } from '../../analysis/summary/fields';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { shownChange } from '../../disclosure/changes';
import type { Gate } from '../../disclosure/gate';
import type { RenderView } from '../../disclosure/objects/view';
import { shownDefault } from '../../disclosure/objects/defaults';
import { HIDDEN } from '../../disclosure/shown';
import type { ShownChange, ShownValue } from '../../disclosure/shown-change';
import { valuesView } from '../../disclosure/values/view';

const VERSION_LABELS = new Set<unknown>(['helm.sh/chart', 'chart', 'app.kubernetes.io/version', 'version']);

/** What the charts, or else the plan's own manifest, add to a release's diff. `undefined` when there is neither. */
export function chartDiff(analysis: Analysis, release: Release): ChartDiff | undefined {
  const chartAnalysis = analysis.charts?.get(release);
  const upgrade = release.after && analysis.upgrades?.get(release);
  if (!chartAnalysis && !upgrade?.before) return undefined;
  const { change, valueIssues = [], regenerated = [], notChecked = [] } = chartAnalysis ?? {};
  const subject = analysis.gate.address(release.address);
  return {
    ...(change?.before && { upstream: upstreamChanges(analysis, change) }),
    ...(change && {
      collisions: valueIssues.flatMap(issue =>
        issue.kind === 'unused' ? [] : shownCollision(analysis, release, change, issue),
      ),
    }),
    ...(upgrade?.before && { rendered: renderedDiff(upgrade, regenerated, analysis.gate) }),
    notChecked: notChecked.map(reason => ({ subject, ...reason })),
  };
}

function upstreamChanges({ gate }: Analysis, { before, after }: ChartChange): ShownChange[] {
  const show = (value: Json, path: Path): ShownValue => shownDefault(gate, value, path);
  const view = { live: show, planned: show, steps: (path: Path) => gate.steps(path) };
  const differences = diffTrees(before && defaultsOf(before), defaultsOf(after));
  // A change to a global is repeated under every subchart.
  const globals = new Set(
    differences.filter(({ path }) => path[0] === 'global').map(({ path }) => JSON.stringify(path)),
  );
  const isRepeat = ({ path }: Difference): boolean =>
    path.indexOf('global') > 0 && globals.has(JSON.stringify(path.slice(path.indexOf('global'))));
  return differences
    .filter(difference => !isRepeat(difference))
    .map(difference => shownChange(difference, view, defaultsOf(after)));
}

function shownCollision(
  analysis: Analysis,
  release: Release,
  change: ChartChange,
  issue: Exclude<ValueIssue, { kind: 'unused' }>,
): ShownCollision {
  const { gate } = analysis;
  const view = valuesView(analysis, release);
  const { kind, path } = issue;
  const newDefault = kind === 'pinned' || kind === 'overridden' ? defaultAt(change.after, path) : undefined;
  return {
    kind,
    path: view.steps(path),
    ...(newDefault !== undefined && { default: shownDefault(gate, newDefault, path) }),
    ...(kind === 'list' && { hidden: issue.items.map(item => shownDefault(gate, item, path)) }),
    ...(kind === 'text' && { hidden: issue.lines.map(line => shownDefault(gate, line)) }),
    ...(kind === 'orphaned' && issue.renamedTo && { successor: view.steps(issue.renamedTo) }),
  };
}

function renderedDiff(
  { before = [], after, view }: ReleaseUpgrade,
  regenerated: readonly Field[],
  gate: Gate,
): RenderedDiff {
  const newObjects = byId(after);
  // Helm leaves old hooks alone.
  const oldObjects = byId(before.filter(object => !isHook(object) || newObjects.has(object.id)));
  const regeneratedKeys = new Set(regenerated.map(fieldKey));
  const objects: ObjectChange[] = [];
  const omittedCounts = { crds: { objects: 0, changes: 0 }, versionLabels: { objects: 0, changes: 0 } };
  const countOmitted = (group: keyof typeof omittedCounts, changes: number): void => {
    omittedCounts[group].objects += Number(changes > 0);
    omittedCounts[group].changes += changes;
  };
  for (const [id, object] of [...new Map([...oldObjects, ...newObjects])].sort(([left], [right]) =>
    compareText(left, right),
  )) {
    const [oldObject, newObject] = [oldObjects.get(id), newObjects.get(id)];
    const names = namesOf(object, view, gate);
    if (!oldObject || !newObject) {
      objects.push({ ...names, action: oldObject ? 'removed' : 'added', changes: [], regenerated: [] });
      continue;
    }
    const differences = diffTrees(comparableBody(oldObject), comparableBody(newObject));
    if (object.kind === 'CustomResourceDefinition') {
      countOmitted('crds', differences.length);
      continue;
    }
    const listedDifferences = differences.filter(difference => !isVersionLabelChange(difference));
    countOmitted('versionLabels', differences.length - listedDifferences.length);
    const isRegenerated = ({ path }: Difference): boolean => regeneratedKeys.has(fieldKey({ object, path }));
    const changes = listedDifferences
      .filter(difference => !isRegenerated(difference))
      .map(difference => objectChange(difference, oldObject, newObject, view));
    if (listedDifferences.length > 0) {
      objects.push({
        ...names,
        action: 'changed',
        changes,
        regenerated: listedDifferences.filter(isRegenerated).map(({ path }) => view.steps(path)),
      });
    }
  }
  return { objects, folded: omittedCounts };
}

function namesOf(
  object: KubeObject,
  view: RenderView,
  gate: Gate,
): Pick<ObjectChange, 'kind' | 'name' | 'namespace' | 'template'> {
  const names = objectName(view, object);
  const { template } = object;
  return names.name === HIDDEN && template !== undefined ? { ...names, template: gate.file(template) } : names;
}

/** A selector's labels do not count, since a change to one fails the upgrade or cuts a Service off from its pods. */
function isVersionLabelChange({ kind, path }: Difference): boolean {
  return kind === 'changed' && VERSION_LABELS.has(path.at(-1)) && path.at(-2) === 'labels';
}

function objectChange(difference: Difference, before: KubeObject, after: KubeObject, view: RenderView): ShownChange {
  return shownChange(
    difference,
    {
      live: (_, path) => view.value(before, path),
      planned: (_, path) => view.value(after, path),
      steps: path => view.steps(path),
    },
    after.body,
  );
}
