import { compareText } from '../../base/collections';
import { leavesOf, stringOf, valueAt, type Json } from '../../base/json';
import { revisionOf } from '../../chart/applied';
import { isDeletedOn, type KubeObject } from '../../kube/objects';
import type { ReleaseUpgrade } from './upgrade';

/** The hooks of one event, in the order in which Helm runs them: by weight, then by name, and only then by kind. */
export function hooksOn(event: string, objects: readonly KubeObject[]): KubeObject[] {
  const weightOf = ({ body }: KubeObject): number =>
    Number(valueAt(body, ['metadata', 'annotations', 'helm.sh/hook-weight'])) || 0;
  const nameOf = ({ body }: KubeObject): string => stringOf(valueAt(body, ['metadata', 'name'])) ?? '';
  return objects
    .filter(({ hooks }) => hooks.includes(event))
    .sort((left, right) => weightOf(left) - weightOf(right) || compareText(nameOf(left), nameOf(right)));
}

/** The old hooks that have run and are probably still there, since neither an upgrade nor an uninstall removes them. */
export function leftoverHooks({ release, before = [] }: ReleaseUpgrade): KubeObject[] {
  const hasRun = (event: string): boolean =>
    event.endsWith('-install') ||
    (event.endsWith('-upgrade') && release.before !== undefined && revisionOf(release.before) > 1);
  return before.filter(
    object =>
      object.hooks.some(hasRun) &&
      !isDeletedOn(object, 'hook-succeeded') &&
      valueAt(object.body, ['spec', 'ttlSecondsAfterFinished']) == null,
  );
}

/** The pod that a hook runs, and that Helm waits for. Only a Pod and a Job have one. */
export function podOf({ apiVersion, kind, body }: KubeObject): { path: string[]; spec: Json | undefined } | undefined {
  if (!['v1 Pod', 'batch/v1 Job'].includes(`${apiVersion} ${kind}`)) return undefined;
  const path = kind === 'Pod' ? ['spec'] : ['spec', 'template', 'spec'];
  return { path, spec: valueAt(body, path) };
}

/** All the strings of a hook's pod or a provisioner, joined and in lower case, to be searched for commands. */
export function commandText(declaration: Json | undefined): string {
  return leavesOf(declaration)
    .flatMap(([, value]) => stringOf(value) ?? [])
    .join(' ')
    .toLowerCase();
}
