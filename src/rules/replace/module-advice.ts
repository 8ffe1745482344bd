// Advice where a release's field comes out of a module, and the reference inside it cannot simply be rewritten.
import type { Analysis } from '../../analysis/analysis';
import { ArgumentText } from '../../analysis/replacement/argument-text';
import { unstableFieldAt, type StableArgument } from '../../analysis/replacement/release-fields';
import type { UnstableRead } from '../../analysis/replacement/unstable-reads';
import { valueAt } from '../../base/json';
import { quoteShown, say, word, type Shown } from '../../disclosure/shown';
import type { Edit } from '../../hcl/edit/edit';
import type { Range } from '../../hcl/syntax';
import type { ModuleInstance } from '../../terraform/eval/modules';
import { outputValue } from '../../terraform/eval/evaluate';
import {
  provenanceOf,
  readsAttribute,
  readsOf,
  referencesOf,
  type AttributeRead,
} from '../../terraform/eval/provenance/reads';
import { staticSteps } from '../../hcl/references';
import { alternativesOf, unwrap, type ReferenceStep, type Value } from '../../terraform/eval/value';
import { referenceText } from '../../terraform/infer/configuration';
import { formatKey, toAddress, withoutKeys } from '../../terraform/plan/address';
import { blockAddress, type Resource } from '../../terraform/plan/plan';
import type { RuleResult } from '../rule';

/** A sentence of advice in its grammatical parts, so that advice with the same verb can be merged: "use A and B". */
export interface ReferenceAdvice {
  readonly context?: Shown;
  readonly verb: Shown;
  readonly object: Shown;
  readonly ending?: Shown;
  readonly suggestion?: RuleResult['suggestion'];
  readonly range?: Range | undefined;
  /** `tfhelm fix` leaves nothing for a person to do here. */
  readonly needsNoManualFix?: boolean;
  /** The edits to make. If absent, every selection in the argument that is safe to edit is rewritten. */
  readonly edits?: Edit[];
}

/** The output through which the user's own code gets the field. */
interface OutputRead {
  readonly module: ModuleInstance;
  readonly name: string;
  readonly reference: ReferenceStep;
}

