// Tells whether an expression gives a whole release.
import { staticSteps } from '../../../hcl/references';
import type { Body, Expression, Selector } from '../../../hcl/syntax';
import { evaluate } from '../../../terraform/eval/evaluate';
import { provenanceOf, readsAttribute, readsOf } from '../../../terraform/eval/reads';
import type { Scope } from '../../../terraform/eval/scope';
import { unwrap, type Value } from '../../../terraform/eval/value';
import { isRelease, type Resource } from '../../../terraform/plan/plan';
import { isReleaseBlock, type UsedModule } from './modules';
import { scopesOf, type ExpressionSite } from './sites';

export interface FoundReleases {
  readonly releases: readonly Resource[];
  /** It is never anything but a release, or null. */
  readonly isCertain: boolean;
  /** It comes from a variable of the module, so another caller may pass something else. */
  readonly isInput: boolean;
}

/** An alternative that is not a release. */
const OTHER = Symbol();

/** The releases that an expression may give. If it has a splat, those that its elements may be. */
export function releasesIn(expression: Expression, site: ExpressionSite, module: UsedModule): FoundReleases {
  const [root, second] = staticSteps(expression) ?? [];
  const isSelf = root === 'self' && expression.kind === 'name' && isReleaseBlock(site.owner);
  const selectors = expression.kind === 'traversal' ? expression.selectors : [];
  const isDirect =
    root === 'helm_release' && picksInstance(module.source.resource(`${root}.${second}`), selectors.slice(1));
  if (isSelf || isDirect) {
    const address = `helm_release.${isSelf ? site.owner.labels[1] : second}`;
    return {
      releases: module.instances.flatMap(instance => instance.instances(address)),
      isCertain: true,
      isInput: false,
    };
  }

  const splats = selectors.filter(({ kind }) => kind === 'splat').length;
  const evaluated = scopesOf(site, module).map(scope => ({ scope, value: evaluate(expression, scope) }));
  const found = new Set(evaluated.flatMap(({ value }) => alternativesOf(value, splats)));
  const releases = [...found].filter(alternative => alternative !== OTHER);
  const isInput = releases.length > 0 && evaluated.some(({ value, scope }) => readsInput(value, scope));
  return { releases, isCertain: releases.length > 0 && !found.has(OTHER), isInput };
}

/** Whether the selectors after `helm_release.NAME` pick instances, and no attribute. `["metadata"]` can be either. */
function picksInstance(release: Body | undefined, [first, second]: readonly Selector[]): boolean {
  const isRepeated = release?.attributes.has('count') === true || release?.attributes.has('for_each') === true;
  return !second && (isRepeated ? first !== undefined : !first || first.kind === 'splat');
}

/** The releases of which a value holds the whole object, however deep. */
function wholeReleasesIn(value: Value): Resource[] {
  return readsOf(value)
    .filter(readsAttribute)
    .filter(({ use, value: { resource, path } }) => use !== 'decides' && path.length === 0 && isRelease(resource))
    .map(read => read.value.resource);
}

/** All that a value may be, `splats` levels down, across the branches of its conditions. Nulls are left out. */
function alternativesOf(start: Value, splats: number): (Resource | typeof OTHER)[] {
  const found: (Resource | typeof OTHER)[] = [];
  // The map is a queue that takes each value once, since conditions can share their branches.
  const depths = new Map([[unwrap(start), splats]]);
  for (const [value, depth] of depths) {
    if (value.kind === 'missing' || (value.kind === 'known' && (value.json === null || depth > 0))) continue;
    if (value.kind === 'choice') {
      for (const option of value.options) depths.set(unwrap(option), depth);
    } else if (value.kind === 'collection' && (depth > 0 || value.keys.length === 0)) {
      for (const key of value.keys) depths.set(unwrap(value.at(key)), depth - 1);
    } else if (value.kind === 'collection' || value.kind === 'known') {
      found.push(OTHER);
    } else {
      const releases = wholeReleasesIn(value);
      const sources = readsOf(value).filter(read => read.use !== 'decides' && read.value.kind !== 'known');
      found.push(...releases);
      if (sources.length > releases.length || releases.length === 0) found.push(OTHER);
    }
  }
  return found;
}

function readsInput(value: Value, { module }: Scope): boolean {
  return readsOf(value)
    .filter(readsAttribute)
    .flatMap(provenanceOf)
    .some(step => step.kind === 'reference' && step.target?.startsWith(module.qualify('var.')));
}
