import type { Gate } from '../../disclosure/gate';
import { type Shown, say } from '../../disclosure/shown';

export interface ChartIdentity {
  readonly name: string;
  readonly version: string;
}

/** A chart as a release's arguments name it. None of it may be secret, since it goes into helm's arguments. */
export interface RemoteChart {
  readonly repository: string | undefined;
  readonly chart: string;
  readonly version: string;
}

/** A chart's name and version, such as `app 2.0.0`. */
export function chartLabel({ name, version }: ChartIdentity, gate: Gate): Shown {
  return say`${gate.name(name)} ${gate.name(version)}`;
}

/** Helm takes `v1.2.3` and `1.2.3` for one version, and an OCI tag has `_` for `+`. */
export function sameVersion(left: string, right: string): boolean {
  const plain = (version: string): string => version.replace(/^v/, '').replace('_', '+');
  return plain(left) === plain(right);
}
