import type { Json, JsonObject, Path, Step } from '../../base/json';
import type { Resource } from '../plan/plan';

/** A list's or a map's keys. */
export interface Shape {
  readonly list: boolean;
  /** The list is a set, so a loop over it uses each element as its own key. */
  readonly set?: boolean;
  readonly keys: readonly Step[];
}

/** The evaluator knows no provider and has no YAML parser of its own, so its caller supplies both. */
export interface EvaluatorOptions {
  /** The keys of an attribute whose shape the provider fixes, even while its value is unknown. */
  readonly fixedShape: (resource: Resource, path: Path) => Shape | undefined;
  readonly parseYaml: (text: string) => Json | undefined;
  /** Also evaluates code that is switched off: both branches of every condition, and blocks that have no instance. */
  readonly ignoresConditions?: boolean | undefined;
  /** Whether the stand-in plan leaves out a module's resources and outputs. Other modules can still read them. */
  readonly leavesOut?: ((address: string) => boolean) | undefined;
}

/** What a provider adds to a resource's arguments. A plan has this already, and a stand-in needs it from the caller. */
export interface ResourceSchema {
  /** The arguments that have a value when they are left out. */
  readonly defaults: JsonObject;
  /** The attributes that are unknown until the apply, unless they are set. */
  readonly computed: readonly string[];
  /** The paths of the sensitive attributes, without list indexes. */
  readonly sensitive: readonly (readonly string[])[];
}
