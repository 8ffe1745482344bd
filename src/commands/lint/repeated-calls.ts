// A module is checked again within each module that calls it, however indirectly, since a caller's inputs can cause a
// finding. In a deep tree most of those checks have the same inputs as another, and can be skipped.
import { calledModulesOf, modulesOf } from '../../terraform/config/called-modules';
import type { Source } from '../../terraform/config/source';
import { evaluate } from '../../terraform/eval/evaluate';
import type { ModuleInstance } from '../../terraform/eval/modules';
import { holdsSensitive } from '../../terraform/eval/provenance/reads';
import { plannedValue } from '../../terraform/eval/resolve';
import { isUnknownWithoutInputs } from '../../terraform/eval/value';
import { prepareSource } from '../prepare/from-source';

/**
 * For each source, the addresses of the called modules that another source checks with the same inputs. Nothing is
 * skipped under a real root module, since relative paths, installed modules and the provider's version depend on it.
 */
export function repeatedCalls(sources: readonly Source[]): ReadonlyMap<Source, ReadonlySet<string>> {
  const calledModules = new Set(sources.flatMap(calledModulesOf));
  const isRoot = (source: Source): boolean =>
    modulesOf(source).some(module => !calledModules.has(module) || module.downloaded);
  const intermediateSources = sources.filter(source => !isRoot(source) && calledModulesOf(source).length > 0);
  if (intermediateSources.length === 0) return new Map();

  const checkedInputs = new Set(sources.filter(isRoot).flatMap(instancesIn).map(inputsKeyOf));
  const isRepeated = (module: ModuleInstance): boolean => {
    const inputs = inputsKeyOf(module);
    const wasChecked = inputs !== undefined && checkedInputs.has(inputs);
    checkedInputs.add(inputs);
    return wasChecked;
  };
  const repeatedInstancesIn = (source: Source): ModuleInstance[] => instancesIn(source).filter(isRepeated);
  return new Map(
    intermediateSources.map(source => [source, new Set(repeatedInstancesIn(source).map(({ address }) => address))]),
  );
}

function instancesIn(source: Source): ModuleInstance[] {
  return prepareSource(source, { leavesOut: () => true }).evaluator.modules.root.withDescendants();
}

/** A called module's folder and inputs. `undefined` if an input is sensitive, or is computed from an unknown. */
function inputsKeyOf({ call, definition }: ModuleInstance): string | undefined {
  const body = call?.parent.definition.body('call', call.name);
  if (!call || !body) return undefined;
  const scope = { module: call.parent, repetition: { body, key: call.key } };
  const inputs: unknown[] = [definition.source()?.directory];
  for (const name of definition.names('variable')) {
    const argument = body.attributes.get(name);
    if (!argument) continue;
    const value = evaluate(argument, scope);
    const json = plannedValue(value);
    if (holdsSensitive(value) || (json === undefined && !isUnknownWithoutInputs(value))) return undefined;
    inputs.push({ name, json });
  }
  return JSON.stringify(inputs);
}
