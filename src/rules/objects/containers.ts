import type { Analysis } from '../../analysis/analysis';
import type { ForeseenRefusal, RefusedObject } from '../../analysis/upgrade/refusals/refused-object';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { perObject } from '../../base/collections';
import { startsWith, type Path } from '../../base/json';
import { say, type Shown } from '../../disclosure/shown';
import { containersOf, isKnownWorkload, type Container } from '../../kube/env';
import type { KubeObject } from '../../kube/objects';
import { doubtsFrom } from './doubts';
import { refusedObjectsIn } from './refusal-result';
import type { RuleResult } from '../rule';
import { objectLabel, objectReference } from './wording';

export const containersIn = perObject((objects: readonly KubeObject[]): Container[] => objects.flatMap(containersOf));

/** `container app of Deployment web`. */
export function containerLabel(upgrade: ReleaseUpgrade, { isInit, name, object }: Container): Shown {
  return say`${isInit ? say`init container` : say`container`} ${upgrade.view.name(name)} of ${objectLabel(upgrade, object)}`;
}

/** The release and the object that a finding about a container points at. */
export function locationOf(upgrade: ReleaseUpgrade, { object }: Container): Pick<RuleResult, 'address' | 'object'> {
  return { address: upgrade.release.address, object: objectReference(upgrade, object) };
}

/** Why these fields of the container's `env` may differ from the rendered ones. Empty if they cannot. */
export function doubtsAboutEnv(upgrade: ReleaseUpgrade, { object, path }: Container, fields: readonly Path[]): Shown[] {
  return doubtsFrom([...new Set(fields.flatMap(field => upgrade.missingAt(object, [...path, 'env', ...field])))]);
}

export function refusedObjectOf(analysis: Analysis, { object }: Container): RefusedObject | undefined {
  return refusedObjectsIn(analysis).find(({ operation }) => operation.object === object);
}

/** Whether env-not-string reports the refusal: `env`, an entry, or its name or value has the wrong type. */
export function isEnvTypeRefusal({ operation: { object } }: RefusedObject, { kind, path }: ForeseenRefusal): boolean {
  const container = containersOf(object).find(candidate => startsWith(path, [...candidate.path, 'env']));
  if (kind !== 'type' || !container) return false;
  // The path goes on from the container with `env`, an index and the field.
  const field = path[container.path.length + 2];
  // env-not-string names the variable, so it cannot report the value of an entry without a name.
  if (field === 'value') return container.env.some(entry => startsWith(path, entry.path));
  return isKnownWorkload(object) && (field === undefined || field === 'name');
}

/** Whether env-duplicate reports the refusal: it comes from merging `env` entries of one name. */
export function isRepeatedEnvRefusal({ operation: { object } }: RefusedObject, refusal: ForeseenRefusal): boolean {
  const repeatsName = ({ env }: Container): boolean => new Set(env.map(({ name }) => name)).size < env.length;
  const isFromPatch = refusal.isFromOldObject && refusal.kind !== 'immutable';
  return isFromPatch && refusal.path.includes('env') && containersOf(object).some(repeatsName);
}
