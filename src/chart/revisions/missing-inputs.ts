// Works out which inputs of the apply a render lacked, and which fields each of those inputs can change.
import { startsWith, valueAt, type Path } from '../../base/json';
import { isEmpty, withLeaves } from '../../helm/values/tree';
import { differingFields, isHook, isSecret, type Field, type KubeObject } from '../../kube/objects';
import type { MissingInput, RenderedRelease } from '../chart-analysis';
import { attempt } from '../not-checked';
import { FEATURES, isChecksum, templatesUsing, templatesWhere } from '../templates/features';
import type { MissedLookup } from '../render/lookup-api';
import type { Render, RenderRequest } from '../render/render';
import { comparisonsWith, pathsInTemplates } from '../templates/named-values';
import type { Template } from '../templates/templates';
import { chartsIn, switchesOf } from '../values/dependencies';
import { mergeOver } from '../values/layers';
import type { NewRequest } from './new-request';
import type { RevisionContext } from './revision-context';

/** How a PEM certificate or key starts in base64. Unlike other generated values, these vary in length. */
const PEM_IN_BASE64 = 'LS0tLS1CRUdJT';

/** An input that a render lacked, and the fields that it can change. */
export interface MissingInputScope {
  readonly input: MissingInput;
  readonly affects: (object: KubeObject, path: Path) => boolean;
}

export function missingInputsOf(scopes: readonly MissingInputScope[]): Pick<RenderedRelease, 'missing' | 'missingAt'> {
  const inputsOf = (some: readonly MissingInputScope[]): MissingInput[] => [...new Set(some.map(({ input }) => input))];
  return {
    missing: inputsOf(scopes),
    missingAt: (object, path = []) => inputsOf(scopes.filter(({ affects }) => affects(object, path))),
  };
}

export function missingEverywhere(input: MissingInput, isMissing: boolean): MissingInputScope[] {
  return isMissing ? [{ input, affects: () => true }] : [];
}

/** The lookups that only the cluster can answer. One for an object that the render itself creates does not count. */
export function unansweredLookups(render: Render): MissedLookup[] {
  const asksFor = ({ kind, name, namespace }: MissedLookup, object: KubeObject): boolean =>
    kind === object.kind && name === object.name && (namespace === undefined || namespace === object.namespace);
  return render.misses.filter(miss => !render.objects().some(object => !isHook(object) && asksFor(miss, object)));
}

export function missingLookups(request: RenderRequest, render: Render): MissingInputScope[] {
  if (unansweredLookups(render).length === 0) return [];
  const usesLookup = affectsTemplates(templatesWhere(request, FEATURES.lookup, isChecksum), render);
  // A template that only takes the checksum of a file with a lookup can differ only in an annotation.
  const templatesReachingLookup = templatesUsing(request, 'lookup');
  const isInChecksum: MissingInputScope['affects'] = ({ template = '' }, path) =>
    templatesReachingLookup.has(template) && (path.length === 0 || path.includes('annotations'));
  return [{ input: 'lookup', affects: (object, path) => usesLookup(object, path) || isInChecksum(object, path) }];
}

/**
 * A second render with other placeholders shows which fields the unknown values change. That does not work for a
 * template that compares an unknown value with something, so every field of such a template is in doubt.
 */
export async function missingValues(
  { renderer }: RevisionContext,
  request: RenderRequest,
  mainRender: Promise<Render | undefined>,
  unknownPaths: readonly Path[],
): Promise<MissingInputScope[]> {
  if (unknownPaths.length === 0) return [];
  const unknownPathKeys = new Set(unknownPaths.map(path => JSON.stringify(path)));
  const renderWith = (text: string): Promise<Render | undefined> => {
    const values = withLeaves(request.values, (value, path) => {
      if (!unknownPathKeys.has(JSON.stringify(path))) return value;
      return typeof value === 'string' ? text : typeof value === 'number' ? Number(!value) : !value;
    });
    return attempt(() => renderer.render({ ...request, values, skipSchema: true }));
  };
  const [render, other] = await Promise.all([mainRender, renderWith('').then(empty => empty ?? renderWith('other'))]);
  if (!render) return [];
  const switchesSubchart = chartsIn(request.chart, request.values)
    .flatMap(({ chart, scope }) => chart.subcharts.flatMap(subchart => switchesOf(subchart, scope)))
    .some(switchPath => unknownPaths.some(path => startsWith(switchPath, path)));
  if (!other || switchesSubchart) return missingEverywhere('unknown-values', true);
  const comparisons = comparisonsWith(pathsInTemplates(unknownPaths, request.chart));
  const hasComparison = affectsTemplates(templatesWhere(request, comparisons, isChecksum), render);
  const differs = affectsFields(differencesNotGenerated(request, render.objects(), other.objects()));
  return [{ input: 'unknown-values', affects: (object, path) => differs(object, path) || hasComparison(object, path) }];
}

/** A second render with the old values that `set_wo` may send again shows which fields those change. */
export async function missingResentValues(
  { renderer }: RevisionContext,
  request: NewRequest,
  render: Render,
): Promise<MissingInputScope[]> {
  if (isEmpty(request.possibleWriteOnlyValues)) return [];
  const values = mergeOver(request.possibleWriteOnlyValues, request.values);
  const other = await attempt(() => renderer.render({ ...request, values, skipSchema: true }));
  if (!other) return [];
  return missingInFields('resent-values', differencesNotGenerated(request, render.objects(), other.objects()));
}

export function missingInFields(input: MissingInput, fields: readonly Field[]): MissingInputScope[] {
  return fields.length > 0 ? [{ input, affects: affectsFields(fields) }] : [];
}

function affectsFields(fields: readonly Field[]): MissingInputScope['affects'] {
  return ({ id }, path) =>
    fields.some(field => field.object.id === id && (startsWith(path, field.path) || startsWith(field.path, path)));
}

/** The fields that differ between two renders, except random values and times, which differ between any two. */
export function differencesNotGenerated(
  request: RenderRequest,
  left: readonly KubeObject[],
  right: readonly KubeObject[],
): Field[] {
  const generatingTemplates = templatesUsing(request, 'random', 'mapOrder', 'date', 'clock');
  const differences = (earlier: readonly KubeObject[], later: readonly KubeObject[]): Field[] =>
    differingFields(earlier, later).filter(({ object, path }) => {
      const template = object.template ?? '';
      const [one, other] = [object, earlier.find(({ id }) => id === object.id)].map(side => valueAt(side?.body, path));
      const isGenerated =
        generatingTemplates.has(template) &&
        typeof one === 'string' &&
        typeof other === 'string' &&
        (isSecret(object) || one.length === other.length || one.startsWith(PEM_IN_BASE64));
      return !isGenerated;
    });
  return [...differences(left, right), ...differences(right, left).filter(({ path }) => path.length === 0)];
}

/** Matches the objects of these templates. An object that was not rendered matches if any of them names its kind. */
function affectsTemplates(templates: readonly Template[], render: Render): MissingInputScope['affects'] {
  return ({ id, kind, template }) => {
    const rendered = render.objects().find(object => object.id === id);
    if (rendered) return templates.some(({ path }) => path === rendered.template);
    return templates.some(({ path, text }) => path === template || namesKind(text, kind));
  };
}

/** A `kind` inside another object, as in a claim template or a role binding, makes no object of that kind. */
function namesKind(template: string, kind: string): boolean {
  const outermost = template.match(/^kind:.*/gm)?.join('\n');
  const text = outermost === undefined || outermost.includes('List') ? template : outermost;
  return [...text.matchAll(/kind: (\w+)/g)].some(([, named]) => named === kind);
}
