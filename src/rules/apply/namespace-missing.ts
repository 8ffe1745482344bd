import type { Analysis } from '../../analysis/analysis';
import type { MissingNamespace } from '../../analysis/upgrade/checks/missing-namespaces';
import { isDestroying } from '../../analysis/upgrade/plan/order';
import { shellWord } from '../../disclosure/objects/commands';
import { say, type Shown } from '../../disclosure/shown';
import { objectLabel } from '../objects/wording';
import type { Rule } from '../rule';
import { orderAdvice, releaseArgument, SKIP_DELETE_HOOKS, type ExplainedAdvice } from './advice';
import { errorUnlessUnsure } from './certainty';
import page from '../../../docs/rules/namespace-missing.md';

export const namespaceMissing: Rule = {
  meta: {
    id: 'namespace-missing',
    summary: 'A namespace is not there when Helm needs it',
    severities: ['error', 'warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    const { gate } = analysis;
    for (const { upgrade, missingNamespaces } of analysis.forecasts ?? []) {
      const { release, view } = upgrade;
      const address = gate.address(release.address);
      for (const missing of missingNamespaces) {
        const { object, step, unpredictableResource, certainty } = missing;
        const name = object
          ? view.name(missing.name)
          : releaseArgument(analysis, release.resource, 'after', 'namespace');
        if (unpredictableResource) {
          yield {
            subject: address,
            reason: say`it needs the namespace ${name}, which does not exist yet and ${gate.address(unpredictableResource.address)} may create first`,
            remedy: say`apply that first, and check again`,
          };
          continue;
        }
        const state = missing.state === 'terminating' ? say`is being deleted` : say`does not exist`;
        const { reason, ...advice } = explain(analysis, missing, name);
        const outcome = { kind: 'fails', summary: say`Namespace ${name} ${state}` } as const;
        yield {
          ...errorUnlessUnsure(upgrade, object, certainty, [reason], outcome),
          address: release.address,
          object: say`Namespace/${name}`,
          message: say`${address} puts ${object ? objectLabel(upgrade, object) : say`the release`} in the namespace ${name}, which ${state}`,
          ...(!object && { argument: ['namespace'] }),
          ...(isDestroying(step) ? { fix: SKIP_DELETE_HOOKS } : advice),
        };
      }
    }
  },
};

function explain(analysis: Analysis, { object, step, other, state }: MissingNamespace, name: Shown): ExplainedAdvice {
  if (state === 'invalid-name') {
    return {
      reason: say`nothing can create it, since a namespace's name is at most 63 lower-case letters, digits and "-"`,
      fix: say`give it such a name`,
    };
  }
  if (state === 'terminating') {
    return {
      reason: say`a terminating namespace takes no new objects`,
      fix: say`wait until it is gone, and create it again`,
    };
  }
  if (other && other.effect.resource !== step.resource && other.order !== 'before') {
    return orderAdvice(analysis, [other.effect.resource, step.resource], say`creates it`, other.order === 'after');
  }
  if (other?.order === 'before') {
    return {
      reason: say`${analysis.gate.address(other.effect.resource.address)} deletes it first`,
      fix: say`keep the namespace, or use another`,
    };
  }
  if (!object && !other) {
    return {
      reason: say`nothing earlier in the plan creates it`,
      fix: say`let Helm create it`,
      snippet: say`create_namespace = true`,
    };
  }
  const tooLate = object
    ? say`this hook runs before that`
    : say`Helm stores its record of the release there before that`;
  return {
    reason: other
      ? say`the chart renders it, but ${tooLate}`
      : say`nothing earlier in the plan creates it, and create_namespace is only for the release's own`,
    fix: other ? say`create it first, and use values that leave it out of the chart` : say`create it first`,
    snippet: say`kubectl create namespace ${shellWord(name)}`,
  };
}
