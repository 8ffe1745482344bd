// A policy that refuses what Helm creates beside a chart's objects: the advice, followed with the real tools.
import { setTimeout } from 'node:timers/promises';
import { account, namespace, object } from '../../support/apply';
import { releasesIn } from '../support/objects';
import { withWorkspace } from '../support/workspace.mjs';

test("the namespace of create_namespace, and Helm's record", () =>
  withWorkspace({}, async workspace => {
    const { put, findings, create, kubectl } = releasesIn(workspace);
    const [own, other] = [workspace.namespace, `${workspace.namespace}-other`];
    const policy = (kind, spec) => object('admissionregistration.k8s.io/v1', kind, own, { spec });
    const matchConstraints = {
      namespaceSelector: {
        matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: [own, other] }],
      },
      resourceRules: [
        { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['namespaces', 'secrets'] },
      ],
    };
    const hasTeam = 'has(object.metadata.labels) && "team" in object.metadata.labels';
    const untilSecretsGive = async status => {
      const probe = ['create', 'secret', 'generic', 'probe', '--dry-run=server', `--namespace=${own}`];
      while ((await workspace.attempt('kubectl', probe)).status !== status) await setTimeout(200);
    };
    await create(
      namespace(own),
      policy('ValidatingAdmissionPolicy', { matchConstraints, validations: [{ expression: hasTeam }] }),
      policy('ValidatingAdmissionPolicyBinding', { policyName: own, validationActions: ['Deny'] }),
    );
    await untilSecretsGive(1);
    put('recorded', [account()]);
    put('created', [account()], 'create_namespace = true', { namespace: other });
    await workspace.init();
    await workspace.plan();
    expect(await findings('invalid-object')).toMatchObject({
      recorded: { severity: 'error', fix: 'have the policy changed to allow it' },
      created: {
        severity: 'error',
        object: `Namespace/${other}`,
        fix: expect.stringContaining('remove create_namespace'),
      },
    });

    await create(namespace(other, { labels: { team: 'shop' } }));
    put('created', [account()], '', { namespace: other });
    const validations = [{ expression: `object.kind == "Secret" || (${hasTeam})` }];
    await kubectl(
      'patch',
      `validatingadmissionpolicy/${own}`,
      '--type=merge',
      `--patch=${JSON.stringify({ spec: { validations } })}`,
    );
    await untilSecretsGive(0);
    const plan = await workspace.plan();
    expect(await findings('invalid-object')).toEqual({});
    await plan.apply();
    await kubectl('delete', `validatingadmissionpolicy/${own}`, `validatingadmissionpolicybinding/${own}`);
  }));
