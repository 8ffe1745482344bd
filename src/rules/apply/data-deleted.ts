import type { Analysis } from '../../analysis/analysis';
import type { DataLoss } from '../../analysis/upgrade/checks/data-loss';
import { isTakenOver } from '../../analysis/upgrade/ownership';
import { isDestroying } from '../../analysis/upgrade/plan/order';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { perObject } from '../../base/collections';
import { valueAt } from '../../base/json';
import { shellWord } from '../../disclosure/objects/commands';
import { say, type Shown } from '../../disclosure/shown';
import { isCrd } from '../../kube/kinds';
import { RESOURCE_POLICY } from '../../kube/objects';
import type { Plan } from '../../terraform/plan/plan';
import { hiddenNamesHint, kubectlOn, objectLabel, objectReference } from '../objects/wording';
import type { Rule, RuleResult } from '../rule';
import { keepCommand, SKIP_DELETE_HOOKS } from './advice';
import { errorUnlessUnsure } from './certainty';
import { deletedNamespaceResults, deletedObjectResults, objectsInDeletedNamespaceResults } from './other-providers';
import page from '../../../docs/rules/data-deleted.md';

const RETAIN_VOLUME = say`--patch '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'`;
const RETAIN_CLAIMS = say`--patch '{"spec":{"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Retain"}}}'`;

export const dataDeleted: Rule = {
  meta: {
    id: 'data-deleted',
    summary: 'The apply deletes a claim, a volume, a CRD or a Namespace',
    severities: ['error', 'warning'],
    needs: ['plan'],
    findsMoreWith: ['objects'],
    page,
  },
  *check(analysis) {
    yield* deletedNamespaceResults(analysis);
    yield* objectsInDeletedNamespaceResults(analysis);
    yield* deletedObjectResults(analysis);
    for (const { upgrade, dataLosses } of analysis.forecasts ?? []) {
      for (const loss of dataLosses) yield resultOf(analysis, upgrade, loss);
    }
  },
};

function resultOf({ gate, plan }: Analysis, upgrade: ReleaseUpgrade, loss: DataLoss): RuleResult {
  const { object, live } = loss.operation;
  const label = objectLabel(upgrade, object);
  const lossText = describeLoss(label, loss);
  const isAssumedToExist = live === undefined && loss.cause === 'hook';
  const certainty = loss.cause === 'command' ? 'possible' : isAssumedToExist ? 'likely' : 'certain';
  const outcome = { kind: 'deletes', summary: lossText } as const;
  const isHarmless =
    (loss.objectsInside === 0 || loss.isVolumeRetained === true) && !isTakenOver(upgrade.release, live);
  const advice = isHarmless ? {} : adviceFor(upgrade, loss);
  const details = [...reasonsFor(upgrade, loss), ...hiddenNamesHint(advice.snippet)];
  const verdict = errorUnlessUnsure(upgrade, object, certainty, details, outcome);
  const isIntended = loss.cause === 'scale-down' || isDestroyPlan(plan);
  return {
    ...verdict,
    ...((isHarmless || isIntended) && { severity: 'warning' }),
    ...(isHarmless && { outcome: undefined }),
    address: upgrade.release.address,
    object: objectReference(upgrade, object),
    message: say`${gate.address(upgrade.release.address)} deletes ${lossText}`,
    ...advice,
  };
}

function describeLoss(label: Shown, { operation: { object }, cause, objectsInside }: DataLoss): Shown {
  if (cause === 'command') return say`what the command of its hook ${label} names`;
  if (cause === 'scale-down') return say`the claims of the pods that ${label} loses`;
  if (object.kind === 'StatefulSet') return say`${label} with its claims`;
  if (!isCrd(object) && object.kind !== 'Namespace') return label;
  const where = isCrd(object) ? say`of its kind` : say`in it`;
  if (objectsInside === undefined) return say`${label} with every object ${where}`;
  if (objectsInside === 0) return say`${label}, with no object ${where}`;
  return say`${label} with ${objectsInside === 1 ? say`the 1 object` : say`the ${objectsInside} objects`} ${where}`;
}

