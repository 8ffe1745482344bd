import { InputError } from '../base/errors';
import type { Secret } from './secrets/collect';
import { keysAndScalars, readsAsName, wordsOfName } from './secrets/ordinary';
import { ownWording } from './shown';
import type { DisclosureContext } from './values/inputs';

/** tfhelm's own names, such as `secret-in-metadata`, have no more words than this. A passphrase has more. */
const MAX_WORDS_OF_A_NAME = 3;
/** What tfhelm writes between the pieces of a sentence, a path or a command. */
const SEPARATOR = /->|\\[nrt"]|[\s.,:;=/"'()[\]{}]/;
const EMPTY_OR_SMALL_NUMBER = /^\d{0,3}$/;

/**
 * The last defence: no text in a command's result may hold a known secret, whatever let it in.
 * @throws InputError that names where the secret comes from.
 */
export function assertNoSecrets(result: unknown, { plan, gate }: Pick<DisclosureContext, 'plan' | 'gate'>): void {
  if (gate.showSensitive) return;
  const secretsByText = gate.secrets.withinEach(keysAndScalars(result));
  if (secretsByText.size === 0) return;

  const shownTexts = [
    ...ownWording(),
    ...gate.secrets.textsWithoutSecrets,
    ...plan.resources.map(({ address }) => address),
    ...gate.shownAddresses,
  ];
  const shownPieces = new Set(shownTexts.flatMap(piecesOf));
  // A secret may be a part of a resource's name, or add up from shown pieces, as the keys of the path `db.user1` do.
  const appearsByChance = ({ text }: Secret): boolean => {
    if (shownTexts.some(shown => shown.includes(text))) return true;
    const unshownPieces = piecesOf(text).filter(piece => !shownPieces.has(piece));
    return unshownPieces.length < piecesOf(text).length && EMPTY_OR_SMALL_NUMBER.test(unshownPieces.join());
  };
  const leakedSecret = [...new Set([...secretsByText.values()].flat())].find(
    secret => !isPlainWords(secret) && !appearsByChance(secret),
  );
  if (leakedSecret) {
    throw new InputError(
      `the output would show a secret from ${leakedSecret.origin.replace(/\[.*/s, '')}, so nothing is printed. This is a fault in tfhelm; please report it.`,
    );
  }
}

function piecesOf(text: string): string[] {
  return text.split(SEPARATOR).filter(piece => piece !== '');
}

/** Whether a secret is plain words that turn up by chance, like the line `type: ClusterIP` of a sensitive document. */
function isPlainWords({ text, markedItself }: Secret): boolean {
  const wordCount = wordsOfName(text).filter(word => /\D/.test(word)).length;
  const isShortName = wordCount > 0 && wordCount <= MAX_WORDS_OF_A_NAME && !/[a-z]\d|\d[a-z]/i.test(text);
  return readsAsName(text) && (!markedItself || isShortName);
}
