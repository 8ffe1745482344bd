import type { Rule } from '../rule';
import { blockSyntax } from './block-syntax';
import { chartVersion } from './chart-version';
import { firstPlan } from './first-plan';
import { providerConstraint } from './provider-constraint';
import { removedArgument } from './removed-argument';
import { reshapedReference } from './reshaped-reference';
import { setOrder } from './set-order';
import { setReference } from './set-reference';
import { stableReference } from './stable-reference';
import { templateDefault } from './template-default';
import { undeclaredReference } from './undeclared-reference';
import { wholeRelease } from './whole-release';

/** Only `migrate` runs these. If two edits wrap the same text, that of the earlier rule ends up on the outside. */
export const MIGRATION_RULES: readonly Rule[] = [
  blockSyntax,
  chartVersion,
  stableReference,
  reshapedReference,
  setReference,
  templateDefault,
  providerConstraint,
  setOrder,
  removedArgument,
  undeclaredReference,
  wholeRelease,
  firstPlan,
];
