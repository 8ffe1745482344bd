// What to write in place of a reference to a release's `metadata` or `id`, in words and as edits.
import type { Analysis } from '../../analysis/analysis';
import { testsRelease } from '../../analysis/replacement/candidate-reads';
import { awaitedBy } from '../../analysis/replacement/late-read';
import { argumentEqualTo, staysKnownOnUpdate, type StableArgument } from '../../analysis/replacement/release-fields';
import { containsRange, editsOf, isSafeToEdit, markedIfValueDependent } from '../../analysis/replacement/rewrite/edits';
import {
  selectionsInArgument,
  selectionsInOutput,
  type ReleaseSelection,
} from '../../analysis/replacement/rewrite/find-selections';
import { editsThroughLocals } from '../../analysis/replacement/rewrite/through-locals';
import { attributeAddress } from '../../analysis/replacement/trace';
import { referenceInTry } from '../../analysis/replacement/try-unknown';
import type { UnstableRead } from '../../analysis/replacement/unstable-reads';
import { groupBy, perObject } from '../../base/collections';
import { joinShown, say, word, type Shown } from '../../disclosure/shown';
import type { Edit } from '../../hcl/edit/edit';
import { provenanceOf, referencesOf, type AttributeRead } from '../../terraform/eval/provenance/reads';
import { staticSteps } from '../../hcl/references';
import type { ReferenceStep } from '../../terraform/eval/value';
import { referenceText } from '../../terraform/infer/configuration';
import { formatKey, formatPath, toAddress } from '../../terraform/plan/address';
import { hasMark } from '../../terraform/plan/marks';
import { blockAddress, type Plan } from '../../terraform/plan/plan';
import type { RuleResult } from '../rule';
import { adviceForCaller, type ReferenceAdvice } from './module-advice';

const KEEPS_ORDER = say`; the order of the apply stays the same`;
const EARLY_READ_NOTE = say`it is then read while planning, so in a new environment install the release first`;
const THROUGH_LOCAL = say` through a local, or the data source is still read late; ${EARLY_READ_NOTE}`;

/**
 * The advice for the reads that a finding names. `coveredReads` are further reads that get no finding of their own,
 * so their edits are included here.
 */
export function adviceFor(
  reads: readonly UnstableRead[],
  analysis: Analysis,
  coveredReads: readonly UnstableRead[] = [],
): Pick<RuleResult, 'fix' | 'suggestion' | 'range' | 'edits' | 'unfixed'> {
  const namedAdvice = reads.map(read => ({ read, advice: adviceForRead(read, analysis) }));
  const { suggestion, range } = namedAdvice[0]?.advice ?? {};
  const coveredAdvice = (analysis.source ? coveredReads : []).map(read => ({
    read,
    advice: adviceForRead(read, analysis),
  }));
  // An argument stays unknown until each of its unstable references is replaced, so the sentence names them all.
  const coveredInSameArgument = coveredAdvice.filter(({ read }) => reads.some(named => isSameArgument(named, read)));
  const wording = {
    fix: sentenceOf([...namedAdvice, ...coveredInSameArgument].map(({ advice }) => advice)),
    ...(suggestion && { suggestion }),
    ...(range && { range }),
  };
  if (!analysis.source) return wording;

  const allAdvice = [...namedAdvice, ...coveredAdvice];
  const unfixed = allAdvice.flatMap(({ read, advice }) =>
    advice.needsNoManualFix || !isInSource(read.candidate.read) ? [] : advice,
  );
  const notes = [...groupBy(unfixed, advice => advice.range)].map(([noteRange, advice]) => ({
    range: noteRange,
    fix: sentenceOf(advice),
  }));
  const earlyRead = allAdvice.find(({ advice }) => advice.needsNoManualFix && advice.ending === THROUGH_LOCAL);
  if (earlyRead) {
    notes.push({ range: earlyRead.advice.range, fix: say`the data source gets a local; ${EARLY_READ_NOTE}` });
  }
  const edits = allAdvice.map(
    ({ read, advice }) => advice.edits ?? editsWithLocals(read, analysis) ?? safeEdits(selectionsOf(read, analysis)),
  );
  return { ...wording, edits: [...new Set(edits)].flat(), unfixed: notes };
}

/** `named` may have the plan's path, with indexes and keys, while `covered` has only block and argument names. */
function isSameArgument(named: UnstableRead, covered: UnstableRead): boolean {
  const names = named.argument.filter(step => typeof step === 'string');
  return named.reader === covered.reader && covered.argument.every((name, position) => name === names[position]);
}

/** Joins the advice for several references into one sentence, without repeating the words that they share. */
function sentenceOf(advice: readonly ReferenceAdvice[]): Shown {
  const clauses = (group: readonly ReferenceAdvice[]): Shown[] =>
    [...groupBy(group, ({ verb, ending }) => `${verb} ${ending ?? ''}`).values()].flatMap(([first, ...others]) => {
      if (!first) return [];
      const objects = [...new Set([first, ...others].map(({ object }) => object))];
      return say`${first.verb} ${joinShown(objects, ' and ')}${first.ending ?? say``}`;
    });
  const parts = [...groupBy(advice, ({ context }) => context)].map(
    ([context, group]) => say`${context ?? say``}${joinShown(clauses(group), '; ')}`,
  );
  return joinShown(parts, '; ');
}

