// The functions that take the first of their arguments that will do.
import { isMarked } from '../../plan/marks';
import { perObject } from '../../../base/collections';
import { plannedOutcome, plannedValue } from '../resolve';
import { isNonEmptyText } from '../text';
import { shapeOf } from '../select';
import {
  FAILS,
  isFromReference,
  isUnknownWithoutInputs,
  known,
  MISSING,
  unknownPartOf,
  unwrap,
  via,
  type Outcome,
  type Value,
} from '../value';
import { conversionToSharedType } from './convert';
import { knownSize } from './operators';

/**
 * The first value whose outcome is not skipped. One that is unknown while planning is taken if `isNeverSkipped`, and
 * otherwise the result is a choice between it and the later ones.
 */
function firstOf(
  values: readonly Value[],
  isSkipped: (outcome: Outcome) => boolean,
  isNeverSkipped: (option: Value) => boolean,
): Value {
  const options: Value[] = [];
  for (const value of values) {
    const outcome = plannedOutcome(value);
    if (isSkipped(outcome)) continue;
    options.push(value);
    if (outcome !== undefined || isNeverSkipped(value)) break;
  }
  if (options.length <= 1) return options[0] ?? MISSING;
  return {
    kind: 'choice',
    // Any part of a collection can fail, and so decide the value of a member that is selected from it later.
    deciders: options.slice(0, -1).flatMap(option => (shapeOf(option) ? unknownPartOf(option) : [])),
    options,
    prefersFirst: true,
    pick: outcomeOf => {
      const option = options.find(value => !isSkipped(outcomeOf(value))) ?? MISSING;
      return outcomeOf(option) === undefined ? undefined : option;
    },
  };
}

/** The first value whose evaluation does not fail. */
export function firstToSucceed(values: readonly Value[]): Value {
  return firstOf(
    values,
    outcome => outcome === FAILS,
    option => !mayFail(option),
  );
}

export function tryValue(values: readonly Value[]): Value {
  return firstToSucceed(values.map(whole => via({ kind: 'try', whole }, whole)));
}

/** `undefined` if the argument is known: `can` is then computed like any other function. */
export function canValue(value: Value): Value | undefined {
  if (value === MISSING) return known(false);
  if (plannedValue(value) !== undefined) return undefined;
  const [yes, no] = [known(true), known(false)];
  return {
    kind: 'choice',
    deciders: [value],
    options: [yes, no],
    pick: outcomeOf => (outcomeOf(value) === undefined ? undefined : outcomeOf(value) === FAILS ? no : yes),
  };
}

export function coalesceValue(values: readonly Value[]): Value {
  const conversion = conversionToSharedType(() => values);
  return firstOf(
    values.map(conversion),
    outcome => outcome === null || outcome === '',
    option => isNonEmptyText(option) || knownSize(option) !== undefined,
  );
}

/** Whether evaluating a value could fail once its unknown parts are known. */
const mayFail = perObject((value: Value): boolean => {
  const inner = unwrap(value);
  if (plannedValue(inner) !== undefined || isUnknownWithoutInputs(inner)) return false;
  switch (inner.kind) {
    case 'attribute': {
      // Terraform checks the name of a top-level attribute, and selecting from a known parent has been checked here.
      const parent = { ...inner, path: inner.path.slice(0, -1) };
      return inner.path.length > 1 && isMarked(inner.resource.unknown, parent.path) && !shapeOf(parent);
    }
    case 'collection':
      // Terraform has already evaluated a collection that comes from a reference.
      return !isFromReference(value) && inner.keys.some(key => mayFail(inner.at(key)));
    default:
      return true;
  }
});
