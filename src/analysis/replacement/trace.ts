import type { Path } from '../../base/json';
import { formatPath, toAddress, type Address } from '../../terraform/plan/address';
import type { Resource } from '../../terraform/plan/plan';
import type { Range } from '../../hcl/syntax';
import type { TraceStep } from '../../terraform/eval/provenance/origin';
import { provenanceOf } from '../../terraform/eval/provenance/reads';
import type { PropagationStep } from './verdict';
import type { CandidateRead } from './candidate-reads';

/** Each resource of a chain has its own trace, so without a limit a report would grow quadratically. */
const MAX_RESOURCES = 20;

export function attributeAddress({ address }: Resource, path: Path): Address {
  // `_` stands for the address, which `formatPath` would quote as a key.
  return path.length > 0 ? toAddress(formatPath(['_', ...path]).replace('_', () => address)) : address;
}

/** The steps from the attribute that is read to its reader. A step's range is where it refers to the step before it. */
export function traceOfRead(candidate: CandidateRead, reader: string): TraceStep[] {
  const { read } = candidate;
  const steps = provenanceOf(read);
  let isNextStepInferred = !read.exact && (!candidate.certain || steps.some(step => step.kind === 'inference'));
  let range: Range | undefined;
  const trace: TraceStep[] = [
    { address: attributeAddress(candidate.resource, candidate.path), range, inferred: false },
  ];
  const addStep = (address: string): void => {
    trace.push({ address, range, inferred: isNextStepInferred });
    isNextStepInferred = false;
  };
  for (const step of steps) {
    if (step.kind === 'output') addStep(step.address);
    if (step.kind !== 'reference') continue;
    if (step.target !== undefined) addStep(step.target);
    range = step.expression.range;
  }
  if (trace.at(-1)?.address !== reader) addStep(reader);
  return trace;
}

/** The trace from the cause to the argument that forces the replacement. */
export function traceOf(last: PropagationStep): TraceStep[] {
  const chain: PropagationStep[] = [];
  for (let step: PropagationStep | undefined = last; step && chain.length < MAX_RESOURCES; step = step.earlier) {
    chain.unshift(step);
  }
  const trace = chain
    .flatMap(({ candidate, reader, path }) => {
      const address = attributeAddress(reader, path);
      return candidate ? traceOfRead(candidate, address) : [{ address, range: undefined, inferred: false }];
    })
    .filter((entry, position, all) => entry.address !== all[position - 1]?.address);
  const { cause } = last;
  const startsAtCause = !cause || chain[0]?.candidate?.resource === cause;
  return startsAtCause ? trace : [{ address: cause.address, range: undefined, inferred: false }, ...trace];
}