function selectionsOf({ reader, output, argument }: UnstableRead, { evaluator, source }: Analysis): ReleaseSelection[] {
  if (source && reader) return selectionsInArgument(evaluator, reader, argument);
  return source && output ? selectionsInOutput(output.module, output.name) : [];
}

const safeEdits = perObject((selections: ReleaseSelection[]): Edit[] =>
  selections.filter(isSafeToEdit).flatMap(selection => markedIfValueDependent(editsOf(selection), [selection])),
);

/**
 * Whether a data source should read the release through a local. A direct reference postpones the read until the apply,
 * which is needed only if this plan installs the release.
 */
function needsLocal({ reader, candidate }: UnstableRead, plan: Plan): boolean {
  return reader?.mode === 'data' && (plan.standIn === true || candidate.resource.action !== 'create');
}

/** The end of the advice for a data source that `depends_on` would still postpone once its reference is replaced. */
function adviceOnDependsOn(read: UnstableRead, { evaluator, gate, plan }: Analysis): Shown | undefined {
  const dependsOn = read.reader && needsLocal(read, plan) ? awaitedBy(evaluator, read.reader)?.dependsOn : undefined;
  return (
    dependsOn &&
    say` through a local, and take ${gate.address(dependsOn.entry)} out of the depends_on of ${gate.address(dependsOn.block)}, or the data source is still read late; ${EARLY_READ_NOTE}`
  );
}

/** `undefined` where the read needs no local. */
function editsWithLocals(read: UnstableRead, { evaluator, plan }: Analysis): Edit[] | undefined {
  const data = needsLocal(read, plan) ? read.reader : undefined;
  const source = data && evaluator.modules.instance(data.moduleAddress)?.definition.source();
  const block = data && source?.resource(blockAddress(data));
  if (!data || !source || !block || source.downloaded) return undefined;
  // Any direct reference that stays in the block would still postpone the read, so all arguments are fixed together.
  const selections = selectionsInArgument(evaluator, data, []).filter(isSafeToEdit);
  const edits = selections.length > 0 ? editsThroughLocals(block, source, selections) : undefined;
  return edits && markedIfValueDependent(edits, selections);
}

/** Whether the source still has the read's references. It may differ from the plan, as after a first `fix`. */
function isInSource(read: AttributeRead): boolean {
  return referencesOf(read).every(({ expression, module }) => expression.range ?? module.definition.downloaded);
}

function adviceForRead(unstableRead: UnstableRead, analysis: Analysis): ReferenceAdvice {
  const { gate } = analysis;
  const { read, resource, field, path } = unstableRead.candidate;
  const references = referencesOf(read);
  const ownReferences = references.filter(({ module }) => !module.definition.downloaded);
  if (testsRelease(unstableRead.candidate)) {
    return {
      context: say`a test of an unknown value is unknown too; `,
      verb: say`test`,
      object: say`the release's name`,
      ending: say` instead, which is known while planning`,
      range: ownReferences[0]?.expression.range,
    };
  }
  if (!field) return adviceForTerraformData(unstableRead, analysis);
  const release = gate.address(resource.address);
  const argument = argumentEqualTo(resource, field);
  if (!argument && !read.exact && analysis.source) {
    return {
      context: say`all that is made from ${gate.path(path)} is unknown with it, so `,
      verb: say`take`,
      object: say`the part that this needs`,
      ending: say` from an argument, a variable or a local`,
      range: ownReferences[0]?.expression.range,
    };
  }
  if (!argument) {
    return {
      context: say`no argument of ${release} is sure to hold the same value, so `,
      verb: say`take`,
      object: gate.path(path),
      ending: say` from a variable or a local`,
      range: ownReferences[0]?.expression.range,
    };
  }
  const tryReference = read.throughTry ? referenceInTry(read) : undefined;
  if (tryReference && ownReferences[0] && ownReferences[0] === references[0]) {
    return {
      context: say`try() is unknown here whenever the release's metadata is: `,
      verb: say`read`,
      object: say`the ${word(argument)} of ${release}`,
      ending: say` outside try()`,
      range: tryReference.expression.range,
    };
  }

  const matching = selectionsOf(unstableRead, analysis).filter(
    ({ field: selected, releases, range }) =>
      selected === field && releases.includes(resource) && !range.file.downloaded,
  );
  const selection =
    matching.find(({ range }) => references.some(({ expression }) => containsRange(range, expression.range))) ??
    matching.find(({ isInLoop }) => isInLoop);
  if (selection) {
    const { range } = selection;
    const to = { range, edits: editsOf(selection) };
    const dependsOnEnding = adviceOnDependsOn(unstableRead, analysis);
    return {
      ...(selection.isModuleInput && { context: say`if every caller of the module passes a whole release, ` }),
      verb: say`use`,
      object: gate.code(to),
      ending: dependsOnEnding ?? (editsWithLocals(unstableRead, analysis) ? THROUGH_LOCAL : KEEPS_ORDER),
      suggestion: { from: { range }, to },
      range,
      needsNoManualFix: !dependsOnEnding && (isSafeToEdit(selection) || staysKnownOnUpdate(resource, field)),
    };
  }

  const callerAdvice = (): ReferenceAdvice | undefined => adviceForCaller(unstableRead, argument, analysis);
  const isFromTerragrunt =
    ownReferences.length > 0 && ownReferences.every(({ expression }) => expression.range?.file.downloaded);
  const isDownloaded = analysis.evaluator.modules.instance(resource.moduleAddress)?.definition.downloaded === true;
  return (
    (isDownloaded || read.inferredFromState ? callerAdvice() : undefined) ??
    adviceFromPlan(unstableRead, argument, analysis) ??
    callerAdvice() ?? {
      ...(isFromTerragrunt && { context: say`Terragrunt fetched or generated the file with this reference, so ` }),
      verb: isFromTerragrunt ? say`change it at its origin to read` : say`rewrite this so that it reads`,
      object: say`the ${word(argument)} of ${release}`,
      ending: say`, and nothing from metadata`,
      range: (ownReferences.find(reference => positionOfField(reference) >= 0) ?? ownReferences[0])?.expression.range,
    }
  );
}

