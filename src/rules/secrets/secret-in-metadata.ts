import page from '../../../docs/rules/secret-in-metadata.md';
import type { Analysis } from '../../analysis/analysis';
import { addressThatPrints } from '../../analysis/leaks/copies';
import { referenceBehind, holdsSecrets, leaksOf, withRenderedNotes, type Leak } from '../../analysis/leaks/leaks';
import { isAtLeast, isLocated, type LeakDoubt, type SecretLeaf } from '../../analysis/leaks/secret-leaf';
import { isMaskable, losesOnlyItsMark } from '../../analysis/leaks/stored-values';
import { groupBy, uniqueBy } from '../../base/collections';
import type { Path } from '../../base/json';
import type { NotChecked } from '../../base/not-checked';
import { listShown, say, word, type Shown } from '../../disclosure/shown';
import { valuesView } from '../../disclosure/values/view';
import type { SetEntry } from '../../helm/inputs';
import { isApplied, type Release } from '../../helm/release';
import { pathSetBy } from '../../helm/values/write-only';
import type { Rule, RuleResult } from '../rule';
import { closingDetails, APPLY_AND_REDACT, describeLeak, originsText, severityOf, USE_A_SECRET } from './wording';

const MAX_INPUTS_LISTED = 5;

export const secretInMetadata: Rule = {
  meta: {
    id: 'secret-in-metadata',
    summary: "A secret is unmasked in a release's metadata",
    severities: ['error', 'warning'],
    needs: [],
    page,
  },
  *check(analysis) {
    for (const release of uniqueBy(analysis.releases, ({ address }) => address)) {
      const result = resultFor(release, analysis);
      const { doubt } = leaksOf(release.resource, analysis).inputs;
      if (result) yield result;
      else if (doubt && isApplied(release)) yield notChecked(doubt, release, analysis);
    }
  },
};

function resultFor(release: Release, analysis: Analysis): RuleResult | undefined {
  const { resource, address } = release;
  const leaks = leaksOf(resource, analysis);
  const renderedNotes = analysis.charts?.get(release)?.notes;
  const leakOf = {
    values: leaks.values(),
    notes: renderedNotes ? withRenderedNotes(leaks, release, renderedNotes) : leaks.notes(),
  };
  const leakingAttributes = (['values', 'notes'] as const).filter(attribute => holdsSecrets(leakOf[attribute]));
  if (leakingAttributes.length === 0) return undefined;

  const [valuesPrintedBy, notesPrintedBy] = (['values', 'notes'] as const).map(attribute =>
    leakOf[attribute].now.length > 0 && !leakOf[attribute].printed
      ? addressThatPrints(resource, attribute, analysis)
      : undefined,
  );
  const values = valuesPrintedBy ? { ...leakOf.values, printed: true } : leakOf.values;
  const notes = notesPrintedBy ? { ...leakOf.notes, printed: true } : leakOf.notes;
  const attributeLeaks = [values, notes].filter(holdsSecrets);
  const secretStays = attributeLeaks.some(({ later }) => later.length > 0);
  const losesMark = !secretStays && losesOnlyItsMark(release, values.now);
  const predicate = losesMark
    ? say`keeps a secret in metadata.values, and no longer marks it sensitive`
    : describeLeak(attributeLeaks, listShown(leakingAttributes.map(attribute => say`metadata.${word(attribute)}`)));
  // A render that lacked some input may show a secret that the real notes will not have.
  const isSurelyInNotes = notes.now.length > 0 || (notes.later.length > 0 && renderedNotes?.hadEveryInput === true);
  const isCertain = isSurelyInNotes || [...values.now, ...values.later].some(leaf => isAtLeast(leaf, 'matched'));
  const secretsInNotes = originsText([...notes.now, ...notes.later], analysis) ?? say`a sensitive value`;
  const leafToPointAt = values.later.find(leaf => leaf.reference) ?? values.later.find(leaf => leaf.input);
  const range = leafToPointAt ? leafToPointAt.reference : referenceBehind(notes.later, leaks);
  return {
    severity: severityOf(values, ...(isSurelyInNotes ? [notes] : [])),
    address,
    message: say`${analysis.gate.address(address)} ${predicate}`,
    confidence: isCertain ? 'certain' : 'likely',
    details: [
      ...describeInputs(values, release, analysis),
      ...(holdsSecrets(notes)
        ? [say`the chart writes ${secretsInNotes} into its notes, which the provider never masks`]
        : []),
      ...closingDetails(resource, attributeLeaks, valuesPrintedBy ?? notesPrintedBy, analysis),
    ],
    fix: secretStays
      ? advice(values.later, release)
      : losesMark
        ? say`if it still is a secret, ${USE_A_SECRET}`
        : APPLY_AND_REDACT,
    ...(leafToPointAt?.input && { argument: leafToPointAt.input.path }),
    ...(range && { range }),
  };
}

