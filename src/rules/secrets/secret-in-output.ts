import type { Output } from '../../terraform/plan/plan';
import type { UnmaskedAttribute } from '../../disclosure/unmasked';
import { leaksOf } from '../../analysis/leaks/leaks';
import { leakInOutput, type OutputLeak } from '../../analysis/leaks/outputs';
import { say, type Shown } from '../../disclosure/shown';
import type { Analysis } from '../../analysis/analysis';
import type { RuleResult, Rule } from '../rule';
import { originsText, ROTATE } from './wording';
import page from '../../../docs/rules/secret-in-output.md';
import type { NotChecked } from '../../base/not-checked';
import { toAddress } from '../../terraform/plan/address';

const ATTRIBUTES: Readonly<Record<UnmaskedAttribute, Shown>> = {
  values: say`metadata.values`,
  notes: say`metadata.notes`,
  manifest: say`the manifest`,
};

export const secretInOutput: Rule = {
  meta: {
    id: 'secret-in-output',
    summary: "An unmarked output carries a release's secret",
    severities: ['error', 'warning'],
    needs: [],
    page,
  },
  check: analysis =>
    analysis.plan.outputs.flatMap((output): RuleResult | NotChecked<Shown> | [] => {
      const leak = leakInOutput(output, analysis);
      if (leak !== 'undecided') return leak ? resultFor(output, leak, analysis) : [];
      return {
        subject: analysis.gate.address(toAddress(`output.${output.name}`)),
        reason: say`tfhelm cannot tell whether it reads the part of a release that holds a secret`,
        remedy: remedyFor(analysis),
      };
    }),
};

function remedyFor({ plan, source }: Analysis): Shown {
  if (plan.standIn) return say`run "tfhelm check" on a plan`;
  return source ? say`check again after the apply` : say`pass --source with the root module's folder`;
}

function resultFor(
  output: Output,
  { resource, attribute, printed, ends, inferred }: OutputLeak,
  analysis: Analysis,
): RuleResult {
  const { gate } = analysis;
  const address = toAddress(`output.${output.name}`);
  const { now, later } = leaksOf(resource, analysis)[attribute]();
  const secret = originsText([...later, ...now], analysis) ?? say`a secret`;
  const relation = ends && inferred ? say`its old value shares a secret with` : say`it reads`;
  const predicate = ends
    ? say`prints a secret one last time`
    : printed
      ? say`prints a secret in this plan, and after every apply`
      : say`carries a secret, which every apply prints`;
  return {
    severity: ends ? 'warning' : 'error',
    address,
    message: say`${gate.address(address)} ${predicate}`,
    confidence: inferred ? 'likely' : 'certain',
    details: [
      say`${relation} ${ATTRIBUTES[attribute]} of ${gate.address(resource.address)}, where ${secret} is unmasked`,
      ...(printed ? [ROTATE] : []),
    ],
    fix: ends
      ? say`pass this plan's text through "tfhelm redact" before you post it`
      : say`output only the fields that are needed, such as the release's name, or set sensitive = true`,
  };
}
