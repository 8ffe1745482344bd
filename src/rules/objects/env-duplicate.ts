import { upgradesOf, type Analysis } from '../../analysis/analysis';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { groupBy } from '../../base/collections';
import { sameValue } from '../../base/json';
import { hasNothingHidden, shellWord } from '../../disclosure/objects/commands';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { isKnownWorkload, isMergedByName, hasLiteralValue, type Container, type EnvEntry } from '../../kube/env';
import { MAX_STABLY_SORTED } from '../../kube/patch/strategy';
import type { Rule, RuleResult } from '../rule';
import {
  containerLabel,
  containersIn,
  doubtsAboutEnv,
  isRepeatedEnvRefusal,
  refusedObjectOf,
  locationOf,
} from './containers';
import { ENV_AS_MAP } from './env-advice';
import { isCertain } from './refusal-result';
import { kubectlOn, objectLabel, objectReference, patchThatSets } from './wording';
import page from '../../../docs/rules/env-duplicate.md';

/** The entries of one variable in a container, before and after. */
interface RepeatedVariable {
  readonly analysis: Analysis;
  readonly upgrade: ReleaseUpgrade;
  readonly container: Container;
  readonly name: Shown;
  readonly oldEntries: readonly EnvEntry[];
  readonly entries: readonly EnvEntry[];
  /** Whether Helm merges the new list into the live one by name. */
  readonly isMerged: boolean;
}

const LIKELY_WARNING = { severity: 'warning', confidence: 'likely' } as const;

export const envDuplicate: Rule = {
  meta: {
    id: 'env-duplicate',
    summary: "A container's env repeats a name, or loses one of a pair",
    severities: ['error', 'warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    for (const upgrade of upgradesOf(analysis)) {
      const oldContainers = new Map(containersIn(upgrade.before ?? []).map(container => [container.id, container]));
      const newIds = new Set(upgrade.after.map(({ id }) => id));
      const removedContainers = [...oldContainers.values()].filter(({ object }) => !newIds.has(object.id));
      const patched = new Set(upgrade.operations.flatMap(({ action, object }) => (action === 'patch' ? object : [])));
      for (const container of containersIn(upgrade.after)) {
        const oldContainer = oldContainers.get(container.id);
        const oldEnv = (oldContainer ?? removedContainers.find(other => isRenamed(other, container)))?.env ?? [];
        const oldByName = groupBy(oldEnv, entry => entry.name);
        const isMerged =
          oldContainer !== undefined && patched.has(container.object) && isMergedByName(container.object);
        for (const [name, entries] of groupBy(container.env, entry => entry.name)) {
          const oldEntries = oldByName.get(name) ?? [];
          if (oldEntries.length < 2 && entries.length < 2) continue;
          const variable = {
            analysis,
            upgrade,
            container,
            name: upgrade.view.name(name),
            oldEntries,
            entries,
            isMerged,
          };
          const result = (isMerged ? removalResult(variable, oldEnv.length) : undefined) ?? repetitionResult(variable);
          if (result) yield result;
        }
      }
    }
  },
};

/** Whether the object only got a new name, like a Job for each version. Its duplicates then do not count as new. */
function isRenamed(old: Container, { name, object }: Container): boolean {
  return old.name === name && old.object.kind === object.kind && old.object.template === object.template;
}

/** An error, unless the object is of an unknown kind, or the render lacked an input that may change the variable. */
function errorIfCertain({
  upgrade,
  container,
  entries,
}: RepeatedVariable): Pick<RuleResult, 'severity' | 'confidence'> {
  // Any other entry may turn out to have the variable's name, and so may one after the last.
  const namePaths = [...container.env.map(({ index }) => index), container.env.length].map(index => [index, 'name']);
  const fields = [...entries.map(({ index }) => [index]), ...namePaths];
  const hasNoDoubts = isKnownWorkload(container.object) && doubtsAboutEnv(upgrade, container, fields).length === 0;
  return hasNoDoubts ? { severity: 'error' } : LIKELY_WARNING;
}

/** Whether the object is certain to be refused because of repeated names. */
function breaksPatch({ analysis, container, entries }: RepeatedVariable): boolean {
  const refused = entries.length > 1 ? refusedObjectOf(analysis, container) : undefined;
  return refused?.refusals.some(refusal => isCertain(refusal) && isRepeatedEnvRefusal(refused, refusal)) ?? false;
}

