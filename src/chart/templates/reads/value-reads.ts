import { cached, once, perObject } from '../../../base/collections';
import { startsWith, valueAt, type Json, type JsonObject, type Path } from '../../../base/json';
import type { ChartContent } from '../../load/chart';
import { defaultsOf } from '../../values/coalesce';
import { chartsIn, importedValues, switchesOf, type ScopedChart } from '../../values/dependencies';
import { withDefaults } from '../../values/layers';
import { isPartial, templatesOf, type Template } from '../templates';
import { KeyNode, minReach, Reach, maxReach } from './key-tree';
import { inHelmOrder, templateRunner } from './runner';

/**
 * Which keys of the values a chart reads. Where its templates cannot be followed, a key counts as read. Most keys are
 * read by a template that spells them out, so those templates are run first. The whole chart is run only to make sure
 * that nothing reads a key.
 */
export class ValueReads {
  private readonly root: KeyNode;
  private readonly charts: readonly ScopedChart[];
  private readonly templatesAlreadyRun = new Set<Template>();
  private readonly newRunner: () => (template: Template) => void;
  private readonly runner = once(() => this.newRunner());
  private hasRunAll = false;

  /** `values` are the user-supplied ones. They decide which switches are on, and which strings `tpl` runs. */
  constructor(
    private readonly chart: ChartContent,
    private readonly values: JsonObject,
  ) {
    const coalescedValues = withDefaults({ ...chart, values: defaultsOf(chart) }, values);
    this.root = new KeyNode(undefined, undefined, [coalescedValues]);
    this.charts = chartsIn(chart, values);
    this.newRunner = () => templateRunner(chart, this.charts, this.root, coalescedValues);
    for (const scopedChart of this.charts) markDependencyKeys(scopedChart, this.root);
  }

  /**
   * How surely the chart reads a path, something below it, or a whole map or list above it. `never` is exact: no other
   * values would make the chart read it. Any other answer may be too low, since not every template may have been run.
   */
  reach(path: Path): Reach {
    return this.quickReach(path) || this.exactReach(path);
  }

  /** Like `reach`, but after every template has been run, so that every answer is exact. */
  exactReach(path: Path): Reach {
    if (!this.hasRunAll) {
      // This starts afresh and goes in Helm's order, since a template can `set` what later ones read.
      const run = this.newRunner();
      for (const template of this.templates().filter(({ scope }) => this.seesUserValues(scope))) run(template);
      this.hasRunAll = true;
    }
    return this.reachSoFar(path);
  }

  /** Runs only the templates that spell the path out. The answer may be too low, even when it is `never`. */
  quickReach(path: Path): Reach {
    let reach = this.reachSoFar(path);
    for (const template of reach === Reach.certain ? [] : this.templatesNaming(path)) {
      if (this.runOnce(template)) reach = this.reachSoFar(path);
      if (reach === Reach.certain) break;
    }
    return reach;
  }

  /** Whether the path lies in a chart that reads all its values at once. Then `reach` says nothing about the path. */
  readsEverythingAround(path: Path): boolean {
    return this.charts.some(
      ({ scope }) => startsWith(path, scope) && this.root.at(scope).readWhole > Reach.switchedOff,
    );
  }

  /** Whether a template run so far tests the value at the path, as `if` and `default` do. */
  isTested(path: Path): boolean {
    return this.nodesAt(path).some(node => node.tested > Reach.never);
  }

  /** What templates use in place of an empty value at the path. `undefined` for one that is not known. */
  fallbacks(path: Path): (Json | undefined)[] {
    for (const template of this.templatesNaming(path)) this.runOnce(template);
    return this.nodesAt(path).flatMap(node => [...node.fallbacks]);
  }

  /** The paths that templates spell out. */
  namedPaths(): Path[] {
    return [...Array.from(pathsInText(this.chart).keys(), dotted => dotted.split('.')), ...this.root.namedPaths()];
  }

  /** The keys under a path, which may lead into a list, that are named by the templates run so far. */
  namesUnder(path: Path): string[] {
    return this.nodesAt(path).flatMap(node => [...node.children.keys()]);
  }

  private readonly templates = once(() =>
    inHelmOrder(templatesOf(this.chart).filter(template => !isPartial(template))),
  );

  /** Runs a template unless it has been run before, and says whether it ran now. */
  private runOnce(template: Template): boolean {
    if (this.templatesAlreadyRun.has(template) || (this.hasRunAll && this.seesUserValues(template.scope))) return false;
    this.templatesAlreadyRun.add(template);
    this.runner()(template);
    return true;
  }

