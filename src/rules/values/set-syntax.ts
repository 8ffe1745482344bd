import { stringOf } from '../../base/json';
import type { SetEntry } from '../../helm/inputs';
import { crashesProvider, isTypeConflict, isPastLimit, mergedValues, type RefusedInput } from '../../helm/values/merge';
import { isApplied, type Release } from '../../helm/release';
import { parseSetLine } from '../../helm/values/set-parser';
import { setMistakeOf, type SetMistake } from '../../helm/values/set-mistakes';
import { say, type Shown } from '../../disclosure/shown';
import { escapedName, inputLabel, refusalText } from '../../disclosure/values/labels';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { PlaceholderResolver } from '../../terraform/eval/provenance/placeholders';
import { plannedAttribute } from '../../terraform/eval/resolve';
import { encodedIn } from '../../terraform/eval/text';
import { hasMark } from '../../terraform/plan/marks';
import type { Analysis } from '../../analysis/analysis';
import type { RuleResult, Rule } from '../rule';
import page from '../../../docs/rules/set-syntax.md';

type Advice = Pick<RuleResult, 'fix' | 'snippet'>;

const MISTAKE_TEXTS: Readonly<Record<SetMistake, Shown>> = {
  split: say`is split at a comma, and the rest sets another key`,
  'item-split': say`has an item that is split at a comma`,
  'comma-dropped': say`loses its last comma`,
  'backslash-dropped': say`loses a backslash`,
  'read-as-list': say`is read as a list of strings, not as JSON`,
  'empty-list': say`gives a list of one empty string, not an empty list or map`,
  'dotted-key': say`is split at every dot, into nested maps instead of one key`,
  'literal-name': say`has the type literal, so its whole name becomes one top-level key`,
};

export const setSyntax: Rule = {
  meta: {
    id: 'set-syntax',
    summary: "A set entry that Helm's parser refuses or splits",
    severities: ['error', 'warning'],
    needs: [],
    page,
  },
  *check(analysis) {
    for (const release of analysis.releases) {
      const entries = release.after?.inputs.filter(input => input.argument !== 'values') ?? [];
      if (!release.after || entries.length === 0) continue;
      const refusals = new Map(
        (isApplied(release) ? valuesWithSource(analysis, release).merged(release.after).refusals : []).map(refusal => [
          refusal.input,
          refusal,
        ]),
      );
      for (const entry of entries) {
        const refusal = refusals.get(entry);
        if (!refusal) yield* mistakeResults(analysis, release, entry);
        else if (!isPastLimit(refusal)) yield refusalResult(analysis, release, entry, refusal);
      }
    }
  },
};

function refusalResult(analysis: Analysis, release: Release, entry: SetEntry, refusal: RefusedInput): RuleResult {
  const { gate } = analysis;
  const hasTypeConflict = isTypeConflict(refusal);
  const nameParses = parseSetLine(`${entry.name ?? ''}=x`, true, entry.provider).problem === undefined;
  const isFaultInValue =
    nameParses && /^\{|,/.test(entry.value ?? '') && (!hasTypeConflict || setMistakeOf(entry) === 'split');
  // The value that the entry conflicts with may be known from the source alone.
  const isShownByPlan = release.after && mergedValues(release.after).refusals.some(({ input }) => input === entry);
  const result = {
    severity: 'error',
    address: release.address,
    confidence: isShownByPlan ? 'certain' : 'likely',
    argument: entry.path,
    message: say`${gate.address(release.address)} will fail to apply: Helm refuses ${refusalText(refusal, gate)}`,
    outcome: { kind: 'fails', summary: say`Helm refuses ${refusalText(refusal, gate)}` },
  } as const;
  if (entry.type === 'literal') return { ...result, fix: say`use type = "string": a literal is read as YAML` };
  if (isFaultInValue) {
    const leakWarning = entry.sensitive ? [say`the provider's error message will print the value`] : [];
    const details = [
      say`the value goes to Helm's --set parser, where a comma ends it and a leading brace starts a list`,
      ...leakWarning,
    ];
    return { ...result, details, ...adviceToEscape(entry) };
  }
  return {
    ...result,
    details: crashesProvider(refusal)
      ? [say`provider 3 crashes on this, and cuts off every other release that it is applying`]
      : [],
    fix: hasTypeConflict
      ? say`remove the earlier input that sets a part of this name to another kind of value, or to null`
      : say`correct the entry; a comma, dot or bracket that belongs to a key needs two backslashes before it`,
  };
}

function* mistakeResults(analysis: Analysis, release: Release, entry: SetEntry): Iterable<RuleResult> {
  const mistake = setMistakeOf(entry) ?? (isUnknownJsonObject(analysis, release, entry) ? 'read-as-list' : undefined);
  if (!mistake) return;
  const { gate } = analysis;
  yield {
    severity: 'warning',
    address: release.address,
    argument: entry.path,
    message: say`${gate.address(release.address)}: ${inputLabel(entry, gate)} ${MISTAKE_TEXTS[mistake]}`,
    ...adviceFor(mistake, analysis, entry),
  };
}

/** Whether an unknown value is `jsonencode` of an object. It then starts with a brace, whatever the object holds. */
function isUnknownJsonObject({ evaluator, source }: Analysis, { resource }: Release, entry: SetEntry): boolean {
  const mayBeLiteral = entry.type === 'literal' || hasMark(resource.unknown, [...entry.path, 'type']);
  if (!source || entry.value !== undefined || mayBeLiteral) return false;
  const value = evaluator.value(resource, [...entry.path, 'value']);
  const text = encodedIn(value) && stringOf(new PlaceholderResolver(plannedAttribute).resolve(value));
  return text?.startsWith('{"') === true;
}

function adviceFor(mistake: SetMistake, analysis: Analysis, entry: SetEntry): Advice {
  if (mistake === 'literal-name') return { fix: say`use type = "string", and escape the value's commas` };
  if (mistake === 'empty-list' && !entry.sensitive) return { fix: say`set it in values instead, with yamlencode()` };
  if (mistake !== 'dotted-key') return adviceToEscape(entry);
  if (entry.argument === 'set_sensitive' || entry.nameSensitive) {
    return {
      fix: say`keep the secret in a Secret that the chart names: with escaped dots, the provider would not mask it`,
    };
  }
  return {
    fix: say`escape the dots of the key`,
    snippet: say`name = ${escapedName(entry, analysis.gate)}`,
  };
}

/** The advice never quotes the value, since a value with a comma or a backslash is likely an unmarked password. */
function adviceToEscape({ items }: SetEntry): Advice {
  return {
    fix: say`escape the value like this, where VALUE is the expression that it has now`,
    snippet: items
      ? say`value = [for item in VALUE : replace(item, "/[\\\\\\\\,}]/", "\\\\$0")]`
      : say`value = replace(VALUE, "/[\\\\\\\\,{]/", "\\\\$0")`,
  };
}
