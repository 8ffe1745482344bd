// What the kubernetes and kubectl providers do to an installed release.
import type { Analysis } from '../../analysis/analysis';
import { effectsOfResource, type ObjectEffect } from '../../analysis/upgrade/plan/object-effects';
import { holdsData } from '../../analysis/upgrade/checks/data-loss';
import { isOwnedBy } from '../../analysis/upgrade/ownership';
import { isSameCluster } from '../../analysis/upgrade/plan/same-cluster';
import type { NotChecked } from '../../base/not-checked';
import type { Gate } from '../../disclosure/gate';
import { shellWord } from '../../disclosure/objects/commands';
import { HIDDEN, say, type Shown } from '../../disclosure/shown';
import type { Release } from '../../helm/release';
import type { Plan, Resource } from '../../terraform/plan/plan';
import { objectLabel, objectReference } from '../objects/wording';
import type { RuleResult } from '../rule';
import { releaseArgument } from './advice';

/** The resource types that may manage a Namespace. */
const NAMESPACE_TYPES = /^(?:kubernetes_namespace(?:_v1)?|kube(?:rnetes|ctl)_manifest)$/;

/** A resource deletes the namespace of a release that is to stay. */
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

/** An upgraded release keeps objects outside its own namespace, in one that a resource deletes. */
export function* objectsInDeletedNamespaceResults(analysis: Analysis): Iterable<RuleResult> {
  const { plan, forecasts = [], evaluator, gate } = analysis;
  for (const { resource, object: namespace } of namespaceEffects(plan, 'delete')) {
    for (const { upgrade } of forecasts) {
      const { release, operations, view } = upgrade;
      if (staysIn(namespace.name, release) || !isSameCluster(evaluator, resource, release.resource)) continue;
      const objects = operations
        .filter(({ action, object }) => ['patch', 'replace'].includes(action) && object.namespace === namespace.name)
        .map(({ object }) => object)
        .filter(object => upgrade.missingAt(object, ['kind']).length === 0);
      const objectWithData = objects.find(object => holdsData(object, object.body));
      const object = objectWithData ?? objects[0];
      if (!object) continue;
      const [label, name] = [objectLabel(upgrade, object), view.name(namespace.name)];
      yield {
        ...(objectWithData
          ? { severity: 'error', outcome: { kind: 'deletes', summary: label } }
          : { severity: 'warning' }),
        address: release.address,
        object: objectReference(upgrade, object),
        message: say`${gate.address(release.address)} loses ${label} with the namespace ${name}, which ${gate.address(resource.address)} deletes`,
        details: [say`the new revision still has objects there, and Kubernetes deletes them all`],
        ...adviceFor(analysis, resource, namespace.name, name),
      };
    }
  }
}

/** A resource deletes an object that a release has taken over. The refreshed state has Helm's annotations. */
export function* deletedObjectResults({ plan, releases, evaluator, gate }: Analysis): Iterable<RuleResult> {
  const deletedResources = plan.resources.filter(({ action, deferred }) => action === 'delete' && !deferred);
  for (const { resource, action, object } of deletedResources.flatMap(effectsOfResource)) {
    const owner = releases.find(
      ({ before, resource: release }) =>
        !release.actions.includes('delete') &&
        isOwnedBy(object.body, before) &&
        isSameCluster(evaluator, resource, release),
    );
    // A namespace with the release in it has its own finding.
    if (!owner || action !== 'delete' || (object.kind === 'Namespace' && staysIn(object.name, owner))) continue;
    const [kind, name] = [gate.name(object.kind), gate.name(object.name)];
    yield {
      ...(holdsData(object, object.body)
        ? { severity: 'error', outcome: { kind: 'deletes', summary: say`${kind} ${name}` } }
        : { severity: 'warning' }),
      confidence: 'likely',
      address: owner.address,
      object: say`${kind}/${name}`,
      message: say`${gate.address(owner.address)} loses ${kind} ${name}, which ${gate.address(resource.address)} deletes`,
      details: [say`its annotations say that the release has taken it over`],
      fix: say`to keep it, take it out of the state and plan again`,
      snippet: forgetCommand(gate, resource),
    };
  }
}

