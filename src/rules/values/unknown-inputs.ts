// What the rules can still say about a `values` document that is unknown until the apply.
import type { Analysis } from '../../analysis/analysis';
import { sameValue } from '../../base/json';
import type { NotChecked } from '../../base/not-checked';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { inputLabel } from '../../disclosure/values/labels';
import { sourceTexts } from '../../disclosure/values/source-documents';
import type { Input } from '../../helm/inputs';
import type { Release } from '../../helm/release';
import type { RefusedInput } from '../../helm/values/merge';
import { readYaml } from '../../helm/yaml/read';
import { PLACEHOLDER_PATTERN } from '../../terraform/eval/provenance/placeholders';
import type { Resource } from '../../terraform/plan/plan';

const PLACEHOLDERS = new RegExp(PLACEHOLDER_PATTERN, 'g');
/** A line with a placeholder, and the blank or further indented lines below it. */
const LINES_WITH_PLACEHOLDER = new RegExp(String.raw`^( *)(?! ).*${PLACEHOLDER_PATTERN}.*(?:\s*\n\1 .*)*`, 'gm');

/** The YAML errors in the part of an unknown document that the source writes out, such as a template around an ARN. */
export function sourceRefusals({ evaluator, source }: Analysis, resource: Resource, input: Input): RefusedInput[] {
  if (input.argument !== 'values' || !source) return [];
  return sourceTexts(evaluator, resource, input).flatMap(text => {
    if (text === undefined) return [];
    // An unknown part may hold any YAML. An error counts only if it shows both with a harmless `1` in each such part,
    // and with their lines emptied.
    const { fault } = readYaml(text.replace(PLACEHOLDERS, '1'));
    const remainingFault = fault && readYaml(text.replace(LINES_WITH_PLACEHOLDER, withOnlyTheKey)).fault;
    return remainingFault && sameValue({ ...remainingFault }, { ...fault })
      ? { input, problem: remainingFault.problem, position: remainingFault }
      : [];
  });
}

/** Empties the lines, except for the key that starts them. The line breaks stay, so later positions do not shift. */
function withOnlyTheKey(lines: string): string {
  return (/^ *[\w./-]+:(?= )/.exec(lines)?.[0] ?? '') + lines.replace(/.+/g, '');
}

/** The not-checked item for a question that unknown inputs leave open. `question` follows the word "whether". */
export function notCheckedWhileUnknown(
  { gate, source }: Analysis,
  { address }: Release,
  opaqueInputs: readonly Input[],
  question: Shown,
): NotChecked<Shown> {
  const inputs = listShown(opaqueInputs.map(input => inputLabel(input, gate)));
  return {
    subject: gate.address(address),
    reason: say`${inputs} will be known only after the apply, so the plan does not tell whether ${question}`,
    remedy: source
      ? say`compare the configuration with "helm get values" by hand`
      : say`pass --source with the root module's folder`,
  };
}
