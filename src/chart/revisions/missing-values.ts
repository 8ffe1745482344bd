// Works out which fields of a render may change once the unknown values are known.
import { sameValue, startsWith, valueAt, type JsonObject, type Path, type Step } from '../../base/json';
import type { Field, KubeObject } from '../../kube/objects';
import { catchNotChecked } from '../not-checked';
import type { Render, RenderRequest } from '../render/render';
import type { CodeSearch } from '../templates/call-graph';
import { actionsDecidingText } from '../templates/deciding-actions';
import { isChecksum, templatesWhere } from '../templates/features';
import { dependsOnExactValue, looksInside, mayRead, pathsInTemplates, readsAnyOf } from '../templates/named-values';
import type { Template } from '../templates/templates';
import { chartsIn, switchesOf } from '../values/dependencies';
import {
  affectsFields,
  affectsTemplates,
  fieldsChangedBy,
  missingEverywhere,
  type MissingInputScope,
} from './missing-inputs';
import { UNKNOWN_TEXT } from './render-inputs';
import type { RevisionContext } from './revision-context';
import { isEarlierMapOrList, withOtherEntries, withOtherPlaceholders } from './unknown-values';

/** The fields that some unknown values are seen to change, and the templates in which they may change any field. */
interface ValueEffects {
  readonly fields: readonly Field[];
  readonly templates: readonly Template[];
}

const NO_EFFECTS: ValueEffects = { fields: [], templates: [] };

/** `undefined` if the chart fails to render with these values. */
type FieldsChangedWith = (values: JsonObject) => Promise<Field[] | undefined>;

export async function missingValues(
  context: RevisionContext,
  request: RenderRequest,
  mainRender: Promise<Render | undefined>,
  unknownPaths: readonly Path[],
): Promise<MissingInputScope[]> {
  if (unknownPaths.length === 0) return [];
  const switchesSubchart = chartsIn(request.chart, request.values)
    .flatMap(({ chart, scope }) => chart.subcharts.flatMap(subchart => switchesOf(subchart, scope)))
    .some(switchPath => unknownPaths.some(path => startsWith(switchPath, path)));
  if (switchesSubchart) return missingEverywhere('unknown-values', true);
  const mapsAndLists = unknownPaths.filter(path => isEarlierMapOrList(valueAt(request.values, path)));
  const placeholders = unknownPaths.filter(path => !mapsAndLists.includes(path));
  const fieldsChangedWith: FieldsChangedWith = values => fieldsChangedBy({ values }, context, request, mainRender);
  const [render, effectsOfPlaceholders, effectsOfMapsAndLists] = await Promise.all([
    mainRender,
    placeholderEffects(request, placeholders, fieldsChangedWith),
    mapAndListEffects(request, mapsAndLists, fieldsChangedWith),
  ]);
  if (!render) return [];
  if (!effectsOfPlaceholders) return missingEverywhere('unknown-values', true);
  const fields = [...effectsOfPlaceholders.fields, ...effectsOfMapsAndLists.fields];
  const templates = [...effectsOfPlaceholders.templates, ...effectsOfMapsAndLists.templates];
  // Where an object's name is unknown, it may turn out to be that of an old object which this render lacks.
  const mayBeRenamed = ({ id, kind, template }: KubeObject): boolean =>
    fields.some(({ object, path }) => path.length === 0 && object.kind === kind && object.template === template) &&
    !render.objects().some(object => object.id === id);
  const isInDoubtfulTemplate: MissingInputScope['affects'] = (object, path) =>
    affectsTemplates(
      templates.filter(template => !neverRenders(object.kind, template, render, request, unknownPaths)),
      render,
    )(object, path);
  return [affectsFields(fields), isInDoubtfulTemplate, mayBeRenamed].map(affects => ({
    input: 'unknown-values',
    affects,
  }));
}

