// Where a module says which versions of the Helm provider it takes.
import type { Expression, WrittenAttribute, WrittenBlock } from '../hcl/syntax';

/** `2.17.0`, `~> 2.17` and `< 3.0` rule out provider 3. `>= 2.9` leaves it open. */
const ONLY_2 = /(?:^|,)\s*(?:(?:=|~>|<=?)?\s*v?[012]\b|<\s*3(?:\.0)*\s*(?:,|$))/;
const ONLY_3 = /(?:^|,)\s*(?:=|~>|>=?)?\s*v?3\b/;

export function majorRequiredBy(constraint: string): 2 | 3 | undefined {
  return ONLY_2.test(constraint) ? 2 : ONLY_3.test(constraint) ? 3 : undefined;
}

export function requirementBlocks(topLevel: readonly WrittenBlock[]): WrittenBlock[] {
  return topLevel.flatMap(({ type, blocks }) =>
    type === 'terraform' ? blocks.filter(nested => nested.type === 'required_providers') : [],
  );
}

/** The entries of `required_providers` for Helm, under whatever local name. */
export function helmRequirements(topLevel: readonly WrittenBlock[]): WrittenAttribute[] {
  return requirementBlocks(topLevel)
    .flatMap(({ writtenAttributes }) => writtenAttributes)
    .filter(({ name, value }) => /(?:^|\/)helm$/i.test(constantText(entryOf(value, 'source')) ?? name));
}

export function helmProviderBlocks(topLevel: readonly WrittenBlock[]): WrittenBlock[] {
  const names = ['helm', ...helmRequirements(topLevel).map(({ name }) => name)];
  return topLevel.filter(({ type, labels }) => type === 'provider' && names.includes(labels[0] ?? ''));
}

/** The version constraints in `required_providers` (also as `helm = "~> 2.0"`) and in provider blocks. */
export function helmConstraints(topLevel: readonly WrittenBlock[]): { text: string; expression: Expression }[] {
  return [
    ...helmRequirements(topLevel).map(({ value }) => entryOf(value, 'version') ?? value),
    ...helmProviderBlocks(topLevel).flatMap(({ attributes }) => attributes.get('version') ?? []),
  ].flatMap(expression => {
    const text = constantText(expression);
    return text === undefined ? [] : { text, expression };
  });
}

function entryOf(object: Expression, name: string): Expression | undefined {
  return object.kind === 'object' ? object.entries.find(({ key }) => constantText(key) === name)?.value : undefined;
}

function constantText(expression: Expression | undefined): string | undefined {
  const value = expression?.kind === 'literal' ? expression.value : undefined;
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}
