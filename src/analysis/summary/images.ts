import { uniqueBy } from '../../base/collections';
import type { RenderView } from '../../disclosure/objects/view';
import { containersOf } from '../../kube/env';
import { repositoryOf } from '../../kube/image';
import { isCrd } from '../../kube/kinds';
import { isHook, type KubeObject } from '../../kube/objects';
import type { ImageChange } from './release-effects';
import { scalarsAt, shownScalar, type ObjectScalar } from './fields';
import { workloadOf } from './workloads';

interface ImageUse extends ObjectScalar {
  readonly object: KubeObject;
  /** Identifies the container across the two revisions. */
  readonly containerId: string;
}

/** Each distinct change of an image: the most used first, and those of hooks last. */
export function imageChanges(
  view: RenderView,
  before: readonly KubeObject[],
  after: readonly KubeObject[],
): ImageChange[] {
  const oldUses = before.flatMap(imagesOf);
  const byContainer = new Map(oldUses.map(use => [use.containerId, use]));
  const byRepository = new Map(oldUses.map(use => [repositoryOf(use.text), use]));
  const byImage = new Map(oldUses.map(use => [use.text, use]));
  const changes = after.flatMap(imagesOf).flatMap(use => {
    const old = byContainer.get(use.containerId) ?? byImage.get(use.text) ?? byRepository.get(repositoryOf(use.text));
    return old?.text === use.text ? [] : { old, use, key: `${old?.text ?? ''} ${use.text}` };
  });
  const useCounts = new Map<string, number>();
  for (const { key, use } of changes) useCounts.set(key, (useCounts.get(key) ?? 0) + Number(!isHook(use.object)));
  const shown = ({ object, path }: ImageUse): ImageChange['after'] => shownScalar(view, object, path);
  return uniqueBy(changes, ({ key }) => key)
    .sort((left, right) => (useCounts.get(right.key) ?? 0) - (useCounts.get(left.key) ?? 0))
    .map(({ old, use }) => ({ ...(old && { before: shown(old) }), after: shown(use) }));
}

function imagesOf(object: KubeObject): ImageUse[] {
  if (isCrd(object)) return [];
  const operatorImages = workloadOf(object)?.operatorFields?.filter(field => /\.image(Name)?$/.test(field)) ?? [];
  return [
    ...containersOf(object).map(({ name, path }) => ({ name, images: scalarsAt(object, 'image', path) })),
    ...operatorImages.map(field => ({ name: field, images: scalarsAt(object, field) })),
  ].flatMap(({ name, images }) => images.map(image => ({ ...image, object, containerId: `${object.id} ${name}` })));
}
