import { leavesOf } from '../../base/json';
import { isNamedCredential, withoutCredentials } from '../../disclosure/credentials';
import { leafText } from '../../disclosure/secrets/ordinary';
import type { Release } from '../../helm/release';
import { valuesOfInput } from '../../helm/values/merge';
import { UNKNOWN } from '../../helm/values/tree';
import { RELEASE_INPUTS } from '../../terraform/plan/plan';
import { knownTextFromSecrets } from '../errors/known-text';
import type { Lines } from '../lines';
import { maskLines } from '../mask';
import type { Entry } from './entries';

/** Masks the credentials that Terraform prints in a release's `values`, `set` and `set_list`, as nobody marked them. */
export function maskUnmarkedCredentials(lines: Lines, entries: readonly Entry[], releases: readonly Release[]): void {
  const printedInputs = entries.filter(({ name }) => RELEASE_INPUTS.some(argument => argument === name));
  const words = printedInputs.length > 0 ? releases.flatMap(credentialWords) : [];
  if (words.length === 0) return;
  const known = knownTextFromSecrets(words);
  for (const entry of printedInputs) {
    maskLines(lines, entry, text => [...known.secretSpans(text), ...known.hiddenSpans(text)]);
  }
}

/** Credentials are searched for word by word, since YAML may fold a value over several lines. */
function credentialWords({ before, after }: Release): string[] {
  const inputs = [before, after].flatMap(state => state?.inputs ?? []).filter(input => !input.sensitive);
  return inputs.map(valuesOfInput).flatMap(tree =>
    leavesOf(tree).flatMap(([path, value]) => {
      const text = leafText(value);
      const shown = isNamedCredential(tree, path, value) ? '' : withoutCredentials(text);
      if (shown === text || text === UNKNOWN) return [];
      const shownWords = new Set(shown.split(/\s+/));
      return text.split(/\s+/).filter(word => !shownWords.has(word));
    }),
  );
}
