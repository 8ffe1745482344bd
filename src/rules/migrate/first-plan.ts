// The first plan on provider 3 updates every release. This rule finds the resources that such an update would still
// replace after all of `migrate`'s rewrites.
import type { Analysis } from '../../analysis/analysis';
import { TRIGGER_ARGUMENTS } from '../../analysis/replacement/argument-change';
import { awaitedBy } from '../../analysis/replacement/late-read';
import { RELEASE_IDENTITY, unstableFieldAt } from '../../analysis/replacement/release-fields';
import { containsRange } from '../../analysis/replacement/rewrite/edits';
import { passesTryAsWholeRelease } from '../../analysis/replacement/try-unknown';
import type { Path } from '../../base/json';
import { say, type Shown } from '../../disclosure/shown';
import { referencesIn, staticSteps } from '../../hcl/references';
import type { Body, Expression } from '../../hcl/syntax';
import { triggersOf } from '../../terraform/eval/blocks/argument';
import type { AttributeOrigin } from '../../terraform/eval/provenance/origin';
import { referencesOf } from '../../terraform/eval/provenance/reads';
import { MISSING } from '../../terraform/eval/value';
import { isRelease, type Resource } from '../../terraform/plan/plan';
import type { Rule, RuleResult } from '../rule';
import { migrationMeta, question, remark } from './results';
import { isProvider2Release, stableRewrites } from './stable-reference';

/** The arguments that force a replacement in nearly every resource that has them. */
const FORCING_ARGUMENTS: readonly Path[] = [
  ...RELEASE_IDENTITY.flatMap(name => [[name], ['metadata', 0, name]]),
  ...TRIGGER_ARGUMENTS.map(name => [name]),
];

export const firstPlan: Rule = {
  meta: migrationMeta('first-plan', 'The first plan on provider 3 would replace a resource'),
  *check(analysis) {
    const { plan } = analysis;
    if (!plan.resources.some(resource => isRelease(resource) && isProvider2Release(analysis, resource))) return;
    for (const resource of plan.resources) {
      yield* firedTriggers(analysis, resource);
      if (resource.mode === 'managed') yield* unknownForcingArguments(analysis, resource);
    }
  },
};

function* firedTriggers(analysis: Analysis, resource: Resource): Iterable<RuleResult> {
  const scoped = analysis.evaluator.scopedBlock(resource);
  for (const { expression, scope } of scoped ? triggersOf(scoped) : []) {
    const { range } = expression;
    const [type, name] = staticSteps(expression) ?? [];
    const selectors = expression.kind === 'traversal' ? expression.selectors.slice(1) : [];
    // `.name` selects an attribute, while `["name"]` and `.0` select an instance.
    const attribute = selectors
      .filter(selector => selector.kind === 'key')
      .find(({ key, bracketed }) => typeof key === 'string' && !bracketed);
    const fires = !attribute || attribute.key === 'metadata';
    const isUpdated =
      type === 'helm_release' &&
      scope.module.instances(`${type}.${name}`).some(release => isProvider2Release(analysis, release));
    if (!isUpdated || !fires || stableRewrites(analysis).some(rewrite => rewrite.range === range)) continue;
    yield isRelease(resource)
      ? question(
          scope.module,
          range,
          say`This trigger fires in the first plan, which would uninstall the release and install it again.`,
          say`Take it out until the first apply is done, or name an argument such as version or values.`,
        )
      : remark(scope.module, range, say`This trigger fires, so the resource is replaced.`);
  }
}

function* unknownForcingArguments(analysis: Analysis, resource: Resource): Iterable<RuleResult> {
  const { evaluator, gate } = analysis;
  const module = evaluator.scopedBlock(resource)?.scope.module;
  for (const path of FORCING_ARGUMENTS) {
    const range = evaluator.expression(resource, path)?.range;
    const cause = range && unknownCause(analysis, resource, path, new Set());
    if (!cause || !module) continue;
    const reason = say`its ${gate.path(path.slice(-1))} is not known, since it comes from ${cause}.`;
    yield isRelease(resource)
      ? question(
          module,
          range,
          say`The first plan would uninstall this release and install it again: ${reason}`,
          say`Take it from a release's name or namespace argument, through a new output if need be, or write the value itself.`,
        )
      : remark(module, range, say`The first plan will likely replace this resource: ${reason}`);
  }
}

/** Names what makes an argument unknown in the first plan, following it through other resources. */
function unknownCause(analysis: Analysis, reader: Resource, path: Path, seen: Set<string>): Shown | undefined {
  const { evaluator, gate } = analysis;
  for (const origin of evaluator.origins(reader, path)) {
    if (origin.kind !== 'attribute') continue;
    const { resource } = origin;
    const address = gate.address(resource.address);
    if (isRelease(resource) && isProvider2Release(analysis, resource)) {
      if (origin.read && passesTryAsWholeRelease(origin.read)) return say`the whole of ${address}, through try()`;
      if (origin.path.length > 0 && unstableFieldAt(resource, origin.path) && !isRewritten(analysis, origin)) {
        return origin.path[0] === 'id' ? say`the id of ${address}` : say`the metadata of ${address}`;
      }
      continue;
    }
    const key = JSON.stringify([resource.address, origin.path]);
    if (seen.has(key) || origin.path.length === 0) continue;
    seen.add(key);
    const isComputed = evaluator.value(resource, origin.path) === MISSING;
    if (resource.mode === 'data' && isComputed && waitsForRelease(analysis, resource)) {
      return say`${address}, which is read only after a release is updated`;
    }
    for (const path of isComputed ? inputsOfComputed(resource, origin.path) : [origin.path]) {
      const cause = unknownCause(analysis, resource, path, seen);
      if (cause) return cause;
    }
  }
  return undefined;
}

/**
 * The arguments that make a computed attribute unknown if they are. For a data source's results and a `terraform_data`'s
 * `output`, that is any argument. For other attributes, it is those that replace the resource.
 */
function inputsOfComputed({ mode, type }: Resource, [attribute]: Path): readonly Path[] {
  return mode === 'data' || (type === 'terraform_data' && attribute === 'output') ? [[]] : FORCING_ARGUMENTS;
}

function isRewritten(analysis: Analysis, { resource, path, read }: AttributeOrigin): boolean {
  const references = read ? referencesOf(read) : [];
  return stableRewrites(analysis).some(
    ({ range, base, field, releases }) =>
      references.some(({ expression }) => containsRange(range, expression.range)) ||
      (isLoopVariable(base) && field === unstableFieldAt(resource, path) && releases.includes(resource)),
  );
}

/** A trace has no step for reading the variable of a `for`, so its rewrite is matched by field and release instead. */
function isLoopVariable(expression: Expression): boolean {
  return !['helm_release', 'module', 'local', 'var', 'each'].includes(String(staticSteps(expression)?.[0]));
}

/** Whether a data source refers to a release, or waits for one by its own or an enclosing module's `depends_on`. */
function waitsForRelease({ evaluator }: Analysis, dataSource: Resource): boolean {
  const body = evaluator.scopedBlock(dataSource)?.body;
  const awaited = awaitedBy(evaluator, dataSource);
  return (
    (body !== undefined && namesRelease(body)) || (awaited?.dependsOn !== undefined && isRelease(awaited.resource))
  );
}

function namesRelease({ attributes, blocks }: Body): boolean {
  return (
    [...attributes.values()].some(value => referencesIn(value).some(([root]) => root === 'helm_release')) ||
    blocks.some(namesRelease)
  );
}
