// Checks that the text to redact was printed from the plan that is given.
import { groupBy } from '../../base/collections';
import { childOf, listOf, type Json } from '../../base/json';
import { releaseOf } from '../../helm/release';
import { hasMark } from '../../terraform/plan/marks';
import { isRelease, type Action, type ActionInvocation, type Plan, type Resource } from '../../terraform/plan/plan';
import { entriesIn, interiorOf, type Entry } from './entries';
import type { ActionBlock, ResourceBlock, PlanLayout } from './layout';
import type { Lines } from '../lines';
import { notOfThisPlan, refusal } from '../refusal';

const ACTIONS_BY_SIGN: ReadonlyMap<string, Action> = new Map([
  ['', 'no-op'],
  ['+', 'create'],
  ['-', 'delete'],
  ['~', 'update'],
  ['-/+', 'replace'],
  ['+/-', 'replace'],
  ['./+', 'replace'],
  ['+/.', 'replace'],
  ['<=', 'read'],
  ['.', 'forget'],
]);

// Only values that Terraform prints just as JSON has them are compared.
const SCALAR = String.raw`"[ !#&-[\]-~]*"|-?\d{1,15}|true|false`;
const OLD_AND_NEW_SCALAR = new RegExp(
  `^(${SCALAR})(?: -> (?:(${SCALAR})|null|\\(known after apply\\)))?(?: # forces replacement)?$`,
);
const ADDED_LINE = /^ +\+ ([ -~]*)$/;
const MAX_LINES_COMPARED = 20;

/**
 * Pairs each block with the resources that it may stand for: several, where deposed objects share an address.
 * @throws InputError unless the text shows the changes of this plan, all of them and no others.
 */
export function resourcesByBlock(
  lines: Lines,
  layout: PlanLayout,
  plan: Plan,
): Map<ResourceBlock, readonly Resource[]> {
  const deposedByAddress = groupBy(
    plan.resources.filter(resource => resource.deposed),
    (resource): string => resource.address,
  );
  const pairs = new Map(
    layout.blocks.map((block): [ResourceBlock, readonly Resource[]] => {
      const candidates =
        block.deposed && !block.drift
          ? deposedByAddress.get(block.address)
          : [(block.drift ? plan.drift : plan.byAddress).get(block.address) ?? []].flat();
      if (!candidates?.length) throw notOfThisPlan('the plan has no such resource', block.line);
      const withSameAction = candidates.filter(resource => matchesAction(block, resource));
      if (withSameAction.length === 0) throw notOfThisPlan('the plan has another action for a resource', block.line);
      if (!withSameAction.some(resource => block.entries.every(entry => matchesEntry(lines, entry, resource)))) {
        throw notOfThisPlan('the plan has other values for a resource', block.line);
      }
      return [block, withSameAction];
    }),
  );

  const outputNames = new Set(plan.outputs.map(output => output.name));
  const unknownOutput = layout.outputs.find(({ name }) => name === undefined || !outputNames.has(name));
  if (unknownOutput) throw notOfThisPlan('the plan has no such output', unknownOutput.from);

  const unknownAction = layout.actions.find(block => invocationsOf(block, plan).length === 0);
  if (unknownAction) throw notOfThisPlan('the plan has no such action', unknownAction.line);

  if (pairs.size + layout.actions.length + layout.outputs.length === 0 && !layout.saysNoChanges) {
    if (reportsErrorsOf(plan, lines, layout)) return pairs;
    throw refusal('the text holds no plan');
  }
  const printedResources = new Set([...pairs.values()].flat());
  const missingCount = plan.resources.filter(
    resource => isAlwaysPrinted(resource) && !printedResources.has(resource),
  ).length;
  if (missingCount > 0) throw notOfThisPlan(`it lacks ${missingCount} of the plan's changes`);
  return pairs;
}

/** The text does not always say which module an action is in. */
export function invocationsOf({ type, name }: ActionBlock, plan: Plan): ActionInvocation[] {
  return plan.invocations.filter(invocation => invocation.type === type && invocation.name === name);
}

function isAlwaysPrinted({ action, mode, deferred }: Resource): boolean {
  return (
    !deferred && (mode === 'managed' ? action !== 'no-op' && action !== 'other' : mode === 'data' && action === 'read')
  );
}

function matchesAction({ sign, drift }: ResourceBlock, { action, deferred }: Resource): boolean {
  return drift || deferred || action === 'other' || (ACTIONS_BY_SIGN.get(sign) ?? action) === action;
}

function matchesEntry(lines: Lines, entry: Entry, resource: Resource): boolean {
  if (!matchesScalars(entry, resource.before, resource.after)) return false;
  if (!isRelease(resource)) return true;
  if (entry.name === 'values') return matchesDocuments(lines, entry, resource);
  if (entry.name !== 'metadata') return true;
  // The revision and the times of deployment tell two plans for one release apart.
  const { before, after } = releaseOf(resource);
  const fields = entriesIn(lines, interiorOf(entry)).flatMap(inner =>
    inner.name === undefined ? entriesIn(lines, interiorOf(inner)) : inner,
  );
  return fields.every(
    field =>
      field.name === 'values' || field.name === 'notes' || matchesScalars(field, before?.metadata, after?.metadata),
  );
}

function matchesScalars({ name = '', value }: Entry, before: Json | undefined, after: Json | undefined): boolean {
  const plannedScalars = [before, after]
    .map(side => childOf(side, name))
    .filter(side => side != null && typeof side !== 'object');
  const printedScalars = plannedScalars.length > 0 ? (OLD_AND_NEW_SCALAR.exec(value)?.slice(1) ?? []) : [];
  return printedScalars.every(
    (scalar: string | undefined) =>
      scalar === undefined || plannedScalars.some(side => JSON.stringify(side) === scalar),
  );
}

/** Whether the lines that the text adds to `values` are in the plan. If not, tfhelm would print another plan's diff. */
function matchesDocuments(lines: Lines, entry: Entry, { after, unknown }: Resource): boolean {
  if (hasMark(unknown, ['values'])) return true;
  const documents = listOf(childOf(after, 'values')).filter(document => typeof document === 'string');
  const addedLines: string[] = [];
  for (const { from, to, sign, value, column } of entriesIn(lines, interiorOf(entry))) {
    if (sign !== '~' || !value.startsWith('<<-EOT')) continue;
    for (let line = from; line < to && addedLines.length < MAX_LINES_COMPARED; line++) {
      const text = lines.indent(line) === column + 2 ? ADDED_LINE.exec(lines.text(line))?.[1] : undefined;
      if (text !== undefined) addedLines.push(text.trim());
    }
  }
  return addedLines.every(text => documents.some(document => document.includes(text)));
}

/** The text of a failed apply has no plan in it, but names the resources that failed. */
function reportsErrorsOf(plan: Plan, lines: Lines, { diagnostics }: PlanLayout): boolean {
  const addresses = diagnostics
    .filter(({ isError }) => isError)
    .flatMap(({ from, to }) =>
      Array.from(
        { length: to - from },
        (_, offset) => /^[│| ] +with (.+),$/.exec(lines.text(from + offset))?.[1] ?? [],
      ).flat(),
    );
  return addresses.length > 0 && addresses.every(address => plan.byAddress.has(address));
}
