import type { Analysis } from '../analysis/analysis';
import { assertNoSecrets } from '../disclosure/output-scan';

/**
 * Every format is made from a command's result and tfhelm's own words, so the result is scanned, before wrapping or
 * escaping can break a secret up.
 * @throws InputError if it holds a known secret.
 */
export function scanned<Result>(result: Result, analysis: Analysis): Result {
  assertNoSecrets(result, analysis);
  return result;
}