/** Says for each input which secret it sets, and at which paths. */
function describeInputs({ now, later }: Leak<SecretLeaf>, release: Release, analysis: Analysis): Shown[] {
  const secretStays = later.length > 0;
  const view = valuesView(analysis, release);
  const groups = [...groupBy(secretStays ? later : now, ({ input }) => input)];
  const sentences = groups.slice(0, MAX_INPUTS_LISTED).map(([input, leaves]) => {
    const locatedLeaves = leaves.filter(isLocated);
    const secret = originsText(locatedLeaves.length > 0 ? locatedLeaves : leaves, analysis) ?? say`a sensitive value`;
    const atPaths =
      locatedLeaves.length > 0
        ? say` at ${listShown([...new Set(locatedLeaves.map(({ path }) => view.path(path)))])}`
        : say``;
    if (!input) {
      return say`the live release holds ${secret}${atPaths}, and no set_sensitive entry in the state masks it`;
    }
    if (input.argument === 'set_sensitive') {
      return say`set_sensitive does not mask ${secret} at ${view.path(entryPath(input))}: ${whyUnmasked(input)}`;
    }
    const argument = input.argument === 'values' ? analysis.gate.path(input.path) : word(input.argument);
    if (!secretStays) return say`until now, ${argument} held ${secret}${atPaths}`;
    if (locatedLeaves.length === 0) return say`${argument} is made from ${secret}`;
    const namedOrigins = new Set(locatedLeaves.flatMap(({ origins }) => origins));
    const otherOrigins = originsText(
      [{ origins: leaves.flatMap(({ origins }) => origins).filter(origin => !namedOrigins.has(origin)) }],
      analysis,
    );
    return say`${argument} puts ${secret}${atPaths}${otherOrigins ? say`, and is also made from ${otherOrigins}` : say``}`;
  });
  const unlistedCount = groups.length - sentences.length;
  return [
    ...new Set(sentences),
    ...(unlistedCount > 0
      ? [say`${unlistedCount} more ${unlistedCount === 1 ? say`input holds a secret` : say`inputs hold secrets`}`]
      : []),
  ];
}

function entryPath(entry: SetEntry): Path {
  return entry.type === 'literal' ? [entry.name ?? ''] : pathSetBy(entry);
}

function whyUnmasked({ name = '', type }: SetEntry): Shown {
  if (type === 'literal') return say`type "literal" keeps the dotted name as one key, which masking does not find`;
  if (name.includes('\\')) return say`masking does not understand the escape in its name`;
  if (name.includes('[')) return say`masking does not follow list indexes`;
  return say`Helm splits the value at a comma, and the rest becomes another key`;
}

function advice(leaves: readonly SecretLeaf[], { provider }: Release): Shown {
  if (leaves.length === 0) return say`${USE_A_SECRET}; set_sensitive and set_wo do not mask notes`;
  if (leaves.every(({ input }) => !input)) {
    return say`apply once with reset_values = true to drop the old value, or set its path with set_sensitive`;
  }
  const entry = leaves
    .map(({ input }) => input)
    .find((input): input is SetEntry => input?.argument === 'set_sensitive');
  if (entry && entry.type !== 'literal' && !/[\\[]/.test(entry.name ?? '')) {
    return say`escape the commas, as in replace(var.password, ",", "\\\\,"), or ${USE_A_SECRET}`;
  }
  const paths = (leaves.some(isLocated) ? leaves.filter(isLocated) : leaves).map(({ path }) => path);
  if (!entry && paths.every(isMaskable)) {
    return say`${USE_A_SECRET}, or pass it with set_sensitive under a plain dotted name`;
  }
  // With an index in its name, set_wo replaces the whole list.
  const isInList = paths.flat().some(step => typeof step === 'number');
  return provider.hasWriteOnly && !isInList
    ? say`${USE_A_SECRET}, or pass it with set_wo and raise set_wo_revision with every change`
    : USE_A_SECRET;
}

function notChecked(doubt: LeakDoubt, { address }: Release, { source, gate }: Analysis): NotChecked<Shown> {
  const passSource = say`pass --source with the root module's folder`;
  if (doubt === 'unmatched') {
    return {
      subject: gate.address(address),
      reason: say`a sensitive input holds nothing that resembles the secret that it reads`,
      remedy: say`if the secret only decides a condition, wrap that condition in nonsensitive()${source ? say`` : say`, or ${passSource}`}`,
    };
  }
  if (doubt === 'ordinary') {
    return {
      subject: gate.address(address),
      reason: say`a sensitive input holds a plain word that is also a secret, and the plan does not record where it comes from`,
      remedy: source ? say`make sure that the input does not read that secret` : passSource,
    };
  }
  return {
    subject: gate.address(address),
    reason: say`its values are unknown, and the plan does not record whether they read a secret`,
    remedy: source ? say`check again once they are known` : passSource,
  };
}
