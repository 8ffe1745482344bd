import type { Json, Path } from '../../../base/json';
import type { Resource } from '../../plan/plan';
import type { Range } from '../../../hcl/syntax';
import { provenanceOf, readsOf, type Read } from './reads';
import { plannedValue } from '../resolve';
import type { Value } from '../value';

/** A named value that a trace passes through: an attribute, a local, or a module's input or output. */
export interface TraceStep {
  readonly address: string;
  readonly range: Range | undefined;
  /** The plan does not record this step, so it was inferred from the state or from values. */
  readonly inferred: boolean;
}

/** The fields that every origin has. An origin is not `certain` if an instance on the way to it was inferred. */
interface OriginBase extends Pick<Read, 'certain' | 'nonsensitive' | 'use'> {
  /** The route from the reader to this origin. */
  readonly read?: Read | undefined;
}

/** A resource's attribute. The path is empty if the whole resource is read, or if plan JSON omits the rest. */
export interface AttributeOrigin extends OriginBase {
  readonly kind: 'attribute';
  readonly resource: Resource;
  readonly path: Path;
}

/** A root variable, or a module's sensitive variable or output. The origins of its value are listed separately. */
interface VariableOrigin extends OriginBase {
  readonly kind: 'variable';
  /** Such as `var.password`, `module.db.var.password` or `module.db.output.password`. */
  readonly address: string;
  readonly sensitive: boolean;
  /** The part of the value that is read, where the plan holds it. */
  readonly value: Json | undefined;
}

/** A call such as `sensitive()` or `timestamp()`, which only the source shows. */
interface CallOrigin extends OriginBase {
  readonly kind: 'call';
  readonly name: string;
  readonly range: Range | undefined;
}

/** A local or dynamic block that the plan omits. What it may read is listed separately, as not `certain`. */
interface UntracedOrigin extends OriginBase {
  readonly kind: 'untraced';
  readonly address: string;
}

export type Origin = AttributeOrigin | VariableOrigin | CallOrigin | UntracedOrigin;

/** Makes an origin for an attribute that was not reached by following an expression. */
export function attributeOrigin(resource: Resource, path: Path, certain = true): AttributeOrigin {
  return { kind: 'attribute', resource, path, certain, nonsensitive: false, use: 'flows' };
}

/** The origin that a read leads to. A literal has none. */
export function originOf(read: Read): Origin | undefined {
  const { value, nonsensitive, use } = read;
  if (value.kind === 'known') return undefined;
  const certain = read.certain && !provenanceOf(read).some(step => step.kind === 'inference');
  const common = { certain, nonsensitive, use, read };
  if (value.kind === 'attribute') return { kind: 'attribute', resource: value.resource, path: value.path, ...common };
  if (value.kind === 'untraced') return { kind: 'untraced', address: value.address, ...common };
  const { step } = value;
  if (step.kind === 'call') return { ...step, ...common };
  if (step.kind !== 'variable' && step.kind !== 'output') return undefined;
  return {
    kind: 'variable',
    address: step.address,
    sensitive: step.sensitive,
    value: plannedOrAssumedValue(value),
    ...common,
  };
}

/** A variable's value. Without source, an input that reads just one variable or constant is taken to equal it. */
export function plannedOrAssumedValue(value: Value): Json | undefined {
  const json = plannedValue(value);
  if (json !== undefined) return json;
  const [onlyRead, ...others] = readsOf(value).filter(read => read.value.kind !== 'via');
  return onlyRead?.value.kind === 'known' && others.length === 0 && !onlyRead.exact ? onlyRead.value.json : undefined;
}
