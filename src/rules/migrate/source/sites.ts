// Lists a module's expressions with the scopes to evaluate them in, whether or not Terraform would evaluate them.
import { cached, perObject } from '../../../base/collections';
import { partsOf } from '../../../hcl/references';
import type { Expression, ParsedFile, WrittenBlock } from '../../../hcl/syntax';
import { nestedBlocks } from '../../../terraform/eval/blocks/argument';
import { evaluate, iterationScopes } from '../../../terraform/eval/evaluate';
import type { ModuleInstance } from '../../../terraform/eval/modules';
import type { Scope } from '../../../terraform/eval/scope';
import { instanceScopes, type UsedModule } from './modules';

type ScopesIn = (module: ModuleInstance) => readonly Scope[];

/** A traversal, a call or a `for` expression, with its surroundings in the source. */
export interface ExpressionSite {
  readonly expression: Expression;
  readonly parent: Expression | undefined;
  /** The top-level block. */
  readonly owner: WrittenBlock;
  /** The `lifecycle` argument that holds the expression, if any. These arguments take only plain references. */
  readonly lifecycle: 'ignore_changes' | 'replace_triggered_by' | undefined;
  /** A scope for each instance of the block, and each iteration of the loops around the expression. */
  readonly scopes: ScopesIn;
}

/** Outer expressions come before those inside them. */
export function sitesIn({ source }: UsedModule): ExpressionSite[] {
  return source.files().flatMap(sitesInFile);
}

export function scopesOf({ scopes }: ExpressionSite, { instances }: UsedModule): Scope[] {
  return instances.flatMap(scopes);
}

const sitesInFile = perObject(({ body }: ParsedFile): ExpressionSite[] => {
  // The JSON syntax parses an object both as a block and as an attribute. The block is visited first, and is kept.
  const sites = new Map<Expression, ExpressionSite>();

  const visit = (site: ExpressionSite): void => {
    const { expression, scopes } = site;
    if (expression.kind === 'literal') return;
    if (['traversal', 'call', 'for'].includes(expression.kind)) cached(sites, expression, () => site);
    const visitPart = (part: Expression, partScopes: ScopesIn): void =>
      visit({ ...site, expression: part, parent: expression, scopes: partScopes });
    if (expression.kind === 'for') visitPart(expression.collection, scopes);
    const loopScopes =
      expression.kind === 'for'
        ? nestedScopes(
            scopes,
            scope => iterationScopes(expression, evaluate(expression.collection, scope), scope).scopes,
          )
        : scopes;
    for (const part of partsOf(expression)) if (part) visitPart(part, loopScopes);
  };

  const visitBlock = (block: WrittenBlock, owner: WrittenBlock, scopes: ScopesIn): void => {
    const scopesInBlock =
      block.type === 'dynamic' ? nestedScopes(scopes, scope => contentScopes(block, scope)) : scopes;
    for (const nested of block.blocks) visitBlock(nested, owner, scopesInBlock);
    for (const { name, value } of block.writtenAttributes) {
      const takesReferences =
        block.type === 'lifecycle' && (name === 'ignore_changes' || name === 'replace_triggered_by');
      visit({ expression: value, parent: undefined, owner, lifecycle: takesReferences ? name : undefined, scopes });
    }
  };

  for (const block of body.blocks) {
    visitBlock(
      block,
      block,
      perObject(module => (block.type === 'locals' ? [{ module }] : instanceScopes(module, block))),
    );
  }
  return [...sites.values()];
});

function nestedScopes(outer: ScopesIn, iterations: (scope: Scope) => readonly Scope[]): ScopesIn {
  return perObject(module => outer(module).flatMap(iterations));
}

/** A scope for each block that a dynamic block makes, or a single one if its collection is not known. */
export function contentScopes(dynamic: WrittenBlock, scope: Scope): Scope[] {
  const places = nestedBlocks({ body: { attributes: new Map(), blocks: [dynamic] }, scope });
  return [...places.values()].flat().map(place => place.scope);
}
