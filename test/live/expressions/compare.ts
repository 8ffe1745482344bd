// Compares what the evaluator says of an expression with what the engine planned and applied.
import { childOf, leavesOf, sameValue, valueAt } from '../../../src/base/json';
import { createEvaluator, createSourceEvaluator } from '../../../src/helm/evaluator';
import { PROVIDERS } from '../../../src/helm/provider';
import { readYaml } from '../../../src/helm/yaml/read';
import { openSource } from '../../../src/terraform/config/open';
import { holdsPlaceholder, PlaceholderResolver } from '../../../src/terraform/eval/provenance/placeholders';
import { influencesOf, readsOf } from '../../../src/terraform/eval/provenance/reads';
import { createResolver, plannedAttribute, plannedValue } from '../../../src/terraform/eval/resolve';
import { select } from '../../../src/terraform/eval/select';
import { marksSensitive, stepsAround } from '../../../src/terraform/eval/value';
import { hasMark } from '../../../src/terraform/plan/marks';
import { parsePlan } from '../../../src/terraform/plan/parse';

const isSecret = json => /hunter/i.test(JSON.stringify(json));

const mayGiveSecret = start =>
  influencesOf(start).some(
    ({ value, use, nonsensitive }) =>
      value.kind === 'via' && marksSensitive(value.step) && use !== 'decides' && !nonsensitive,
  );

/** An outline has the meaning of what `yamlencode` writes, but not always its text. */
const meansTheSame = (leaf, real) =>
  leaf === real || (encodesYaml(leaf) && sameValue(readYaml(leaf).value, readYaml(String(real)).value));
const encodesYaml = leaf => typeof leaf === 'string' && /^(?:".*": |null\n$)/.test(leaf);

/**
 * For the input of each `terraform_data.eN`, lists what is `wrong`, and what is only `imprecise`: a value that is not
 * computed, or a leaf that is taken for a secret although the engine does not mark it.
 */
export function compare(folder, planText, state) {
  const plan = parsePlan(planText);
  const withPlan = createEvaluator(plan, openSource(folder));
  const withoutPlan = createSourceEvaluator(openSource(folder), {
    providerOf: () => PROVIDERS[3],
    sensitiveAttributes: () => [],
  });
  const applied = new Map(state.values.root_module.resources.map(({ address, values }) => [address, values]));
  const valueAfterApply = createResolver(({ address }, path) => valueAt(applied.get(address), path));

  return position => {
    const address = `terraform_data.e${position}`;
    const path = ['input', 0];
    const [resource, real] = [plan.byAddress.get(address), valueAt(applied.get(address), path)];
    const [wrong, imprecise] = [[], []];
    const differs = json => json !== undefined && !sameValue(json, real);

    const value = withPlan.value(resource, path);
    const predicted = valueAfterApply(value);
    if (differs(predicted)) wrong.push(`is ${JSON.stringify(predicted)} after the apply, not ${JSON.stringify(real)}`);
    else if (predicted === undefined) imprecise.push('is not computed');
    else if (plannedValue(value) === undefined && !hasMark(resource.unknown, path)) imprecise.push('is unknown');
    // `try` is unknown if any part of its argument is.
    const wholes = stepsAround(value).flatMap(step => step.whole ?? []);
    const readsUnknown = [value, ...wholes]
      .flatMap(part => readsOf(part))
      .some(({ value: read }) => read.kind === 'attribute' && hasMark(read.resource.unknown, read.path));
    if (hasMark(resource.unknown, path) && !readsUnknown) wrong.push('is unknown in the plan, but reads no unknown');

    const valueInSource = withoutPlan.value(withoutPlan.plan.byAddress.get(address), path);
    for (const [mode, start] of Object.entries({ 'with a plan': value, 'without a plan': valueInSource })) {
      if (differs(plannedValue(start))) wrong.push(`is ${JSON.stringify(plannedValue(start))} ${mode}`);
      const resolver = new PlaceholderResolver(plannedAttribute);
      const outline = resolver.resolve(start);
      for (const [leafPath, leaf] of leavesOf(outline)) {
        const isOpen = !holdsPlaceholder([leaf, ...leafPath]);
        if (isOpen && !meansTheSame(leaf, valueAt(real, leafPath))) {
          wrong.push(`has the outline ${JSON.stringify(outline)} ${mode}`);
        }
      }
      for (const [leafPath, leaf] of leavesOf(real)) {
        const isSensitive = mayGiveSecret(leafPath.reduce(select, start));
        const { uses } = resolver.valuesBehind(leafPath.reduce((part, step) => childOf(part, step) ?? part, outline));
        const isInOutline = [...uses].some(([part, use]) => use !== 'decides' && mayGiveSecret(part));
        const isMarked = hasMark(resource.afterSensitive, [...path, ...leafPath]);
        if (isSecret(leaf) && !(isSensitive && isInOutline)) wrong.push(`loses the secret at [${leafPath}] ${mode}`);
        if (isSensitive && !isMarked && !isSecret(leaf)) imprecise.push(`is sensitive at [${leafPath}] ${mode}`);
      }
    }
    return { wrong: [...new Set(wrong)], imprecise };
  };
}
