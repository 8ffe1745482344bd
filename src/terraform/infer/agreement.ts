import { startsWith, type Path } from '../../base/json';
import type { Body, Expression } from '../../hcl/syntax';
import { referencesIn } from '../../hcl/references';
import { META_ARGUMENTS } from '../../hcl/terraform-schema';
import { generatedType } from '../../hcl/walk';
import { withUnixLineEnds } from '../eval/text';

/** What plan JSON never lists under `expressions`. `_` is the block that escapes the names of meta-arguments. */
const NEVER_LISTED = [...META_ARGUMENTS, 'dynamic', '_'];
const NOT_LISTED_FOR = {
  resource: NEVER_LISTED,
  provider: [...NEVER_LISTED, 'alias', 'version'],
  call: [...NEVER_LISTED, 'providers', 'source', 'version'],
  output: [...NEVER_LISTED, 'description', 'sensitive', 'ephemeral', 'precondition', 'deprecated', 'type'],
};

/** Whether a block of the source can be the one that was planned: the same arguments, constants and references. */
export function matchesPlan(written: Body, planned: Body, kind: keyof typeof NOT_LISTED_FOR): boolean {
  for (const [name, expression] of planned.attributes) {
    const counterpart = written.attributes.get(name);
    if (counterpart ? !sameExpression(counterpart, expression) : !hasBlock(written, name)) return false;
  }
  for (const name of written.attributes.keys()) {
    if (!NOT_LISTED_FOR[kind].includes(name) && !planned.attributes.has(name) && !hasBlock(planned, name)) return false;
  }
  return [...new Set(planned.blocks.map(block => block.type))].every(type => {
    // JSON syntax cannot tell a block from an argument.
    if (written.attributes.has(type)) return true;
    const [writtenBlocks = [], plannedBlocks = []] = [written, planned].map(body =>
      body.blocks.filter(block => block.type === type),
    );
    return (
      writtenBlocks.length === plannedBlocks.length &&
      writtenBlocks.every((block, position) => matchesPlan(block, plannedBlocks[position] ?? block, kind))
    );
  });
}

function hasBlock(body: Body, type: string): boolean {
  return body.blocks.some(block => generatedType(block) === type);
}

function sameExpression(written: Expression, planned: Expression): boolean {
  if (written.kind === 'literal' && planned.kind === 'literal') {
    const [writtenValue, plannedValue] = [written.value, planned.value];
    // Terraform converts other types to the one that the provider asks for, so only strings can be compared.
    if (typeof writtenValue !== 'string' || typeof plannedValue !== 'string') return true;
    return withUnixLineEnds(writtenValue) === withUnixLineEnds(plannedValue);
  }
  const [writtenPaths, plannedPaths] = [addressesIn(written), addressesIn(planned)];
  return allMatch(writtenPaths, plannedPaths) && allMatch(plannedPaths, writtenPaths);
}

function addressesIn(expression: Expression): Path[] {
  return referencesIn(expression).filter(steps => steps.length > 1);
}

/**
 * Whether each reference matches one of `others`. A prefix matches too, since Terraform versions differ in how much of
 * a reference they list.
 */
function allMatch(references: readonly Path[], others: readonly Path[]): boolean {
  const otherTexts = new Set(others.map(other => other.join('.')));
  return references.every(
    steps =>
      otherTexts.has(steps.join('.')) || others.some(other => startsWith(steps, other) || startsWith(other, steps)),
  );
}
