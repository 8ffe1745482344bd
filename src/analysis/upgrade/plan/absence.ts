import type { KubeObject } from '../../../kube/objects';
import { isUnordered, type OrderedEffect } from './whole-plan';

/** `likely`: the cluster was not asked. `possible`: the apply may well succeed, as when two steps race. */
export type Certainty = 'certain' | 'likely' | 'possible';

/** Something that a step of the apply needs, such as a namespace or a CRD, is not there at that moment. */
export interface Absence {
  /** The step that deletes the object too early, or creates it too late or in a race. Absent if no step touches it. */
  readonly other: OrderedEffect | undefined;
  readonly certainty: Certainty;
}

/**
 * Why an object is not there when a step needs it, or `undefined` if it is there.
 * - `effects`: all that the plan does to the object, ordered relative to that step.
 * - `existsNow`: `undefined` if the cluster was not asked. Then only the plan can show that the object is absent.
 * - `meetsNeed`: whether a state of the object meets the need. A CRD does so only if it serves the right version.
 */
export function absenceOf(
  effects: readonly OrderedEffect[],
  existsNow: boolean | undefined,
  meetsNeed: (object: KubeObject) => boolean = () => true,
): Absence | undefined {
  const changes = effects.filter(({ effect }) => effect.action !== 'leave');
  const additions = changes.filter(({ effect }) => effect.action !== 'delete' && meetsNeed(effect.object));
  if (additions.some(({ order }) => order === 'before')) return undefined;

  // An earlier update that gets this far no longer meets the need, so it counts as a removal.
  const removal = changes.find(
    ({ effect, order, isSameCluster }) =>
      existsNow !== false &&
      isSameCluster &&
      order === 'before' &&
      (effect.action === 'delete' || effect.action === 'update'),
  );
  const existedBefore = ({ effect: { action, object, before } }: OrderedEffect): boolean =>
    action !== 'create' && action !== 'ensure' && meetsNeed(before ?? object);
  const showsAbsenceNow = (addition: OrderedEffect): boolean =>
    addition.isSameCluster && addition.effect.action !== 'ensure';
  if (!removal && (existsNow ?? (effects.some(existedBefore) || !additions.some(showsAbsenceNow)))) return undefined;

  const racingAddition = additions.find(isUnordered);
  if (racingAddition) return { other: racingAddition, certainty: 'possible' };
  return { other: removal ?? additions[0], certainty: existsNow === undefined ? 'likely' : 'certain' };
}
