import { perObject } from '../base/collections';
import { childOf, isList, isObject, sameValue, stringOf, valueAt, type JsonObject } from '../base/json';
import type { Address } from '../terraform/plan/address';
import { isMarked } from '../terraform/plan/marks';
import { isRelease, type Plan, type Resource } from '../terraform/plan/plan';
import { inputsOf, type Attributes, type Input } from './inputs';
import type { HasCache } from './memo';
import { providerOf, PROVIDERS, type Provider } from './provider';
import { sharedYamlReader } from './yaml/shared-reader';

export type Side = 'before' | 'after';

/** A `helm_release`, in one form for providers 2 and 3. */
export interface Release extends HasCache {
  readonly resource: Resource;
  readonly address: Address;
  readonly provider: Provider;
  /** Absent when the plan creates the release. */
  readonly before: ReleaseState | undefined;
  /** Absent when the plan deletes or forgets it. */
  readonly after: ReleaseState | undefined;
}

/** A release before or after the apply. Nothing is masked, and what is unknown or not set is `undefined`. */
export class ReleaseState implements HasCache {
  readonly results = new Map<unknown, unknown>();
  #inputs: readonly Input[] | undefined;

  constructor(
    private readonly attributes: Attributes,
    /** The provider that applies the inputs. For the old state, that may be the previous major version. */
    readonly provider: Provider,
  ) {}

  get name(): string | undefined {
    return this.text('name');
  }
  get namespace(): string | undefined {
    return this.text('namespace');
  }
  get chart(): string | undefined {
    return this.text('chart');
  }
  get repository(): string | undefined {
    return this.text('repository');
  }
  get version(): string | undefined {
    return this.text('version');
  }
  get status(): string | undefined {
    return this.text('status');
  }
  /** JSON text of the rendered objects, when the provider's manifest experiment is on. */
  get manifest(): string | undefined {
    return this.text('manifest');
  }
  get reuseValues(): boolean {
    return childOf(this.attributes.values, 'reuse_values') === true;
  }
  get resetValues(): boolean {
    return childOf(this.attributes.values, 'reset_values') === true;
  }
  get recreatePods(): boolean {
    return childOf(this.attributes.values, 'recreate_pods') === true;
  }

  /** `set_wo_revision`, or 0 without one. */
  get writeOnlyRevision(): number {
    const revision = childOf(this.attributes.values, 'set_wo_revision');
    return typeof revision === 'number' ? revision : 0;
  }

  /** The fields of `metadata`. With provider 2, the state after the apply may still show their old values. */
  get metadata(): JsonObject | undefined {
    const metadata = childOf(this.attributes.values, 'metadata');
    const fields = isList(metadata) ? metadata[0] : metadata;
    return isObject(fields) ? fields : undefined;
  }

  /** `values`, `set`, `set_list` and `set_sensitive`, in that order. */
  get inputs(): readonly Input[] {
    return (this.#inputs ??= inputsOf(this.attributes, this.provider));
  }

  /** The names in `set_sensitive`, sorted. */
  get sensitiveNames(): string[] {
    return this.inputs.flatMap(input => (input.argument === 'set_sensitive' ? (input.name ?? '') : [])).sort();
  }

  isUnknown(attribute: string): boolean {
    return isMarked(this.attributes.unknown, [attribute]);
  }

  private text(attribute: string): string | undefined {
    return stringOf(childOf(this.attributes.values, attribute)) || undefined;
  }
}

/** Reads a `helm_release`, or a `helm_template`, which takes the same inputs. */
export const releaseOf = perObject(readRelease);

/** Like `releaseOf`, but not cached, so that its parsed values are freed as soon as the caller is done. */
export function readRelease(resource: Resource): Release {
  const { address, before, after, unknown, beforeSensitive, afterSensitive } = resource;
  const provider = providerOf(resource);
  const oldProvider = isFirstPlanAfterProvider2({ resource }) ? PROVIDERS[2] : provider;
  const readYaml = sharedYamlReader();
  return {
    results: new Map(),
    resource,
    address,
    provider,
    before: isObject(before)
      ? new ReleaseState({ values: before, unknown: undefined, sensitive: beforeSensitive, readYaml }, oldProvider)
      : undefined,
    after: isObject(after)
      ? new ReleaseState({ values: after, unknown, sensitive: afterSensitive, readYaml }, provider)
      : undefined,
  };
}

/** Every release in the plan, in its order. Deposed objects are among them. */
export const releasesOf = perObject((plan: Plan): readonly Release[] =>
  plan.resources.filter(isRelease).map(releaseOf),
);

/**
 * Whether provider 3 has just upgraded this release's state from provider 2. The upgrade sets `set_wo_revision` to 1,
 * and keeps the empty values that provider 2 stored for unset arguments.
 */
export function isFirstPlanAfterProvider2({ resource }: Pick<Release, 'resource'>): boolean {
  const goesFromEmptyToNull = (argument: string): boolean =>
    sameValue(childOf(resource.before, argument), []) && childOf(resource.after, argument) === null;
  return (
    childOf(resource.before, 'set_wo_revision') === 1 &&
    (valueAt(resource.before, ['postrender', 'binary_path']) === '' ||
      ['set', 'set_list', 'set_sensitive'].some(goesFromEmptyToNull))
  );
}

/** Whether the apply hands Helm the release's inputs, to install or to upgrade. */
export function isApplied({ resource }: Release): boolean {
  // For an update that only changes sensitivity marks, Terraform does not call the provider.
  if (resource.action === 'update') return !sameValue(resource.before, resource.after);
  return resource.action === 'create' || resource.action === 'replace';
}
