// What a value may turn out to be once its unknown conditions and lists are known. A placeholder hides that: it reads
// as one scalar, though it may stand for the lines of a `%{ if }` or for several items of a list.
import { cached } from '../../base/collections';
import { isList, type Json } from '../../base/json';
import { OPERATIONS } from './functions/builtins';
import { UNKNOWN_LOOP } from './members';
import { holdsPlaceholder, PlaceholderResolver } from './provenance/placeholders';
import { jsonOf, plannedAttribute } from './resolve';
import { select, shapeOf } from './select';
import { MISSING, unwrap, type Derived, type Value } from './value';

const MAX_RESULTS = 100;

/** These treat a placeholder for a list as a single item, so a list of two is tried too. */
const TAKES_LISTS = new Set([OPERATIONS.get('join'), OPERATIONS.get('formatlist')]);

/** Gives placeholders only for what is not known. Secrets are computed. */
class RevealingResolver extends PlaceholderResolver {
  override isWithheld(): boolean {
    return false;
  }
}

/**
 * Samples of a value: each branch of an unknown condition, and an unknown loop run zero, one and two times. Only one
 * part varies at a time. What is still unknown is a placeholder. Nothing is masked. Empty if there are too many.
 */
export function possibleResults(root: Value): readonly Json[] {
  const resolver = new RevealingResolver(plannedAttribute);
  const results = new WeakMap<Value, Json[]>();
  let hasTooMany = false as boolean;

  const resultsOf = (value: Value): Json[] => {
    const json = resolver.resolve(value);
    if (!holdsPlaceholder(json)) return [json];
    return cached(results, unwrap(value), () => {
      const variants = resultsOfUnknown(unwrap(value), json);
      if (variants.length > MAX_RESULTS) hasTooMany = true;
      return variants.length > 0 && !hasTooMany ? variants : [json];
    });
  };

  const resultsOfUnknown = (value: Value, json: Json): Json[] => {
    if (value.kind === 'derived') return resultsOfOperation(value, json);
    if (value.kind !== 'collection' && value.kind !== 'choice') return [];
    const shape = shapeOf(value);
    if (shape) {
      return varyingOneAtATime(shape.keys.map(key => resultsOf(select(value, key)))).map(members =>
        shape.list ? members : Object.fromEntries(shape.keys.map((key, position) => [key, members[position]])),
      );
    }
    return value.kind === 'choice' ? value.options.filter(option => option !== MISSING).flatMap(resultsOf) : [];
  };

  const resultsOfOperation = ({ inputs, operation }: Derived, json: Json): Json[] => {
    if (operation === UNKNOWN_LOOP) {
      const singleRuns = inputs.flatMap(resultsOf).filter(isList);
      const [first] = singleRuns;
      return first ? [...singleRuns, [], [...first, ...first]] : [];
    }
    const { compute, withPlaceholders } = operation;
    if (!withPlaceholders) return [];
    const inputResults = inputs.map((input, position) => {
      const variants = resultsOf(input);
      const [first] = variants;
      const mayBeList = TAKES_LISTS.has(operation) && position > 0 && !isList(first) && holdsPlaceholder(first);
      return mayBeList && first !== undefined ? [...variants, [first, first]] : variants;
    });
    return varyingOneAtATime(inputResults).map(sample => {
      const result = jsonOf((sample.some(holdsPlaceholder) ? withPlaceholders : compute)?.(sample));
      return result === undefined ? json : result;
    });
  };

  const samples = resultsOf(root);
  return hasTooMany ? [] : samples;
}

/** The first result of every part, and then the same with each other result in its place. */
function varyingOneAtATime(resultsByPart: readonly (readonly Json[])[]): Json[][] {
  const firsts = resultsByPart.map(([first = null]) => first);
  return [firsts, ...resultsByPart.flatMap(([, ...others], part) => others.map(other => firsts.with(part, other)))];
}
