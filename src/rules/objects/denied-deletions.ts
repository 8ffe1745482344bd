// The findings of invalid-object about a deletion that a policy or a webhook denies.
import type { Analysis } from '../../analysis/analysis';
import type { RefusedObject } from '../../analysis/upgrade/refusals/refused-object';
import type { ObjectOperation } from '../../analysis/upgrade/upgrade';
import { groupBy } from '../../base/collections';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { RuleResult } from '../rule';
import { refusalResult } from './refusal-result';
import { objectLabel } from './wording';

export function isDeniedDeletion({ refusals }: RefusedObject): boolean {
  return refusals.some(({ deniesDeletion }) => deniesDeletion);
}

/** One finding for each release and policy, since a policy may protect a whole namespace. */
export function deniedDeletionResults(analysis: Analysis, denied: readonly RefusedObject[]): RuleResult[] {
  const byCause = groupBy(denied, ({ upgrade, refusals }) => `${upgrade.release.address} ${refusals[0]?.by ?? ''}`);
  return [...byCause.values()].flatMap(group => {
    // Helm's record is deleted last, so it is named only if nothing else is denied.
    const [first = group[0], ...rest] = group.filter(({ operation }) => !deletesHelmRecord(operation));
    if (!first) return [];
    const otherLabels = listShown(rest.map(({ upgrade, operation }) => objectLabel(upgrade, operation.object)));
    const canBeKept = group.every(({ operation }) => operation.stage === 'uninstall');
    const result = refusalResult(analysis, first, first.refusals, {
      message: (address, object, clause) => say`${address} cannot delete ${object}: ${clause}`,
      details: [whyItIsDeleted(first.operation), ...(rest.length > 0 ? [say`the same goes for ${otherLabels}`] : [])],
      confidence: 'certain',
      fix: canBeKept
        ? say`have the policy allow the deletion; or first apply values that give it the annotation helm.sh/resource-policy: keep`
        : say`have the policy allow the deletion`,
    });
    return result ?? [];
  });
}

function deletesHelmRecord(operation: ObjectOperation): boolean {
  return operation.action === 'delete' && operation.stage === 'post-delete';
}

function whyItIsDeleted(operation: ObjectOperation): Shown {
  if (deletesHelmRecord(operation)) return say`it is Helm's record of the release, which the uninstall deletes last`;
  if (operation.action === 'hook') return say`it is a hook, which Helm deletes before it creates it again`;
  return say`the uninstall deletes what it can, and then fails`;
}
