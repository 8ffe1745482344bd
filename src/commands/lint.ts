import { isAbsolute, join, relative, resolve } from 'node:path';
import { compareText } from '../base/collections';
import { InputError } from '../base/errors';
import { withForwardSlashes } from '../base/repository';
import { DEFAULT_CONFIG } from '../config/config';
import { userText } from '../disclosure/outside-plan';
import type { Shown } from '../disclosure/shown';
import { inputFailureOf, type InputFailure, type Run } from '../output/run';
import { RULES } from '../rules/all';
import { modulesOf } from '../terraform/config/called-modules';
import type { CheckOptions } from './check';
import { runOf } from './check/run';
import { moduleLocationOf } from './input/module-location';
import { modulesUnder, type FoundModule } from './input/source-tree';
import { EMPTY_REPORT, lintModule, LintState, placeKeyOf } from './lint/lint-module';
import { prepareSource } from './prepare/from-source';

export interface LintOptions extends Pick<CheckOptions, 'config' | 'workspace' | 'env' | 'onInternalError'> {
  /** Make the findings' edits, and report what is left. */
  readonly fix?: boolean | undefined;
}

export interface LintResult extends Run {
  /** Which files were changed. */
  readonly notes: readonly Shown[];
}

/**
 * Runs the rules that need no plan on every module in or below some folders. Each module that uses Helm is a unit.
 * @throws InputError for a folder that holds no module.
 */
export async function lint(paths: readonly string[], options: LintOptions = {}): Promise<LintResult> {
  const { run, lintedModules, state } = lintOnce(paths, options);
  const reportedPlaces = new Set(
    lintedModules.flatMap(
      ({ source }, position) =>
        run.units[position]?.report.findings.map(finding => placeKeyOf(finding, source.root)) ?? [],
    ),
  );
  // Callers' edits go first and so prevail, since a caller knows more about a module's values than the module does.
  const edits = state.edits
    .toReversed()
    .flatMap(({ place, edits: resultEdits }) => (reportedPlaces.has(place) ? resultEdits : []));
  const [first] = lintedModules;
  // A file that was not read may hold what makes an edit wrong.
  if (!options.fix || !first || edits.length === 0 || run.inputFailures.length > 0) return { ...run, notes: [] };
  const { patchOrWrite } = await import('./fix/patch-or-write');
  const { gate } = prepareSource(first.source);
  const { notes } = await patchOrWrite(edits, { root: resolve(), gate, write: true });
  return { ...lintOnce(paths, options).run, notes };
}

function lintOnce(
  paths: readonly string[],
  { config = DEFAULT_CONFIG, workspace = '.', env, onInternalError }: LintOptions,
): { run: Run; lintedModules: FoundModule[]; state: LintState } {
  const rules = RULES.filter(({ meta }) => config.rules[meta.id] !== 'off');
  const modules = modulesUnder(paths, { env });
  const sources = modules.map(({ source }) => source);
  const state = new LintState(sources, rules, onInternalError);
  // Callees come first, so that a module's own finding is reported under it, with its own addresses.
  const lintedModules = modules
    .map(module => ({ module, moduleCount: modulesOf(module.source).length }))
    .sort((left, right) => left.moduleCount - right.moduleCount)
    .flatMap(({ module }) => {
      const result = lintModule(module.source, state);
      return result ? [{ ...module, ...result }] : [];
    })
    .sort((left, right) => compareText(left.folder, right.folder));
  const results = lintedModules.map(({ folder, report }) => ({
    label: modules.length > 1 ? userText(withForwardSlashes(folder)) : undefined,
    moduleLocation: moduleLocationOf('-', folder, workspace),
    report,
  }));
  const emptyUnit = { moduleLocation: moduleLocationOf('-', undefined, workspace), report: EMPTY_REPORT };
  const inputFailures = modules.flatMap(unreadableFileFailures);
  const run = runOf(
    { results: results.length > 0 ? results : [emptyUnit], inputFailures },
    { ...config, failOn: config.failOn ?? 'warning' },
  );
  const units = run.units.map((unit, position) => ({
    ...unit,
    ignored: [...unit.ignored, ...(lintedModules[position]?.ignoredByComments ?? [])],
  }));
  // An ignore entry that matched nothing here is not stale: it may be for a finding that only a plan gives.
  const staleIgnores = run.staleIgnores.filter(({ state }) => state !== 'unused');
  return { run: { ...run, units, staleIgnores }, lintedModules, state };
}

function unreadableFileFailures({ folder, source }: FoundModule): InputFailure[] {
  return source
    .problems()
    .filter(({ subject }) => isAbsolute(subject))
    .map(({ subject, reason }) =>
      inputFailureOf(new InputError(`${join(folder, relative(source.root, subject))}: ${reason}`)),
    );
}
