import { upgradesOf, type Analysis } from '../../analysis/analysis';
import type { ObjectOperation, ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { childOf } from '../../base/json';
import { compactJson, shellWord } from '../../disclosure/objects/commands';
import { listShown, say } from '../../disclosure/shown';
import { isSecret } from '../../kube/objects';
import { clearsData, staleKeysOf } from '../../kube/secret-keys';
import { doubtsFrom } from './doubts';
import type { Rule, RuleResult } from '../rule';
import { hiddenNamesHint, kubectl, objectLabel, objectReference } from './wording';
import page from '../../../docs/rules/stale-secret-key.md';

export const staleSecretKey: Rule = {
  meta: {
    id: 'stale-secret-key',
    summary: 'A key leaves stringData and stays in the live Secret',
    severities: ['error', 'warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    for (const upgrade of upgradesOf(analysis)) {
      for (const operation of upgrade.operations) {
        const result =
          operation.action === 'patch' && isSecret(operation.object) && resultOf(analysis, upgrade, operation);
        if (result) yield result;
      }
    }
  },
};

function resultOf(
  { gate, charts }: Analysis,
  upgrade: ReleaseUpgrade,
  operation: ObjectOperation,
): RuleResult | undefined {
  const { release, view } = upgrade;
  const { object: secret, before, live } = operation;
  const keys = staleKeysOf(before?.body ?? {}, secret.body).filter(
    key => !live || childOf(live['data'], key) !== undefined,
  );
  // The provider leaves a bare `data:` out of its manifest, so only the renders show that one clears the old keys.
  const chartAnalysis = charts?.get(release);
  const [oldRender, newRender] = [chartAnalysis?.before, chartAnalysis?.after].map(
    side => side?.objects.find(({ id }) => id === secret.id)?.body,
  );
  if (keys.length === 0 || (newRender && clearsData(oldRender ?? {}, newRender))) return undefined;
  const mayBeCleared = !newRender && secret.body['data'] === undefined;

  const names = keys.map(key => view.name(key));
  const [stays, them] = names.length === 1 ? [say`it stays`, say`it`] : [say`they stay`, say`them`];
  const doubts = [
    ...doubtsFrom(upgrade.missingAt(secret, ['stringData'])),
    ...(mayBeCleared
      ? [
          say`a bare "data:" in the template would remove ${them}, and the plan's manifest does not show one; --charts DIR or --pull can tell`,
        ]
      : []),
  ];
  // A merge patch, unlike a JSON patch, does no harm when a key is gone already.
  const patch = compactJson({ data: Object.fromEntries(names.map(name => [name, null])) });
  const command = say`${kubectl(upgrade, secret)} patch ${shellWord(say`secret/${view.name(secret.name)}`)} --type=merge --patch ${shellWord(patch)}`;
  return {
    severity: live && doubts.length === 0 ? 'error' : 'warning',
    confidence: doubts.length === 0 ? 'certain' : 'likely',
    address: release.address,
    object: objectReference(upgrade, secret),
    message: say`${gate.address(release.address)} drops ${listShown(names)} from ${objectLabel(upgrade, secret)}, but ${stays} in the live Secret`,
    details: [
      say`the API server folds stringData into data, where Helm's patch does not reach, so pods go on reading ${them}`,
      ...doubts,
      say`the lasting fix is in the chart: render data, with b64enc, instead of stringData`,
      ...hiddenNamesHint(command),
    ],
    fix: say`after the apply, remove ${them} by hand and restart the pods that read the Secret`,
    snippet: command,
  };
}
