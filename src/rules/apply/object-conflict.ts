import type { Analysis } from '../../analysis/analysis';
import type { Conflict } from '../../analysis/upgrade/checks/conflicts';
import type { AllocationClash } from '../../analysis/upgrade/checks/allocations';
import { ownerOf } from '../../analysis/upgrade/ownership';
import { isUnordered } from '../../analysis/upgrade/plan/whole-plan';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { groupBy, uniqueBy } from '../../base/collections';
import { childOf, stringOf, valueAt } from '../../base/json';
import { shellWord } from '../../disclosure/objects/commands';
import { joinShown, listShown, say, word, type Shown } from '../../disclosure/shown';
import { isHook, type KubeObject } from '../../kube/objects';
import { hiddenNamesHint, kubectlOn, objectLabel, objectReference } from '../objects/wording';
import type { Rule, RuleResult } from '../rule';
import { keepCommand, orderAdvice, releaseArgument, type ExplainedAdvice } from './advice';
import { errorUnlessUnsure, doubtsAboutObject } from './certainty';
import { existingNamespaceResults, takenObjectResults } from './other-providers';
import page from '../../../docs/rules/object-conflict.md';

interface ConflictAdvice extends ExplainedAdvice {
  /** Completes a sentence that starts with the object: `is created twice`. */
  readonly problem: Shown;
  /** The command that fixes this object. A finding about several objects lists all their commands. */
  readonly command?: Shown;
  /** Whether the apply passes, and deletes the object. */
  readonly isDeleted?: boolean;
}

type ExplainedConflict = Pick<Conflict, 'object' | 'certainty' | 'unpredictableResource' | 'mayBeLeftOut'> &
  ConflictAdvice;

const MAX_LISTED_OBJECTS = 10;
const NOT_ADOPTED = say`Helm adopts only an object that has this release's label and annotations`;
const NOT_DELETED_FIRST = say`it is a hook that Helm does not delete first, since its hook-delete-policy lacks before-hook-creation`;
const KEEP_ONLY_ONE = say`leave it out of one of them, or give one another name`;

export const objectConflict: Rule = {
  meta: {
    id: 'object-conflict',
    summary: "An object is not this release's, or is created twice",
    severities: ['error', 'warning'],
    needs: ['plan'],
    findsMoreWith: ['objects'],
    page,
  },
  *check(analysis) {
    // A chart's Namespace with a release in it is found both ways.
    const ofOtherProviders = [...existingNamespaceResults(analysis), ...takenObjectResults(analysis)];
    yield* uniqueBy(ofOtherProviders, result => ('address' in result ? result.address : result));
    for (const { upgrade, conflicts, allocationClashes } of analysis.forecasts ?? []) {
      const found: ExplainedConflict[] = [
        ...conflicts.map(conflict => ({ ...conflict, ...explain(analysis, upgrade, conflict) })),
        ...allocationClashes.map(clash => explainClash(analysis, upgrade, clash)),
        ...clashesOutsidePlan(upgrade, allocationClashes),
      ];
      const causeOf = ({ problem, reason, fix, certainty, object }: ExplainedConflict): string =>
        [problem, reason, fix, certainty, doubtsAboutObject(upgrade, object)].join();
      for (const [first, ...rest] of groupBy(found, causeOf).values()) {
        if (first) yield resultOf(analysis, upgrade, first, rest);
      }
    }
  },
};

/** One finding for all conflicts with one cause, since a chart that is installed twice can have dozens. */
function resultOf(
  { gate }: Analysis,
  upgrade: ReleaseUpgrade,
  first: ExplainedConflict,
  rest: readonly ExplainedConflict[],
): RuleResult {
  const { object, certainty, unpredictableResource, mayBeLeftOut, problem, reason, fix, snippet, isDeleted } = first;
  const label = objectLabel(upgrade, object);
  const others = listShown(
    rest.map(other => objectLabel(upgrade, other.object)),
    MAX_LISTED_OBJECTS,
  );
  const commands = [first, ...rest].flatMap(({ command }) => command ?? []);
  const details = [
    reason,
    ...(mayBeLeftOut ? [say`its template asks the cluster, and may leave it out by then`] : []),
    ...(unpredictableResource
      ? [say`${gate.address(unpredictableResource.address)} comes first, and may delete it or hand it over`]
      : []),
    ...(rest.length > 0 ? [say`the same goes for ${others}`] : []),
    ...hiddenNamesHint(joinShown(commands, '\n')),
  ];
  const outcome: RuleResult['outcome'] = isDeleted
    ? { kind: 'deletes', summary: say`${label}, which ${problem}` }
    : { kind: 'fails', summary: say`${label} ${problem}` };
  return {
    ...errorUnlessUnsure(upgrade, object, certainty, details, outcome),
    address: upgrade.release.address,
    object: objectReference(upgrade, object),
    message: say`${gate.address(upgrade.release.address)} ${isDeleted ? say`deletes` : say`has`} ${label}, which ${problem}`,
    fix,
    snippet: commands.length > 0 ? joinShown(commands, '\n') : snippet,
  };
}

