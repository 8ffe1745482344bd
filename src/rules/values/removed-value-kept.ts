import { leavesOf, startsWith, valueAt, type JsonObject, type Path } from '../../base/json';
import { diffTrees, isKeyRemoved } from '../../helm/diff/diff';
import { mergedValues } from '../../helm/values/merge';
import { plannedValues, valuesInHelm } from '../../helm/values/values';
import { pathSetBy, sendsWriteOnly, writeOnlyEntries } from '../../helm/values/write-only';
import { joinShown, listShown, say } from '../../disclosure/shown';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { valuesView } from '../../disclosure/values/view';
import type { Rule } from '../rule';
import { notCheckedWhileUnknown } from './unknown-inputs';
import page from '../../../docs/rules/removed-value-kept.md';

export const removedValueKept: Rule = {
  meta: {
    id: 'removed-value-kept',
    summary: 'A value leaves the configuration and stays in Helm',
    severities: ['warning'],
    needs: ['plan'],
    page,
  },
  *check(analysis) {
    for (const release of analysis.releases) {
      const { resource, before, after } = release;
      const planned = resource.action === 'update' ? plannedValues(release) : undefined;
      const isReused = planned?.whyLiveValuesStay === 'reused';
      if (
        !before ||
        !after ||
        !(isReused || planned?.whyLiveValuesStay === 'carried-over') ||
        planned.refusals.length > 0
      ) {
        continue;
      }
      const [oldValues, { tree, opaque }] = [mergedValues(before), valuesWithSource(analysis, release).merged(after)];
      const writeOnlyPaths = sendsWriteOnly(release)
        ? (writeOnlyEntries(analysis.evaluator, release) ?? []).filter(({ name }) => name).map(pathSetBy)
        : [];
      const keepsLiveValue = (path: Path): boolean =>
        valueAt(valuesInHelm(before).tree, path) != null && !writeOnlyPaths.some(other => startsWith(path, other));
      const removedPaths = removedKeys(oldValues.tree, tree).filter(keepsLiveValue);
      // A key from a document that is now unknown has most likely not been removed at all.
      const keptPaths = removedPaths.filter(
        path => !opaque.some(input => startsWith(oldValues.inputAt(path)?.path ?? [], input.path)),
      );
      const nulledPaths = nullKeys(tree).filter(keepsLiveValue);
      if (keptPaths.length < removedPaths.length) {
        yield notCheckedWhileUnknown(
          analysis,
          release,
          opaque,
          say`a key leaves the inputs, which reuse_values would keep`,
        );
      }
      if (keptPaths.length + nulledPaths.length === 0) continue;
      const actions = [
        ...(keptPaths.length > 0 ? [say`removes them from the configuration`] : []),
        ...(nulledPaths.length > 0 ? [say`sets them to null`] : []),
      ];
      const view = valuesView(analysis, release);
      const revisionHint = after.writeOnlyRevision > 0 ? say`, and raise set_wo_revision` : say``;
      yield {
        severity: 'warning',
        address: release.address,
        confidence: opaque.length > 0 ? 'likely' : 'certain',
        ...(isReused && { argument: ['reuse_values'] }),
        message: say`${analysis.gate.address(release.address)} will keep its values at ${listShown([...keptPaths, ...nulledPaths].map(path => view.path(path)))}, although this plan ${joinShown(actions, ' or ')}`,
        details: [
          isReused
            ? say`reuse_values lays the new values over the live ones, and a null hides a live value from templates only in the upgrade after this one`
            : say`when an upgrade has no values at all, Helm carries the old ones over`,
        ],
        fix: isReused
          ? say`drop reuse_values once the inputs hold all that should stay, or set each removed key to the value that it should have${revisionHint}`
          : say`set reset_values = true, which drops every live value${revisionHint}`,
      };
    }
  },
};

/** Helm replaces a list as a whole, so only the keys of maps can stay behind. */
function removedKeys(before: JsonObject, after: JsonObject): Path[] {
  return diffTrees(before, after)
    .filter(isKeyRemoved)
    .map(({ path }) => path);
}

function nullKeys(values: JsonObject): Path[] {
  return leavesOf(values).flatMap(([path, value]) =>
    value === null && path.every(step => typeof step === 'string') ? [path] : [],
  );
}
