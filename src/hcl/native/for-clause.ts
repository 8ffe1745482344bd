import type { ForClause } from '../syntax';
import type { ExpressionReader, Scanner } from './scanner';

export function readForClause(scanner: Scanner, readExpression: ExpressionReader): ForClause {
  const first = scanner.name();
  const second = scanner.accept(',') ? scanner.name() : undefined;
  if (!scanner.acceptKeyword('in')) scanner.fail('expected "in"');
  return { keyName: second && first, valueName: second ?? first, collection: readExpression(scanner) };
}
