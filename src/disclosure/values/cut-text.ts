// A function such as `regex` or `split` may leave a secret out of its result, as when it takes the host from a
// connection URL. Only the real result tells.
import { groupBy } from '../../base/collections';
import type { Json, Path } from '../../base/json';
import { UNKNOWN } from '../../helm/values/tree';
import { PLACEHOLDER_PATTERN, type PlaceholderResolver } from '../../terraform/eval/provenance/placeholders';
import type { Use } from '../../terraform/eval/provenance/reads';
import { plannedValue } from '../../terraform/eval/resolve';
import { parseConnectionString } from '../secrets/connection-strings';
import { keysAndScalars, leafText } from '../secrets/ordinary';
import { textsIn } from '../secrets/sources';

/** A run of letters and digits. Every character past ASCII counts as a letter, except those of placeholders. */
const WORD = /[a-z\d\x80-\ufdcf\ufdf0-\uffff]+/g;

/** Groups the leaves that an outline stands for by how its secrets reach them: `decides` if they are cut out. */
export function leavesByUse<Leaf extends { readonly path: Path; readonly value: Json }>(
  leaves: Leaf[],
  outline: string,
  { length: depth }: Path,
  resolver: PlaceholderResolver,
): ReadonlyMap<Use, Leaf[]> {
  const { uses, cuts } = resolver.valuesBehind(outline);
  if (cuts.size === 0 || uses.size === 0) return new Map([['flows', leaves]]);
  const isEveryPlaceholderCut = (outline.match(new RegExp(PLACEHOLDER_PATTERN, 'g')) ?? []).every(
    placeholder => resolver.valuesBehind(placeholder).cuts.size > 0,
  );
  const lacksSecrets = createSecretFreeTest(outline, resolver);
  return groupBy(leaves, ({ path, value }): Use => {
    const text = value === UNKNOWN ? resolver.plannedText(outline) : leafText(value);
    if (text === undefined) return isEveryPlaceholderCut ? 'may-flow' : 'flows';
    const keys = path.slice(depth).filter(step => typeof step === 'string');
    return [text, ...keys].every(lacksSecrets) ? 'decides' : 'flows';
  });
}

/**
 * Makes a test for whether a text that was computed from an outline holds nothing of its secrets. Each word of the text
 * must be a word of what is open: the text around the secrets, and the address in a connection string. So a piece or a
 * hash of a secret does not pass.
 */
function createSecretFreeTest(outline: string, resolver: PlaceholderResolver): (text: string) => boolean {
  const { uses, cuts } = resolver.valuesBehind(outline);
  const inputs = [...cuts].flatMap(cut => cut.inputs);
  const connections = inputs
    .flatMap(input => textsIn(plannedValue(input)))
    .flatMap(text => parseConnectionString(text) ?? []);
  const openTexts = [
    ...keysAndScalars([outline, ...inputs.map(input => resolver.resolve(input))]),
    ...connections.flatMap(({ openParts }) => openParts),
  ];
  const openWords = new Set(openTexts.flatMap(wordsOf));
  // A poor password may be one of the open words, as in `postgres://postgres:postgres@db`.
  const secrets = [
    ...[...uses].flatMap(([value, use]) => (use === 'decides' ? [] : textsIn(plannedValue(value)))),
    ...connections.flatMap(({ passwords }) => passwords),
  ].map(secret => secret.toLowerCase());
  return text =>
    wordsOf(text).every(word => openWords.has(word)) && !secrets.some(secret => text.toLowerCase().includes(secret));
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}
