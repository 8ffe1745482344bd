import type { RefusedObject } from '../../analysis/upgrade/refusals/refused-object';
import { valueAt } from '../../base/json';
import { say, type Shown } from '../../disclosure/shown';
import { CLAIM_CANNOT_GROW } from '../../kube/refusal';
import type { Rule } from '../rule';
import { recreationAdvice, type ObjectAdvice } from './recreation';
import { refusalResult, refusedObjectsIn } from './refusal-result';
import page from '../../../docs/rules/immutable-field.md';

const REMOVE_FORCE_UPDATE: ObjectAdvice = {
  fix: say`remove force_update, since a patch leaves that field as it is`,
  details: [say`force_update replaces the object whole, and so drops what the cluster has filled in`],
};

export const immutableField: Rule = {
  meta: {
    id: 'immutable-field',
    summary: 'The upgrade changes a field that cannot change',
    severities: ['error', 'warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    for (const refused of refusedObjectsIn(analysis)) {
      const refusals = refused.refusals.filter(({ kind }) => kind === 'immutable');
      if (refusals.length === 0) continue;
      const result = refusalResult(analysis, refused, refusals, {
        ...adviceFor(refused),
        message: (address, object, field) => say`${address} cannot update ${object}: ${field}`,
        confidence: refused.operation.live ? 'certain' : 'likely',
        doubt: doubtAbout(refused),
      });
      if (result) yield result;
    }
  },
};

function adviceFor(refused: RefusedObject): ObjectAdvice {
  if (refused.passesAsPatch) return REMOVE_FORCE_UPDATE;
  const advice = recreationAdvice(refused);
  return refused.refusals.every(({ reason }) => reason === CLAIM_CANNOT_GROW)
    ? {
        ...advice,
        fix: say`set allowVolumeExpansion on its StorageClass, if the driver can do that; or ${advice.fix ?? say``}`,
      }
    : advice;
}

function doubtAbout({ operation: { before, live } }: RefusedObject): Shown | undefined {
  const removesItself = before?.kind === 'Job' && valueAt(before.body, ['spec', 'ttlSecondsAfterFinished']) != null;
  return removesItself && !live
    ? say`the Job has ttlSecondsAfterFinished, so it may be gone already; --cluster can tell`
    : undefined;
}
