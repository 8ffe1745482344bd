// What makes a template's output depend on more than its values. That chooses which renders are worth making, so it
// errs towards "may use", and Helm decides the rest.
import { cached, perObject } from '../../base/collections';
import type { ChartContent, ChartWithValues } from '../load/chart';
import { callsIn, namesField, stringsIn, type TemplateAction } from './actions';
import { callGraphOf, type CodeSearch, type ActionTest } from './call-graph';
import type { Template } from './templates';
import { sourceInValues, sourcesInChart, type CodeSource } from './units';

const DATE_FUNCTION = /^(?:date|htmlDate)$/;

export const FEATURES = {
  lookup: calling('lookup'),
  random: calling('rand[A-Z]\\w*|uuidv4|gen[A-Z]\\w*|htpasswd|bcrypt|shuffle|encryptAES'),
  /** `keys` and `values` give a map's entries in random order. */
  mapOrder: calling('keys|values', ({ parts }) => callsIn(parts, /^(?:sortAlpha|fail)$/).length === 0),
  /** The time, in a form that `TZ` moves. */
  date: calling('date|htmlDate'),
  /** The time in any other form. */
  clock: calling('now|ago', ({ parts }) => {
    const formatted = callsIn(parts, DATE_FUNCTION).flatMap(({ args }) => args);
    return callsIn(parts, /^(?:now|ago)$/).some(call => !formatted.includes(call));
  }),
  /** A layout for `date` that prints the zone's offset and no time. */
  zoneOffset: searchFor(/[Z-]07/, ({ parts }) => stringsIn(parts).some(text => /^\D*[Z-]07[:0]*\D*$/.test(text))),
  mode: reading('IsUpgrade', 'IsInstall'),
  revision: reading('Revision'),
  apiVersions: reading('APIVersions'),
  kubeVersion: reading('KubeVersion'),
} as const satisfies Record<string, CodeSearch>;

export type Feature = keyof typeof FEATURES;

const foundInChart = perObject<ChartContent, Map<CodeSearch, boolean>>(() => new Map());
const usersInGraph = perObject<object, Map<Feature, Template[]>>(() => new Map());

/** Whether any code in the chart or in the values matches, even code that cannot run. */
export function hasCode({ chart, values }: ChartWithValues, search: CodeSearch): boolean {
  const hasMatch = ({ code, units }: CodeSource): boolean =>
    search.hasHint(code) && units().some(unit => search.matches(unit.actions()));
  return (
    cached(foundInChart(chart), search, () => sourcesInChart(chart).some(hasMatch)) || hasMatch(sourceInValues(values))
  );
}

/** Quick and coarse: it looks at no condition. */
export function mayUse(input: ChartWithValues, feature: Feature): boolean {
  return hasCode(input, FEATURES[feature]);
}

/** The templates that can run code that matches, themselves or through `include` and `tpl`. */
export function templatesWhere(input: ChartWithValues, search: CodeSearch, ignores?: ActionTest): Template[] {
  return hasCode(input, search) ? callGraphOf(input).templatesWhere(search, ignores) : [];
}

/** The paths of the templates that use one of the features. */
export function templatesUsing(input: ChartWithValues, ...features: readonly Feature[]): Set<string> {
  const users = (feature: Feature): Template[] =>
    cached(usersInGraph(callGraphOf(input)), feature, () => templatesWhere(input, FEATURES[feature]));
  return new Set(features.flatMap(feature => (mayUse(input, feature) ? users(feature) : [])).map(({ path }) => path));
}

/** An action that hashes another template file passes none of that file's text on. */
export function isChecksum({ parts }: TemplateAction): boolean {
  return namesField(parts, 'BasePath') && callsIn(parts, /^sha\d+sum$/).length > 0;
}

/** `hint` must find something in the text of every action that matches. */
export function searchFor(hint: RegExp, matches: ActionTest): CodeSearch {
  return { hasHint: code => hint.test(code), matches: actions => actions.some(matches) };
}

function calling(functions: string, counts: ActionTest = () => true): CodeSearch {
  const name = new RegExp(`^(?:${functions})$`);
  const hint = new RegExp(`(?:^|[\\s(|=])(?:${functions})\\b`);
  return searchFor(hint, action => callsIn(action.parts, name).length > 0 && counts(action));
}

function reading(...fields: string[]): CodeSearch {
  return searchFor(new RegExp(fields.join('|')), ({ parts }) => fields.some(name => namesField(parts, name)));
}
