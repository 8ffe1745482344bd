import type { Analysis } from '../../analysis/analysis';
import type { ForeseenRefusal, RefusedObject } from '../../analysis/upgrade/refusals/refused-object';
import { uniqueBy } from '../../base/collections';
import type { Path } from '../../base/json';
import { say, word, type Shown } from '../../disclosure/shown';
import { isFieldName } from '../../kube/types';
import { doubtsFrom } from './doubts';
import type { RuleResult } from '../rule';
import { hiddenNamesHint, objectLabel, objectReference } from './wording';

const MAX_LISTED_REFUSALS = 5;

/** What one rule says about a refused object. */
export interface RefusalWording extends Pick<RuleResult, 'fix' | 'snippet'> {
  readonly message: (address: Shown, object: Shown, field: Shown) => Shown;
  readonly details: readonly Shown[];
  /** `likely` for an error that the live object could still disprove. */
  readonly confidence: RuleResult['confidence'];
  /** Why the apply may pass after all, which makes the finding a warning. */
  readonly doubt?: Shown | undefined;
}

export function refusedObjectsIn({ forecasts = [] }: Analysis): RefusedObject[] {
  return forecasts.flatMap(({ refusedObjects }) => refusedObjects);
}

/** One finding for all the refusals of an object. The message names a certain refusal, if there is any. */
export function refusalResult(
  analysis: Analysis,
  refused: RefusedObject,
  refusals: readonly ForeseenRefusal[],
  { message, details, confidence, doubt, ...advice }: RefusalWording,
): RuleResult | undefined {
  const { upgrade, operation } = refused;
  const first = refusals.find(isCertain) ?? refusals[0];
  if (!first) return undefined;
  const label = objectLabel(upgrade, operation.object);
  const clause = (refusal: ForeseenRefusal): Shown =>
    say`${fieldName(analysis, refused, refusal.path)} ${word(refusal.reason)}${refusal.by === undefined ? say`` : say`, ${analysis.gate.name(refusal.by)}`}`;
  const clauses = uniqueBy([first, ...refusals].map(clause), text => text);
  const doubts = [
    ...(doubt ? [doubt] : []),
    ...(first.isFromOldObject && refused.mayBeDeletedFirst
      ? [say`a hook or a provisioner seems to delete it first`]
      : []),
    ...doubtsFrom(first.missing),
    ...(first.isUnproven ? [say`that depends on the cluster; --cluster can tell`] : []),
  ];
  return {
    ...(doubts.length > 0
      ? { severity: 'warning', confidence: 'likely' }
      : { severity: 'error', confidence, outcome: { kind: 'fails', summary: say`${label}: ${clause(first)}` } }),
    address: upgrade.release.address,
    object: objectReference(upgrade, operation.object),
    message: message(analysis.gate.address(upgrade.release.address), label, clause(first)),
    details: [
      ...clauses.slice(1, MAX_LISTED_REFUSALS).map(text => say`also, ${text}`),
      ...(clauses.length > MAX_LISTED_REFUSALS ? [say`and ${clauses.length - MAX_LISTED_REFUSALS} more`] : []),
      ...details,
      ...doubts,
      ...hiddenNamesHint(advice.snippet),
    ],
    ...advice,
  };
}

export function isCertain({ isUnproven, missing }: ForeseenRefusal): boolean {
  return !isUnproven && missing.length === 0;
}

/**
 * The view would hide the path of a missing field, since no render has it. A path of built-in field names is no secret,
 * so it is shown without the view.
 */
function fieldName({ gate }: Analysis, { upgrade }: RefusedObject, path: Path): Shown {
  if (path.length === 0) return say`it`;
  return path.every(step => typeof step === 'number' || isFieldName(step)) ? gate.path(path) : upgrade.view.path(path);
}