function explain(analysis: Analysis, upgrade: ReleaseUpgrade, conflict: Conflict): ConflictAdvice {
  const { object, cause, other } = conflict;
  const { resource } = upgrade.release;
  if (cause === 'taken-over') return explainTakenOver(analysis, upgrade, conflict);
  if (!other || other.effect.resource === resource) {
    return cause === 'exists'
      ? explainExisting(analysis, upgrade, conflict)
      : explainDuplicateInRelease(upgrade, conflict);
  }
  const { effect, order } = other;
  const otherAddress = analysis.gate.address(effect.resource.address);
  if (effect.action === 'delete') {
    return {
      problem:
        cause === 'deleted-by-old-owner'
          ? say`is taken over from ${otherAddress}, which then deletes it`
          : say`still belongs to ${otherAddress}`,
      ...orderAdvice(analysis, [effect.resource, resource], say`deletes it`, order === 'after'),
    };
  }
  if (cause === 'exists') {
    const isLeftBehind = effect.operation?.action === 'keep';
    if (isLeftBehind) return explainExisting(analysis, upgrade, conflict);
    return { problem: say`belongs to ${otherAddress}`, reason: NOT_ADOPTED, fix: KEEP_ONLY_ONE };
  }
  const isGivenUp = upgrade.operations.some(one => one.object === object && one.action === 'delete');
  if (isGivenUp) {
    return {
      problem: say`is still there when ${otherAddress} creates it`,
      ...orderAdvice(analysis, [resource, effect.resource], say`deletes it`, order === 'before'),
    };
  }
  return {
    problem: say`is also created by ${otherAddress}`,
    reason: say`whichever comes second finds it there, and does not adopt it`,
    fix: KEEP_ONLY_ONE,
  };
}

function explainTakenOver(
  { gate }: Analysis,
  upgrade: ReleaseUpgrade,
  { object, owner, live }: Conflict,
): ConflictAdvice {
  const holder = owner ? gate.address(owner.address) : say`the release ${upgrade.view.name(ownerOf(live)?.name ?? '')}`;
  return {
    isDeleted: true,
    problem: say`${holder} has taken over`,
    reason: say`Helm deletes what the old manifest has, whichever release the annotations name by now`,
    fix:
      upgrade.helmCommand === 'upgrade'
        ? say`to keep it, annotate it before the apply`
        : say`an uninstall ignores a live annotation: to keep it, annotate it and first apply values that leave it out of this release`,
    command: keepCommand(upgrade, object),
  };
}

function explainExisting(
  analysis: Analysis,
  upgrade: ReleaseUpgrade,
  { object, other, live }: Conflict,
): ConflictAdvice {
  if (isHook(object)) {
    return {
      problem: say`exists already`,
      reason: NOT_DELETED_FIRST,
      fix: say`delete it before the apply; to prevent this, add before-hook-creation to the chart's policy`,
      command: kubectlOn(upgrade, say`delete`, object),
    };
  }
  const { release, view } = upgrade;
  const owner = stringOf(valueAt(live, ['metadata', 'annotations', 'meta.helm.sh/release-name']));
  if (owner !== undefined && !other) {
    return {
      problem: say`belongs to another release`,
      reason: say`its annotations name the release ${view.name(owner)}, in its own or another namespace`,
      fix: say`leave it out, or give it another name; only if that release no longer has it, hand it to this one`,
      command: adoptionCommands(analysis, upgrade, object),
    };
  }
  // Only provider 3.1 and later have take_ownership, so older ones leave it out of the plan.
  const canTakeOwnership = childOf(release.resource.after, 'take_ownership') === false;
  const whyItExists =
    other && (isHook(other.effect.object) ? say`an old hook left it behind` : say`the old release keeps it`);
  return {
    problem: say`exists already, and is not this release's`,
    reason: whyItExists ? say`${whyItExists}, and ${NOT_ADOPTED}` : NOT_ADOPTED,
    fix: say`hand it to the release before the apply${canTakeOwnership ? say`, or set take_ownership = true` : say``}`,
    command: adoptionCommands(analysis, upgrade, object),
  };
}

