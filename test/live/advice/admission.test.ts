// Denied deletions, a chart's own LimitRange, CRDs and cluster IPs: the advice, followed with the real tools.
import { setTimeout } from 'node:timers/promises';
import { account, claim, definition, KEEP, namespace, object, widget } from '../../support/apply';
import { objectsChart, releasesIn, rulesOf } from '../support/objects';
import { withWorkspace } from '../support/workspace.mjs';

test('a deletion that a policy denies', () =>
  withWorkspace({}, async workspace => {
    const { put, remove, findings, create, kubectl } = releasesIn(workspace);
    const own = workspace.namespace;
    const policy = (kind, spec) => object('admissionregistration.k8s.io/v1', kind, own, { spec });
    const matchConstraints = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': own } },
      resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['DELETE'], resources: ['serviceaccounts'] }],
    };
    const untilDeletionGives = async status => {
      const probe = ['delete', 'serviceaccount/allowed', '--dry-run=server', `--namespace=${own}`];
      while ((await workspace.attempt('kubectl', probe)).status !== status) await setTimeout(200);
    };
    await create(
      namespace(own),
      policy('ValidatingAdmissionPolicy', { matchConstraints, validations: [{ expression: 'false' }] }),
      policy('ValidatingAdmissionPolicyBinding', { policyName: own, validationActions: ['Deny'] }),
    );
    try {
      put('kept', [account('kept')]);
      put('allowed', [account('allowed'), object('v1', 'ConfigMap', 'unprotected')]);
      await workspace.init();
      await workspace.apply();
      await untilDeletionGives(1);
      remove('kept');
      remove('allowed');
      await workspace.plan();
      const stored = () => kubectl('get', 'configmaps,secrets,serviceaccounts', '--output=json');
      const before = await stored();
      const denied = { severity: 'error', fix: expect.stringMatching(/allow the deletion.*resource-policy: keep/) };
      expect(await findings('invalid-object')).toMatchObject({ kept: denied, allowed: denied });
      expect(await stored()).toBe(before);

      put('kept', [account('kept', KEEP)]);
      put('allowed', [account('allowed')]);
      await workspace.apply();
      remove('kept');
      const plan = await workspace.plan();
      expect(await findings('invalid-object')).toEqual({});
      await plan.apply();
    } finally {
      await kubectl('delete', `validatingadmissionpolicy/${own}`, `validatingadmissionpolicybinding/${own}`);
    }
    await untilDeletionGives(0);
    remove('allowed');
    const plan = await workspace.plan();
    expect(await findings('invalid-object')).toEqual({});
    await plan.apply();
    expect(await kubectl('get', 'serviceaccounts', '--output=name')).toMatch(/^serviceaccount\/kept\s*$/);
  }));

test("a chart's own LimitRange and CRDs, and a cluster IP that is taken", () =>
  withWorkspace({}, async workspace => {
    const { put, findings, create, kubectl } = releasesIn(workspace);
    const [group, otherGroup] = ['a', 'b'].map(prefix => `${prefix}.${workspace.namespace}.example.test`);
    const limits = [{ type: 'PersistentVolumeClaim', max: { storage: '500Mi' } }];
    const limitRange = object('v1', 'LimitRange', 'sizes', { spec: { limits } });
    const service = (name, clusterIP) => object('v1', 'Service', name, { spec: { clusterIP, ports: [{ port: 80 }] } });
    const invalid = definition({ group: otherGroup });
    invalid.spec.versions[0].schema = { openAPIV3Schema: { type: 'thing' } };
    workspace.write(objectsChart('with-crds', { 'crds/widgets.yaml': JSON.stringify(invalid) }));
    const twoCrds = [definition({ group }), invalid].map(crd => JSON.stringify(crd)).join('\n---\n');
    workspace.write(objectsChart('two-crds', { 'crds/all.yaml': twoCrds }));
    await create(namespace(workspace.namespace), service('holder'), definition({ group: otherGroup }));
    const takenIp = (await kubectl('get', 'service/holder', '--output=jsonpath={.spec.clusterIP}')).trim();
    put('versions', [definition({ group, versions: ['v1', 'v2'] })]);
    await workspace.init();
    await workspace.apply();

    put('versions', [definition({ group }), widget(group, 'v2')]);
    put('limited', [limitRange, claim()]);
    put('addressed', [service('web', takenIp)]);
    put('defined', [account()], '', { chart: 'with-crds' });
    put('beside', [], '', { chart: 'two-crds' });
    await workspace.plan();
    const rules = ['invalid-object', 'api-missing', 'object-conflict'];
    const found = await findings(...rules);
    expect(rulesOf(found)).toEqual({
      versions: 'error api-missing',
      limited: 'error invalid-object',
      addressed: 'error object-conflict',
      defined: 'error invalid-object',
      beside: 'warning invalid-object',
    });
    expect(found.versions.fix).toContain('a version that is still served');
    expect(found.defined.fix).toContain('skip_crds = true');

    put('versions', [definition({ group }), widget(group)]);
    put('limited', [limitRange, claim({}, '500Mi')]);
    put('addressed', [service('web')]);
    put('defined', [account()], 'skip_crds = true', { chart: 'with-crds' });
    put('beside', [], 'skip_crds = true', { chart: 'two-crds' });
    const plan = await workspace.plan();
    expect(await findings(...rules)).toEqual({});
    await plan.apply();
    await kubectl('delete', `crd/widgets.${group}`, `crd/widgets.${otherGroup}`);
  }));
