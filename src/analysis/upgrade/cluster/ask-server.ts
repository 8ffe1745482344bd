import type { NotCheckedReason } from '../../../chart/not-checked';
import { listShown, say, type Shown } from '../../../disclosure/shown';
import type { KubeObject } from '../../../kube/objects';
import type { WholePlan } from '../plan/whole-plan';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';
import { dryRunOf, type DryRunAnswer } from './dry-runs';
import type { LiveObjects } from './live-objects';
import { quotasExceeded, recordCreation } from './quotas';
import { withoutResolvedFirst } from './resolved-first';

const WITHOUT_VERDICT: Record<Extract<DryRunAnswer, string>, (objects: Shown) => NotCheckedReason> = {
  forbidden: objects => ({
    reason: say`the account may not make a dry run of ${objects}, so tfhelm's own rules checked the live objects, without admission policies`,
    remedy: say`use an account that may create and patch them; a dry run stores nothing`,
  }),
  unclear: objects => ({
    reason: say`the API server gave no verdict on ${objects}, which only tfhelm's own rules checked`,
    remedy: say`check again, or try "kubectl apply --dry-run=server" on the chart's output`,
  }),
  'no-namespace': objects => ({
    reason: say`the API server cannot judge ${objects} in a namespace that does not exist yet, so only tfhelm's own rules checked that`,
    remedy: say`create the namespace first, and check again`,
  }),
  'plan-first': objects => ({
    reason: say`the API server cannot judge ${objects} until the apply has changed something else, such as a CRD or a policy, so only tfhelm's own rules checked that`,
    remedy: say`apply that part first, and check again`,
  }),
  masked: objects => ({
    reason: say`the plan's manifest masks part of ${objects}, so no dry run was made`,
    remedy: say`review those by hand`,
  }),
};

/** The release's operations with the API server's verdicts, and what it did not judge. */
export async function askServer(
  upgrade: ReleaseUpgrade,
  liveObjects: LiveObjects,
  plan: WholePlan,
): Promise<{ operations: ObjectOperation[]; notChecked: NotCheckedReason[] }> {
  const { operations, view } = upgrade;
  const record = recordCreation(upgrade, liveObjects.cluster);
  const [answers, overQuota] = await Promise.all([
    Promise.all(operations.map(operation => dryRunOf(upgrade, operation, liveObjects, plan))),
    quotasExceeded(record ? [record, ...operations] : operations, liveObjects.cluster),
  ]);
  const withVerdict = (operation: ObjectOperation, answer: DryRunAnswer | undefined): ObjectOperation => {
    const dryRun = typeof answer === 'object' ? answer : undefined;
    const quota = dryRun?.verdict === 'refused' ? undefined : overQuota.get(operation);
    const refusals = quota ? withoutResolvedFirst([quota], { upgrade, operation, plan }) : [];
    return { ...operation, dryRun: refusals.length > 0 ? { verdict: 'refused', refusals } : dryRun };
  };
  const list = (objects: readonly KubeObject[]): Shown =>
    listShown([...new Set(objects)].map(({ kind, name }) => say`${view.name(kind)} ${view.name(name)}`));
  const notChecked = Object.entries(WITHOUT_VERDICT).flatMap(([answer, entryFor]) => {
    const objects = operations.filter((_, position) => answers[position] === answer).map(({ object }) => object);
    return objects.length > 0 ? entryFor(list(objects)) : [];
  });
  // An account that is confined to a namespace may not read the Namespace itself, and needs no reminder of that.
  const unreadable = liveObjects.unreadable.filter(object => operations.some(one => one.object === object));
  if (unreadable.length > 0) {
    notChecked.push({
      reason: say`the cluster did not show ${list(unreadable)}, which only tfhelm's own rules checked`,
      remedy: say`use an account that may read them`,
    });
  }
  return {
    operations: [
      ...(record ? [withVerdict(record, undefined)].filter(({ dryRun }) => dryRun) : []),
      ...operations.map((operation, position) => withVerdict(operation, answers[position])),
    ],
    notChecked,
  };
}
