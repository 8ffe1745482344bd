import type { Json, JsonObject, Path, Step } from '../../base/json';
import type { Address } from './address';
import type { Marks } from './marks';

/** `replace` is a create with a delete or a forget, in either order. `other` is an action newer than tfhelm. */
export type Action = 'no-op' | 'create' | 'read' | 'update' | 'replace' | 'delete' | 'forget' | 'other';

/** A value before and after the apply. Unknown parts are absent from `after`. Nothing here is masked. */
export interface Change {
  readonly action: Action;
  readonly before: Json | undefined;
  readonly after: Json | undefined;
  readonly unknown: Marks;
  readonly beforeSensitive: Marks;
  readonly afterSensitive: Marks;
}

/** A resource or data source instance. If the plan lists it only in the prior state, its action is `no-op`. */
export interface Resource extends Change {
  readonly address: Address;
  /** The module instance, such as `module.a["x"].module.b`. Empty in the root module. */
  readonly moduleAddress: string;
  readonly mode: string;
  readonly type: string;
  readonly name: string;
  readonly key: Step | undefined;
  /** The plan's own `actions`, which show whether a replacement creates or deletes first. */
  readonly actions: readonly string[];
  readonly reason: string | undefined;
  readonly replacePaths: readonly Path[];
  readonly previousAddress: Address | undefined;
  readonly importing: boolean;
  /** A leftover object of a failed create-before-destroy. It shares its address with the current one. */
  readonly deposed: boolean;
  /** The resource is only in the prior state, as with `-target` or `-refresh-only`. A full plan might change it. */
  readonly unlisted?: true;
  /** Terraform put the change off to a later plan. */
  readonly deferred: boolean;
  /** The state's `depends_on`: every resource that this one depends on, even indirectly, without instance keys. */
  readonly dependsOn: readonly string[];
  /** Made from the source alone, so `after` lacks whatever the provider would add. */
  readonly standIn?: true;
}

export interface Output extends Change {
  readonly name: string;
}

/** One run of an `action` block. Terraform prints its whole configuration in the plan. */
export interface ActionInvocation {
  /** `action.local_command.notify`, with its module and key if it has them. */
  readonly address: Address;
  readonly type: string;
  readonly name: string;
  /** The `config` block, without its unknown parts. Nothing here is masked. */
  readonly config: Json | undefined;
  readonly sensitive: Marks;
  readonly unknown: Marks;
  /** The resource whose `action_trigger` starts it. `undefined` under `-invoke`. */
  readonly triggeredBy: Address | undefined;
}

/** An attribute that some change reads. The plan does not say which change. */
export interface RelevantAttribute {
  readonly resource: string;
  readonly path: Path;
}

/** What a plan's format or scope leaves out. */
export type PlanLimit =
  'partial' | 'deferred' | 'no-configuration' | 'no-marks' | 'no-replace-paths' | 'no-relevant-attributes';

export interface Plan {
  /** Made from the source alone: every resource is created, and what only a real plan can tell is unknown. */
  readonly standIn?: true;
  /** The plan has `applyable`, which only Terraform writes. If false, it is OpenTofu's or an older Terraform's. */
  readonly byTerraform: boolean;
  /** The `x` in the engine's version `1.x`, and 0 before 1.0. `undefined` for any other version, or none. */
  readonly minorVersion: number | undefined;
  /** When the plan was made, which is what `plantimestamp()` gives. */
  readonly timestamp?: string | undefined;
  readonly resources: readonly Resource[];
  /** Current objects only, never deposed ones. */
  readonly byAddress: ReadonlyMap<string, Resource>;
  /** Changes made outside Terraform, by address: `before` is the last state, `after` is what the refresh found. */
  readonly drift: ReadonlyMap<string, Resource>;
  readonly outputs: readonly Output[];
  readonly invocations: readonly ActionInvocation[];
  /** The root module's variable values. */
  readonly variables: ReadonlyMap<string, Json | undefined>;
  /** The raw `configuration` section; empty when the plan has none. */
  readonly configuration: JsonObject;
  readonly relevantAttributes: readonly RelevantAttribute[];
  readonly limits: readonly PlanLimit[];
}

/** The arguments of `helm_release` that make its values, in the order in which the provider applies them. */
export const RELEASE_INPUTS = ['values', 'set', 'set_list', 'set_sensitive'] as const;

export function isRelease(resource: Resource): boolean {
  return resource.type === 'helm_release' && resource.mode === 'managed';
}

export function dependsOnRelease({ dependsOn }: Resource): boolean {
  return dependsOn.some(address => /(?:^|\.)helm_release\./.test(address));
}

/** The address of a resource's block inside its own module. */
export function blockAddress({ mode, type, name }: Resource): string {
  return mode === 'managed' ? `${type}.${name}` : `${mode}.${type}.${name}`;
}
