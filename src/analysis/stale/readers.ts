import type { Path } from '../../base/json';
import type { Release } from '../../helm/release';
import { valueChanges } from '../../helm/values/changes';
import { argumentsOf, ignoresChanges } from '../../terraform/eval/blocks/argument';
import { evaluate } from '../../terraform/eval/evaluate';
import { originsOf, type Evaluator } from '../../terraform/eval/evaluator';
import type { Origin } from '../../terraform/eval/provenance/origin';
import { readsOf } from '../../terraform/eval/provenance/reads';
import { toAddress, type Address } from '../../terraform/plan/address';
import { hasMark } from '../../terraform/plan/marks';
import { dependsOnRelease, type Resource } from '../../terraform/plan/plan';
import { unstableFieldAt, type UnstableField } from '../replacement/release-fields';

/** A resource or a root output whose planned value is computed from a release's old `metadata`. */
export interface StaleReader {
  readonly address: Address;
  /** Absent for an output. */
  readonly resource?: Resource;
  readonly argument: Path;
  /** `undefined` when all of `metadata` is read, or the plan does not say which field. */
  readonly field: UnstableField | undefined;
  /** Whether the reader is sure to get the field's value, and that value is sure to change. */
  readonly certain: boolean;
}

/** The readers of a release that is upgraded while the plan keeps its `metadata` known. */
export function staleReaders(evaluator: Evaluator, release: Release): StaleReader[] {
  const fieldChanges = changingFields(release);
  const staleReadAmong = (origins: readonly Origin[]): Pick<StaleReader, 'field' | 'certain'> | undefined => {
    const reads = origins.flatMap(origin => {
      if (origin.kind !== 'attribute' || origin.resource !== release.resource) return [];
      const field = unstableFieldAt(origin.resource, origin.path);
      const isSure = origin.certain && origin.use === 'flows';
      if (field !== 'several') {
        return field && fieldChanges.has(field) ? { field, certain: isSure && fieldChanges.get(field) === true } : [];
      }
      // A bare reference to the release is mostly for its name, or for the order of the apply.
      return origin.path.length > 0 ? { field: undefined, certain: isSure && origin.read?.exact === true } : [];
    });
    return reads.find(read => read.certain) ?? reads[0];
  };

  const { resources, outputs } = evaluator.plan;
  const resourceReaders = resources.filter(mayReadStaleMetadata).flatMap(resource => {
    const block = evaluator.scopedBlock(resource);
    // An argument that is unknown is worked out again during the apply, from the new metadata.
    const knownArguments = (block ? argumentsOf(block) : []).filter(
      ({ names: [name = ''] }) =>
        !hasMark(resource.unknown, [name]) && (resource.before === undefined || !ignoresChanges(block, name)),
    );
    return knownArguments.flatMap(({ names, expression, scope }) => {
      const staleRead = staleReadAmong(originsOf(readsOf(evaluate(expression, scope)), resource));
      return staleRead ? { address: resource.address, resource, argument: names, ...staleRead } : [];
    });
  });
  const outputReaders = outputs.flatMap(({ name, action, unknown }) => {
    const staleRead =
      action === 'delete' || hasMark(unknown) ? undefined : staleReadAmong(evaluator.outputOrigins(name));
    return staleRead ? { address: toAddress(`output.${name}`), argument: [], ...staleRead } : [];
  });
  return [...resourceReaders, ...outputReaders];
}

/** Data sources are left out, since Terraform reads them during the apply if they refer to a changing release. */
function mayReadStaleMetadata(resource: Resource): boolean {
  const { mode, action, after, deposed } = resource;
  return mode === 'managed' && after !== undefined && !deposed && (action !== 'no-op' || dependsOnRelease(resource));
}

/** The fields that the upgrade may change, each with whether it certainly does. */
function changingFields(release: Release): ReadonlyMap<UnstableField, boolean> {
  const [old, planned] = [release.before?.version, release.after?.version].map(version => version?.replace(/^v/, ''));
  const fields = new Map<UnstableField, boolean>([
    ['revision', true],
    ['last_deployed', true],
  ]);
  if (old !== planned) fields.set('version', true).set('app_version', false).set('notes', false);
  if (valueChanges(release)?.length) fields.set('values', true).set('notes', false);
  return fields;
}
