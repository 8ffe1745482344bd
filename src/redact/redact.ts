import { shownValueChanges } from '../disclosure/changes';
import { withoutUrlCredentials } from '../disclosure/credentials';
import type { DisclosureContext } from '../disclosure/values/inputs';
import { readRelease, type Release } from '../helm/release';
import { changeLines } from '../output/diff/changes';
import { printable } from '../output/printable';
import { isRelease } from '../terraform/plan/plan';
import { knownTextFromPlan } from './errors/known-text';
import { messageSpans } from './errors/message';
import { Lines, withoutColour } from './lines';
import { maskLines } from './mask';
import { invocationsOf, resourcesByBlock } from './plan/agreement';
import type { Entry } from './plan/entries';
import { applyRedaction, HIDDEN_NOTE, hide } from './plan/hide';
import { layoutOf, type PlanLayout } from './plan/layout';
import { createRedactions, strictest } from './plan/redactions';
import { maskUnmarkedCredentials } from './plan/unmarked-credentials';
import { withoutTerragruntPrefixes } from './terragrunt';

/**
 * Terraform's text of a plan, made safe to post.
 * @throws InputError when the text is not of this plan, or cannot be read with certainty.
 */
export function redact(text: string, context: DisclosureContext): string {
  const unprefixed = withoutTerragruntPrefixes(text);
  const hadPrefixes = unprefixed !== text;
  const lines = new Lines(hadPrefixes ? withoutColour(unprefixed) : text);
  const layout = layoutOf(lines, hadPrefixes);
  hideWhatReleasesStore(lines, layout, context);
  maskSecrets(lines, layout, context);
  return lines.toString();
}

function hideWhatReleasesStore(lines: Lines, layout: PlanLayout, context: DisclosureContext): void {
  const { plan } = context;
  const redactions = createRedactions(context);
  for (const [block, resources] of resourcesByBlock(lines, layout, plan)) {
    const releases = resources.filter(isRelease).map(readRelease);
    const [release] = releases;
    for (const entry of block.entries) {
      const name = entry.name ?? '';
      if (release && name === 'metadata' && !block.drift && !block.deposed && entry.to > entry.from + 1) {
        hide(lines, entry, valuesDiff(release, context));
        continue;
      }
      applyRedaction(lines, entry, resources.map(resource => redactions.ofAttribute(resource, name)).reduce(strictest));
      if (name === 'repository' || name === 'chart') hideUrlCredentials(lines, entry);
    }
    maskUnmarkedCredentials(lines, block.entries, releases);
  }
  for (const block of layout.actions) {
    const invocations = invocationsOf(block, plan);
    for (const entry of block.entries) {
      const perInvocation = invocations.map(invocation => redactions.ofActionArgument(invocation, entry.name ?? ''));
      applyRedaction(lines, entry, perInvocation.reduce(strictest));
    }
  }
  const outputs = new Map(plan.outputs.map(output => [output.name, output]));
  for (const entry of layout.outputs) {
    const output = outputs.get(entry.name ?? '');
    applyRedaction(lines, entry, output ? redactions.ofOutput(output) : 'hide');
  }
}

function valuesDiff(release: Release, context: DisclosureContext): string[] {
  const changes = release.resource.action === 'forget' ? undefined : shownValueChanges(context, release);
  if (!changes) return [`  ${HIDDEN_NOTE}`];
  if (changes.length === 0) return ['  # (hidden by tfhelm; no value changes)'];
  return ['  # (hidden by tfhelm; these values change)', ...changeLines(changes).map(printable)];
}

function hideUrlCredentials(lines: Lines, { from }: Entry): void {
  const text = withoutUrlCredentials(lines.current(from));
  if (text !== lines.current(from)) lines.replace(from, [text]);
}

/** Goes block by block, so that no text of the whole plan is built. */
function maskSecrets(lines: Lines, { blocks, diagnostics }: PlanLayout, context: DisclosureContext): void {
  const known = knownTextFromPlan(context);
  for (const diagnostic of diagnostics) {
    maskLines(lines, diagnostic, text => messageSpans(text, known, diagnostic.isError));
  }
  let from = 0;
  for (const to of [...blocks.map(({ line }) => line), lines.count]) {
    maskLines(lines, { from, to }, text => known.secretSpans(text.replaceAll('\n', ' ')));
    from = to;
  }
}
