import fc from 'fast-check';
import { createEvaluator } from '../../../src/helm/evaluator';
import { parsePlan } from '../../../src/terraform/plan/parse';
import { knownSecrets } from '../../../src/disclosure/secrets/known';
import { createSearch } from '../../../src/disclosure/secrets/search';
import { configured, planOf, releaseChange, resourceChange } from '../../support/plans';

const SECRET = 'canary-7f3a9c1e';
const secretsOf = plan => knownSecrets(createEvaluator(parsePlan(JSON.stringify(plan))));
const declaring = value =>
  secretsOf(planOf([releaseChange({ before: { name: 'kube-prometheus-stack' } })], { secrets: { password: value } }));
const moduleCall = (expressions, variable = {}) => ({
  module_calls: { db: { expressions, module: { variables: { password: { sensitive: true, ...variable } } } } },
});
const marked = (address, attribute, value, actions = ['no-op']) =>
  resourceChange(address, actions, { before: { [attribute]: value }, before_sensitive: { [attribute]: true } });

test.each([
  ['a sensitive variable', planOf([], { secrets: { password: SECRET } }), 'var.password'],
  ['a field of one', planOf([], { secrets: { db: { users: [{ password: SECRET }] } } }), 'var.db'],
  [
    'its unused default',
    planOf([], { module: { variables: { password: { sensitive: true, default: SECRET } } } }),
    'var.password',
  ],
  ["a module's default", planOf([], { module: moduleCall({}, { default: SECRET }) }), 'module.db.var.password'],
  [
    "a module's argument",
    planOf([], { module: moduleCall({ password: { constant_value: SECRET } }) }),
    'module.db.var.password',
  ],
  [
    'a plain variable that a module calls sensitive',
    planOf([], {
      module: moduleCall({ password: { references: ['var.plain'] } }),
      variables: { plain: { value: SECRET } },
    }),
    'module.db.var.password',
  ],
  ['a sensitive attribute', planOf([marked('random_password.db', 'result', SECRET)]), 'random_password.db.result'],
  [
    'a sensitive map',
    planOf([marked('kubernetes_secret.db', 'data', { password: SECRET })]),
    'kubernetes_secret.db.data',
  ],
  [
    'a field of sensitive JSON',
    planOf([marked('vault_secret.db', 'json', `{"password":"${SECRET}"}`)]),
    'vault_secret.db.json',
  ],
  [
    'drift',
    planOf([], { resource_drift: [marked('vault_secret.db', 'value', SECRET, ['update'])] }),
    'vault_secret.db.value',
  ],
  [
    'the prior state',
    planOf([], {
      prior_state: {
        values: {
          root_module: {
            resources: [
              {
                address: 'data.vault_secret.db',
                mode: 'data',
                values: { value: SECRET },
                sensitive_values: { value: true },
              },
            ],
          },
        },
      },
    }),
    'data.vault_secret.db.value',
  ],
  [
    'a sensitive output',
    planOf([], { output_changes: { token: { actions: ['create'], after: SECRET, after_sensitive: true } } }),
    'output.token',
  ],
  [
    'set_sensitive',
    planOf([releaseChange({ before: { set_sensitive: [{ name: 'a', value: `first-piece-1,b=${SECRET}` }] } })]),
    'helm_release.app.set_sensitive',
  ],
  [
    'a literal set_wo',
    planOf([], {
      module: {
        resources: [
          {
            ...configured('helm_release.app'),
            expressions: { set_wo: { constant_value: [{ name: 'a', value: SECRET }] } },
          },
        ],
      },
    }),
    'helm_release.app.set_wo',
  ],
])('knows a secret from %s', (_, plan, origin) => {
  expect(
    secretsOf(plan)
      .within(`url=${SECRET}&`)
      .map(secret => secret.origin),
  ).toEqual([origin]);
});

test.each([
  [
    "provider 2's marked set",
    planOf([releaseChange({ provider: 2, before: { set: [{ name: 'a', value: SECRET }] }, sensitive: { set: true } })]),
  ],
  [
    'a marked values document',
    planOf([releaseChange({ before: { values: [`{"a":"${SECRET}"}`] }, sensitive: { values: [true] } })]),
  ],
  ['a marked set of blocks', planOf([marked('aws_instance.web', 'env', [{ name: 'a', value: SECRET }])])],
  [
    'a sensitive output of a whole module',
    planOf([], { output_changes: { all: { actions: ['create'], after: { a: SECRET }, after_sensitive: true } } }),
  ],
])('does not take the contents of %s for secrets', (_, plan) => {
  expect(secretsOf(plan).within(SECRET)).toEqual([]);
});

