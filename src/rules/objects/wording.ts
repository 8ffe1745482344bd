import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { compactJson, hasNothingHidden, shellWord } from '../../disclosure/objects/commands';
import { say, type Shown } from '../../disclosure/shown';
import type { KubeObject } from '../../kube/objects';
import { builtInKind, groupOf } from '../../kube/kinds';
import type { Path } from '../../base/json';
import type { ShownValue } from '../../disclosure/shown-change';

type HasView = Pick<ReleaseUpgrade, 'view'>;
type NamedObject = Pick<KubeObject, 'kind' | 'name'>;

/** `Deployment web`. */
export function objectLabel({ view }: HasView, { kind, name }: NamedObject): Shown {
  return say`${view.name(kind)} ${view.name(name)}`;
}

/** `Deployment/web`, for a result's `object`. */
export function objectReference({ view }: HasView, { kind, name }: NamedObject): Shown {
  return say`${view.name(kind)}/${view.name(name)}`;
}

/** `kubectl --namespace=NS`, for a command on an object. Plain `kubectl` for one outside any namespace. */
export function kubectl({ view }: HasView, { namespace }: KubeObject): Shown {
  return namespace === undefined ? say`kubectl` : say`kubectl ${shellWord(say`--namespace=${view.name(namespace)}`)}`;
}

/** `kubectl --namespace=NS VERB Kind/name`. A custom kind gets its group, since two groups can share a kind. */
export function kubectlOn(upgrade: HasView, verb: Shown, object: KubeObject): Shown {
  const { view } = upgrade;
  const group = builtInKind(object) ? say`` : say`.${view.name(groupOf(object.apiVersion))}`;
  return say`${kubectl(upgrade, object)} ${verb} ${shellWord(say`${view.name(object.kind)}${group}/${view.name(object.name)}`)}`;
}

/** A finding's detail on where to get the names that its command hides. Empty if it hides none. */
export function hiddenNamesHint(command: Shown | undefined): Shown[] {
  return hasNothingHidden(command ?? say``) ? [] : [say`"tfhelm diff --show-sensitive" gives the hidden names`];
}

/** The argument of `--patch` that sets one field. */
export function patchThatSets({ view }: HasView, path: Path, value: ShownValue): Shown {
  return shellWord(compactJson(view.steps(path).reduceRight<ShownValue>((inner, key) => ({ [key]: inner }), value)));
}