function adoptionCommands(analysis: Analysis, upgrade: ReleaseUpgrade, object: KubeObject): Shown {
  const annotation = (argument: 'name' | 'namespace', key: Shown): Shown =>
    shellWord(say`meta.helm.sh/${key}=${releaseArgument(analysis, upgrade.release.resource, 'after', argument)}`);
  return say`${kubectlOn(upgrade, say`label`, object)} --overwrite app.kubernetes.io/managed-by=Helm
${kubectlOn(upgrade, say`annotate`, object)} --overwrite ${annotation('name', say`release-name`)} ${annotation('namespace', say`release-namespace`)}`;
}

function explainDuplicateInRelease({ release }: ReleaseUpgrade, { object, other }: Conflict): ConflictAdvice {
  const problem = say`is created twice`;
  if (object.kind === 'Namespace' && object.name === release.after?.namespace) {
    return {
      problem,
      reason: say`the release's namespace has to exist before Helm sends the chart's objects, and Helm does not adopt it`,
      fix: say`use values that leave the Namespace out of the chart, and have create_namespace = true`,
    };
  }
  if (isHook(object) && other?.effect.object === object) {
    return { problem, reason: NOT_DELETED_FIRST, fix: say`have the chart add before-hook-creation to that policy` };
  }
  const stage = other?.effect.stage;
  const whereElse = stage === 'objects' ? say`twice` : say`${stage === 'crds' ? say`in crds/` : say`as a hook`} too`;
  return {
    problem,
    reason: say`the chart has it ${whereElse}`,
    fix: say`use values that leave one out, or give one another name`,
  };
}

function explainClash(analysis: Analysis, upgrade: ReleaseUpgrade, clash: AllocationClash): ExplainedConflict {
  const { object, field, other, isGivenUp } = clash;
  const { effect, order } = other;
  const { resource } = upgrade.release;
  const isInSameRelease = effect.resource === resource;
  const holder = isInSameRelease
    ? objectLabel(upgrade, effect.object)
    : say`a Service of ${analysis.gate.address(effect.resource.address)}`;
  const found = {
    object,
    certainty: isGivenUp && isUnordered(other) ? 'possible' : 'certain',
    problem: say`asks for a ${word(field)} that ${holder} has`,
  } as const;
  if (!isGivenUp) {
    return {
      ...found,
      reason: say`only one Service in the whole cluster can have it`,
      fix: say`give one of them another ${word(field)}`,
    };
  }
  if (isInSameRelease) {
    return {
      ...found,
      reason: say`Helm sends this Service before it changes or deletes the other`,
      fix: say`delete the other just before the apply, which stops its traffic until then`,
      command: kubectlOn(upgrade, say`delete`, effect.object),
    };
  }
  return { ...found, ...orderAdvice(analysis, [effect.resource, resource], say`gives it up`, order === 'after') };
}

/** The ports and addresses that are taken by a Service that is in the cluster but not in the plan. */
function clashesOutsidePlan(
  { operations, view }: ReleaseUpgrade,
  clashes: readonly AllocationClash[],
): ExplainedConflict[] {
  return operations.flatMap(({ object, dryRun }) => {
    const refusal =
      dryRun?.verdict === 'refused' ? dryRun.refusals.find(({ kind }) => kind === 'allocated') : undefined;
    if (!refusal || clashes.some(clash => clash.object === object)) return [];
    return {
      object,
      certainty: 'certain',
      problem: say`asks for a port or address that another Service has`,
      reason: say`${view.path(refusal.path)} is already allocated in the cluster`,
      fix: say`choose another, or leave it for the API server to choose; this lists those in use`,
      snippet: say`kubectl get services --all-namespaces`,
    };
  });
}
