import type { Gate } from '../../disclosure/gate';
import { say, type Shown } from '../../disclosure/shown';
import type { Release } from '../../helm/release';

/** `-n NAMESPACE NAME` for a helm command. A name that Helm forbids is left out, since a shell may act on it. */
export function helmReleaseArguments({ resource }: Release, gate: Gate): Shown {
  const argument = (name: string): Shown | undefined => {
    const text = gate.attribute(resource, 'before', [name]);
    return text !== undefined && /^[a-z\d][a-z\d.-]*$/.test(text) ? text : undefined;
  };
  return say`-n ${argument('namespace') ?? say`NAMESPACE`} ${argument('name') ?? say`NAME`}`;
}