test.each([
  ['kubernetes_secret.db', 'DB_HOST', 'pg.cluster-c9akciq32xyz.eu-west-1.rds.amazonaws.com', false],
  ['kubernetes_secret_v1.db', 'url', 'https://github.com/acme/fleet.git', false],
  ['kubernetes_secret.db', 'POSTGRES_DATABASE', 'billing_prod_v2', false],
  ['kubernetes_secret.db', 'database', 'app:sesame@db', true],
  ['kubernetes_secret.db', 'password', 'open.sesame.please', true],
  ['kubernetes_secret.db', 'url', 'postgres://app:sesame@db/shop', true],
  ['kubernetes_secret.db', 'url', 'https://alerts.test/in/sesame', true],
  ['data.kubernetes_secret.db', 'host', 'pg.internal.acme.io', true],
])('whether the data of %s with %s = %s is a secret', (address, key, value, isSecret) => {
  const secrets = secretsOf(planOf([marked(address, 'data', { [key]: value })]));
  expect(secrets.within(value).length > 0).toBe(isSecret);
});

test.each([1, 'true', 'platform', 'us-east-1', '1.28.3', 'kube-prometheus-stack'])(
  'does not search for the ordinary %p',
  value => {
    const secrets = declaring(value);
    expect(secrets.mask(`a ${value} b`)).toBe(`a ${value} b`);
    expect(secrets.equalTo(String(value))).toHaveLength(1);
  },
);

describe('encodings', () => {
  const secret = `p@ss "w\\rd" <7&'>\${é}/?`;
  const json = JSON.stringify(secret).slice(1, -1);

  test.each([
    ['JSON', json],
    ["Go's JSON", json.replace('<', '\\u003c').replace('&', '\\u0026').replace('>', '\\u003e')],
    ['JSON in JSON', JSON.stringify(json).slice(1, -1)],
    ['HCL', json.replace('${', () => '$${')],
    ['single-quoted YAML', secret.replace("'", "''")],
    ['a URL', encodeURIComponent(secret)],
    ["Terraform's urlencode", encodeURIComponent(secret).replaceAll('%20', '+').replace("'", '%27')],
  ])('%s', (_, form) => {
    expect(declaring(secret).mask(`a ${form} b`)).toBe('a (sensitive value) b');
  });

  test.each(['', 'u', 'us', 'user:'])('base64 after %p, with the characters around it', lead => {
    for (const encoding of ['base64', 'base64url']) {
      expect(declaring(secret).mask(`Basic ${Buffer.from(`${lead}${secret}!`).toString(encoding)}, b`)).toBe(
        'Basic (sensitive value), b',
      );
    }
  });

  test('a line of a multi-line secret', () => {
    expect(declaring('-----BEGIN KEY-----\nMC4CAQAwBQYDK2Vw\n-----END KEY-----\n').mask('  MC4CAQAwBQYDK2Vw')).toBe(
      '  (sensitive value)',
    );
  });
});

test("finds the long and short lines of a resource's key, and its whole text once joined", () => {
  const [long, short] = ['MIIEvQIBADANBgkq'.repeat(4), 'hkiG9w0BAQEFAASC'];
  const secrets = secretsOf(planOf([marked('tls_private_key.a', 'pem', `kind: Key\n  ${long}\n  ${short}\n`)]));
  expect([long, btoa(long), short, 'kind: Key'].map(text => secrets.within(text).length)).toEqual([1, 1, 1, 0]);
  expect(secrets.spansInJoinedLines(`kind: Key ${long} ${short}`)).toContainEqual(
    expect.objectContaining({ start: 0 }),
  );
});

test.each([
  ['a map', { '0CyupbOzJdwihqZy': 'x', client_secret: 'y' }],
  ['JSON text', '{"0CyupbOzJdwihqZy":"x","client_secret":"y"}'],
])('masks the keys of %s, unless they read as names', (_, value) => {
  expect(declaring(value).mask('0CyupbOzJdwihqZy client_secret')).toBe('(sensitive value) client_secret');
});

test('masks secrets that overlap as one', () => {
  expect(declaring(['abc123-456', '456-xyz789']).mask('<abc123-456-xyz789>')).toBe('<(sensitive value)>');
});

test('the search agrees with a plain scan', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'é'), minLength, maxLength, size: 'max' });
  fc.assert(
    fc.property(fc.array(text(6, 9), { maxLength: 20 }), text(0, 60), (needles, haystack) => {
      const expected = [...haystack].flatMap((_, start) => {
        const lengths = needles.filter(needle => haystack.startsWith(needle, start)).map(needle => needle.length);
        return lengths.length > 0 ? [{ start, end: start + Math.max(...lengths), value: true }] : [];
      });
      expect(createSearch(needles.map(text => ({ text, value: true })))(haystack)).toEqual(expected);
    }),
    { seed: 1, numRuns: 200 },
  );
});
