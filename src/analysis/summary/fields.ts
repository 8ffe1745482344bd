import { childrenOf, valueAt, type Json, type Path } from '../../base/json';
import { HIDDEN, say, word, type Shown } from '../../disclosure/shown';
import type { RenderView } from '../../disclosure/objects/view';
import { groupOf } from '../../kube/kinds';
import type { KubeObject } from '../../kube/objects';
import type { ObjectName, ObjectNote } from './release-effects';

/** An object of the new revision, and the same one in the old revision. */
export interface ObjectVersions {
  readonly before: KubeObject | undefined;
  readonly after: KubeObject;
}

export interface ObjectScalar {
  readonly text: string;
  readonly path: Path;
}

export interface RankedNote {
  readonly note: ObjectNote;
  /** Notes with a higher risk are printed first. */
  readonly risk: number;
}

/** An object's kind as kubectl writes it: `Deployment.apps`, or `Service` in the core group. */
export function qualifiedKind({ kind, apiVersion }: KubeObject): string {
  const group = groupOf(apiVersion);
  return group === '' ? kind : `${kind}.${group}`;
}

/** The paths that exist for a pattern such as `spec.rules.*.host`. */
export function pathsAt(body: Json | undefined, pattern: string, start: Path = []): Path[] {
  return pattern
    .split('.')
    .reduce<Path[]>(
      (paths, step) =>
        paths.flatMap(path =>
          step === '*' ? childrenOf(valueAt(body, path)).map(([child]) => [...path, child]) : [[...path, step]],
        ),
      [start],
    )
    .filter(path => valueAt(body, path) != null);
}

export function scalarsAt(object: KubeObject | undefined, pattern: string, start: Path = []): ObjectScalar[] {
  return pathsAt(object?.body, pattern, start).flatMap(path => {
    const value = valueAt(object?.body, path);
    return typeof value === 'object' ? [] : { text: String(value), path };
  });
}

export function shownScalar(view: RenderView, object: KubeObject, path: Path): Shown {
  const value = view.value(object, path);
  if (typeof value === 'number') return say`${value}`;
  if (typeof value === 'boolean') return word(value ? 'true' : 'false');
  return typeof value === 'string' ? value : HIDDEN;
}

export function objectName(view: RenderView, { kind, name, namespace }: KubeObject): ObjectName {
  return {
    kind: view.name(kind),
    name: view.name(name),
    ...(namespace !== undefined && { namespace: view.name(namespace) }),
  };
}

export function riskiestFirst(notes: readonly RankedNote[]): ObjectNote[] {
  return notes.toSorted((left, right) => right.risk - left.risk).map(({ note }) => note);
}
