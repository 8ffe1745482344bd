// In provider 2, `metadata` and `postrender` are lists of one object. In provider 3 they are the object itself. The
// usual rewrite drops the `[0]`. Where a list is needed, or the base may not be a release, it uses `x[*]`, which is a
// list on both providers.
import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import type { Step } from '../../base/json';
import { type Edit, rearrange } from '../../hcl/edit/edit';
import { textIn } from '../../hcl/edit/layout';
import { staticSteps } from '../../hcl/references';
import type { Selector } from '../../hcl/syntax';
import { METADATA_FIELDS } from '../../helm/provider';
import { evaluate } from '../../terraform/eval/evaluate';
import { readsAttribute, readsOf } from '../../terraform/eval/provenance/reads';
import { plannedValue } from '../../terraform/eval/resolve';
import { alternativesOf } from '../../terraform/eval/value';
import { isRelease, type Resource } from '../../terraform/plan/plan';
import type { Rule, RuleResult } from '../rule';
import { migrationMeta, preservingRewrite, requiredRewrite } from './results';
import { isReleaseBlock, type UsedModule, usedModules } from './source/modules';
import { type FoundReleases, releasesIn } from './source/releases-in';
import { type ExpressionSite, scopesOf, sitesIn } from './source/sites';
import { type AttributeAccess, accessesIn } from './source/accesses';
import { isProvider2Release, rewriteCovers, stableRewrites } from './stable-reference';

export const RESHAPED_ATTRIBUTES: readonly Step[] = ['metadata', 'postrender'];
/** The fields of a release's `metadata` that the `metadata` of a Kubernetes resource does not have. */
const HELM_ONLY_FIELDS: readonly Step[] = METADATA_FIELDS.filter(field => field !== 'name' && field !== 'namespace');
const FUNCTIONS_TAKING_LIST = ['one', 'element', 'tolist', 'concat', 'coalescelist'];

export const reshapedReference: Rule = {
  meta: migrationMeta('reshaped-reference', 'Reads metadata or postrender as the list that it no longer is'),
  *check(analysis) {
    const stableByFile = groupBy(stableRewrites(analysis), ({ range }) => range.file);
    for (const module of usedModules(analysis.evaluator)) {
      for (const site of sitesIn(module)) {
        if (site.lifecycle === 'ignore_changes') {
          yield* ignoreChangesRewrite(site, module);
          continue;
        }
        for (const access of accessesIn(site)) {
          const found = releasesBehindAccess(access, module);
          if (!found || stableByFile.get(access.range.file)?.some(rewrite => rewriteCovers(rewrite, site))) continue;
          yield* rewritesFor(analysis, access, found, module);
        }
      }
    }
  },
};

/** Whether the first selector picks the item of provider 2's list. `metadata[var.field]` reads provider 3's object. */
function picksItem([first, next]: readonly Selector[], site: ExpressionSite, module: UsedModule): boolean {
  if (first?.kind !== 'index') return first?.kind === 'key' && Number(first.key) === 0;
  return next !== undefined || scopesOf(site, module).some(scope => plannedValue(evaluate(first.index, scope)) === 0);
}

function ignoreChangesRewrite(site: ExpressionSite, module: UsedModule): RuleResult[] {
  const { expression, owner } = site;
  const selectors = expression.kind === 'traversal' ? expression.selectors : [];
  const range = selectors[0]?.range;
  const isReshaped = isReleaseBlock(owner) && RESHAPED_ATTRIBUTES.includes(staticSteps(expression)?.[0] ?? '');
  return isReshaped && range && picksItem(selectors, site, module)
    ? [requiredRewrite(module.instance, [{ range, replacement: '' }])]
    : [];
}

/** The releases whose `metadata` or `postrender` the access may give. `undefined` if it can give neither. */
function releasesBehindAccess(access: AttributeAccess, module: UsedModule): FoundReleases | undefined {
  const { site, name, base, rest } = access;
  if (rest.length > 0 && !picksItem(rest, site, module)) return undefined;
  const found = RESHAPED_ATTRIBUTES.includes(name) ? releasesIn(base, site, module) : undefined;
  if (found && (found.isCertain || found.releases.length > 0)) return found;
  const releases = releasesOfDownloadedModule(access, module);
  return releases.length > 0 || isUntracedMetadata(access, module)
    ? { releases, isCertain: false, isFromVariable: false }
    : undefined;
}