/** A resource creates a namespace that already exists, since a release is installed in it. */
export function* existingNamespaceResults({ plan, releases, evaluator, gate }: Analysis): Iterable<RuleResult> {
  const deletedNames = namespaceEffects(plan, 'delete').map(({ object }) => object.name);
  for (const { resource, object } of namespaceEffects(plan, 'create')) {
    const release = releases.find(
      ({ before, resource: other }) =>
        before?.namespace === object.name && other.action !== 'replace' && isSameCluster(evaluator, resource, other),
    );
    if (!release || deletedNames.includes(object.name)) continue;
    const name = releaseArgument({ gate }, release.resource, 'before', 'namespace');
    const creator = gate.address(resource.address);
    yield {
      severity: 'error',
      address: resource.address,
      object: say`Namespace/${name}`,
      outcome: { kind: 'fails', summary: say`Namespace ${name} exists already` },
      message: say`${creator} creates the namespace ${name}, which exists already`,
      details: [say`${gate.address(release.address)} is installed in it`],
      fix: say`import it, and plan again`,
      snippet: importCommand(gate, resource, name),
    };
  }
}

/** A resource creates an object whose live annotations say that a release has it. */
export function* takenObjectResults(analysis: Analysis): Iterable<RuleResult | NotChecked<Shown>> {
  const { takenObjects = [], gate } = analysis;
  for (const taken of takenObjects) {
    if ('reason' in taken) {
      yield taken;
      continue;
    }
    const { creator, object, owner, unpredictableResource } = taken;
    const kind = gate.name(object.kind);
    const namePath =
      creator.type === 'kubernetes_manifest' ? ['manifest', 'metadata', 'name'] : ['metadata', 0, 'name'];
    const name = gate.attribute(creator, 'after', namePath) ?? HIDDEN;
    const holder = owner ? gate.address(owner.address) : say`a release that this plan does not have`;
    yield {
      ...(unpredictableResource
        ? { severity: 'warning', confidence: 'likely' }
        : { severity: 'error', outcome: { kind: 'fails', summary: say`${kind} ${name} exists already` } }),
      address: creator.address,
      object: say`${kind}/${name}`,
      message: say`${gate.address(creator.address)} creates ${kind} ${name}, which exists already`,
      details: [
        say`its annotations say that it belongs to ${holder}`,
        ...(unpredictableResource ? [say`${gate.address(unpredictableResource.address)} may delete it first`] : []),
      ],
      fix: say`give it another name, or first apply values that leave it out of the release, in a plan of its own`,
    };
  }
}

function namespaceEffects({ resources }: Plan, action: 'create' | 'delete'): ObjectEffect[] {
  return resources
    .filter(({ actions, type, deferred }) => actions.includes(action) && !deferred && NAMESPACE_TYPES.test(type))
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
  const forget = forgetCommand(gate, deleter);
  const successor = namespaceEffects(plan, 'create').find(
    ({ object, resource }) => object.name === namespace && isSameCluster(evaluator, resource, deleter) !== false,
  )?.resource;
  if (!successor) return { fix: say`to keep the namespace, take it out of the state and plan again`, snippet: forget };
  return {
    fix: say`hand the namespace to ${gate.address(successor.address)} in the state, and plan again`,
    snippet: say`${forget} &&\n  ${importCommand(gate, successor, shownNamespace)}`,
  };
}

function forgetCommand(gate: Gate, { address }: Resource): Shown {
  return say`terraform state rm ${shellWord(gate.address(address))}`;
}

function importCommand(gate: Gate, { address, type }: Resource, namespace: Shown): Shown {
  const id = type === 'kubernetes_manifest' ? say`apiVersion=v1,kind=Namespace,name=${namespace}` : namespace;
  return say`terraform import ${shellWord(gate.address(address))} ${shellWord(id)}`;
}
