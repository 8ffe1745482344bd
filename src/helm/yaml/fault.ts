export type YamlProblem =
  | 'the syntax is invalid'
  | 'the indentation is wrong, or an unquoted value holds a colon or starts with a reserved character'
  | 'a tab is used as indentation'
  | 'a quote or bracket is never closed'
  | 'an escape sequence is invalid'
  | 'it holds a control character'
  | 'an alias has no anchor before it'
  | 'aliases make up nearly all of it'
  | 'a key is null, a list or a map'
  | 'a merge key takes only maps'
  | 'a value does not fit its tag'
  | 'a number is infinite or not a number'
  | 'the top level is not a map'
  | YamlLimit;

/** tfhelm's own limits. Helm might accept such a document. */
export const YAML_LIMITS = [
  'it nests more than 100 levels deep',
  'its aliases expand to more than a million values',
] as const;
type YamlLimit = (typeof YAML_LIMITS)[number];

/** Why YAML cannot be read. It never quotes the text. Lines and columns count from 1. */
export interface YamlFault {
  readonly problem: YamlProblem;
  readonly line: number;
  readonly column: number;
}

/** Thrown inside the reader, which turns it into a `YamlFault`. */
export class YamlError extends Error {
  constructor(
    readonly problem: YamlProblem,
    readonly offset: number,
  ) {
    super(problem);
  }
}
