import { perObject } from '../../base/collections';
import { leavesOf } from '../../base/json';
import { isMarked } from '../../terraform/plan/marks';
import type { Resource } from '../../terraform/plan/plan';
import { isNamedCredential, withoutCredentials, withoutUrlCredentials } from '../credentials';
import { unmaskedAt } from '../unmasked';

/**
 * The argument values that Terraform prints for a resource, without credentials. Where the planned value is unknown,
 * the old value is taken.
 */
export const openArguments = perObject((resource: Resource): string[] => {
  const { before, after, unknown, beforeSensitive, afterSensitive } = resource;
  return [after, before].flatMap(side =>
    leavesOf(side)
      .filter(
        ([path, value]) =>
          (side === after || isMarked(unknown, path)) &&
          !isMarked(beforeSensitive, path) &&
          !isMarked(afterSensitive, path) &&
          unmaskedAt(resource, path).length === 0 &&
          !isNamedCredential(side, path, value),
      )
      .map(([, value]) =>
        typeof value === 'string' ? withoutCredentials(withoutUrlCredentials(value)) : JSON.stringify(value),
      ),
  );
});
