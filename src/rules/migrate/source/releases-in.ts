// Tells whether an expression gives a whole release.
import { isWholeRelease } from '../../../analysis/replacement/release-fields';
import { staticSteps } from '../../../hcl/references';
import type { Body, Expression, Selector } from '../../../hcl/syntax';
import { isRepeated } from '../../../hcl/walk';
import { evaluate } from '../../../terraform/eval/evaluate';
import { readsAttribute, readsOf, referencesOf } from '../../../terraform/eval/provenance/reads';
import type { Scope } from '../../../terraform/eval/scope';
import { alternativesOf, type Value } from '../../../terraform/eval/value';
import type { Resource } from '../../../terraform/plan/plan';
import { isReleaseBlock, type UsedModule } from './modules';
import { scopesOf, type ExpressionSite } from './sites';

export interface FoundReleases {
  readonly releases: readonly Resource[];
  /** The expression always gives a release or null. */
  readonly isCertain: boolean;
  /** The release comes from a variable of the module, so another caller may pass something else. */
  readonly isFromVariable: boolean;
}

const NOT_A_RELEASE = Symbol();

/** The releases that an expression may give. If it has a splat, those that its elements may be. */
export function releasesIn(expression: Expression, site: ExpressionSite, module: UsedModule): FoundReleases {
  const [root, name] = staticSteps(expression) ?? [];
  const isSelf = root === 'self' && expression.kind === 'name' && isReleaseBlock(site.owner);
  const selectors = expression.kind === 'traversal' ? expression.selectors : [];
  const namesReleaseDirectly =
    root === 'helm_release' && picksInstance(module.source.resource(`${root}.${name}`), selectors.slice(1));
  if (isSelf || namesReleaseDirectly) {
    const address = `helm_release.${isSelf ? site.owner.labels[1] : name}`;
    return {
      releases: module.instances.flatMap(instance => instance.instances(address)),
      isCertain: true,
      isFromVariable: false,
    };
  }

  const splatCount = selectors.filter(({ kind }) => kind === 'splat').length;
  const evaluations = scopesOf(site, module).map(scope => ({ scope, value: evaluate(expression, scope) }));
  const alternatives = new Set(evaluations.flatMap(({ value }) => releasesOrOthers(value, splatCount)));
  const releases = [...alternatives].filter(alternative => alternative !== NOT_A_RELEASE);
  const isFromVariable = releases.length > 0 && evaluations.some(({ value, scope }) => readsVariable(value, scope));
  return { releases, isCertain: releases.length > 0 && !alternatives.has(NOT_A_RELEASE), isFromVariable };
}

/**
 * Whether the selectors after `helm_release.NAME` pick instances, and no attribute. `["metadata"]` is an instance's key
 * only if the block is repeated.
 */
function picksInstance(release: Body | undefined, [first, second]: readonly Selector[]): boolean {
  return !second && (isRepeated(release) ? first !== undefined : !first || first.kind === 'splat');
}

/** All that a value may be across its conditionals, except null. It goes `splatCount` levels of elements down. */
function releasesOrOthers(start: Value, splatCount: number): (Resource | typeof NOT_A_RELEASE)[] {
  return alternativesOf(start, splatCount).flatMap(({ value, depth }): (Resource | typeof NOT_A_RELEASE)[] => {
    if (value.kind === 'missing') return [];
    if (value.kind === 'known') return value.json === null || depth < splatCount ? [] : [NOT_A_RELEASE];
    if (value.kind === 'collection') return value.keys.length === 0 || depth < splatCount ? [] : [NOT_A_RELEASE];
    const sources = readsOf(value).filter(read => read.use !== 'decides' && read.value.kind !== 'known');
    const releases = sources.flatMap(read => (isWholeRelease(read.value) ? read.value.resource : []));
    return sources.length > releases.length || releases.length === 0 ? [...releases, NOT_A_RELEASE] : releases;
  });
}

function readsVariable(value: Value, { module }: Scope): boolean {
  const references = readsOf(value).filter(readsAttribute).flatMap(referencesOf);
  return references.some(({ target }) => target?.startsWith(module.qualify('var.')));
}
