import { cached, groupBy, once, perObject } from '../../../base/collections';
import { childOf, listOf, sameValue, valueAt, type Json, type JsonObject } from '../../../base/json';
import type { Release } from '../../../helm/release';
import { capabilityOf, builtInKind, groupOf, isCrd, kindsDefinedBy, type Kind } from '../../../kube/kinds';
import { isHook, type KubeObject } from '../../../kube/objects';
import { isRelease, type Resource } from '../../../terraform/plan/plan';
import type { Analysis } from '../../analysis';
import { isOwnedBy } from '../ownership';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';
import { DependencyGraph } from './dependency-graph';
import { effectsOfRelease, effectsOfResource, type ObjectEffect } from './object-effects';
import { orderOf, type ApplyStep, type Order } from './order';
import { mayChangeCluster, objectOfResource } from './other-resources';
import { isSameCluster } from './same-cluster';

/** An effect, with its order relative to a given step of the apply. */
export interface OrderedEffect {
  readonly effect: ObjectEffect;
  readonly order: Order;
  /** True if both steps are known to be in one cluster, and false if that is unclear. */
  readonly isSameCluster: boolean;
}

/** What all of a plan's resources do to Kubernetes objects, and in which order. */
export class WholePlan {
  readonly effects: readonly ObjectEffect[];
  readonly #graph: DependencyGraph;

  constructor(
    private readonly analysis: Analysis,
    private readonly upgrades: readonly ReleaseUpgrade[],
    unchangedEffects: readonly ObjectEffect[],
    /** The kinds, as `capabilityOf` gives them, that a cluster says are outside any namespace. */
    private readonly clusterScopedKinds: ReadonlySet<string>,
  ) {
    this.#graph = new DependencyGraph(analysis.plan, analysis.source);
    const others = analysis.plan.resources.filter(({ deferred }) => !deferred).flatMap(effectsOfResource);
    this.effects = [...unchangedEffects, ...upgrades.flatMap(effectsOfRelease), ...others];
  }

