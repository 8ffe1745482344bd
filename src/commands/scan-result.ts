import type { Analysis } from '../analysis/analysis';
import { assertNoSecrets } from '../disclosure/output-scan';

/**
 * Searches a command's result for known secrets, and returns it unchanged. This comes before formatting, since wrapping
 * or escaping could break a secret up.
 * @throws InputError if the result holds a known secret.
 */
export function scanned<Result>(result: Result, analysis: Analysis): Result {
  assertNoSecrets(result, analysis);
  return result;
}
