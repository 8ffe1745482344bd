import { childOf, leavesOf } from '../../base/json';
import { hasMark } from '../../terraform/plan/marks';
import type { Plan, Resource } from '../../terraform/plan/plan';
import { leafText } from '../../disclosure/secrets/ordinary';
import { listShown, say, word } from '../../disclosure/shown';
import type { Range } from '../../hcl/syntax';
import { withInferredReads } from '../../terraform/infer/inferred-reads';
import { readsAttribute, isUntraced, readsOf } from '../../terraform/eval/provenance/reads';
import { callsVolatileFunction } from '../../analysis/replacement/argument-change';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { MISSING } from '../../terraform/eval/value';
import type { Rule } from '../rule';
import page from '../../../docs/rules/perpetual-diff.md';
import { ignoresChanges } from '../../terraform/eval/blocks/argument';

/** `version` is left out: it is also unknown whenever it is not set, since the provider then computes it. */
const CHECKED_ARGUMENTS = [
  'values',
  'set',
  'set_list',
  'set_sensitive',
  'set_wo_revision',
  'description',
  'postrender',
  'chart',
  'repository',
  'repository_password',
] as const;

/** Why an input is new on every run: a call such as `timestamp()`, if one was found. */
interface Volatility {
  readonly call?: { readonly name: string; readonly range: Range | undefined };
  readonly inferred: boolean;
}

export const perpetualDiff: Rule = {
  meta: {
    id: 'perpetual-diff',
    summary: 'An input gets a new value on every run',
    severities: ['warning'],
    needs: [],
    page,
  },
  *check({ releases, evaluator, gate }) {
    const planTime = evaluator.modules.source && patternOfPlanTime(evaluator.plan);
    // To save parsing, only an input that is unknown, or holds the plan's time as from plantimestamp(), is traced.
    const mayBeVolatile = ({ unknown, after }: Resource, input: string): boolean =>
      hasMark(unknown, [input]) ||
      (planTime !== undefined && leavesOf(childOf(after, input)).some(([, leaf]) => planTime.test(leafText(leaf))));
    for (const { resource } of releases) {
      if (!['create', 'update', 'replace'].includes(resource.action) || resource.deferred) continue;
      const volatileInputs = CHECKED_ARGUMENTS.filter(input => mayBeVolatile(resource, input)).flatMap(input => {
        const volatility = volatilityOf(evaluator, resource, input);
        // If an update changes the input, ignore_changes does not cover all of it.
        const isIgnored = (): boolean =>
          resource.action !== 'update' && ignoresChanges(evaluator.scopedBlock(resource), input);
        return volatility && !isIgnored() ? { input, ...volatility } : [];
      });
      const [first] = volatileInputs;
      if (!first) continue;
      // Plan JSON omits ignore_changes, so without source only an update shows that the input is not ignored.
      const mayBeIgnored = resource.action !== 'update' && evaluator.scopedBlock(resource)?.body.range === undefined;
      yield {
        severity: 'warning',
        address: resource.address,
        message: say`${gate.address(resource.address)} will be upgraded on every run: ${listShown(volatileInputs.map(({ input }) => word(input)))} ${volatileInputs.length > 1 ? say`are` : say`is`} new each time`,
        confidence: first.inferred || mayBeIgnored ? 'likely' : 'certain',
        details: volatileInputs.map(({ input, call }) =>
          call
            ? say`${word(input)} calls ${gate.name(call.name)}(), which gives a new result each time`
            : say`${word(input)} is unknown although all that it refers to is known, as with bcrypt(), timestamp() or uuid()`,
        ),
        fix: say`take the value from a resource, which keeps it in the state: the bcrypt_hash of random_password for bcrypt(), time_static for timestamp(), or random_uuid for uuid()`,
        argument: [first.input],
        ...(first.call?.range && { range: first.call.range }),
      };
    }
  },
};

/** Matches the date, hour and minute of a plan, with any separators that `formatdate` puts between them. */
function patternOfPlanTime({ timestamp }: Plan): RegExp | undefined {
  const numbers = /^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d)/.exec(timestamp ?? '')?.slice(1);
  return numbers && new RegExp(numbers.join('\\D?'));
}

function volatilityOf(evaluator: Evaluator, release: Resource, input: string): Volatility | undefined {
  const value = evaluator.value(release, [input]);
  const reads = withInferredReads(readsOf(value), release);
  const step = reads
    .filter(callsVolatileFunction)
    .map(read => read.value)
    .find(leaf => leaf.kind === 'via')?.step;
  if (step?.kind === 'call') return { call: step, inferred: false };
  // Without a plan, an unknown input proves nothing.
  if (
    evaluator.plan.standIn ||
    !hasMark(release.unknown, [input]) ||
    value === MISSING ||
    reads.filter(readsAttribute).some(({ value: { resource, path } }) => hasMark(resource.unknown, path))
  ) {
    return undefined;
  }
  // Terraform may wait for an unknown value that has no effect on the result. The plan lists that reference too.
  if (evaluator.planOnly() !== evaluator) return volatilityOf(evaluator.planOnly(), release, input);
  if (!reads.some(isUntraced)) return { inferred: false };
  // Without source, an untraced local may be unknown only because it reads a resource that is created or read later.
  const hasNewResources = evaluator.plan.resources.some(({ action }) => action === 'create' || action === 'read');
  return hasNewResources ? undefined : { inferred: true };
}
