import type { Step } from '../../base/json';
import type { Body } from '../../hcl/syntax';
import type { ModuleInstance } from './modules';
import type { Value } from './value';

/** What names mean at one place of the configuration. */
export interface Scope {
  readonly module: ModuleInstance;
  /** The block whose `each` and `count` apply, and the key of its instance. */
  readonly repetition?: { readonly body: Body; readonly key: Step | undefined };
  /** The expression is in a template file, where the only names are the variables that the call passes. */
  readonly inTemplate?: boolean;
  /** The innermost name that `for`, `dynamic` or a template's variables bind. */
  readonly binding?: Binding | undefined;
}

interface Binding {
  readonly name: string;
  readonly value: Value;
  readonly outer: Binding | undefined;
}

export function bind(scope: Scope, name: string | undefined, value: Value): Scope {
  // The fields are copied by name, because on Node 20 `...scope` gives each copy its own hidden class, which is slow.
  const { module, repetition, inTemplate, binding: outer } = scope;
  return name === undefined ? scope : { module, repetition, inTemplate, binding: { name, value, outer } };
}

export function boundValue(scope: Scope, name: string): Value | undefined {
  let { binding } = scope;
  while (binding && binding.name !== name) binding = binding.outer;
  return binding?.value;
}