function reasonsFor(
  { helmCommand, release }: ReleaseUpgrade,
  { operation, cause, isVolumeRetained }: DataLoss,
): Shown[] {
  if (cause === 'command') {
    return [say`the uninstall runs that hook, and its command seems to delete claims, volumes, CRDs or Namespaces`];
  }
  if (cause === 'hook') return [say`it is a hook, so Helm deletes it and creates an empty one`];
  if (cause === 'scale-down') {
    return [say`it is scaled down, and its persistentVolumeClaimRetentionPolicy is whenScaled: Delete`];
  }

  const [isKeptLive, isKeptInChart] = [operation.live, operation.object.body].map(
    body => valueAt(body, RESOURCE_POLICY) === 'keep',
  );
  return [
    helmCommand === 'upgrade'
      ? say`the old revision has it, and the new one does not`
      : say`the release is uninstalled`,
    ...(isTakenOver(release, operation.live) ? [say`its annotations say that another release has taken it over`] : []),
    ...(isKeptInChart
      ? [say`the chart marks it keep, but an upgrade reads the live object, which has lost that annotation`]
      : []),
    ...(isKeptLive ? [say`the live object is marked keep, but an uninstall reads only the stored manifest`] : []),
    ...(operation.object.kind === 'StatefulSet'
      ? [say`its persistentVolumeClaimRetentionPolicy is whenDeleted: Delete`]
      : []),
    ...(isVolumeRetained
      ? [say`its PersistentVolume has the reclaim policy Retain, so the data stays there, unbound`]
      : []),
  ];
}

function adviceFor(upgrade: ReleaseUpgrade, { operation, cause }: DataLoss): Pick<RuleResult, 'fix' | 'snippet'> {
  const { object } = operation;
  if (operation.action === 'hook' && isDestroying(operation)) {
    return { fix: say`to keep the data, ${SKIP_DELETE_HOOKS}` };
  }
  if (cause === 'scale-down') return { fix: say`to keep them, have the chart set whenScaled: Retain` };
  if (cause === 'hook' && upgrade.helmCommand === 'upgrade') {
    return { fix: say`have the chart run it on install only; or set disable_webhooks = true, which skips every hook` };
  }
  if (object.kind === 'StatefulSet') {
    return {
      fix: say`to keep the claims, change its policy before the apply; a check with --cluster then passes`,
      snippet: say`${kubectlOn(upgrade, say`patch`, object)} ${RETAIN_CLAIMS}`,
    };
  }
  if (upgrade.helmCommand === 'upgrade') {
    return {
      fix: say`to keep it, annotate it before the apply; a check with --cluster then passes`,
      snippet: keepCommand(upgrade, object),
    };
  }
  const keepAdvice =
    cause === 'hook'
      ? say`to keep it, set disable_webhooks = true, which skips every hook`
      : say`to keep it, first apply values that give it the annotation helm.sh/resource-policy: keep`;
  if (object.kind === 'PersistentVolumeClaim') {
    const volume = say`"$(${kubectlOn(upgrade, say`get`, object)} --output='jsonpath={.spec.volumeName}')"`;
    return {
      fix: say`${keepAdvice}; or keep just its volume`,
      snippet: say`kubectl patch PersistentVolume ${volume} ${RETAIN_VOLUME}`,
    };
  }
  if (!isCrd(object)) return { fix: keepAdvice };
  const name = upgrade.view.name(object.name);
  return {
    fix: say`${keepAdvice}; or save the objects, to create them again later`,
    snippet: say`kubectl get ${shellWord(name)} --all-namespaces --output=yaml > ${shellWord(say`${name}.yaml`)}`,
  };
}

/** The plan does not record `-destroy`, but only such a plan deletes everything and gives no `action_reason`. */
const isDestroyPlan = perObject(({ resources, minorVersion = 1 }: Plan): boolean => {
  const changes = resources.filter(({ mode, action }) => mode === 'managed' && action !== 'no-op');
  // Before 1.1, no deletion has an `action_reason`.
  return (
    minorVersion >= 1 &&
    changes.every(({ action }) => action === 'delete' || action === 'forget') &&
    changes.some(({ action, reason, deposed }) => action === 'delete' && reason === undefined && !deposed)
  );
});
