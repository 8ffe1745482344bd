// A release object has another shape in provider 3. This rule asks about the places where one is passed whole to
// something that `migrate` cannot rewrite.
import type { Analysis } from '../../analysis/analysis';
import { isWholeRelease } from '../../analysis/replacement/release-fields';
import { traversalPrefix } from '../../analysis/replacement/rewrite/field-selection';
import { say } from '../../disclosure/shown';
import { textIn } from '../../hcl/edit/layout';
import type { Expression } from '../../hcl/syntax';
import { evaluate } from '../../terraform/eval/evaluate';
import { plannedKey } from '../../terraform/eval/resolve';
import { alternativesOf, type Value } from '../../terraform/eval/value';
import { isRelease } from '../../terraform/plan/plan';
import type { Rule, RuleResult } from '../rule';
import { RESHAPED_ATTRIBUTES } from './reshaped-reference';
import { migrationMeta, question } from './results';
import { instanceScopes, type UsedModule, usedModules } from './source/modules';
import { scopesOf, sitesIn } from './source/sites';
import { isProvider2Release } from './stable-reference';

const FUNCTIONS_READING_EVERY_FIELD = ['jsonencode', 'yamlencode', 'templatefile', 'templatestring', 'merge'];
const METADATA_AS_LIST = /\bmetadata\s*=\s*(?:optional\(\s*)?(?:list|set|tuple)\(/;
export const METADATA_NO_LONGER_A_LIST = say`whose metadata is no longer a list`;

export const wholeRelease: Rule = {
  meta: migrationMeta('whole-release', 'A whole release goes where its readers cannot be rewritten'),
  *check(analysis) {
    if (!analysis.plan.resources.some(isRelease)) return;
    for (const module of usedModules(analysis.evaluator)) {
      yield* questionsAboutCalls(analysis, module);
      yield* questionsAboutComputedKeys(analysis, module);
      yield* questionsAboutVariables(analysis, module);
    }
  },
};

function* questionsAboutCalls(analysis: Analysis, module: UsedModule): Iterable<RuleResult> {
  for (const site of sitesIn(module)) {
    const { expression } = site;
    if (expression.kind !== 'call' || !FUNCTIONS_READING_EVERY_FIELD.includes(expression.name)) continue;
    // tfhelm can trace a release through `merge` if it is a value in a map, but not if it is itself an argument.
    const depth = expression.name === 'merge' ? 0 : Infinity;
    const givesRelease = (argument: Expression): boolean =>
      scopesOf(site, module).some(scope => holdsRelease(analysis, evaluate(argument, scope), depth));
    if (!expression.arguments.some(givesRelease)) continue;
    const message = say`This function is given a whole release, ${METADATA_NO_LONGER_A_LIST}.`;
    const fix = say`Give it only the attributes that are needed, or drop the [0] after metadata wherever the release is read.`;
    yield question(module.instance, expression.range, message, fix);
  }
}

/** Asks about `release[key][0]`, where `key` may be the name of an attribute that is no longer a list. */
function* questionsAboutComputedKeys(analysis: Analysis, module: UsedModule): Iterable<RuleResult> {
  for (const site of sitesIn(module)) {
    if (site.expression.kind !== 'traversal') continue;
    const { selectors, range } = site.expression;
    for (const [position, selector] of selectors.entries()) {
      const next = selectors[position + 1];
      if (selector.kind !== 'index' || next?.kind !== 'key' || Number(next.key) !== 0) continue;
      const base = traversalPrefix(site.expression, position);
      const mayReadReshaped = scopesOf(site, module).some(scope => {
        const key = plannedKey(evaluate(selector.index, scope));
        return (
          (key === undefined || RESHAPED_ATTRIBUTES.includes(key)) && holdsRelease(analysis, evaluate(base, scope), 0)
        );
      });
      if (!mayReadReshaped) continue;
      const message = say`This takes an attribute by a computed name from a release, ${METADATA_NO_LONGER_A_LIST}.`;
      const fix = say`Drop the [0] if the name is metadata or postrender.`;
      yield question(module.instance, range, message, fix);
    }
  }
}

function* questionsAboutVariables(
  analysis: Analysis,
  { source, instance, instances }: UsedModule,
): Iterable<RuleResult> {
  for (const name of source.names('variable')) {
    const type = source.variable(name)?.attributes.get('type')?.range;
    if (!type || !METADATA_AS_LIST.test(textIn(type))) continue;
    for (const { call } of instances) {
      const body = call?.parent.definition.body('call', call.name);
      const argument = body?.attributes.get(name);
      if (!call || !body || !argument) continue;
      if (!instanceScopes(call.parent, body).some(scope => holdsRelease(analysis, evaluate(argument, scope)))) continue;
      const message = say`This passes a whole release, ${METADATA_NO_LONGER_A_LIST}, to a variable whose type asks for a list there.`;
      const fix = say`Pass an object with metadata = RELEASE.metadata[*], or change the type and what reads it.`;
      yield question(instance, argument.range, message, fix);
    }
  }
}

/** Whether a value is a whole release of provider 2, or holds one at most `maxDepth` levels down. */
export function holdsRelease(analysis: Analysis, start: Value, maxDepth = Infinity): boolean {
  return alternativesOf(start, maxDepth).some(
    ({ value }) => isWholeRelease(value) && isProvider2Release(analysis, value.resource),
  );
}
