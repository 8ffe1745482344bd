import { posix } from 'node:path';
import type { Analysis } from '../../analysis/analysis';
import { childOf } from '../../base/json';
import { decodeText } from '../../base/text';
import { localChartPath } from '../../chart/load/local-path';
import { say } from '../../disclosure/shown';
import { type Edit, rearrange } from '../../hcl/edit/edit';
import { nativeParts } from '../../hcl/edit/json-to-native';
import { isJsonSyntax } from '../../hcl/parse';
import type { WrittenAttribute, WrittenBlock } from '../../hcl/syntax';
import { readYaml } from '../../helm/yaml/read';
import { evaluate } from '../../terraform/eval/evaluate';
import { textOf } from '../../terraform/eval/functions/builtins';
import { plannedValue } from '../../terraform/eval/resolve';
import type { Scope } from '../../terraform/eval/scope';
import type { Rule, RuleResult } from '../rule';
import { migrationMeta, preservingRewrite, question, requiredRewrite } from './results';
import { environmentsOf } from './source/environments';
import { chartBlocks, instanceScopes, isForProvider2 } from './source/modules';

const EXACT_VERSION = /^v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;

export const chartVersion: Rule = {
  meta: migrationMeta('chart-version', 'Provider 3 refuses to plan unless version is exactly that of the chart'),
  *check(analysis) {
    if (!chartBlocks(analysis.evaluator).some(({ merged }) => merged.attributes.has('version'))) return;
    for (const { module, merged, isRelease } of environmentsOf(analysis).flatMap(chartBlocks)) {
      const version = merged.writtenAttributes.find(({ name }) => name === 'version');
      if (!isRelease || !version) continue;
      for (const scope of module.instances.flatMap(instance => instanceScopes(instance, merged))) {
        yield* checkVersion(analysis, merged, version, scope);
      }
    }
  },
};

function checkVersion(
  analysis: Analysis,
  release: WrittenBlock,
  argument: WrittenAttribute,
  scope: Scope,
): RuleResult[] {
  const { module } = scope;
  const version = knownText(release, 'version', scope);
  if (version === undefined) return [];
  if (version === '') return [requiredRewrite(module, [nullForEmpty(argument)])];

  const localVersion = localChartVersion(analysis, release, scope);
  if (localVersion?.replace(/^v/, '') === version.replace(/^v/, '')) {
    // Provider 2 reports `version` as the chart spells it, and provider 3 as the configuration does. A `v` may differ.
    const differs = localVersion !== version && argument.value.kind === 'literal' && isForProvider2(analysis, release);
    return differs ? [preservingRewrite(module, [rearrange(argument.valueRange, [JSON.stringify(localVersion)])])] : [];
  }
  if (!EXACT_VERSION.test(version)) {
    const message = say`The chart's version is a range, with which provider 3 refuses to plan.`;
    const fix = say`Pin the version that is installed ("helm list" shows it), or remove the argument to take the newest.`;
    return [question(module, argument.range, message, fix)];
  }
  if (localVersion === undefined) return [];
  const message = say`The local chart has version ${analysis.gate.name(localVersion)}. Provider 2 ignored that this differs, and provider 3 refuses to plan.`;
  return [question(module, argument.range, message, say`Remove the argument, or make the two versions equal.`)];
}

function knownText({ attributes }: WrittenBlock, name: string, scope: Scope): string | undefined {
  const expression = attributes.get(name);
  return expression && textOf(plannedValue(evaluate(expression, scope)));
}

function localChartVersion({ source }: Analysis, release: WrittenBlock, scope: Scope): string | undefined {
  const [repository, chart] = ['repository', 'chart'].map(name => knownText(release, name, scope));
  const path = localChartPath({ repository, chart });
  const bytes = path === undefined ? undefined : source?.files.bytes(posix.join(path, 'Chart.yaml'));
  return bytes && textOf(childOf(readYaml(decodeText(bytes)).value, 'version'));
}

/** Provider 3 refuses an empty version, so this turns it into null, which also means the newest one. */
function nullForEmpty({ value, valueRange }: WrittenAttribute): Edit {
  if (value.kind === 'literal') return rearrange(valueRange, ['null']);
  const isJson = isJsonSyntax(valueRange.file);
  const valueParts = isJson ? nativeParts(valueRange) : [valueRange];
  const operand = value.kind === 'conditional' && !value.parentheses ? ['(', ...valueParts, ')'] : valueParts;
  const parts = [...operand, isJson ? ' == \\"\\" ? null : ' : ' == "" ? null : ', ...operand];
  return rearrange(valueRange, isJson ? ['"${', ...parts, '}"'] : parts);
}
