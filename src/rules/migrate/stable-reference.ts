// In the first plan on provider 3, every release's `id` and `metadata` are unknown, which replaces what is named after
// them. The arguments `name` and `namespace` hold the same values, and stay known.
import type { Analysis } from '../../analysis/analysis';
import { addsSensitiveMark, matchingArgument, RELEASE_IDENTITY } from '../../analysis/replacement/release-fields';
import {
  type FieldSelection,
  fieldSelectionOf,
  rewriteSelection,
} from '../../analysis/replacement/rewrite/field-selection';
import { selectionsInArgument } from '../../analysis/replacement/rewrite/find-selections';
import { once, perObject } from '../../base/collections';
import { asOneEdit, type Edit } from '../../hcl/edit/edit';
import { commentsIn } from '../../hcl/edit/layout';
import { evaluate } from '../../terraform/eval/evaluate';
import type { Value } from '../../terraform/eval/value';
import { isRelease, type Resource } from '../../terraform/plan/plan';
import type { Rule } from '../rule';
import { migrationMeta, preservingRewrite } from './results';
import { isForProvider2, type UsedModule, usedModules } from './source/modules';
import { releasesIn } from './source/releases-in';
import { type ExpressionSite, scopesOf, sitesIn } from './source/sites';

export interface StableRewrite extends FieldSelection {
  readonly module: UsedModule;
  readonly releases: readonly Resource[];
  readonly edit: Edit;
}

export const stableReference: Rule = {
  meta: migrationMeta('stable-reference', 'Reads a name or a namespace that the first plan does not know'),
  check: analysis => stableRewrites(analysis).map(({ module, edit }) => preservingRewrite(module.instance, [edit])),
};

export function isProvider2Release(analysis: Analysis, release: Resource): boolean {
  return isForProvider2(analysis, analysis.evaluator.scopedBlock(release)?.body);
}

export const stableRewrites = perObject((analysis: Analysis): StableRewrite[] => {
  const { evaluator, plan } = analysis;
  const releases = plan.resources.filter(isRelease);
  if (!releases.some(release => isProvider2Release(analysis, release))) return [];
  /** The ranges of the references from which a release gets its name or namespace. */
  const identityRanges = once(
    () =>
      new Set(
        releases
          .flatMap(reader => RELEASE_IDENTITY.flatMap(name => selectionsInArgument(evaluator, reader, [name])))
          .map(({ range }) => range),
      ),
  );

  const rewriteAt = (site: ExpressionSite, module: UsedModule): StableRewrite[] => {
    const selection = fieldSelectionOf(site.expression, name => module.source.local(name));
    const argument = matchingArgument(selection?.field);
    if (!selection || !argument || site.lifecycle === 'ignore_changes') return [];
    // `metadata.version` and `version` may differ by a `v`, so they are interchangeable only in `replace_triggered_by`.
    const isInterchangeable = argument === 'version' ? site.lifecycle !== undefined : argument !== 'chart';
    if (!isInterchangeable || commentsIn(selection.range).length > 0) return [];
    const found = releasesIn(selection.base, site, module);
    if (!found.isCertain || !found.releases.some(release => isProvider2Release(analysis, release))) return [];
    if (found.isFromVariable && !identityRanges().has(selection.range)) return [];
    const bases = (): Value[] => scopesOf(site, module).map(scope => evaluate(selection.base, scope));
    const dropsMark = !site.lifecycle && addsSensitiveMark(found.releases, argument, bases);
    const edits = rewriteSelection(selection, argument, { metadataIsList: true, dropsMark });
    const edit = asOneEdit(selection.range, edits);
    return [{ ...selection, module, releases: found.releases, edit }];
  };

  const rewrites: StableRewrite[] = [];
  for (const module of usedModules(evaluator).filter(({ source }) => !source.downloaded)) {
    for (const site of sitesIn(module)) {
      if (!rewriteCovers(rewrites.at(-1), site)) rewrites.push(...rewriteAt(site, module));
    }
  }
  return rewrites;
});

/** Whether the rewrite replaces this expression too, as it does `r.metadata` in `one(r.metadata).name`. */
export function rewriteCovers(rewrite: StableRewrite | undefined, { expression: { range } }: ExpressionSite): boolean {
  if (!rewrite || range?.file !== rewrite.range.file) return false;
  const { start } = rewrite.selectors;
  return (
    rewrite.range.start <= range.start &&
    range.end <= rewrite.range.end &&
    (rewrite.behindLocal !== undefined || (range.start <= start && start < range.end))
  );
}