/** Advice for the caller of the release's module, if that module is downloaded or exports all of `metadata`. */
export function adviceForCaller(
  unstableRead: UnstableRead,
  argument: StableArgument,
  analysis: Analysis,
): ReferenceAdvice | undefined {
  const { evaluator, gate } = analysis;
  const { candidate, reader, argument: path } = unstableRead;
  const { resource } = candidate;
  const releaseModule = evaluator.modules.instance(resource.moduleAddress);
  if (!releaseModule?.call) return undefined;
  const { downloaded } = releaseModule.definition;
  // A read that was inferred from the state has no references, but the argument's own reads may have some.
  const argumentReads = reader && candidate.read.inferredFromState ? readsOf(evaluator.value(reader, path)) : [];
  const read = argumentReads.filter(readsAttribute).find(({ value }) => value.resource === resource) ?? candidate.read;
  const output = outputReadOf(read);
  if (!downloaded && !(output && exportsMetadata(output))) return undefined;

  const call = gate.address(
    toAddress(withoutKeys(output?.module.address ?? outermostDownloaded(releaseModule).address)),
  );
  const addressInModule = gate.address(toAddress(`${blockAddress(resource)}${formatKey(resource.key)}.${argument}`));
  const context = downloaded ? say`${call} is a downloaded module, so ` : say`${call} exports all of metadata, so `;
  if (!output && reader && evaluator.modules.instance(reader.moduleAddress)?.definition.downloaded) {
    return { context, verb: say`point its source at a copy that reads`, object: addressInModule };
  }

  const ownReferences = referencesOf(read).filter(({ module }) => !module.definition.downloaded);
  const fieldReference = ownReferences.find(({ expression }) => staticSteps(expression)?.at(-1) === candidate.field);
  const outputReference = ownReferences.find(
    ({ expression }) => output && staticSteps(expression)?.includes(output.name, 2),
  );
  const range = (fieldReference ?? outputReference ?? output?.reference)?.expression.range;
  const isUnchanged = output !== undefined && givesFieldUnchanged(read, unstableRead);
  const stableOutput = output && isUnchanged ? outputThatGives(output.module, resource, argument) : undefined;
  if (output && stableOutput) {
    const writtenReference = referenceText(output.reference.expression);
    const instance = /^module\.[^.[]+(\[.*?\](?=\.))?/s.exec(writtenReference)?.[0] ?? '';
    const [from, to] = [toAddress(writtenReference), toAddress(`${instance}.${stableOutput}`)];
    const isOneReference = fieldReference === output.reference || writtenReference === `${instance}.${output.name}`;
    return isOneReference && to === `${instance}.${stableOutput}`
      ? {
          verb: say`use`,
          object: say`${gate.address(to)} instead of ${gate.address(from)}`,
          suggestion: { from, to },
          range,
        }
      : {
          verb: say`read`,
          object: say`the output ${gate.name(stableOutput)} of ${call}`,
          ending: say` instead`,
          range,
        };
  }
  if (!downloaded) {
    // The advice uses `one()`, because another caller may set the release's `count` to 0.
    const isOptional = resource.key === 0 && releaseModule.instances(blockAddress(resource)).length === 1;
    const object = isOptional
      ? say`one(${gate.address(toAddress(`${blockAddress(resource)}[*].${argument}`))})`
      : addressInModule;
    return { context, verb: say`give it an output for`, object, ending: say`, and read that`, range };
  }

  const value =
    output && isUnchanged && readsOneInstance(output, fieldReference) && substituteFor(resource, argument, analysis);
  if (output && value) {
    const reference = gate.address(toAddress(`${output.module.address}.${output.name}`));
    return {
      context,
      verb: say`write`,
      object: say`[${value}, ${reference}][0] for the ${word(argument)}`,
      ending: say`, which stays known and keeps the order`,
      range,
    };
  }
  return {
    context,
    verb: say`take`,
    object: say`the ${word(argument)}`,
    ending: say` from the inputs that you give it, and add depends_on = [${call}] to the resources that need the release`,
    range,
  };
}

/** What to write for a release's argument: the root variable or local that sets it, or else its quoted value. */
function substituteFor(release: Resource, argument: StableArgument, { evaluator, gate }: Analysis): Shown | undefined {
  const argumentValue = evaluator.value(release, [argument]);
  const [read] =
    unwrap(argumentValue).kind === 'known' ? readsOf(argumentValue).filter(({ value }) => value.kind === 'known') : [];
  const input = (read ? referencesOf(read) : []).findLast(({ module, target }) => !module.call && target !== undefined);
  const text = input && referenceText(input.expression);
  if (text && toAddress(text) === text) return gate.address(toAddress(text));
  // A chart or a version is never suggested as a literal, which would go stale at the next upgrade.
  const value =
    argument === 'name' || argument === 'namespace' ? gate.attribute(release, 'after', [argument]) : undefined;
  return value && quoteShown(value);
}

/** On the route from the release to the reader, the first output that the user's own code reads. */
function outputReadOf(read: AttributeRead): OutputRead | undefined {
  let output: Omit<OutputRead, 'reference'> | undefined;
  for (const step of provenanceOf(read)) {
    if (step.kind === 'output') output = step;
    if (output && step.kind === 'reference' && !step.module.definition.downloaded) {
      return { ...output, reference: step };
    }
  }
  return undefined;
}

/** Whether every output on the route passes the field on as it is, and does not build other text from it. */
function givesFieldUnchanged(read: AttributeRead, { candidate, reader, argument }: UnstableRead): boolean {
  const readsField = (value: Value): boolean =>
    readsOf(value)
      .filter(readsAttribute)
      .some(({ value: { resource, path } }) => unstableFieldAt(resource, path) === candidate.field);
  // Without source an output's expression is not known, so the reader's old value has to confirm it.
  const isConfirmed = !reader || new ArgumentText(valueAt(reader.before, argument)).equals(candidate.old);
  const mayChangeIt = (output: Value): boolean =>
    alternativesOf(output, Infinity).some(
      ({ value }) => (value.kind === 'derived' || (value.kind === 'opaque' && !isConfirmed)) && readsField(value),
    );
  return !provenanceOf(read).some(step => step.kind === 'output' && mayChangeIt(outputValue(step.module, step.name)));
}

function outermostDownloaded(module: ModuleInstance): ModuleInstance {
  return module.call?.parent.definition.downloaded ? outermostDownloaded(module.call.parent) : module;
}

function exportsMetadata({ module, name }: OutputRead): boolean {
  return readsOf(outputValue(module, name))
    .filter(readsAttribute)
    .some(({ value }) => unstableFieldAt(value.resource, value.path) === 'several');
}

/** The name of an output that gives the release's argument and nothing else. */
function outputThatGives(module: ModuleInstance, release: Resource, argument: StableArgument): string | undefined {
  return module.definition.names('output').find(name => {
    const value = outputValue(module, name);
    const [onlyRead, ...others] = readsOf(value).filter(read => read.value.kind !== 'via');
    if (!onlyRead || others.length > 0 || !readsAttribute(onlyRead)) return false;
    if (onlyRead.value.resource !== release || onlyRead.value.path.join() !== argument) return false;
    // Without source the expression is not known, so the output's name has to confirm it.
    const { kind } = unwrap(value);
    return kind === 'attribute' || (kind === 'opaque' && name.endsWith(argument));
  });
}

/** Whether the reference reads just one instance of the module. A fixed value would be wrong for the others. */
function readsOneInstance({ module, reference }: OutputRead, fieldReference: ReferenceStep | undefined): boolean {
  const key = module.call?.key;
  const isInRootModule = !reference.module.call && !fieldReference?.module.call;
  return isInRootModule && (key === undefined || staticSteps(reference.expression)?.[2] === key);
}
