import type { Json, Step } from '../base/json';

export interface SourceFile {
  /** The absolute path. */
  readonly path: string;
  /** The text without its BOM, and with its line ends unchanged. */
  readonly text: string;
  /** `terraform init` installed the file, or Terragrunt fetched or generated it, so it is never edited. */
  readonly downloaded: boolean;
}

/** Offsets into `file.text`; `end` is exclusive. */
export interface Range {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** One step of a traversal. `.a`, `.0`, `[0]` and `["a"]` are keys. Steps after a splat apply to each element. */
export type Selector = { readonly range?: Range } & (
  | { readonly kind: 'key'; readonly key: Step; readonly bracketed?: boolean }
  | { readonly kind: 'index'; readonly index: Expression }
  | { readonly kind: 'splat' }
);

export interface ObjectEntry {
  /** A key that is a bare word, as in `{ a = 1 }`, is a literal. */
  readonly key: Expression;
  readonly value: Expression;
  /** From the key to the value, without the comma. */
  readonly range?: Range;
}

/** The `k, v in collection` of a `for` expression or directive. */
export interface ForClause {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
}

/** A Terraform expression. It has no ranges if it is from a plan or a template file. */
export type Expression = {
  readonly range?: Range;
  /** The range including the outermost parentheses, if there are any. Parentheses have no node of their own. */
  readonly parentheses?: Range;
} & (
  | { readonly kind: 'literal'; readonly value: Json }
  /** The first word of a reference: `var`, `local`, `helm_release`, or a name that `for` or `dynamic` binds. */
  | { readonly kind: 'name'; readonly name: string }
  /** `from` is itself a traversal only after parentheses, or where an index ends a legacy `.*` splat. */
  | { readonly kind: 'traversal'; readonly from: Expression; readonly selectors: readonly Selector[] }
  /**
   * Text with interpolations. `"${x}"` alone is just `x`, plain text is a literal, `%{if}` is a conditional and
   * `%{for}` a `for`.
   */
  | { readonly kind: 'template'; readonly parts: readonly Expression[] }
  | { readonly kind: 'tuple'; readonly items: readonly Expression[] }
  | { readonly kind: 'object'; readonly entries: readonly ObjectEntry[] }
  | {
      readonly kind: 'call';
      /** Without `core::`, which may come before the name of any built-in function. */
      readonly name: string;
      readonly arguments: readonly Expression[];
      /** The last argument is followed by `...`. */
      readonly expandsLast: boolean;
    }
  | {
      readonly kind: 'conditional';
      readonly condition: Expression;
      readonly ifTrue: Expression;
      readonly ifFalse: Expression;
    }
  | { readonly kind: 'operation'; readonly operator: string; readonly operands: readonly Expression[] }
  | (ForClause & {
      readonly kind: 'for';
      /** Present when the result is an object. */
      readonly key: Expression | undefined;
      readonly value: Expression;
      readonly condition: Expression | undefined;
      /** The value is followed by `...`, which groups the values by key. */
      readonly groups: boolean;
    })
  /** An unknown function of these references. Plan JSON keeps no more than this of an expression. */
  | { readonly kind: 'opaque'; readonly references: readonly Expression[] }
);

/** An attribute as it is written. In the JSON syntax, the range of a name includes its quotes. */
export interface WrittenAttribute {
  readonly name: string;
  readonly value: Expression;
  readonly range: Range;
  readonly nameRange: Range;
  /** Unlike `value.range`, this includes any parentheses, and the quotes of `"${x}"`. */
  readonly valueRange: Range;
}

export interface BlockRanges {
  /** From the type to the closing brace. In the JSON syntax it is only the body, since blocks share their keys. */
  readonly whole: Range;
  /** The labels, with their quotes. */
  readonly labels: readonly Range[];
  /** The body, with its braces. */
  readonly body: Range;
}

export interface Body {
  /** The block's header, such as `resource "a" "b"`. */
  readonly range?: Range;
  readonly attributes: ReadonlyMap<string, Expression>;
  /**
   * The nested blocks in written order, including `dynamic` and `lifecycle`. In the JSON syntax a provider's block
   * looks like an object, so it is listed both here and in `attributes`, with the same expressions.
   */
  readonly blocks: readonly Block[];
}

export interface Block extends Body {
  readonly type: string;
  readonly labels: readonly string[];
}

/** A body from a file, which has all its ranges. */
export interface WrittenBody extends Body {
  readonly writtenAttributes: readonly WrittenAttribute[];
  readonly blocks: readonly WrittenBlock[];
}

export interface WrittenBlock extends WrittenBody, Pick<Block, 'type' | 'labels'> {
  readonly range: Range;
  readonly ranges: BlockRanges;
}

export interface ParsedFile {
  readonly file: SourceFile;
  readonly body: WrittenBody;
  /** The comments in order, each with its `#`, `//` or `/*` and without its line end. The JSON syntax has none. */
  readonly comments: readonly Range[];
  /** Long numbers, and all text of labels, strings and heredocs, without quotes, interpolations and directives. */
  readonly literals: readonly Range[];
}
