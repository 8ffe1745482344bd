// object-conflict: the advice about an object that another release has taken over, followed with the real tools.
import { account } from '../../support/apply';
import { releasesIn, rulesOf } from '../support/objects';
import { withWorkspace } from '../support/workspace.mjs';

test('once the advice is followed, the new owner keeps its objects', () =>
  withWorkspace({}, async workspace => {
    const { put, remove, findings, paste, kubectl } = releasesIn(workspace);
    const takesOver = 'take_ownership = true';
    put('upgraded', [account('one')]);
    put('uninstalled', [account('two')]);
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    await workspace.init();
    await workspace.apply();
    put('owner', [account('one'), account('two')], takesOver);
    await workspace.apply();
    const uids = () => kubectl('get', 'serviceaccount', 'one', 'two', '--output=jsonpath={..uid}');
    const before = await uids();

    put('upgraded', [account('three')]);
    remove('uninstalled');
    await workspace.plan();
    const found = await findings('object-conflict');
    expect(rulesOf(found)).toEqual({ upgraded: 'error object-conflict', uninstalled: 'error object-conflict' });

    for (const finding of Object.values(found)) await paste(finding);
    put('uninstalled', [account('four')]);
    await workspace.plan();
    expect(await findings('object-conflict')).toEqual({});
    await workspace.apply();
    remove('uninstalled');
    await workspace.apply();
    expect(await uids()).toBe(before);
  }));
