// data-deleted: each kind of advice, followed with the real tools.
import { account, claim, definition, hook, KEEP, namespace, object, statefulSet, widget } from '../../support/apply';
import { named, releasesIn, rulesOf } from '../support/objects';
import { withWorkspace } from '../support/workspace.mjs';

test('once the advice is followed, the data stays', () =>
  withWorkspace({}, async workspace => {
    const { put, remove, findings, paste, kubectl, create } = releasesIn(workspace);
    const [group, tenant, disk] = ['example.test', 'tenant', 'disk'].map(
      suffix => `${workspace.namespace}${suffix.includes('.') ? '.' : '-'}${suffix}`,
    );
    const hookClaim = (name, events = 'pre-install,pre-upgrade') => [named(name, claim(hook(events)))];
    const bound = named('retained', claim());
    bound.spec.volumeName = disk;
    const scaled = (whenScaled, replicas) => [named('scaled', statefulSet({ whenScaled }, replicas))];
    put('dropped', [named('dropped', claim())]);
    put('tenant', [namespace(tenant)]);
    put('set', [statefulSet({ whenDeleted: 'Delete' })]);
    put('scaled', scaled('Delete', 2));
    put('install_only', hookClaim('install-only'));
    put('no_hooks', hookClaim('no-hooks'));
    put('kept_first', [named('kept-first', claim())]);
    put('retained', [bound]);
    put('saved', [definition({ group })]);
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    await workspace.init();
    await workspace.apply();
    const volume = {
      capacity: { storage: '1Gi' },
      accessModes: ['ReadWriteOnce'],
      csi: { driver: 'example.test', volumeHandle: disk },
      persistentVolumeReclaimPolicy: 'Delete',
    };
    await create(
      widget(group),
      named('second', widget(group)),
      object('v1', 'PersistentVolume', disk, { spec: volume }),
    );
    await workspace.kubectl('create', 'configmap', 'precious', `--namespace=${tenant}`);
    const claims = () =>
      kubectl(
        'get',
        'pvc',
        'dropped',
        'install-only',
        'no-hooks',
        'kept-first',
        '--output=jsonpath={..uid} {..deletionTimestamp}',
      );
    const before = await claims();

    put('dropped', [account('dropped')]);
    put('tenant', [account('tenant')]);
    put('scaled', scaled('Delete', 1));
    put('install_only', [...hookClaim('install-only'), account('install-only')]);
    put('no_hooks', [...hookClaim('no-hooks'), account('no-hooks')]);
    ['set', 'kept_first', 'retained', 'saved'].forEach(remove);
    await workspace.plan();
    const found = await findings('data-deleted');
    expect(Object.keys(found).filter(label => found[label].severity === 'error')).toHaveLength(8);
    expect(found).toMatchObject({
      tenant: { message: expect.stringContaining('with the 1 object in it') },
      saved: { message: expect.stringContaining('with the 2 objects of its kind') },
      scaled: { severity: 'warning', fix: expect.stringContaining('whenScaled: Retain') },
      no_hooks: { fix: expect.stringMatching(/on install only; or set disable_webhooks = true/) },
      kept_first: { fix: expect.stringContaining('first apply values that give it the annotation') },
    });

    for (const label of ['dropped', 'tenant', 'set', 'retained', 'saved']) await paste(found[label]);
    put('scaled', scaled('Retain', 1));
    put('install_only', hookClaim('install-only', 'pre-install'));
    put('no_hooks', hookClaim('no-hooks'), 'disable_webhooks = true');
    put('kept_first', [named('kept-first', claim(KEEP))]);
    await workspace.apply({ args: ['-target=helm_release.kept_first'] });
    remove('kept_first');
    const policy = await kubectl('get', 'statefulset/db', '--output=jsonpath={..whenDeleted}');
    const plan = await workspace.plan();
    const left = await findings('data-deleted');
    expect(Object.entries(left).map(([label, { severity }]) => `${label} ${severity}`)).toEqual([
      'saved error',
      'retained warning',
    ]);

    await plan.apply();
    expect([await claims(), policy]).toEqual([before, 'Retain']);
    expect(await workspace.kubectl('get', 'namespace', tenant, '--output=jsonpath={.status.phase}')).toBe('Active');
    expect(await workspace.kubectl('get', 'pv', disk, '--output=jsonpath={..persistentVolumeReclaimPolicy}')).toBe(
      'Retain',
    );
    await kubectl('wait', '--for=delete', `crd/widgets.${group}`);
    await create(definition({ group }));
    await kubectl('wait', '--for=condition=established', `crd/widgets.${group}`);
    await kubectl('create', `--filename=widgets.${group}.yaml`);
    expect(await kubectl('get', `widgets.${group}`, '--output=jsonpath={..name}')).toBe('precious second');
    await kubectl('delete', `crd/widgets.${group}`);
  }));

