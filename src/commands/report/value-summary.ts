import type { Analysis } from '../../analysis/analysis';
import type { Json } from '../../base/json';
import { shownChange, valueText } from '../../disclosure/changes';
import { HIDDEN, say, type Shown } from '../../disclosure/shown';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { valuesView } from '../../disclosure/values/view';
import type { Difference } from '../../helm/diff/diff';
import type { Release } from '../../helm/release';

const MAX_CHANGES = 3;
const MAX_VALUE_LENGTH = 40;

const VERBS: Readonly<Record<Difference['kind'], Shown>> = {
  added: say`is set`,
  removed: say`is removed`,
  changed: say`changes`,
  moved: say`moves`,
  unknown: say`is known after apply`,
};

/** The first few changes of a release's values, a short phrase each. Only short scalars are quoted. */
export function valueSummary(analysis: Analysis, release: Release): Shown[] {
  const { changes, planned } = valuesWithSource(analysis, release);
  // An unknown value may turn out to be the old one, so the changes that are sure come first.
  const differences = (changes() ?? [])
    .filter(({ path }) => path.length > 0)
    .sort((left, right) => Number(left.kind === 'unknown') - Number(right.kind === 'unknown'));
  return differences.slice(0, MAX_CHANGES).map(difference => {
    const view = valuesView(analysis, release);
    const { kind, path } = difference;
    const isQuoted =
      (kind === 'added' || kind === 'changed') && isShort(difference.before) && isShort(difference.after);
    if (!isQuoted) return say`${view.path(path)} ${VERBS[kind]}`;
    const { before, after = null, item } = shownChange(difference, view, planned()?.tree);
    const place = item === undefined ? view.path(path) : say`${view.path(path)} (${item})`;
    if (before === undefined) return say`${place} = ${valueText(after)}`;
    if (before === HIDDEN && after === HIDDEN) return say`${place} changes ${HIDDEN}`;
    return say`${place} ${valueText(before)} -> ${valueText(after)}`;
  });
}

function isShort(value: Json | undefined): boolean {
  return typeof value === 'string' ? value.length <= MAX_VALUE_LENGTH : value === null || typeof value !== 'object';
}