  /** All effects on one object, the step's own included. */
  effectsOn(object: KubeObject, step: ApplyStep): OrderedEffect[] {
    return this.relativeTo(step, this.#effectsByObject().get(this.#identityOf(object)) ?? []);
  }

  /** The effects on the CustomResourceDefinition of a kind. */
  effectsOnCrdOf({ apiVersion, kind }: Kind, step: ApplyStep): OrderedEffect[] {
    return this.relativeTo(step, this.#crdEffectsByKind().get(`${groupOf(apiVersion)}/${kind}`) ?? []);
  }

  /** The effects on webhook configurations, admission policies and their bindings. */
  readonly admissionEffects = once(() =>
    this.effects.filter(({ object }) => groupOf(object.apiVersion) === 'admissionregistration.k8s.io'),
  );

  /** The plan's release that a live object's annotations name, under its old or its new name. */
  releaseOwning(live: JsonObject, step: ApplyStep): Release | undefined {
    return this.analysis.releases.find(
      ({ resource, before, after }) =>
        [before, after].some(state => isOwnedBy(live, state)) && this.#isSameCluster(resource, step.resource) !== false,
    );
  }

  /** Whether the effect's object comes from a render that lacked an input which can change it. */
  mayRenderDifferently({ resource, object }: ObjectEffect): boolean {
    const upgrade = this.upgrades.find(({ release }) => release.resource === resource);
    return upgrade?.missingAt(object, [], 'after').some(input => input !== 'write-only-values') ?? false;
  }

  /** Of two racing releases, only the later in the plan reports the race. True if that is the effect's release. */
  otherReleaseReportsRace({ resource }: ObjectEffect, step: ApplyStep): boolean {
    const { resources } = this.analysis.plan;
    return isRelease(resource) && resources.indexOf(resource) > resources.indexOf(step.resource);
  }

  /** Each effect with its order relative to the step. It leaves out other clusters, and hooks that are gone by then. */
  relativeTo(step: ApplyStep, effects: readonly ObjectEffect[]): OrderedEffect[] {
    return effects.flatMap(effect => {
      const isSame = this.#isSameCluster(effect.resource, step.resource);
      const isGone = effect.isTemporary && (effect.resource !== step.resource || effect.stage !== step.stage);
      if (isSame === false || isGone) return [];
      return { effect, order: orderOf(this.#graph, effect, step), isSameCluster: isSame === true };
    });
  }

  /**
   * A resource that may change the cluster before a step in ways that the plan does not show, such as a resource with a
   * provisioner or a release whose objects are not known.
   * With a `pluralName` such as `namespaces`, a resource also counts if it may make an operator create objects of that
   * kind, by granting the right to create them or by adding a custom resource.
   */
  unpredictableResourceBefore(step: ApplyStep, pluralName?: string): Resource | undefined {
    const operatorEffects = this.effects.filter(effect => {
      const { action, object, resource } = effect;
      if (pluralName === undefined || action === 'leave' || action === 'delete') return false;
      if (resource === step.resource) return isHook(object) && allowsCreating(object, pluralName);
      return allowsCreating(object, pluralName) || (!builtInKind(object) && action !== 'update');
    });
    const steps = this.#unpredictableResources().flatMap((resource): ApplyStep[] =>
      resource === step.resource ? [] : [{ resource, stage: resource.action === 'delete' ? 'uninstall' : 'objects' }],
    );
    return [...steps, ...operatorEffects].find(other =>
      ['before', 'unknown'].includes(orderOf(this.#graph, other, step)),
    )?.resource;
  }

  readonly #unpredictableResources = once(() => {
    const { plan } = this.analysis;
    const hasKnownObject = (resource: Resource): boolean =>
      objectOfResource(resource, resource.action === 'delete' ? 'before' : 'after') !== undefined;
    return [
      ...this.upgrades.flatMap(({ release, isComplete }) => (release.after && !isComplete ? release.resource : [])),
      ...plan.resources.filter(one => !isRelease(one) && mayChangeCluster(plan, one) && !hasKnownObject(one)),
    ];
  });

  readonly #crdEffectsByKind = once(() =>
    groupBy(
      this.effects.filter(({ object }) => isCrd(object)),
      ({ object }) => groupAndKindDefinedBy(object),
    ),
  );

  readonly #effectsByObject = once(() => groupBy(this.effects, ({ object }) => this.#identityOf(object)));

  /** A custom resource's `id` includes the release's namespace, which is wrong if its kind is cluster-scoped. */
  #identityOf(object: KubeObject): string {
    if (builtInKind(object)) return object.id;
    const kind = `${groupOf(object.apiVersion)}/${object.kind}`;
    const isClusterScoped =
      this.clusterScopedKinds.has(capabilityOf(object)) ||
      this.#crdEffectsByKind()
        .get(kind)
        ?.some(crd => kindsDefinedBy(crd.object.body)[0]?.namespaced === false);
    return isClusterScoped ? `${kind} ${object.name}` : object.id;
  }

  readonly #sameClusterCache = perObject<Resource, Map<Resource, boolean | undefined>>(() => new Map());

  #isSameCluster(left: Resource, right: Resource): boolean | undefined {
    return cached(this.#sameClusterCache(left), right, () => isSameCluster(this.analysis.evaluator, left, right));
  }
}

function groupAndKindDefinedBy({ body }: KubeObject): string {
  return [valueAt(body, ['spec', 'group']), valueAt(body, ['spec', 'names', 'kind'])]
    .filter(part => typeof part === 'string')
    .join('/');
}

function allowsCreating({ kind, body }: KubeObject, pluralName: string): boolean {
  if (kind === 'ClusterRoleBinding') return valueAt(body, ['roleRef', 'name']) === 'cluster-admin';
  const listsAny = (rule: Json, field: string, names: readonly string[]): boolean =>
    listOf(childOf(rule, field)).some(name => name === '*' || names.includes(name as string));
  return (
    kind === 'ClusterRole' &&
    listOf(body['rules']).some(
      rule => listsAny(rule, 'resources', [pluralName]) && listsAny(rule, 'verbs', ['create', 'update', 'patch']),
    )
  );
}

/** The effects that change an object before an operation, or may do so in a race. */
export function changesBefore(operation: ObjectOperation, effects: readonly OrderedEffect[]): ObjectEffect[] {
  return effects
    .filter(({ effect, order }) => order !== 'after' && effect.operation !== operation)
    .map(({ effect }) => effect)
    .filter(
      // Helm has an update for unchanged objects too. Another provider's may change a field that tfhelm does not read.
      effect =>
        effect.action !== 'leave' &&
        !(effect.action === 'update' && effect.operation && sameValue(effect.before?.body, effect.object.body)),
    );
}

export function isCreating({ effect: { action } }: OrderedEffect): boolean {
  return action === 'create' || action === 'ensure';
}

/** Whether nothing is known to order the effect before or after the step. */
export function isUnordered({ order }: OrderedEffect): boolean {
  return order === 'parallel' || order === 'unknown';
}