/** Any change to a `terraform_data` makes its whole `output` unknown, while `input` holds the same and stays known. */
function adviceForTerraformData(
  { candidate: { read, resource, path } }: UnstableRead,
  { gate }: Analysis,
): ReferenceAdvice {
  const expression = referencesOf(read)[0]?.expression;
  const selectors = expression?.kind === 'traversal' ? expression.selectors.slice(1) : [];
  const range = selectors.find(selector => selector.kind === 'key' && selector.key === 'output')?.range;
  // `output` may lack the sensitive marks that `input` has, and a root module's output must not gain one.
  const needsNoManualFix = range?.file.downloaded === false && !hasMark(resource.afterSensitive, ['input']);
  return {
    context: say`${gate.address(resource.address)} also changes for a reason of its own, so `,
    verb: say`read`,
    object: gate.address(attributeAddress(resource, path.with(0, 'input'))),
    ending: say` and not its output`,
    range: expression?.range,
    needsNoManualFix,
    edits: needsNoManualFix ? [{ range, replacement: '.input', dependsOnValues: true }] : [],
  };
}

/** The index of `metadata` or `id` among a reference's steps, or -1. A module's output of that name does not count. */
function positionOfField({ expression }: ReferenceStep): number {
  const steps = staticSteps(expression) ?? [];
  const isKeyed =
    expression.kind === 'traversal' && expression.selectors[1]?.kind === 'key' && expression.selectors[1].bracketed;
  // Skips `module.CALL[KEY].OUTPUT`, `module.CALL.OUTPUT` or `TYPE.NAME`.
  const first = steps[0] === 'module' ? (isKeyed ? 4 : 3) : 2;
  return steps.findIndex((step, position) => position >= first && (step === 'metadata' || step === 'id'));
}

/** Advice from the references that plan JSON lists. `undefined` with source, or if the field is selected elsewhere. */
function adviceFromPlan(
  unstableRead: UnstableRead,
  argument: StableArgument,
  analysis: Analysis,
): ReferenceAdvice | undefined {
  const { gate, plan } = analysis;
  const { read, resource, path, field } = unstableRead.candidate;
  const references = referencesOf(read);
  const fieldReference = references.find(reference => positionOfField(reference) >= 0);
  const laterSelection =
    fieldReference &&
    references
      .slice(references.indexOf(fieldReference))
      .find(({ expression }) => staticSteps(expression)?.at(-1) === field);
  if ((fieldReference ?? references[0])?.expression.range || (laterSelection && laterSelection !== fieldReference)) {
    return undefined;
  }

  const [inner, outer] = provenanceOf(read);
  const index =
    inner?.kind === 'reference' && outer?.kind === 'inference'
      ? `[${referenceText(outer.index)}]`
      : formatKey(resource.key);
  const base = fieldReference
    ? referenceText(fieldReference.expression, positionOfField(fieldReference))
    : blockAddress(resource) + index;
  const to = toAddress(`${base}.${argument}`);
  const module = fieldReference?.module.address ?? resource.moduleAddress;
  const isInOtherModule = module !== '' && module !== unstableRead.reader?.moduleAddress;
  const isInDataBlock = needsLocal(unstableRead, plan) && references.length === 1 && base.startsWith('helm_release.');
  return {
    verb: say`use`,
    object: isInOtherModule ? say`${gate.address(to)} in ${gate.address(toAddress(module))}` : gate.address(to),
    ending: adviceOnDependsOn(unstableRead, analysis) ?? (isInDataBlock ? THROUGH_LOCAL : KEEPS_ORDER),
    suggestion: { from: toAddress(`${base}.${formatPath(path)}`), to },
  };
}
