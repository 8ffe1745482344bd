// The findings of data-deleted that need only the plan: another provider deletes the namespace of a release.
import type { Analysis } from '../../analysis/analysis';
import { effectsOfResource, type ObjectEffect } from '../../analysis/upgrade/plan/object-effects';
import { isSameCluster } from '../../analysis/upgrade/plan/same-cluster';
import { shellWord } from '../../disclosure/objects/commands';
import { say, type Shown } from '../../disclosure/shown';
import type { Release } from '../../helm/release';
import type { Plan, Resource } from '../../terraform/plan/plan';
import type { RuleResult } from '../rule';
import { releaseArgument } from './advice';

const MAY_BE_NAMESPACE = /^(?:kubernetes_namespace(?:_v1)?|kube(?:rnetes|ctl)_manifest)$/;

export function* deletedNamespaceResults(analysis: Analysis): Iterable<RuleResult> {
  const { plan, releases, evaluator, gate } = analysis;
  for (const { resource, object } of namespaceEffects(plan, 'delete')) {
    for (const release of releases.filter(one => staysIn(object.name, one))) {
      const inSameCluster = isSameCluster(evaluator, resource, release.resource);
      if (inSameCluster === false) continue;
      const name = releaseArgument(analysis, release.resource, 'before', 'namespace');
      const deleter = gate.address(resource.address);
      const outcome = { kind: 'deletes', summary: say`Namespace ${name} with every object in it` } as const;
      yield {
        ...(inSameCluster ? { severity: 'error', outcome } : { severity: 'warning', confidence: 'likely' }),
        address: release.address,
        object: say`Namespace/${name}`,
        message: say`${gate.address(release.address)} is lost with its namespace ${name}, which ${deleter} deletes`,
        details: [
          say`Kubernetes deletes everything in it: the release's objects, its claims and Helm's records`,
          ...(inSameCluster ? [] : [say`the plan does not show whether their providers are for one cluster`]),
        ],
        ...adviceFor(analysis, resource, object.name, name),
      };
    }
  }
}

function namespaceEffects({ resources }: Plan, action: 'create' | 'delete'): ObjectEffect[] {
  return resources
    .filter(({ actions, type, deferred }) => actions.includes(action) && !deferred && MAY_BE_NAMESPACE.test(type))
    .flatMap(effectsOfResource)
    .filter(effect => effect.action === action && effect.object.kind === 'Namespace');
}

/** Whether the release is in the namespace, and is not uninstalled from it for good. */
function staysIn(namespace: string, { resource, before, after }: Release): boolean {
  return before?.namespace === namespace && (!resource.actions.includes('delete') || after?.namespace === namespace);
}

function adviceFor(
  { plan, gate, evaluator }: Analysis,
  deleter: Resource,
  namespace: string,
  shownNamespace: Shown,
): Pick<RuleResult, 'fix' | 'snippet'> {
  if (deleter.action === 'replace') return { fix: say`undo what replaces ${gate.address(deleter.address)}` };
  const forget = say`terraform state rm ${shellWord(gate.address(deleter.address))}`;
  const successor = namespaceEffects(plan, 'create').find(
    ({ object, resource }) => object.name === namespace && isSameCluster(evaluator, resource, deleter) !== false,
  )?.resource;
  if (!successor) return { fix: say`to keep the namespace, take it out of the state and plan again`, snippet: forget };
  const id =
    successor.type === 'kubernetes_manifest'
      ? say`apiVersion=v1,kind=Namespace,name=${shownNamespace}`
      : shownNamespace;
  return {
    fix: say`hand the namespace to ${gate.address(successor.address)} in the state, and plan again`,
    snippet: say`${forget} &&\n  terraform import ${shellWord(gate.address(successor.address))} ${shellWord(id)}`,
  };
}