/** Whether the template's objects of a kind are all switched off, by conditions that read no unknown value. */
function neverRenders(
  kind: string,
  template: Template,
  render: Render,
  request: RenderRequest,
  unknownPaths: readonly Path[],
): boolean {
  if (render.objects().some(object => object.kind === kind && object.template === template.path)) return false;
  const kindLines = [...template.text.matchAll(/^kind: *(.*)/gm)];
  const last = kindLines.findLast(([, named]) => named?.trim() === kind);
  // A kind that is computed, or a List, may turn out to be of this kind too.
  if (!last || kindLines.some(([line]) => /\{\{|List/.test(line))) return false;
  const parts = actionsDecidingText(request, template, last.index)?.flatMap(action => action.parts);
  return parts !== undefined && !mayRead(parts, pathsInTemplates(unknownPaths, request.chart));
}

/**
 * A render with other placeholders shows which fields they change. That does not work for a template that compares one
 * or counts with it. `undefined` if the chart fails to render with the other placeholders.
 */
async function placeholderEffects(
  request: RenderRequest,
  paths: readonly Path[],
  fieldsChangedWith: FieldsChangedWith,
): Promise<ValueEffects | undefined> {
  if (paths.length === 0) return NO_EFFECTS;
  const fields =
    (await fieldsChangedWith(withOtherPlaceholders(request.values, paths, ''))) ??
    (await fieldsChangedWith(withOtherPlaceholders(request.values, paths, 'other')));
  const search = dependsOnExactValue(pathsInTemplates(paths, request.chart));
  return fields && { fields, templates: templatesWhere(request, search, isChecksum) };
}

/**
 * Finds where unknown maps and lists are printed, by rendering them once empty and once with an extra entry. That does
 * not work for a template that looks inside one, or if the chart refuses those renders.
 */
async function mapAndListEffects(
  request: RenderRequest,
  paths: readonly Path[],
  fieldsChangedWith: FieldsChangedWith,
): Promise<ValueEffects> {
  if (paths.length === 0) return NO_EFFECTS;
  const { chart } = request;
  const [templatePaths, samples] = [pathsInTemplates(paths, chart), withOtherEntries(request, paths)];
  // Each sample may take other branches.
  const templatesWith = (search: CodeSearch): Template[] =>
    [request.values, ...samples].flatMap(values => templatesWhere({ chart, values }, search, isChecksum));
  const [readingTemplates, templates] = [
    templatesWith(readsAnyOf(templatePaths)),
    templatesWith(looksInside(templatePaths)),
  ];
  if (readingTemplates.every(reader => templates.includes(reader))) return { fields: [], templates };
  const changes = await Promise.all(samples.map(values => catchNotChecked(() => fieldsChangedWith(values))));
  if (!changes.every(fields => fields !== undefined)) return { fields: [], templates: readingTemplates };
  // Where an entry is printed, any other key or any number of items may be too.
  const isEntry = (step: Step): boolean => typeof step === 'number' || step.includes(UNKNOWN_TEXT);
  const fields = changes
    .flat()
    .map(({ object, path }) => ({ object, path: path.slice(-1).some(isEntry) ? path.slice(0, -1) : path }));
  return { fields, templates };
}

/** The fields that hold the placeholder for an unknown namespace, or whose template compares `.Release.Namespace`. */
export function missingNamespace(
  { renderer }: RevisionContext,
  request: RenderRequest,
  render: Render,
): MissingInputScope[] {
  if (renderer.release.namespace !== UNKNOWN_TEXT) return [];
  const templates = templatesWhere(request, dependsOnExactValue([['Namespace']]), isChecksum);
  // Rules know an object in that namespace by the placeholder, and match it with no other.
  const holdsPlaceholder: MissingInputScope['affects'] = ({ body }, path) =>
    !sameValue(path, ['metadata', 'namespace']) && JSON.stringify(valueAt(body, path) ?? '').includes(UNKNOWN_TEXT);
  return [holdsPlaceholder, affectsTemplates(templates, render)].map(affects => ({ input: 'unknown-values', affects }));
}
