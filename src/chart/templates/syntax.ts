/** A pipeline is written as nested calls: `a | f b` is `f b a`. */
export type TemplateExpression =
  | { readonly kind: 'literal'; readonly value: null | boolean | number | string }
  /** The dot is the variable `.`. */
  | { readonly kind: 'variable'; readonly name: string }
  | TemplateField
  | TemplateCall
  | TemplateAssignment;

/** `$x.a.b`. With arguments it calls a method, as in `.Files.Get "a"`. */
export interface TemplateField {
  readonly kind: 'field';
  readonly receiver: TemplateExpression;
  readonly names: readonly string[];
  readonly args: readonly TemplateExpression[];
}

export interface TemplateCall {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly TemplateExpression[];
}

export interface TemplateAssignment {
  readonly kind: 'assignment';
  /** The variables that are assigned. Only `range` can have two. */
  readonly names: readonly string[];
  /** True for `:=`, and false for `=`. */
  readonly declares: boolean;
  readonly value: TemplateExpression;
}

/** The `template` and `block` actions are written as calls of `include`. `end` is the offset after an action's `}}`. */
export type TemplateNode =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'action'; readonly expression: TemplateExpression; readonly end: number }
  | TemplateBranch;

export interface TemplateBranch {
  readonly kind: 'if' | 'with' | 'range';
  readonly subject: TemplateExpression;
  /** The offset after the action that opens the branch. */
  readonly end: number;
  readonly body: readonly TemplateNode[];
  readonly otherwise: readonly TemplateNode[];
  /** Whether the body has a `break` or `continue`. */
  readonly exitsEarly: boolean;
}

export interface ParsedTemplate {
  readonly body: readonly TemplateNode[];
  /** The named templates of `define` and `block`. */
  readonly definitions: ReadonlyMap<string, readonly TemplateNode[]>;
}
