import type { Analysis } from '../../analysis/analysis';
import { isDestroying } from '../../analysis/upgrade/plan/order';
import type { ForeseenRefusal, RefusedObject } from '../../analysis/upgrade/refusals/refused-object';
import { childOf, listOf, valueAt, type Path } from '../../base/json';
import { compactJson, shellWord } from '../../disclosure/objects/commands';
import { say, type Shown } from '../../disclosure/shown';
import { isCrd } from '../../kube/kinds';
import type { KubeObject } from '../../kube/objects';
import { SKIP_DELETE_HOOKS } from '../apply/advice';
import type { Rule } from '../rule';
import { isEnvTypeRefusal, isRepeatedEnvRefusal } from './containers';
import { deniedDeletionResults, isDeniedDeletion } from './denied-deletions';
import { recreationAdvice, type ObjectAdvice } from './recreation';
import { isCertain, refusalResult, refusedObjectsIn } from './refusal-result';
import { kubectlOn, patchThatSets } from './wording';
import page from '../../../docs/rules/invalid-object.md';

export const invalidObject: Rule = {
  meta: {
    id: 'invalid-object',
    summary: 'The API server will refuse an object',
    severities: ['error', 'warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    const refusedObjects = refusedObjectsIn(analysis);
    yield* deniedDeletionResults(analysis, refusedObjects.filter(isDeniedDeletion));
    for (const refused of refusedObjects.filter(object => !isDeniedDeletion(object))) {
      const refusals = refused.refusals.filter(refusal => !belongsToAnotherRule(refused, refusal));
      const first = refusals.find(isCertain) ?? refusals[0];
      if (!first) continue;
      const dependsOnCluster = first.isFromOldObject || first.kind === 'hook-order';
      const result = refusalResult(analysis, refused, refusals, {
        ...adviceFor(analysis, refused, first),
        message: (address, object, field) => say`${address} cannot apply ${object}: ${field}`,
        confidence: dependsOnCluster && refused.operation.live === undefined ? 'likely' : 'certain',
        doubt: doubtAbout(refused),
      });
      if (result) yield result;
    }
  },
};

/** Helm sends the CRDs of one file at once, and skips the file if the first error is that one of them exists. */
function doubtAbout({ upgrade, operation: { stage, object } }: RefusedObject): Shown | undefined {
  const alreadyExists = (crd: KubeObject): boolean => !upgrade.operations.some(operation => operation.object === crd);
  return stage === 'crds' && upgrade.newCrds.some(crd => crd.template === object.template && alreadyExists(crd))
    ? say`another CRD of its file exists already, and Helm passes over the file if it learns that first`
    : undefined;
}

function belongsToAnotherRule(refused: RefusedObject, refusal: ForeseenRefusal): boolean {
  // The rules about env read only the new revision.
  if (isDestroying(refused.operation)) return false;
  // Recreating the object, as immutable-field advises, also ends the other refusals that the old object causes.
  const hasImmutable = refused.refusals.some(({ kind }) => kind === 'immutable');
  return (
    (hasImmutable && refusal.isFromOldObject) ||
    isEnvTypeRefusal(refused, refusal) ||
    isRepeatedEnvRefusal(refused, refusal)
  );
}

function adviceFor({ gate }: Analysis, refused: RefusedObject, refusal: ForeseenRefusal): ObjectAdvice {
  const { object } = refused.operation;
  const { kind, path, isFromOldObject } = refusal;
  const limit = kind === 'quota' ? say`quota` : say`policy`;
  if (isDestroying(refused.operation)) {
    return { fix: SKIP_DELETE_HOOKS, details: [say`it is a delete hook of the old release, so the uninstall fails`] };
  }
  if (kind === 'hook-order') {
    return {
      fix: say`have the chart make that object a hook of the same event with a lower hook-weight, or create it beforehand and leave it out of the chart`,
      details: [say`Helm waits for the hook, whose pod cannot start`],
    };
  }
  if (refused.operation.stage === 'namespace') {
    return {
      fix: say`create the namespace beforehand in a form that is allowed, and remove create_namespace`,
      details: [say`with create_namespace, Helm sends it on each install, even if it exists`],
    };
  }
  if (refused.operation.stage === 'record') {
    return { fix: say`have the ${limit} changed to allow it`, details: [say`it is Helm's record of the release`] };
  }
  if (kind === 'policy' || kind === 'quota') {
    return {
      fix: say`change the values so that the object meets the ${limit}, or have that changed`,
      details: [],
    };
  }
  if (path.at(-1) === 'resourceVersion') return { fix: say`have the chart leave it out`, details: [] };
  if (isFromOldObject && isCrd(object) && path[1] === 'versions') return storedVersionsAdvice(refused);
  if (isFromOldObject && refused.passesAsPatch) return { fix: say`remove force_update`, details: [] };
  if (isFromOldObject && path.at(-1) === 'rollingUpdate') return leftOverStrategyAdvice(refused, path.slice(0, -1));
  if (isFromOldObject) {
    const { details, ...advice } = recreationAdvice(refused);
    return {
      ...advice,
      details: [say`the new object is valid, but Helm's patch cannot turn the old one into it`, ...details],
    };
  }
  const details = object.template === undefined ? [] : [say`it comes from ${gate.file(object.template)}`];
  if (path.at(-1) === 'rollingUpdate') {
    return {
      fix: say`set rollingUpdate to null beside the type in the values, since Helm merges in the chart's default`,
      details,
    };
  }
  if (refused.operation.stage === 'crds' && refused.operation.live) {
    return {
      fix: say`correct the CRD in the chart, or set skip_crds = true if the cluster has all the chart's CRDs`,
      details: [...details, say`Helm sends it although it exists, and the API server validates it before it says so`],
    };
  }
  const needsQuotes = kind === 'type' && refusal.reason === 'must be a string';
  if (needsQuotes && typeof valueAt(object.body, path) === 'object') {
    return { fix: say`give it one string, and not a map or a list`, details };
  }
  return {
    fix: needsQuotes
      ? say`make the value a string: quote it, or give a set entry type = "string"; if it is one already, the chart must quote it`
      : say`correct the value that the chart puts there`,
    details,
  };
}

function leftOverStrategyAdvice({ upgrade, operation: { object } }: RefusedObject, path: Path): ObjectAdvice {
  const strategy = { type: upgrade.view.value(object, [...path, 'type']), rollingUpdate: null };
  return {
    details: [say`the API server filled in rollingUpdate, and Helm's patch leaves it there`],
    fix: say`change the live object's strategy just before the apply, or have the chart render "rollingUpdate: null"`,
    snippet: say`${kubectlOn(upgrade, say`patch`, object)} --type=merge --patch ${patchThatSets(upgrade, path, strategy)}`,
  };
}

/** For a CRD that drops a stored version. Writing each object again moves it to the current storage version. */
function storedVersionsAdvice({ upgrade, operation: { object } }: RefusedObject): ObjectAdvice {
  const position = listOf(valueAt(object.body, ['spec', 'versions'])).findIndex(version => childOf(version, 'storage'));
  const storedVersions = [upgrade.view.value(object, ['spec', 'versions', position, 'name'])];
  const name = shellWord(upgrade.view.name(object.name));
  return {
    details: [],
    fix: say`first upgrade to a chart that has both versions and stores the new one, then migrate the objects`,
    snippet: say`kubectl get ${name} --all-namespaces --output=json | kubectl replace --filename=- &&
  kubectl patch crd ${name} --subresource=status --type=merge --patch ${shellWord(compactJson({ status: { storedVersions } }))}`,
  };
}
