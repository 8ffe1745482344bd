import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../base/errors';
import { inPrivateFolder } from '../../base/private-folder';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import { redactEngineErrors } from '../../redact/engine-errors';
import { parsePlan } from '../../terraform/plan/parse';
import { isRootModuleOrUnit, isTerragruntUnit, unitFolderOf } from '../../terraform/terragrunt/unit-path';
import { engineFor, isInitialised } from '../engine/choose';
import { captureEngine, type EngineProgram } from '../engine/run';
import type { ReadOptions } from '../options';
import { LoadedPlan } from './loaded-plan';
import { readPlanArchive, type PlanArchive } from './plan-archive';

/** The folder that holds the root module's files in a saved plan's archive. */
const ROOT_MODULE_ENTRY = 'm-';

/**
 * Converts a saved plan with `show -json`, in memory. The engine needs the providers, so it runs in the root module.
 */
export async function readSavedPlan(path: string, bytes: Uint8Array, options: ReadOptions): Promise<LoadedPlan> {
  const { lockFile, snapshot } = readPlanArchive(bytes);
  const engine = engineFor(rootModuleOf(path, snapshot, options), options, lockFile);
  const file = path !== '-' && statOf(path)?.isFile() ? path : undefined;
  const json =
    file !== undefined
      ? await showJson(engine, file)
      : // The engine seeks in the archive, which it cannot do in a pipe.
        await inPrivateFolder(scratch => {
          writeFileSync(join(scratch, 'plan.tfplan'), bytes);
          return showJson(engine, join(scratch, 'plan.tfplan'));
        }, options.signal);
  const rootModule = isRootModuleOrUnit(engine.folder) ? engine.folder : undefined;
  return new LoadedPlan(parsePlan(json), rootModule, { engine, path: file, snapshot });
}

/** Chooses the folder to run the engine in: the one whose files match the saved plan, or else the first initialised. */
function rootModuleOf(path: string, snapshot: PlanArchive['snapshot'], { source, env = {} }: ReadOptions): string {
  if (source && isInitialised(source, env)) return source;
  // The plan's own folder comes first, since the top of a stack may have a terragrunt.hcl that its units include.
  const candidates = [source || [], planFolderOf(path), '.'].flat();
  const rootFiles = [...(snapshot ?? [])].filter(([name]) => dirname(name) === ROOT_MODULE_ENTRY);
  const holdsPlannedFiles = (folder: string): boolean =>
    rootFiles.length > 0 &&
    rootFiles.every(
      ([name, bytes]) =>
        statOf(join(folder, basename(name)))?.isFile() && readFileSync(join(folder, basename(name))).equals(bytes),
    );
  const initialisedFolders = candidates.filter(folder => isInitialised(folder, env));
  // A root module without providers or modules needs no `init`.
  return [...initialisedFolders, ...candidates].find(holdsPlannedFiles) ?? initialisedFolders[0] ?? (source || '.');
}

/**
 * The folder that a plan file belongs to. For a plan in Terragrunt's cache, that is the unit's folder. The exception is
 * a Terragrunt hook, which runs tfhelm inside the cache: tfhelm must not start Terragrunt again from there.
 */
function planFolderOf(path: string): string {
  const isInCache = unitFolderOf('.') !== undefined && !isTerragruntUnit('.');
  return (isInCache ? undefined : unitFolderOf(dirname(path))) ?? dirname(path);
}

async function showJson(engine: EngineProgram, path: string): Promise<Buffer> {
  const { status, stdout, stderr } = await captureEngine(engine, ['show', '-json', '-no-color', resolve(path)]);
  if (status === 0) return jsonLineOf(stdout);
  const cause = /Error: (.+)/.exec(redactEngineErrors(decodeText(stderr), engine))?.[1];
  throw new InputError(
    `${engine.program} cannot show this saved plan${cause === undefined ? '' : ` (${cause})`}. It needs the root module, initialised: run tfhelm there or give --source. --engine names another program.`,
  );
}

/** Terragrunt's hooks and `run_cmd` print around the engine's one line of JSON. */
function jsonLineOf(stdout: Buffer): Buffer {
  const start = stdout.indexOf('{"format_version"');
  const end = stdout.indexOf('}\n', start);
  return start < 0 ? stdout : stdout.subarray(start, end < 0 ? undefined : end + 1);
}
