// The part of change-not-applied that is about ports which share a number.
import type { Analysis } from '../../analysis/analysis';
import type { MergedPorts, WrongPort } from '../../analysis/upgrade/checks/merged-ports';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { compactJson, shellWord } from '../../disclosure/objects/commands';
import { joinShown, listShown, say, type Shown } from '../../disclosure/shown';
import { doubtsFrom } from '../objects/doubts';
import { hiddenNamesHint, kubectlOn, objectLabel, objectReference } from '../objects/wording';
import type { RuleResult } from '../rule';

const OUTCOMES: Record<WrongPort['outcome'], Shown> = {
  removed: say`will lose port`,
  'not-added': say`will not get port`,
  differs: say`will have the wrong settings for port`,
};

export function mergedPortsResult(
  { gate }: Analysis,
  upgrade: ReleaseUpgrade,
  { operation: { object, live }, path, container, ports }: MergedPorts,
): RuleResult {
  const { view, release } = upgrade;
  const label = objectLabel(upgrade, object);
  const holder = container === undefined ? label : say`container ${view.name(container)} of ${label}`;
  const clauses = ports.map(
    ({ outcome, numberPath, protocol }) =>
      say`${OUTCOMES[outcome]} ${compactJson(view.value(object, numberPath))}/${view.name(protocol)}`,
  );
  const doubts = doubtsFrom(upgrade.missingAt(object, path));
  // A container serves a port whether or not it lists it.
  const stopsTraffic = container === undefined && ports.some(({ outcome }) => outcome === 'removed');
  const pointer = joinShown(
    view.steps(path).map(step => say`/${step}`),
    '',
  );
  const patch = compactJson([{ op: say`add`, path: pointer, value: view.value(object, path) }]);
  const snippet = say`${kubectlOn(upgrade, say`patch`, object)} --type=json --patch ${shellWord(patch)}`;
  return {
    severity: stopsTraffic && doubts.length === 0 ? 'error' : 'warning',
    confidence: live && doubts.length === 0 ? 'certain' : 'likely',
    address: release.address,
    object: objectReference(upgrade, object),
    message: say`${gate.address(release.address)} is upgraded, but ${holder} ${listShown(clauses)}`,
    details: [
      say`Helm's patch merges ports by their number and ignores the protocol, so the object will differ from the manifest`,
      ...doubts,
      ...hiddenNamesHint(snippet),
    ],
    fix: say`apply, then set the ports at once`,
    snippet,
  };
}