  /** A subchart sees only the values under its key, and the globals. */
  private seesUserValues(scope: readonly string[]): boolean {
    const hasGlobals = this.charts.some(chart => valueAt(this.values, [...chart.scope, 'global']) !== undefined);
    return hasGlobals || valueAt(this.values, scope) !== undefined;
  }

  /** The templates that spell out the longest part of the path. If only partials do, any template may include those. */
  private templatesNaming(path: Path): readonly Template[] {
    const spelledPaths = pathsInText(this.chart);
    const part = path.map((_, last) => path.slice(0, last + 1).join('.')).findLast(dotted => spelledPaths.has(dotted));
    const namingTemplates = [...(spelledPaths.get(part ?? '') ?? [])];
    if (!namingTemplates.every(isPartial)) return namingTemplates.filter(template => !isPartial(template));
    return this.templates().filter(({ scope }) => namingTemplates.some(partial => startsWith(partial.scope, scope)));
  }

  private reachSoFar(path: Path): Reach {
    let reach: Reach = Reach.never;
    for (const equivalentPath of this.equivalentPaths(path)) {
      const levels = this.root.nodesAlong(equivalentPath);
      for (const node of levels.flat()) reach = maxReach(reach, node.readWhole);
      for (const node of levels.at(-1) ?? []) reach = maxReach(reach, maxReach(node.usedAtOrBelow, Reach.switchedOff));
      if (reach === Reach.never && levels.flat().some(node => node.passedToUnknownCode > Reach.never)) {
        const firstUnread = equivalentPath.slice(
          0,
          levels.findIndex(nodes => nodes.length === 0),
        );
        if (this.isKnownToChart(firstUnread)) reach = Reach.switchedOff;
      }
    }
    return reach;
  }

  /** Code that cannot be followed is assumed to read only keys that the chart's defaults or templates name. */
  private isKnownToChart(path: Path): boolean {
    const name = path.at(-1);
    return (
      valueAt(defaultsOf(this.chart), path) !== undefined || typeof name !== 'string' || namesIn(this.chart).has(name)
    );
  }

  private nodesAt(path: Path): KeyNode[] {
    return this.equivalentPaths(path).flatMap(other => this.root.nodesAlong(other).at(-1) ?? []);
  }

  /** The paths at which charts see one value, since Helm copies `global` between charts and applies `import-values`. */
  private equivalentPaths(path: Path): Path[] {
    const owner = this.charts.find(({ scope }) => startsWith(path, [...scope, 'global']));
    if (owner) return this.charts.map(({ scope }) => [...scope, ...path.slice(owner.scope.length)]);
    const imports = this.charts
      .flatMap(({ chart, scope }) => chart.subcharts.flatMap(subchart => importedValues(subchart, scope)))
      .filter(({ from }) => startsWith(path, from));
    return [path, ...imports.map(({ from, to }) => [...to, ...path.slice(from.length)])];
  }
}

/** The dotted paths that follow `Values` in the text, from the top chart's view, with the templates that have each. */
const pathsInText = perObject((chart: ChartContent): ReadonlyMap<string, ReadonlySet<Template>> => {
  const paths = new Map<string, Set<Template>>();
  for (const template of templatesOf(chart)) {
    for (const chain of new Set(template.text.match(/Values(?:\.\w+)+/g))) {
      let dotted = chain.startsWith('Values.global.') ? '' : template.scope.join('.');
      for (const key of chain.split('.').slice(1)) {
        dotted = dotted === '' ? key : `${dotted}.${key}`;
        cached(paths, dotted, () => new Set<Template>()).add(template);
      }
    }
  }
  return paths;
});

/** The words that follow a dot or a quote in a chart's templates. */
const namesIn = perObject(
  (chart: ChartContent) => new Set(templatesOf(chart).flatMap(({ text }) => text.match(/(?<=[."])[\w-]+/g) ?? [])),
);

/** Helm itself reads conditions and tags. A dependency that is missing from `charts/` may read all its values. */
function markDependencyKeys({ chart, scope, enabled }: ScopedChart, root: KeyNode): void {
  const reach = enabled ? Reach.certain : Reach.switchedOff;
  for (const dependency of [...chart.subcharts, ...chart.missingDependencies]) {
    for (const path of switchesOf(dependency, scope)) root.at(path).mark('tested', reach);
  }
  for (const { key } of chart.missingDependencies) {
    for (const name of [key, 'global']) root.at([...scope, name]).mark('readWhole', minReach(reach, Reach.possible));
  }
}
