import type { Analysis } from '../../analysis/analysis';
import type { Leak } from '../../analysis/leaks/leaks';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { toAddress, type Address } from '../../terraform/plan/address';
import type { Resource } from '../../terraform/plan/plan';
import type { Severity } from '../severity';

export const ROTATE = say`if this plan's text was shared, rotate the secret`;
export const APPLY_AND_REDACT = say`apply this plan, which ends the leak, and pass its text through "tfhelm redact" before you post it`;
export const USE_A_SECRET = say`put it in a Kubernetes Secret that the chart names`;

/** It is an error to print a secret that stays in the state, or to store a new secret. Any other leak is a warning. */
export function severityOf(...attributeLeaks: readonly Leak<unknown>[]): Severity {
  return attributeLeaks.some(({ later, printed, storesNewSecret }) => later.length > 0 && (printed || storesNewSecret))
    ? 'error'
    : 'warning';
}

/** What the plan does with a secret, as the predicate of a sentence about the resource. */
export function describeLeak(attributeLeaks: readonly Leak<unknown>[], attribute: Shown): Shown {
  const printed = attributeLeaks.some(leak => leak.printed);
  if (attributeLeaks.every(({ later }) => later.length === 0)) {
    return printed
      ? say`prints a secret from ${attribute} one last time`
      : say`holds a secret in ${attribute} until this plan is applied`;
  }
  if (printed) return say`prints a secret in this plan and stores it unmasked in ${attribute}`;
  return attributeLeaks.some(({ storesNewSecret }) => storesNewSecret)
    ? say`will store a secret unmasked in ${attribute}, where later plans print it`
    : say`stores a secret unmasked in ${attribute}; this plan does not print it, but a later one can`;
}

/** The details that close a finding: what else prints the secret, and where it remains after a fix. */
export function closingDetails(
  { action, mode }: Resource,
  attributeLeaks: readonly Leak<unknown>[],
  printedIn: Address | undefined,
  { gate }: Analysis,
): Shown[] {
  // An uninstall deletes the revisions too, and a `helm_template` has none.
  const keepsRevisions = mode === 'managed' && action !== 'delete' && action !== 'replace';
  return [
    ...(printedIn ? [say`this plan prints it in ${gate.address(printedIn)}`] : []),
    ...(attributeLeaks.some(({ printed }) => printed) ? [ROTATE] : []),
    ...(keepsRevisions && attributeLeaks.some(({ now }) => now.length > 0)
      ? [say`Helm's old revisions of the release will still hold the secret after a fix`]
      : []),
  ];
}

/** `var.a and var.b`, or `undefined` when none is known. A `set_sensitive` entry is not named as an origin. */
export function originsText(
  found: readonly { readonly origins: readonly string[] }[],
  { gate }: Analysis,
): Shown | undefined {
  const namedOrigins = [...new Set(found.flatMap(({ origins }) => origins))].filter(
    origin => origin !== '' && !origin.endsWith('.set_sensitive'),
  );
  const showOrigin = (origin: string): Shown =>
    origin === 'sensitive()' ? say`a value in sensitive()` : gate.address(toAddress(origin));
  return namedOrigins.length > 0 ? listShown(namedOrigins.map(showOrigin)) : undefined;
}
