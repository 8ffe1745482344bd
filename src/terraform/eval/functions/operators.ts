import { sameValue, type Json } from '../../../base/json';
import { isMarked } from '../../plan/marks';
import { plannedValue } from '../resolve';
import { shapeOf } from '../select';
import { derived, hasOneMemberType, known, MISSING, stepsAround, unwrap, type Value } from '../value';
import { booleanOf, textOf } from './builtins';

const ARITHMETIC = ['+', '-', '*', '/', '%'];
const LOGICAL = ['!', '&&', '||'];

export function operatorValue(operator: string, operands: readonly Value[]): Value {
  const [left, right] = operands;
  const isEqualityTest = operator === '==' || operator === '!=';
  if (isEqualityTest && left && right && (surelyDiffer(left, right) || surelyDiffer(right, left))) {
    return known(operator === '!=');
  }
  if (isEqualityTest && left && right && (differInType(left, right) || differInType(right, left))) {
    return derived(operands, { compute: () => operator === '!=', onlyInspects: true });
  }
  // In `x != null && x.enabled`, the operand that decides the result makes the other one's failure harmless.
  const mayShortCircuit = (operator === '&&' || operator === '||') && operands.includes(MISSING);
  const decidingOperand =
    mayShortCircuit && operands.find(value => booleanOf(plannedValue(value)) === (operator === '||'));
  return derived(decidingOperand ? [decidingOperand] : operands, {
    compute: inputs => operate(operator, inputs),
    onlyInspects: !ARITHMETIC.includes(operator),
    givesNoList: true,
  });
}

/** Terraform knows that a partly unknown object or list differs from null, and from a collection of another size. */
function surelyDiffer(container: Value, other: Value): boolean {
  const size = knownSize(container);
  const json = size === undefined || plannedValue(container) !== undefined ? undefined : plannedValue(other);
  return json === null || (typeof json === 'object' && Object.keys(json).length !== size);
}

/** A list never equals a tuple, nor a map an object. So `var.hosts == []` is false even for an empty `list(string)`. */
function differInType(value: Value, other: Value): boolean {
  return (
    hasOneMemberType(value) && other.kind === 'collection' && other.isWrittenOut === true && !other.hasOneMemberType
  );
}

/** The number of members, where Terraform knows it while planning. */
export function knownSize(value: Value): number | undefined {
  const inner = unwrap(value);
  const isUnknown =
    inner.kind === 'choice' || (inner.kind === 'attribute' && isMarked(inner.resource.unknown, inner.path));
  const shape = isUnknown ? undefined : shapeOf(inner);
  return shape && !stepsAround(value).some(step => step.kind === 'try') ? shape.keys.length : undefined;
}

function operate(operator: string, operands: readonly Json[]): Json | undefined {
  const [first, second] = operands;
  if (operator === '==' || operator === '!=') {
    // Terraform may have converted a type where tfhelm did not, so `1 == "1"` is left unknown.
    const mayBeConverted =
      typeof first !== typeof second && textOf(first) !== undefined && textOf(first) === textOf(second);
    return mayBeConverted ? undefined : sameValue(first, second) === (operator === '==');
  }
  if (LOGICAL.includes(operator)) {
    const [firstIsTrue, secondIsTrue] = operands.map(booleanOf);
    if (firstIsTrue === undefined) return undefined;
    return { '!': !firstIsTrue, '&&': firstIsTrue && secondIsTrue, '||': firstIsTrue || secondIsTrue }[operator];
  }
  const [left = NaN, right] = operands.map(operand => Number(textOf(operand)));
  if (Number.isNaN(left + (right ?? 0))) return undefined;
  if (right === undefined) return -left;
  const isIntegerDivision = Number.isInteger(left) && Number.isInteger(right) && right !== 0;
  return {
    '<': left < right,
    '<=': left <= right,
    '>': left > right,
    '>=': left >= right,
    '+': unlessRounded(left + right),
    '-': unlessRounded(left - right),
    '*': unlessRounded(left * right),
    '/': unlessRounded(left / right),
    '%': isIntegerDivision ? left % right : undefined,
  }[operator];
}

/** A result with more than 15 digits may have been rounded, as `0.1 + 0.2` is in JavaScript but not in Terraform. */
function unlessRounded(result: number): number | undefined {
  return Number(result.toPrecision(15)) === result && Math.abs(result) < 1e15 ? result : undefined;
}
