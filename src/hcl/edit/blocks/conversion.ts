import type { WrittenAttribute, WrittenBlock } from '../../syntax';
import { generatedType } from '../../walk';

/** Says which attribute takes the place of the blocks of one type, static and dynamic. */
export interface BlockConversion {
  readonly block: string;
  readonly attribute: string;
  /** The attribute is a list of objects. Otherwise it is one object, or null. */
  readonly isList: boolean;
  /** The conversions of the blocks that are nested in these blocks. */
  readonly nested?: readonly BlockConversion[];
  /** The function, if any, that an argument's value is to be passed through. */
  readonly functionFor?: (argument: WrittenAttribute) => string | undefined;
}

export function conversionOf(
  written: WrittenBlock,
  conversions: readonly BlockConversion[],
): BlockConversion | undefined {
  return conversions.find(({ block }) => block === generatedType(written));
}
