import type { Analysis } from '../../analysis/analysis';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { say, type Shown } from '../../disclosure/shown';
import type { KubeObject } from '../../kube/objects';
import { parseModulePath, toAddress, withoutKeys } from '../../terraform/plan/address';
import { blockAddress, type Resource } from '../../terraform/plan/plan';
import { kubectlOn } from '../objects/wording';
import type { RuleResult } from '../rule';

/** Why the apply will fail, and what to do about it. */
export interface ExplainedAdvice extends Pick<RuleResult, 'fix' | 'snippet'> {
  readonly reason: Shown;
}

/** An uninstall runs the hooks that Helm stored with the old revision, so no change in this plan reaches them. */
export const SKIP_DELETE_HOOKS = say`first apply disable_webhooks = true to the old release, in a plan of its own, so that the uninstall skips its hooks`;

/** Makes an upgrade leave the live object in the cluster. */
export function keepCommand(upgrade: ReleaseUpgrade, object: KubeObject): Shown {
  return say`${kubectlOn(upgrade, say`annotate`, object)} --overwrite helm.sh/resource-policy=keep`;
}

/**
 * Advice for when `first` has to run before `second`, but runs after it or in a race with it. `whatFirstDoes` is a
 * clause such as "creates it". `isReversed` says that the configuration asks for the wrong order, rather than for none.
 */
export function orderAdvice(
  { gate }: Analysis,
  [first, second]: readonly [Resource, Resource],
  whatFirstDoes: Shown,
  isReversed: boolean,
): ExplainedAdvice {
  const when = isReversed ? say`only afterwards` : say`the plan does not show that it comes first`;
  const reason = say`${gate.address(first.address)} ${whatFirstDoes}, but ${when}`;
  const [firstCalls, secondCalls] = [callsOf(first), callsOf(second)];
  const firstDifference = firstCalls.findIndex((call, position) => call !== secondCalls[position]);
  const sharedDepth = firstDifference < 0 ? firstCalls.length : firstDifference;
  // depends_on can name only blocks of its own module, so a resource in a child module is named by the module call.
  const blockOf = (resource: Resource): Shown =>
    gate.address(toAddress(callsOf(resource)[sharedDepth] ?? blockAddress(resource)));
  if (first.action === 'delete' || withoutKeys(first.address) === withoutKeys(second.address)) {
    return { reason, fix: say`apply the change to ${gate.address(first.address)} first, in a plan of its own` };
  }
  const reversalHint = isReversed ? say`, and not the other way round` : say``;
  return {
    reason,
    fix: say`make ${blockOf(second)} depend on ${blockOf(first)}${reversalHint}`,
    snippet: say`depends_on = [${blockOf(first)}]`,
  };
}

function callsOf({ moduleAddress }: Resource): string[] {
  return parseModulePath(moduleAddress).map(({ name }) => `module.${name}`);
}

/** The release's name or namespace, or a placeholder where Terraform hides it. */
export function releaseArgument(
  { gate }: Pick<Analysis, 'gate'>,
  resource: Resource,
  side: 'before' | 'after',
  argument: 'name' | 'namespace',
): Shown {
  return gate.attribute(resource, side, [argument]) ?? (argument === 'name' ? say`NAME` : say`NAMESPACE`);
}