test('a namespace whose resource is renamed or dropped stays, with its release', () =>
  withWorkspace({}, async workspace => {
    const { put, findings, paste } = releasesIn(workspace);
    const labels = ['renamed', 'manifest', 'dropped'];
    const nameOf = label => `${workspace.namespace}-${label}`;
    const typed = (type, label) => `resource "${type}" "${label}" {\n metadata { name = "${nameOf(label)}" }\n}\n`;
    workspace.write({ 'namespaces.tf': labels.map(label => typed('kubernetes_namespace', label)).join('') });
    await workspace.init();
    await workspace.apply();
    for (const label of labels) put(label, [claim()], '', { namespace: nameOf(label) });
    await workspace.apply();

    const manifest = `resource "kubernetes_manifest" "own" {\n manifest = ${JSON.stringify(namespace(nameOf('manifest')))}\n}\n`;
    workspace.write({ 'namespaces.tf': typed('kubernetes_namespace_v1', 'renamed') + manifest });
    await workspace.plan();
    const found = await findings('data-deleted');
    expect(Object.keys(found).sort()).toEqual(labels.toSorted());
    for (const finding of Object.values(found)) await paste(finding);

    const plan = await workspace.plan();
    expect(await findings('data-deleted')).toEqual({});
    await plan.apply();
    const phases = await workspace.kubectl('get', 'namespace', ...labels.map(nameOf), '--output=jsonpath={..phase}');
    expect(phases).toBe('Active Active Active');
  }));

test('objects move between Terraform and a release, and a claim grows', () =>
  withWorkspace({}, async workspace => {
    const { put, findings, paste, kubectl, create } = releasesIn(workspace);
    const own = workspace.namespace;
    const typed = (type, name, body = '') =>
      `resource "${type}" "own" {\n metadata {\n name = "${name}"\n ${name === own ? '' : `namespace = "${own}"`}\n }\n${body}\n}\n`;
    const storageClass = expands =>
      typed('kubernetes_storage_class_v1', own, `storage_provisioner = "x"\nallow_volume_expansion = ${expands}`);
    const sized = size => {
      const sizedClaim = claim({}, size);
      return [{ ...sizedClaim, spec: { ...sizedClaim.spec, storageClassName: own } }];
    };
    await create(namespace(own));
    workspace.write({ 'others.tf': storageClass(false) + typed('kubernetes_config_map_v1', 'settings') });
    const taking = 'take_ownership = true\ndepends_on = [kubernetes_config_map_v1.own]';
    put('taker', [object('v1', 'ConfigMap', 'settings')], taking);
    put('grown', sized('1Gi'));
    await workspace.init();
    await workspace.apply();
    await kubectl('patch', 'pvc/data', '--subresource=status', '--type=merge', '--patch={"status":{"phase":"Bound"}}');

    workspace.write({
      'others.tf': storageClass(false) + typed('kubernetes_namespace_v1', own, 'depends_on = [helm_release.grown]'),
    });
    put('taker', [object('v1', 'ConfigMap', 'settings')], 'take_ownership = true');
    put('grown', sized('2Gi'), 'depends_on = [kubernetes_storage_class_v1.own]');
    await workspace.plan();
    const rules = ['data-deleted', 'object-conflict', 'immutable-field'];
    const found = await findings(...rules);
    expect(rulesOf(found)).toEqual({
      taker: 'warning data-deleted',
      own: 'error object-conflict',
      grown: 'error immutable-field',
    });
    expect(found.grown.fix).toContain('allowVolumeExpansion');

    await paste(found.taker);
    await paste(found.own);
    workspace.write({
      'others.tf': storageClass(true) + typed('kubernetes_namespace_v1', own, 'depends_on = [helm_release.grown]'),
    });
    const plan = await workspace.plan();
    expect(await findings(...rules)).toEqual({});
    await plan.apply();
    expect(await kubectl('get', 'configmap/settings', 'pvc/data', '--output=jsonpath={..requests.storage}')).toBe(
      '2Gi',
    );
    await kubectl('delete', `storageclass/${own}`);
  }));
