import { configured, planOf, resourceChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';
import { argocd, dependencies, replaced, reportWithSource } from '../../support/scenario';

const lateRead = resourceChange('data.kubernetes_namespace.it', ['read'], { after: {}, after_unknown: { id: true } });
const cluster = resourceChange('aws_eks_cluster.it', ['update'], { before: { size: 1 }, after: { size: 2 } });

function postponedBy(dependency, reader) {
  return planOf([argocd(), cluster, lateRead, replaced(reader, 'namespace', 'platform')], {
    module: {
      resources: [
        configured('data.kubernetes_namespace.it', {}, { depends_on: [dependency] }),
        configured(reader, { namespace: ['data.kubernetes_namespace.it.id', 'data.kubernetes_namespace.it'] }),
      ],
    },
  });
}

test.each([
  ['a release waits for a release', 'helm_release.argocd', 'helm_release.pdb', 'error'],
  ['a release waits for something else', 'aws_eks_cluster.it', 'helm_release.pdb', 'error'],
  ['something else waits for a release', 'helm_release.argocd', 'kubernetes_secret.it', 'warning'],
])('is raised when %s', async (_, cause, address, severity) => {
  expect(await findingsOf(postponedBy(cause, address), 'unknown-replace')).toMatchObject([
    {
      address,
      severity,
      cause: {
        address: cause,
        message: expect.stringContaining('data.kubernetes_namespace.it is not read until the apply'),
      },
    },
  ]);
});

test('is raised behind a late data source whose reference plan JSON cuts at an index', async () => {
  const data = resourceChange('data.kubernetes_namespace.it', ['read'], {
    after: {},
    after_unknown: { id: true, name: true },
  });
  const plan = planOf([argocd(), data, replaced('helm_release.pdb', 'namespace', 'platform')], {
    module: {
      resources: [
        configured('helm_release.argocd'),
        configured('data.kubernetes_namespace.it', { name: ['helm_release.argocd'] }),
        configured('helm_release.pdb', { namespace: ['data.kubernetes_namespace.it.id'] }),
      ],
    },
  });
  expect(await findingsOf(plan, 'unknown-replace')).toMatchObject([{ cause: { address: 'helm_release.argocd' } }]);
});

test('is silent when no release is replaced or the cause', async () => {
  expect(await findingsOf(postponedBy('aws_eks_cluster.it', 'kubernetes_secret.it'), 'unknown-replace')).toEqual([]);
});

test("is silent when an argument reads only a release's name, so that a call such as uuid() makes it unknown", async () => {
  const plan = planOf([argocd({ provider: 2 }), replaced('helm_release.job', 'name', 'argocd-9f2c41d7')], {
    module: {
      resources: [configured('helm_release.job', { name: ['helm_release.argocd.name', 'helm_release.argocd'] })],
    },
    prior_state: dependencies({ 'helm_release.job': ['helm_release.argocd'] }),
    relevant_attributes: [{ resource: 'helm_release.argocd', attribute: ['metadata', 0, 'namespace'] }],
  });
  expect(await findingsOf(plan, 'unknown-replace')).toEqual([]);
  expect(await findingsOf(plan, 'release-uninstalled')).toMatchObject([{ address: 'helm_release.job' }]);
});

test('is raised when the trace of a release ends early', async () => {
  const plan = planOf([replaced('helm_release.pdb', 'namespace', 'platform')], {
    module: { resources: [configured('helm_release.pdb', { namespace: ['local.ns'] })] },
  });
  expect(await findingsOf(plan, 'unknown-replace')).toMatchObject([
    { severity: 'error', fix: expect.stringContaining('--source') },
  ]);
});

test.each([
  ['platform', 1],
  ['elsewhere', 0],
])('a new namespace called %s gives %i', async (name, count) => {
  const namespace = resourceChange('kubernetes_namespace.it', ['create'], {
    after: { metadata: [{ name }] },
    after_unknown: { id: true },
  });
  const plan = planOf([namespace, replaced('helm_release.pdb', 'namespace', 'platform')], {
    module: {
      resources: [
        configured('kubernetes_namespace.it'),
        configured('helm_release.pdb', { namespace: ['kubernetes_namespace.it.id'] }),
      ],
    },
  });
  expect(await findingsOf(plan, 'unknown-replace')).toHaveLength(count);
});

describe('with source', () => {
  const R = 'helm_release.argocd';
  const findingsFor = async (expression, release) =>
    (await reportWithSource({ expression, old: 'platform', release })).findings;
  const withTeam = team => ({ after: { values: [`{ replicas: 2, team: ${team} }`] } });

  test.each([`can(${R}) ? ${R}.namespace : ""`, `length(${R}.metadata) > 0 ? ${R}.metadata.namespace : ""`])(
    'a test of the release is not taken for a change: %s',
    async expression => {
      expect(await findingsFor(expression)).toMatchObject([
        { rule: 'unknown-replace', fix: expect.stringContaining("test the release's name instead") },
      ]);
    },
  );

  test.each([
    [`jsondecode(${R}.metadata.values).team`, 'all that is made from metadata.values is unknown'],
    [`${R}.metadata.revision > 0 ? "platform" : ""`, "test the release's name instead"],
    [
      `jsondecode(jsonencode({ a = ${R}.metadata.namespace, b = ${R}.metadata.revision })).a`,
      'all that is made from metadata.revision is unknown',
    ],
  ])('%s is computed from the new fields, and comes back the same', async (expression, advice) => {
    expect(await findingsFor(expression, withTeam('platform'))).toMatchObject([
      { rule: 'needless-replace', fix: expect.stringContaining(advice) },
    ]);
  });

  test('a part of values that are unknown may stay the same', async () => {
    expect(await findingsFor(`jsondecode(${R}.metadata.values).team`, { unknown: { values: true } })).toMatchObject([
      { rule: 'unknown-replace' },
    ]);
  });

  test.each([
    ['a part of the values that changes', `jsondecode(${R}.metadata.values).team`, withTeam('other')],
    ['a test that the next revision fails', `${R}.metadata.revision < 2 ? "platform" : ""`],
    ['a test with no branch that gives the old value', `can(${R}) ? "edited" : ""`],
    ['the same inside a template', `"plat\${can(${R}) ? "edited" : ""}"`],
    ['a test of a new release', `can(${R}) ? "new" : "platform"`, { actions: ['create'] }],
  ])('%s is a real change', async (_, expression, release = {}) => {
    expect(await findingsFor(expression, release)).toEqual([]);
  });

  test.each([`sha1(${R}.metadata.values)`, `uuidv5("dns", ${R}.metadata.values)`, `jsonencode(${R}.metadata)`])(
    '%s does change',
    async expression => expect(await findingsFor(expression)).toEqual([]),
  );
});