function repetitionResult(variable: RepeatedVariable): RuleResult | undefined {
  const { analysis, upgrade, container, name, oldEntries, entries, isMerged } = variable;
  if (entries.length < 2) return undefined;
  const isAlreadyRepeated = upgrade.before === undefined || oldEntries.length >= entries.length;
  const areEqual = entries.every(({ fields }) => sameValue(fields, entries[0]?.fields));
  const places = entries.map(({ index }) => say`env[${index}]`);
  const [first = say``, last = say``] = [places[0], places.at(-1)];
  const times = entries.length === 2 ? say`twice` : say`${entries.length} times`;
  const fails = breaksPatch(variable);
  const summary = say`${objectLabel(upgrade, container.object)}: ${name} is defined ${times}`;
  return {
    ...locationOf(upgrade, container),
    ...(isAlreadyRepeated || areEqual ? { severity: 'warning' } : errorIfCertain(variable)),
    ...(fails && { severity: 'error', outcome: { kind: 'fails', summary } }),
    message: say`${analysis.gate.address(upgrade.release.address)} defines ${name} ${times} in ${containerLabel(upgrade, container)}`,
    details: [
      say`it is at ${listShown(places)}; in a newly created object the last one, ${last}, wins`,
      ...(fails
        ? [say`in this upgrade, though, Helm's patch merges them by name, and the API server refuses the result`]
        : []),
      ...(isMerged && !isAlreadyRepeated && !fails
        ? [say`in this upgrade, though, Helm's patch merges them by name and keeps the first, ${first}`]
        : []),
      ...(isMergedByName(container.object)
        ? [say`once both are live, removing either deletes the variable altogether`]
        : []),
    ],
    fix: say`set ${name} through the value that the chart has for it, not beside it; in your own chart, make env a map, in which an override replaces`,
    snippet: ENV_AS_MAP,
  };
}

/**
 * Reports an upgrade that removes one of a variable's duplicate entries. Helm's patch then deletes every entry of that
 * name. It adds the remaining entry back only if that has `valueFrom` where the last old entry has `value`, or the
 * reverse.
 */
function removalResult(variable: RepeatedVariable, oldEnvLength: number): RuleResult | undefined {
  const { analysis, upgrade, container, name, oldEntries, entries } = variable;
  const [lastOld, remaining] = [oldEntries.at(-1), entries.at(-1)];
  if (!lastOld || !remaining || oldEntries.length <= entries.length || breaksPatch(variable)) return undefined;
  const isWrittenAgain = hasLiteralValue(lastOld) !== hasLiteralValue(remaining);
  if (isWrittenAgain && oldEnvLength <= MAX_STABLY_SORTED) return undefined;
  // After a failed upgrade Helm patches from the last deployed revision, which may not have had the duplicates.
  const isDoubtful = isWrittenAgain || upgrade.release.before?.status !== 'deployed';
  return {
    ...locationOf(upgrade, container),
    ...(isDoubtful ? LIKELY_WARNING : errorIfCertain(variable)),
    message: say`${analysis.gate.address(upgrade.release.address)} removes one of the ${oldEntries.length} entries for ${name}, which deletes them all from ${containerLabel(upgrade, container)}`,
    details: [
      say`Helm's patch deletes env entries by name, so the new pods start without ${name}, although the manifest still has it`,
    ],
    fix: say`apply, then restore the variable at once`,
    snippet: restoringCommand(variable, remaining),
  };
}

function restoringCommand({ upgrade, container, name }: RepeatedVariable, remaining: EnvEntry): Shown {
  const { view, release } = upgrade;
  const { object } = container;
  const [entry, value] = [view.value(object, remaining.path), view.value(object, [...remaining.path, 'value'])];
  const containerName = view.name(container.name);
  if (!hasNothingHidden([entry, objectReference(upgrade, object), containerName])) {
    // A rollback to the new revision sends the same manifest again, and the command needs no hidden value.
    const revision = Number(release.before?.metadata?.['revision'] ?? 0) + 1;
    return say`helm rollback ${shellWord(say`--namespace=${view.name(release.after?.namespace ?? '')}`)} ${shellWord(view.name(release.after?.name ?? ''))} ${revision}`;
  }
  if (typeof remaining.fields['value'] === 'string' && typeof value === 'string' && !/\p{Cc}/u.test(value)) {
    return say`${kubectlOn(upgrade, say`set env`, object)} ${shellWord(say`--containers=${containerName}`)} ${shellWord(say`${name}=${value}`)}`;
  }
  const patch = patchThatSets(upgrade, container.path.slice(0, -1), [{ name: containerName, env: [entry] }]);
  return say`${kubectlOn(upgrade, say`patch`, object)} --patch ${patch}`;
}
