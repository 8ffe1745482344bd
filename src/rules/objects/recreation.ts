import type { RefusedObject } from '../../analysis/upgrade/refusals/refused-object';
import { listOf, stringOf, valueAt, type Json, type JsonObject } from '../../base/json';
import { compactJson, shellWord } from '../../disclosure/objects/commands';
import { joinShown, say, type Shown } from '../../disclosure/shown';
import { builtInKind, isCrd } from '../../kube/kinds';
import { selectsLabels } from '../../kube/selectors';
import { amountOf, STORAGE_REQUEST } from '../../kube/quantity';
import type { RuleResult } from '../rule';
import { kubectl, kubectlOn } from './wording';

/** A fix, and what following it costs. */
export type ObjectAdvice = Pick<RuleResult, 'fix' | 'snippet'> & { readonly details: readonly Shown[] };

const MAX_PODS_IN_COMMAND = 1000;
/** What it costs to delete an object of these kinds. */
const DELETION_COSTS: Readonly<Record<string, Shown>> = {
  Job: say`if it is deleted, the new Job runs again; a Job that is a hook, or has the revision in its name, never needs this`,
  Service: say`if it is deleted, the Service gets a new cluster IP, and a new address if it has a load balancer`,
  Secret: say`if the Secret is deleted, a value that the chart reads back from it with lookup is generated anew, so the command saves a copy`,
};

/** Advice on deleting the object without losing data, so that Helm finds it missing and creates it anew. */
export function recreationAdvice(refused: RefusedObject): ObjectAdvice {
  const { upgrade, operation } = refused;
  const { object } = operation;
  const deleteCommand = kubectlOn(upgrade, say`delete`, object);
  if (!builtInKind(object) || isCrd(object) || ['PersistentVolume', 'Namespace'].includes(object.kind)) {
    return { fix: say`keep the old value`, details: [say`deleting it to get past this may delete the data behind it`] };
  }
  if (object.kind === 'PersistentVolumeClaim') {
    return {
      fix: say`keep the old value, or mark this claim to be kept, give the new one another name, and copy the data over`,
      snippet: say`${kubectlOn(upgrade, say`annotate --overwrite`, object)} helm.sh/resource-policy=keep`,
      details: [say`deleting the claim to get past this deletes its data`],
    };
  }
  const oldBody = operation.live ?? operation.before?.body ?? {};
  const adoptsPods = selectsLabels(
    valueAt(object.body, ['spec', 'selector']),
    valueAt(oldBody, ['spec', 'template', 'metadata', 'labels']),
  );
  if (object.kind === 'StatefulSet') return statefulSetAdvice(refused, oldBody, adoptsPods);
  if (['Deployment', 'DaemonSet', 'ReplicaSet'].includes(object.kind)) {
    return adoptsPods
      ? adviceToDeleteFirst(
          say`${deleteCommand} --cascade=orphan`,
          say`if it is deleted as below, its pods go on running, and the new ${upgrade.view.name(object.kind)} adopts them`,
        )
      : adviceToDeleteFirst(
          deleteCommand,
          say`the new selector does not match its pods, so if it is deleted they go with it and are down until the apply`,
        );
  }
  const backupFile = shellWord(say`secret-${upgrade.view.name(object.name)}.yaml`);
  const backupCommand =
    object.kind === 'Secret'
      ? say`(umask 077 && ${kubectlOn(upgrade, say`get`, object)} --output=yaml >${backupFile}) &&\n  `
      : say``;
  return adviceToDeleteFirst(say`${backupCommand}${deleteCommand}`, DELETION_COSTS[object.kind]);
}

function adviceToDeleteFirst(snippet: Shown, ...details: (Shown | undefined)[]): ObjectAdvice {
  return {
    fix: say`keep the old value, or delete the object just before the apply, which then creates it anew`,
    snippet,
    details: details.filter(detail => detail !== undefined),
  };
}

/** A StatefulSet is always deleted with `--cascade=orphan`, or its retention policy may delete its claims. */
function statefulSetAdvice(refused: RefusedObject, oldBody: JsonObject, adoptsPods: boolean): ObjectAdvice {
  const { upgrade, operation } = refused;
  const { object } = operation;
  const { view } = upgrade;
  const kubectlPrefix = kubectl(upgrade, object);
  const firstOrdinal = Number(valueAt(oldBody, ['spec', 'ordinals', 'start']) ?? 0);
  const replicas = Math.min(Number(valueAt(oldBody, ['spec', 'replicas']) ?? 1) || 0, MAX_PODS_IN_COMMAND);
  const pods = Array.from({ length: replicas }, (_, index) => say`${view.name(object.name)}-${firstOrdinal + index}`);
  const podNamesWithPrefix = (prefix: Shown): Shown =>
    joinShown(
      pods.map(pod => shellWord(say`${prefix}${pod}`)),
      ' ',
    );

  const [oldClaims, newClaims] = [claimTemplatesOf(oldBody), claimTemplatesOf(object.body)];
  const resizeCommands = newClaims.flatMap((claim, index) => {
    const oldSize = amountOf(
      valueAt(
        oldClaims.find(other => nameOf(other) === nameOf(claim)),
        STORAGE_REQUEST,
      ),
    );
    if (pods.length === 0 || !(Number(amountOf(valueAt(claim, STORAGE_REQUEST))) > Number(oldSize))) return [];
    const storage = view.value(object, ['spec', 'volumeClaimTemplates', index, ...STORAGE_REQUEST]);
    const patch = shellWord(compactJson({ spec: { resources: { requests: { storage } } } }));
    return say`${kubectlPrefix} patch pvc ${podNamesWithPrefix(say`${view.name(nameOf(claim))}-`)} --patch ${patch}`;
  });
  const abandonsClaims = oldClaims.some(claim => !newClaims.some(other => nameOf(other) === nameOf(claim)));
  const commands = [
    ...resizeCommands,
    say`${kubectlOn(upgrade, say`delete`, object)} --cascade=orphan`,
    ...(adoptsPods || pods.length === 0
      ? []
      : [say`${kubectlPrefix} delete pod --ignore-not-found ${podNamesWithPrefix(say``)}`]),
  ];
  const changesClaims = refused.refusals.some(({ path }) => path[1] === 'volumeClaimTemplates');
  return adviceToDeleteFirst(
    joinShown(commands, '\n'),
    adoptsPods
      ? say`if it is deleted as below, its pods and claims stay, and the new StatefulSet adopts them`
      : say`if it is deleted as below, its claims stay, but the new selector does not match its pods, which are down until the apply`,
    resizeCommands.length > 0 ? say`the claims grow only if their StorageClass allows expansion` : undefined,
    changesClaims && resizeCommands.length === 0
      ? say`a new claim template applies only to claims that do not exist yet`
      : undefined,
    abandonsClaims
      ? say`a claim template goes or is renamed, so the pods no longer mount the data in its claims`
      : undefined,
  );
}

function claimTemplatesOf(statefulSet: JsonObject): readonly Json[] {
  return listOf(valueAt(statefulSet, ['spec', 'volumeClaimTemplates']));
}

function nameOf(claim: Json): string {
  return stringOf(valueAt(claim, ['metadata', 'name'])) ?? '';
}
