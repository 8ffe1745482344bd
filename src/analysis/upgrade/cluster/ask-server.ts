import type { NotCheckedReason } from '../../../chart/not-checked';
import { listShown, say, type Shown } from '../../../disclosure/shown';
import type { DryRun } from '../../../kube/client/dry-run';
import type { KubeObject } from '../../../kube/objects';
import type { Refusal } from '../../../kube/refusal';
import type { WholePlan } from '../plan/whole-plan';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';
import { dryRunOf, type DryRunAnswer } from './dry-runs';
import type { LiveObjects } from './live-objects';
import { helmsOwnWrites } from './own-writes';
import { quotasExceeded } from './quotas';
import { lastingRefusals } from './lasting-refusals';
import { takenClusterIps } from './taken-ips';

const NOT_CHECKED_BY_ANSWER: Record<Extract<DryRunAnswer, string>, (objects: Shown) => NotCheckedReason> = {
  forbidden: objects => ({
    reason: say`the account may not make a dry run of ${objects}, so tfhelm's own rules checked the live objects, without admission policies`,
    remedy: say`use an account that may create, patch and delete them; a dry run stores nothing`,
  }),
  unclear: objects => ({
    reason: say`the API server gave no verdict on ${objects}, which only tfhelm's own rules checked`,
    remedy: say`check again, or try "kubectl apply --dry-run=server" on the chart's output`,
  }),
  'no-namespace': objects => ({
    reason: say`the API server cannot judge ${objects} in a namespace that does not exist yet, so only tfhelm's own rules checked that`,
    remedy: say`create the namespace first, and check again`,
  }),
  'needs-earlier-step': objects => ({
    reason: say`the API server cannot judge ${objects} until the apply has changed something else, such as a CRD or a policy, so only tfhelm's own rules checked that`,
    remedy: say`apply that part first, and check again`,
  }),
  'unasked-admission': objects => ({
    reason: say`the apply adds or changes an admission webhook or policy that may judge ${objects}, and a dry run cannot ask it yet`,
    remedy: say`apply that part first, wait until it answers, and check again`,
  }),
  aggregated: objects => ({
    reason: say`no dry run was made of deleting ${objects}: tfhelm found no CRD for the kind, and another API server may not honour one`,
    remedy: say`use an account that may read CRDs, or check by hand that no policy denies the deletion`,
  }),
  masked: objects => ({
    reason: say`the plan's manifest masks part of ${objects}, so no dry run was made`,
    remedy: say`review those by hand`,
  }),
};

/** The release's operations with the API server's verdicts, and "not checked" entries for those without one. */
export async function askServer(
  upgrade: ReleaseUpgrade,
  liveObjects: LiveObjects,
  plan: WholePlan,
): Promise<{ operations: ObjectOperation[]; notChecked: NotCheckedReason[] }> {
  const { view } = upgrade;
  const ownWrites = helmsOwnWrites(upgrade, liveObjects);
  const operations = [...ownWrites, ...upgrade.operations];
  const [answers, quotaRefusals, clusterIps] = await Promise.all([
    Promise.all(operations.map(operation => dryRunOf({ upgrade, operation, plan }, liveObjects))),
    quotasExceeded(operations, liveObjects.cluster),
    takenClusterIps(upgrade, liveObjects.cluster),
  ]);
  const withVerdicts = operations.flatMap((operation, position): ObjectOperation | [] => {
    const dryRun = verdictIn(answers[position]);
    const extraRefusals = [quotaRefusals, clusterIps.refusals].flatMap(found => found.get(operation) ?? []);
    const refusals =
      dryRun?.verdict === 'refused' ? dryRun.refusals : lastingRefusals(extraRefusals, { upgrade, operation, plan });
    // Helm's record or namespace is invalid only by its name, which other rules report.
    const countsForOwnWrite = ({ kind }: Refusal): boolean =>
      operation.stage === 'crds' || kind === 'policy' || kind === 'quota';
    if (ownWrites.includes(operation) && !refusals.some(countsForOwnWrite)) return [];
    return { ...operation, dryRun: refusals.length > 0 ? { verdict: 'refused', refusals } : dryRun };
  });
  const listObjects = (objects: readonly KubeObject[]): Shown =>
    listShown([...new Set(objects)].map(({ kind, name }) => say`${view.name(kind)} ${view.name(name)}`));
  const notChecked = Object.entries(NOT_CHECKED_BY_ANSWER).flatMap(([answer, entryFor]) => {
    const unjudged = operations.filter((one, position) => answers[position] === answer && !ownWrites.includes(one));
    return unjudged.length > 0 ? entryFor(listObjects(unjudged.map(({ object }) => object))) : [];
  });
  // An account that is confined to a namespace may not read the Namespace itself, and needs no reminder of that.
  const unreadableObjects = liveObjects.unreadableObjects.filter(object =>
    operations.some(one => one.object === object),
  );
  if (unreadableObjects.length > 0) {
    notChecked.push({
      reason: say`the cluster did not show ${listObjects(unreadableObjects)}, which only tfhelm's own rules checked`,
      remedy: say`use an account that may read them`,
    });
  }
  if (clusterIps.uncheckedOperations.length > 0) {
    notChecked.push({
      reason: say`the cluster did not list its Services, so another may have the cluster IP of ${listObjects(clusterIps.uncheckedOperations.map(({ object }) => object))}`,
      remedy: say`use an account that may list Services in all namespaces`,
    });
  }
  return { operations: withVerdicts, notChecked };
}

function verdictIn(answer: DryRunAnswer | undefined): DryRun | undefined {
  if (answer === 'unasked-admission') return { verdict: 'accepted' };
  return typeof answer === 'object' ? answer : undefined;
}
