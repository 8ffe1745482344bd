// Finds the features that make a template's output depend on more than its values. They only decide which extra renders
// are made, so in doubt a feature counts as used.
import { cached, perObject } from '../../base/collections';
import type { ChartContent, ChartWithValues } from '../load/chart';
import { callsIn, namesField, stringsIn, type TemplateAction } from './actions';
import { callGraphOf, type CodeSearch, type ActionTest } from './call-graph';
import type { Template } from './templates';
import { codeInValues, codeInChart, type CodeHolder } from './fragments';

const DATE_FUNCTION = /^(?:date|htmlDate)$/;

export const FEATURES = {
  lookup: searchForCalls('lookup'),
  random: searchForCalls('rand[A-Z]\\w*|uuidv4|gen[A-Z]\\w*|htpasswd|bcrypt|shuffle|encryptAES'),
  /** `keys` and `values` give a map's entries in random order. */
  mapOrder: searchForCalls('keys|values', ({ parts }) => callsIn(parts, /^(?:sortAlpha|fail)$/).length === 0),
  /** Prints the time through `date` or `htmlDate`, whose result `TZ` can shift. */
  date: searchForCalls('date|htmlDate'),
  /** Uses the time in any other way. */
  clock: searchForCalls('now|ago', ({ parts }) => {
    const dateArguments = callsIn(parts, DATE_FUNCTION).flatMap(({ args }) => args);
    return callsIn(parts, /^(?:now|ago)$/).some(call => !dateArguments.includes(call));
  }),
  /** A layout for `date` that prints the zone's offset and no time. */
  zoneOffset: searchFor(/[Z-]07/, ({ parts }) => stringsIn(parts).some(text => /^\D*[Z-]07[:0]*\D*$/.test(text))),
  mode: searchForFields('IsUpgrade', 'IsInstall'),
  revision: searchForFields('Revision'),
  apiVersions: searchForFields('APIVersions'),
  kubeVersion: searchForFields('KubeVersion'),
} as const satisfies Record<string, CodeSearch>;

export type Feature = keyof typeof FEATURES;

const foundInChart = perObject<ChartContent, Map<CodeSearch, boolean>>(() => new Map());
const templatesByFeature = perObject<object, Map<Feature, Template[]>>(() => new Map());

/** Whether any code in the chart or in the values matches, even code that cannot run. */
export function hasCode({ chart, values }: ChartWithValues, search: CodeSearch): boolean {
  const hasMatch = ({ code, fragments }: CodeHolder): boolean =>
    search.hasHint(code) && fragments().some(fragment => search.matches(fragment.actions()));
  return cached(foundInChart(chart), search, () => codeInChart(chart).some(hasMatch)) || hasMatch(codeInValues(values));
}

/** Whether the chart may use a feature. This is quick and coarse, since it ignores conditions. */
export function mayUse(input: ChartWithValues, feature: Feature): boolean {
  return hasCode(input, FEATURES[feature]);
}

/** The templates that can run code that matches, themselves or through `include` and `tpl`. */
export function templatesWhere(input: ChartWithValues, search: CodeSearch, ignores?: ActionTest): Template[] {
  return hasCode(input, search) ? callGraphOf(input).templatesWhere(search, ignores) : [];
}

/** The paths of the templates that use one of the features. */
export function templatesUsing(input: ChartWithValues, ...features: readonly Feature[]): Set<string> {
  const templatesWith = (feature: Feature): Template[] =>
    cached(templatesByFeature(callGraphOf(input)), feature, () => templatesWhere(input, FEATURES[feature]));
  return new Set(
    features.flatMap(feature => (mayUse(input, feature) ? templatesWith(feature) : [])).map(({ path }) => path),
  );
}

/** Whether an action takes the checksum of another template file, and so passes on none of that file's text. */
export function isChecksum({ parts }: TemplateAction): boolean {
  return namesField(parts, 'BasePath') && callsIn(parts, /^sha\d+sum$/).length > 0;
}

/** `hint` must find something in the text of every action that matches. */
export function searchFor(hint: RegExp, matches: ActionTest): CodeSearch {
  return { hasHint: code => hint.test(code), matches: actions => actions.some(matches) };
}

function searchForCalls(functions: string, alsoRequires: ActionTest = () => true): CodeSearch {
  const name = new RegExp(`^(?:${functions})$`);
  const hint = new RegExp(`(?:^|[\\s(|=])(?:${functions})\\b`);
  return searchFor(hint, action => callsIn(action.parts, name).length > 0 && alsoRequires(action));
}

function searchForFields(...fields: string[]): CodeSearch {
  return searchFor(new RegExp(fields.join('|')), ({ parts }) => fields.some(name => namesField(parts, name)));
}
