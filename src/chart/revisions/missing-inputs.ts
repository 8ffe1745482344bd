// Works out which inputs of the apply a render lacked, and which fields each of those inputs can change.
import { startsWith, valueAt, type Path } from '../../base/json';
import { isEmpty } from '../../helm/values/tree';
import { differingFields, isHook, isSecret, type Field, type KubeObject } from '../../kube/objects';
import type { MissingInput, RenderedRelease } from '../chart-analysis';
import { catchNotChecked } from '../not-checked';
import { FEATURES, isChecksum, templatesUsing, templatesWhere } from '../templates/features';
import type { MissedLookup } from '../render/lookup-api';
import type { Render, RenderRequest } from '../render/render';
import type { Template } from '../templates/templates';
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
  const isInLookupTemplate = affectsTemplates(templatesWhere(request, FEATURES.lookup, isChecksum), render);
  // A template that only takes the checksum of a file with a lookup can differ only in an annotation.
  const templatesReachingLookup = templatesUsing(request, 'lookup');
  const isInChecksum: MissingInputScope['affects'] = ({ template = '' }, path) =>
    templatesReachingLookup.has(template) && (path.length === 0 || path.includes('annotations'));
  return [isInLookupTemplate, isInChecksum].map(affects => ({ input: 'lookup', affects }));
}

/** A second render with the old values that `set_wo` may send again shows which fields those change. */
export async function missingResentValues(
  context: RevisionContext,
  request: NewRequest,
  mainRender: Promise<Render | undefined>,
): Promise<MissingInputScope[]> {
  if (isEmpty(request.possibleWriteOnlyValues)) return [];
  const values = mergeOver(request.possibleWriteOnlyValues, request.values);
  return missingInFields('resent-values', (await fieldsChangedBy({ values }, context, request, mainRender)) ?? []);
}

export function missingInFields(input: MissingInput, fields: readonly Field[]): MissingInputScope[] {
  return fields.length > 0 ? [{ input, affects: affectsFields(fields) }] : [];
}

export function affectsFields(fields: readonly Field[]): MissingInputScope['affects'] {
  return ({ id }, path) =>
    fields.some(field => field.object.id === id && (startsWith(path, field.path) || startsWith(field.path, path)));
}

/**
 * Renders again with some inputs changed, and gives the fields that differ, except random values and times, which
 * differ between any two renders. `undefined` if the chart then fails to render.
 */
export async function fieldsChangedBy(
  changes: Partial<RenderRequest>,
  { renderer }: RevisionContext,
  request: RenderRequest,
  mainRender: Promise<Render | undefined>,
): Promise<Field[] | undefined> {
  const otherRender = catchNotChecked(() => renderer.render({ ...request, ...changes, skipSchema: true }));
  const [render, changedRender] = await Promise.all([mainRender, otherRender]);
  if (!render || render.manifest === changedRender?.manifest) return [];
  if (!changedRender) return undefined;
  const [left, right] = [render.objects(), changedRender.objects()];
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
export function affectsTemplates(templates: readonly Template[], render: Render): MissingInputScope['affects'] {
  return ({ id, kind, template }) => {
    const renderedObject = render.objects().find(object => object.id === id);
    if (renderedObject) return templates.some(({ path }) => path === renderedObject.template);
    return templates.some(({ path, text }) => path === template || namesKind(text, kind));
  };
}

/** A `kind` inside another object, as in a claim template or a role binding, makes no object of that kind. */
function namesKind(template: string, kind: string): boolean {
  const topLevelKindLines = template.match(/^kind:.*/gm)?.join('\n');
  const text = topLevelKindLines === undefined || topLevelKindLines.includes('List') ? template : topLevelKindLines;
  return [...text.matchAll(/kind: (\w+)/g)].some(([, named]) => named === kind);
}
