// Terraform checks a dynamic block's content only when `for_each` is not empty, but always checks the `for` expression
// that `migrate` turns it into. So a wrong reference that did no harm will now stop the plan.
import { say } from '../../disclosure/shown';
import { staticSteps } from '../../hcl/references';
import type { Expression, WrittenBlock } from '../../hcl/syntax';
import { blocksWithin, expressionsWithin, iteratorOf } from '../../hcl/walk';
import { helmProviderBlocks } from '../../helm/requirements';
import type { ModuleSource } from '../../terraform/config/source';
import type { Rule } from '../rule';
import { migrationMeta, question } from './results';
import { chartBlocks, usedModules } from './source/modules';

export const undeclaredReference: Rule = {
  meta: migrationMeta('undeclared-reference', 'A dynamic block refers to something that is not declared'),
  *check({ evaluator }) {
    const convertedBlocks = [
      ...chartBlocks(evaluator).map(({ module, merged }) => ({ module, block: merged })),
      ...usedModules(evaluator).flatMap(module => helmProviderBlocks(module.written).map(block => ({ module, block }))),
    ];
    for (const { module, block } of convertedBlocks) {
      for (const { range } of expressionsInDynamicContent(block).filter(inner => isUndeclared(inner, module.source))) {
        const message = say`This refers to something that is not declared. Terraform let that pass while the dynamic block was switched off, and will now refuse it.`;
        yield question(module.instance, range, message, say`Correct the name, declare it, or delete the entry.`);
      }
    }
  },
};

/** Leaves out the references to an iterator or a variable of a `for`, which may be named `data` or `module` too. */
function expressionsInDynamicContent(block: WrittenBlock): Expression[] {
  const blocks = blocksWithin(block);
  const expressions = blocks.flatMap(nested => (nested.type === 'content' ? [...expressionsWithin(nested)] : []));
  const loopNames = new Set<unknown>([
    ...blocks.filter(({ type }) => type === 'dynamic').map(iteratorOf),
    ...expressions.flatMap(expression => (expression.kind === 'for' ? [expression.keyName, expression.valueName] : [])),
  ]);
  return expressions.filter(expression => !loopNames.has(staticSteps(expression)?.[0]));
}

function isUndeclared(expression: Expression, module: ModuleSource): boolean {
  const [root, name, third] = (staticSteps(expression) ?? []).map(String);
  if (name === undefined) return false;
  if (root === 'var') return !module.variable(name);
  if (root === 'local') return !module.local(name);
  if (root === 'module') return !module.call(name);
  return root === 'data' && !module.resource(`data.${name}.${third}`);
}
