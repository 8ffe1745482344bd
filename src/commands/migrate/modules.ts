import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { Analysis } from '../../analysis/analysis';
import { InputError } from '../../base/errors';
import type { Gate } from '../../disclosure/gate';
import { say } from '../../disclosure/shown';
import type { SourceFile } from '../../hcl/syntax';
import { MIGRATION_RULES } from '../../rules/migrate/all';
import { providerBefore } from '../../rules/migrate/source/modules';
import { exportedRelease } from '../../rules/migrate/exported-release';
import type { RuleResult } from '../../rules/rule';
import { runRules } from '../../rules/run';
import { modulesOf } from '../../terraform/config/called-modules';
import { DATA_FOLDER } from '../../terraform/config/files';
import { type FoundModule, modulesUnder } from '../input/source-tree';
import type { SourceOptions } from '../options';
import { prepareSource } from '../prepare/from-source';

/** One module, analysed as a root module together with the modules that it calls. */
export interface MigratedModule {
  readonly analysis: Analysis;
  readonly files: readonly SourceFile[];
  /** Every range and edit is in the user's own files. */
  readonly results: readonly RuleResult[];
}

type ModuleOptions = Pick<SourceOptions, 'env'> & { readonly onInternalError?: ((error: unknown) => void) | undefined };

/** A module that gets a release through a variable may read its `metadata[0]` and never say "helm". */
const MAY_USE_HELM = /helm|\bmetadata[[.]0/;

export function migrateModules(directory: string, options: ModuleOptions): MigratedModule[] {
  const openTofuModules = modulesUnder([directory], options);
  // OpenTofu skips `x.tf` if there is an `x.tofu`. Terraform still reads it, so both views are migrated.
  const hasTofuFiles = openTofuModules.flatMap(filesOf).some(({ path }) => /\.tofu(?:\.json)?$/.test(path));
  const modules = [...openTofuModules, ...(hasTofuFiles ? modulesUnder([directory], options, 'terraform') : [])];
  const calledFolders = new Set(
    modules.flatMap(({ source }) => modulesOf(source).slice(1)).map(module => module.directory),
  );
  // Callers' edits go first and so prevail, since a caller knows more about a module's values than the module does.
  modules.sort((left, right) => modulesOf(right.source).length - modulesOf(left.source).length);
  return modules.flatMap(module => {
    const { source } = module;
    const files = filesOf(module);
    if (!files.some(({ text }) => MAY_USE_HELM.test(text)) && source.problems().length === 0) return [];
    const analysis = prepareSource(source, { providerOf: providerBefore(source), ignoresConditions: true });
    const rules = calledFolders.has(source.root) ? MIGRATION_RULES : [...MIGRATION_RULES, exportedRelease];
    const { results, failedRules } = runRules(rules, analysis, options.onInternalError);
    if (failedRules.length > 0) {
      throw new InputError(`${failedRules.join(' and ')} failed with an internal error. Nothing was changed.`);
    }
    return { analysis, files, results: results.flatMap(({ result }) => inOwnFiles(result, analysis)) };
  });
}

/**
 * A module's files and those of the modules that it calls. It throws if one of the user's files cannot be read, since
 * the changes to the other files might break that one.
 */
function filesOf({ folder, source }: FoundModule): SourceFile[] {
  const files = modulesOf(source).flatMap(module => module.files().map(({ file }) => file));
  for (const { subject, reason } of source.problems()) {
    const path = relative(source.root, subject);
    if (isAbsolute(subject) && !path.split(sep).includes(DATA_FOLDER) && !files.some(file => file.path === subject)) {
      throw new InputError(`${join(folder, path)}: ${reason}. Nothing was changed.`);
    }
  }
  return files;
}

/** The next `init` would undo edits to a downloaded module, so its results become questions at the `module` block. */
function inOwnFiles(result: RuleResult, { evaluator }: Analysis): RuleResult[] {
  const { address, severity, edits, range } = result;
  if (!(edits?.[0]?.range ?? range)?.file.downloaded) return [result];
  const call = evaluator.locate(address);
  if (!call || severity === 'warning') return [];
  if (!edits) return [{ ...result, range: call, message: say`Inside this module: ${result.message}` }];
  const message = say`This downloaded module is written for provider 2.`;
  const fix = say`Use a version of it that supports provider 3, or copy it into a local folder and run this again.`;
  return [{ severity, address, message, fix, range: call }];
}

/**
 * A gate that knows the secrets of all the modules, and judges a line of source by the gate of that line's module.
 * `undefined` if there are no modules.
 */
export function combinedGate(modules: readonly MigratedModule[]): Gate | undefined {
  const gates = modules.map(({ analysis }) => analysis.gate);
  const gateByPath = new Map<string, Gate>();
  for (const { analysis, files } of modules) {
    for (const { path } of files) {
      if (!gateByPath.has(path) || dirname(path) === analysis.source?.root) gateByPath.set(path, analysis.gate);
    }
  }
  const [first] = gates;
  return (
    first && {
      ...first,
      sourceLine: line => (gateByPath.get(line.file.path) ?? first).sourceLine(line),
      holdsSecret: text => gates.some(gate => gate.holdsSecret(text)),
    }
  );
}
