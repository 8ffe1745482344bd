// Which inputs of the real render a render lacked, and which of its fields each of them can change.
import { startsWith, valueAt, type Path } from '../../base/json';
import { differingFields, isHook, isSecret, type Field, type KubeObject } from '../../kube/objects';
import type { MissingInput, RenderedRelease } from '../chart-analysis';
import { attempt } from '../not-checked';
import { FEATURES, isChecksum, templatesUsing, templatesWhere } from '../templates/features';
import type { MissedLookup } from '../render/lookup-api';
import type { Render, RenderRequest } from '../render/render';
import { comparisonsWith, pathsInTemplates } from '../templates/named-values';
import type { Template } from '../templates/templates';
import type { RevisionContext } from './revision-context';
import { withLeaves } from '../../helm/values/tree';

/** The start of a certificate or a key. Unlike other generated values, these vary in length. */
const PEM_IN_BASE64 = 'LS0tLS1CRUdJT';

/** An input that a render lacked, and the fields that it can change. */
export interface MissingPart {
  readonly input: MissingInput;
  readonly affects: (object: KubeObject, path: Path) => boolean;
}

export function missingInputsOf(parts: readonly MissingPart[]): Pick<RenderedRelease, 'missing' | 'missingAt'> {
  const inputsOf = (some: readonly MissingPart[]): MissingInput[] => [...new Set(some.map(({ input }) => input))];
  return {
    missing: inputsOf(parts),
    missingAt: (object, path = []) => inputsOf(parts.filter(({ affects }) => affects(object, path))),
  };
}

export function missingEverywhere(input: MissingInput, isMissing: boolean): MissingPart[] {
  return isMissing ? [{ input, affects: () => true }] : [];
}

/**
 * The lookups that only the cluster can answer. One for an object that the render itself creates rightly finds nothing.
 */
export function outsideLookups(render: Render): MissedLookup[] {
  return render.misses.filter(
    miss => !render.objects().some(object => !isHook(object) && miss.kind === object.kind && miss.name === object.name),
  );
}

export function missingLookups(request: RenderRequest, render: Render): MissingPart[] {
  if (outsideLookups(render).length === 0) return [];
  const isLookingUp = isFromAny(templatesWhere(request, FEATURES.lookup, isChecksum), render);
  // A template that only hashes such a file can differ only in an annotation.
  const hashing = templatesUsing(request, 'lookup');
  const isInChecksum: MissingPart['affects'] = ({ template = '' }, path) =>
    hashing.has(template) && (path.length === 0 || path.includes('annotations'));
  return [{ input: 'lookup', affects: (object, path) => isLookingUp(object, path) || isInChecksum(object, path) }];
}

/**
 * A second render with other placeholders shows which fields the unknown values change. It cannot show that for a
 * template that compares them with something, so all of such a template is in doubt.
 */
export async function missingValues(
  { renderer }: RevisionContext,
  request: RenderRequest,
  rendered: Promise<Render | undefined>,
  unknownPaths: readonly Path[],
): Promise<MissingPart[]> {
  if (unknownPaths.length === 0) return [];
  const unknown = new Set(unknownPaths.map(path => JSON.stringify(path)));
  const renderWith = (text: string): Promise<Render | undefined> => {
    const values = withLeaves(request.values, (value, path) => {
      if (!unknown.has(JSON.stringify(path))) return value;
      return typeof value === 'string' ? text : typeof value === 'number' ? Number(!value) : !value;
    });
    return attempt(() => renderer.render({ ...request, values, skipSchema: true }));
  };
  const [render, other] = await Promise.all([rendered, renderWith('').then(empty => empty ?? renderWith('other'))]);
  if (!render) return [];
  const switchesSubchart = request.chart.subcharts.some(({ declaration }) =>
    unknownPaths.some(path => path[0] === 'tags' || JSON.stringify(declaration).includes(path.join('.'))),
  );
  if (!other || switchesSubchart) return missingEverywhere('unknown-values', true);
  const comparisons = comparisonsWith(pathsInTemplates(unknownPaths, request.chart));
  const isCompared = isFromAny(templatesWhere(request, comparisons, isChecksum), render);
  const differs = isAmong(realDifferences(request, render.objects(), other.objects()));
  return [{ input: 'unknown-values', affects: (object, path) => differs(object, path) || isCompared(object, path) }];
}

export function isAmong(fields: readonly Field[]): MissingPart['affects'] {
  return ({ id }, path) =>
    fields.some(field => field.object.id === id && (startsWith(path, field.path) || startsWith(field.path, path)));
}

/** Leaves out what differs between any two renders, because it is generated or holds the time. */
export function realDifferences(
  request: RenderRequest,
  left: readonly KubeObject[],
  right: readonly KubeObject[],
): Field[] {
  const generating = templatesUsing(request, 'random', 'mapOrder', 'date', 'clock');
  const differences = (earlier: readonly KubeObject[], later: readonly KubeObject[]): Field[] =>
    differingFields(earlier, later).filter(({ object, path }) => {
      const template = object.template ?? '';
      const [one, other] = [object, earlier.find(({ id }) => id === object.id)].map(side => valueAt(side?.body, path));
      const isGenerated =
        generating.has(template) &&
        typeof one === 'string' &&
        typeof other === 'string' &&
        (isSecret(object) || one.length === other.length || one.startsWith(PEM_IN_BASE64));
      return !isGenerated;
    });
  return [...differences(left, right), ...differences(right, left).filter(({ path }) => path.length === 0)];
}

/** Picks the objects of some templates. An object that is not in the render may come from any that names its kind. */
function isFromAny(templates: readonly Template[], render: Render): MissingPart['affects'] {
  return ({ id, kind, template }) => {
    const rendered = render.objects().find(object => object.id === id);
    if (rendered) return templates.some(({ path }) => path === rendered.template);
    return templates.some(({ path, text }) => path === template || namesKind(text, kind));
  };
}

/** A `kind` inside another object, as in a claim template or a role binding, makes no object of that kind. */
function namesKind(template: string, kind: string): boolean {
  const outermost = template.match(/^kind:.*/gm)?.join('\n');
  return (outermost === undefined || outermost.includes('List') ? template : outermost).includes(`kind: ${kind}`);
}
