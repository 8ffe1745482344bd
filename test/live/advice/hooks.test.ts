// The advice about hooks, followed with the real tools.
import { setTimeout } from 'node:timers/promises';
import { account, claim, hook, object } from '../../support/apply';
import { named, releasesIn, rulesOf } from '../support/objects';
import { withWorkspace } from '../support/workspace.mjs';

const RULES = ['api-missing', 'data-deleted', 'invalid-object', 'namespace-missing', 'object-conflict'];
const pod = (name, events, args = []) => {
  const spec = { serviceAccountName: name, containers: [{ name: 'main', image: 'example.test/app', args }] };
  return object('v1', 'Pod', name, { spec }, hook(events));
};

test('once disable_webhooks is applied, the uninstall passes and the data stays', () =>
  withWorkspace({}, async workspace => {
    const { put, remove, findings, kubectl } = releasesIn(workspace);
    const releases = {
      removed: [object('policy/v1beta1', 'PodDisruptionBudget', 'web', {}, hook('pre-delete'))],
      invalid: [account('Not A Name', hook('post-delete'))],
      homeless: [account('web', { namespace: `${workspace.namespace}-absent`, ...hook('pre-delete') })],
      late: [account('late'), pod('late', 'post-delete')],
      recreated: [claim(hook('pre-install,post-delete'))],
      command: [account('command'), pod('command', 'pre-delete', ['delete', 'pvc', '--all'])],
    };
    const putAll = more => Object.entries(releases).forEach(([label, objects]) => put(label, objects, more));
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    putAll('');
    await workspace.init();
    await workspace.apply();
    const claimNow = () => kubectl('get', 'pvc/data', '--output=jsonpath={..uid} {..deletionTimestamp}');
    const before = await claimNow();

    Object.keys(releases).forEach(remove);
    await workspace.plan();
    const found = await findings(...RULES);
    expect(rulesOf(found)).toEqual({
      removed: 'error api-missing',
      invalid: 'error invalid-object',
      homeless: 'error namespace-missing',
      late: 'error invalid-object',
      recreated: 'error data-deleted',
      command: 'warning data-deleted',
    });
    for (const { fix } of Object.values(found)) expect(fix).toContain('first apply disable_webhooks = true');

    putAll('disable_webhooks = true');
    await workspace.apply();
    Object.keys(releases).forEach(remove);
    const plan = await workspace.plan();
    expect(await findings(...RULES)).toEqual({});
    await plan.apply();
    expect(await claimNow()).toBe(before);
  }));

test('hooks that come too early or twice, and names that Helm cannot use', () =>
  withWorkspace({}, async workspace => {
    const { put, findings, create } = releasesIn(workspace);
    const exported = metadata => object('v1', 'ConfigMap', 'exported', {}, metadata);
    const twice = policy => [account('twice', hook('pre-install,post-install', policy))];
    const elsewhere = separator => ({ namespace: `${workspace.namespace}${separator}other` });
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    put('exported', [exported()]);
    await workspace.init();
    await workspace.apply();

    put('exported', [exported({ resourceVersion: '7' })]);
    put('weighted', [account('weighted'), pod('weighted', 'pre-install')]);
    put('outside', [account('outside'), pod('outside', 'pre-install')]);
    put('twice', twice('hook-failed'));
    put('generated', [{ ...account(), metadata: { generateName: 'generated-' } }]);
    put('misnamed', [], 'create_namespace = true', elsewhere('_'));
    await workspace.plan();
    const found = await findings(...RULES);
    expect(found).toMatchObject({
      exported: { severity: 'error', fix: 'have the chart leave it out' },
      weighted: { severity: 'error', fix: expect.stringContaining('with a lower hook-weight') },
      outside: { severity: 'error', fix: expect.stringContaining('create it beforehand') },
      twice: { severity: 'error', fix: expect.stringContaining('add before-hook-creation') },
      generated: { severity: 'error', message: expect.stringContaining('metadata.name is required') },
      misnamed: { severity: 'error', fix: 'give it such a name' },
    });

    const earlier = { annotations: { 'helm.sh/hook': 'pre-install', 'helm.sh/hook-weight': '-1' } };
    put('exported', [exported({ labels: { changed: 'yes' } })]);
    put('weighted', [account('weighted', earlier), pod('weighted', 'pre-install')]);
    await create(account('outside'));
    put('outside', [pod('outside', 'pre-install')]);
    put('twice', twice('hook-failed,before-hook-creation'));
    put('generated', [named('generated', account())]);
    put('misnamed', [], 'create_namespace = true', elsewhere('-'));
    const plan = await workspace.plan();
    expect(await findings(...RULES)).toEqual({});
    await whilePodsSucceed(workspace, ['weighted', 'outside'], plan.apply());
  }));

/** The lab has no kubelet, so this reports the pods as finished until the apply ends. */
async function whilePodsSucceed(workspace, names, apply) {
  let isRunning = true;
  const running = apply.finally(() => (isRunning = false));
  running.catch(() => {});
  const patch = ['--subresource=status', '--patch={"status":{"phase":"Succeeded"}}'];
  while (isRunning) {
    await workspace.attempt('kubectl', ['patch', 'pod', ...names, `--namespace=${workspace.namespace}`, ...patch]);
    await setTimeout(500);
  }
  await running;
}