/**
 * The releases whose `metadata` a downloaded module exports. In the user's own modules the output is rewritten to stay a
 * list, but here its readers have to change.
 */
function releasesOfDownloadedModule({ site, whole }: AttributeAccess, module: UsedModule): Resource[] {
  const [root, call] = staticSteps(whole) ?? [];
  if (root !== 'module' || module.source.downloaded || !module.instance.definition.child(String(call))?.downloaded) {
    return [];
  }
  return scopesOf(site, module)
    .flatMap(scope => alternativesOf(evaluate(whole, scope)))
    .flatMap(({ value }) => (value.kind === 'attribute' && value.path.join() === 'metadata' ? value.resource : []))
    .filter(isRelease);
}

/** Whether a value of unknown origin, such as a variable that nothing sets, is read for a field that only Helm has. */
function isUntracedMetadata({ site, name, whole, rest: [, field] }: AttributeAccess, module: UsedModule): boolean {
  if (name !== 'metadata' || field?.kind !== 'key' || !HELM_ONLY_FIELDS.includes(field.key)) return false;
  const values = scopesOf(site, module).map(scope => evaluate(whole, scope));
  return values.every(
    value =>
      plannedValue(value) === undefined &&
      readsOf(value)
        .filter(readsAttribute)
        .every(read => read.value.resource.type === 'terraform_remote_state'),
  );
}

function rewritesFor(
  analysis: Analysis,
  access: AttributeAccess,
  found: FoundReleases,
  { instance }: UsedModule,
): RuleResult[] {
  const { site, range, rest, splat } = access;
  const [index, next] = rest;
  if (!index?.range) {
    const needsList =
      !splat && site.parent?.kind === 'call' && FUNCTIONS_TAKING_LIST.includes(site.parent.name) && found.isCertain;
    const wasList = needsList || found.releases.some(release => isProvider2Release(analysis, release));
    if (!wasList || site.lifecycle) return [];
    return [
      (needsList ? requiredRewrite : preservingRewrite)(instance, [
        ...editsToAllowSplat(access),
        rearrange(range, [range, '[*]']),
      ]),
    ];
  }

  if (access.name === 'postrender' && !next && !splat && !site.lifecycle) {
    // Without a post-renderer the index failed, which `try` and `can` rely on. The bare attribute would give null.
    return [requiredRewrite(instance, [rearrange(range, ['(', range, '[*])'])])];
  }
  const releaseRanges = found.releases.map(release => analysis.evaluator.scopedBlock(release)?.body.range);
  if (found.isCertain && !found.isFromVariable && (next || !releaseRanges.some(block => block?.file.downloaded))) {
    // A bare `r.metadata` is written only if the release's block is migrated too. Otherwise a second run would take
    // it for the old list.
    return [requiredRewrite(instance, [{ range: index.range, replacement: '' }], next ? undefined : releaseRanges[0])];
  }
  // The base may not be a release. These forms work on both providers, and on any other resource's `metadata` list.
  const edits = splat
    ? [{ range: index.range, replacement: '.*[0]' }, ...editsToAllowSplat(access)]
    : [rearrange({ ...range, end: index.range.end }, ['one(', range, '[*])'])];
  return [requiredRewrite(instance, edits)];
}

/** An added `[*]` would end an earlier `.*` splat, and apply to the selectors after it. These edits prevent both. */
function editsToAllowSplat({ site: { expression, parent }, splat }: AttributeAccess): Edit[] {
  const { range, parentheses } = expression;
  const hasSelectorsAfter = parent?.kind === 'traversal' && parent.from === expression && !parentheses;
  return [
    ...(splat && textIn(splat).startsWith('.') ? [{ range: splat, replacement: '[*]' }] : []),
    ...(hasSelectorsAfter && range ? [rearrange(range, ['(', range, ')'])] : []),
  ];
}
