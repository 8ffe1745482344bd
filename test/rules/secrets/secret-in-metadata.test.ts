import { hash } from 'node:crypto';
import { analyze } from '../../../src';
import { folderWith } from '../../support/cli';
import { leakPlan, markedValues, SECRET, sensitiveEntry, wordsOf } from '../../support/leaks';
import { configured, releaseChange, resourceChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';

const RULE = 'secret-in-metadata';
const PROVIDER_MASK = '(sensitive value)';
const leaking = markedValues({ auth: { password: SECRET } });
const plain = { values: ['replicas: 2'] };

const generated = resourceChange('random_password.db', ['create'], {
  after: { length: 20 },
  after_unknown: { id: true, result: true },
  after_sensitive: { result: true },
});
const keyPair = resourceChange('tls_private_key.ca', ['create'], {
  after: {},
  after_unknown: { private_key_pem: true, public_key_pem: true },
  after_sensitive: { private_key_pem: true },
});
const installReading = (reference, relevant = []) => ({
  provider: 2,
  actions: ['create'],
  unknown: { values: true },
  reads: { values: [reference] },
  others: [generated, keyPair],
  sections: { relevant_attributes: relevant.map(([resource, attribute]) => ({ resource, attribute: [attribute] })) },
});

describe('invalid', () => {
  test.each([
    [
      'an update',
      leaking,
      'error',
      /prints a secret in this plan and stores it[^]*values\[0\] puts var\.password at auth\.password/,
    ],
    ['a first install', { ...leaking, actions: ['create'] }, 'error', /will store a secret/],
    [
      'a release that is left alone',
      { ...leaking, after: leaking.before, actions: ['no-op'] },
      'warning',
      /this plan does not print it/,
    ],
    [
      'an update that keeps metadata known',
      { ...leaking, provider: 2, unknown: { metadata: false } },
      'warning',
      /this plan does not print it/,
    ],
    ['a deletion', { ...leaking, actions: ['delete'] }, 'warning', /one last time[^]*until now, values\[0\] held/],
    [
      'the fix',
      {
        ...leaking,
        after: { ...plain, ...sensitiveEntry({ name: 'auth.password' }).before },
        sensitive: {},
        beforeSensitive: { values: [true] },
      },
      'warning',
      /one last time/,
    ],
    [
      'a secret that only loses its mark',
      { ...leaking, sensitive: {}, beforeSensitive: { values: [true] } },
      'warning',
      /no longer marks it[^]*if it still is a secret/,
    ],
    [
      "the start of a secret's hash in a name",
      markedValues({ key: `db-${hash('sha256', SECRET).slice(0, 8)}`, image: 'nginx' }),
      'error',
      /made from var\.password/,
    ],
    [
      'a bcrypt hash',
      markedValues({ key: 'admin:$2a$10$Qx7.Lm2Zp/9Wk4Rt.8Hn3Vb/5Jd6Fs.1Gy0Tc/uEoXiAqMwKzNrYe', image: 'nginx' }),
      'error',
      /made from var\.password/,
    ],
    ['a hash of a secret', markedValues({ key: 'e1c9a3f70b', image: 'nginx' }), 'error', /made from var\.password/],
    [
      'a plain word that is cut from a secret',
      { ...markedValues({ key: 'horse', image: 'nginx' }), password: 'correct horse battery' },
      'error',
      /made from var\.password/,
    ],
    [
      'a plain word that is decoded from a secret',
      { ...markedValues({ key: 'sesame', image: 'nginx' }), password: btoa('sesame') },
      'error',
      /made from var\.password/,
    ],
    [
      'a plain word whose secret lies behind a local',
      { ...markedValues({ key: 'sesame' }), reads: { values: ['local.key'] } },
      'error',
      /at key$/m,
    ],
    [
      'a second document whose mark the first does not explain',
      {
        before: { values: [`a: ${SECRET}`, 'b: 9c41e7f2'], set_sensitive: [{ name: 'a', value: SECRET }] },
        live: { a: PROVIDER_MASK, b: '9c41e7f2' },
        sensitive: { values: [true, true] },
      },
      'error',
      /values\[1\] puts a sensitive value at b$/m,
    ],
    [
      'a rotated secret',
      markedValues({ key: 'canary-old-51d0', image: 'nginx' }, { key: SECRET, image: 'nginx' }),
      'error',
      /prints a secret[^]*at key$/m,
    ],
    [
      'an encoded secret',
      markedValues({ basic: btoa(`admin:${SECRET}`), image: 'nginx' }),
      'error',
      /puts var\.password at basic$/m,
    ],
    [
      'a derived secret',
      markedValues({ key: SECRET.toUpperCase(), image: 'nginx' }),
      'error',
      /values\[0\] is made from var\.password/,
    ],
    [
      'a short secret',
      { ...markedValues({ pin: 4815, image: 'nginx' }), password: 4815 },
      'error',
      /puts var\.password at pin$/m,
    ],
    [
      "one entry of provider 2's marked set",
      {
        provider: 2,
        before: {
          set: [
            { name: 'level', value: 'info' },
            { name: 'key', value: SECRET },
          ],
        },
        live: { level: 'info', key: SECRET },
        sensitive: { set: true },
        reads: {},
      },
      'error',
      /set puts var\.password at key$/m,
    ],
    [
      'a password yet to be generated',
      installReading('random_password.db.result'),
      'error',
      /made from random_password\.db\.result/,
    ],
    [
      'a known secret in values that lost their mark',
      installReading('var.password'),
      'error',
      /made from var\.password/,
    ],
    [
      'a local, when only a secret can make it unknown',
      installReading('local.values', [['random_password.db', 'result']]),
      'error',
      /random_password\.db\.result/,
    ],
    [
      'a secret that terraform_data passes on unmarked',
      {
        ...leaking,
        sensitive: {},
        reads: { values: ['terraform_data.relay.output'] },
        others: [
          resourceChange('terraform_data.relay', ['no-op'], {
            after: { input: SECRET, output: SECRET },
            after_sensitive: { input: true },
          }),
        ],
        blocks: [configured('terraform_data.relay', { input: ['var.password'] })],
      },
      'error',
      /puts var\.password at auth\.password/,
    ],
    ['an escaped dot', sensitiveEntry({ name: 'a\\.b' }, { 'a.b': SECRET }), 'error', /escape in its name/],
    ['a list index', sensitiveEntry({ name: 'env[0].value' }, { env: [{ value: SECRET }] }), 'error', /list indexes/],
    [
      'a comma',
      sensitiveEntry({ name: 'a', value: 'x,canary=tail' }, { a: PROVIDER_MASK, canary: 'tail' }),
      'error',
      /at a: Helm splits the value/,
    ],
    ['a literal type', sensitiveEntry({ name: 'a.b', type: 'literal' }, { 'a.b': SECRET }), 'error', /type "literal"/],
    [
      'a removed entry that Helm keeps',
      { ...sensitiveEntry({ name: 'a' }, { a: PROVIDER_MASK }), after: { ...plain, reuse_values: true } },
      'error',
      /will store[^]*reset_values/,
    ],
    [
      'notes',
      { ...sensitiveEntry({ name: 'a' }, { a: PROVIDER_MASK }), metadata: { notes: `Use ${SECRET}` } },
      'error',
      /in metadata\.notes/,
    ],
    [
      'notes whose secret goes while another stays',
      {
        ...sensitiveEntry({ name: 'a' }, { a: PROVIDER_MASK }),
        after: sensitiveEntry({ name: 'b' }).before,
        metadata: { notes: `Use ${SECRET}` },
      },
      'warning',
      /one last time/,
    ],
    [
      'a key that is cut from a secret',
      markedValues({ [SECRET.slice(0, 9)]: 1 }),
      'error',
      /values\[0\] is made from var\.password/,
    ],
    [
      'an import',
      {
        ...sensitiveEntry({ name: 'a' }, { a: 'canary-old-51d0' }),
        before: {},
        after: sensitiveEntry({ name: 'a' }).before,
        change: { importing: { id: 'app' } },
      },
      'warning',
      /one last time[^]*live release holds var\.password at a,/,
    ],
  ])('%s', async (_, fields, severity, words) => {
    const findings = await findingsOf(leakPlan(fields), RULE);
    expect(findings.map(finding => [finding.address, finding.severity])).toEqual([['helm_release.app', severity]]);
    expect(wordsOf(findings[0])).toMatch(words);
    expect(JSON.stringify(findings)).not.toMatch(/canary/i);
  });
});

describe('valid', () => {
  test.each([
    [
      'set_sensitive with a plain name',
      sensitiveEntry({ name: 'auth.password' }, { auth: { password: PROVIDER_MASK } }),
    ],
    [
      'set_sensitive with a list value',
      sensitiveEntry({ name: 'keys', value: `{${SECRET},b}` }, { keys: PROVIDER_MASK }),
    ],
    [
      'a document whose secret set_sensitive masks',
      {
        before: { values: [`{key: ${SECRET}, image: nginx}`], set_sensitive: [{ name: 'key', value: SECRET }] },
        live: { key: PROVIDER_MASK, image: 'nginx' },
        sensitive: { values: [true] },
      },
    ],
    [
      'a secret that a later document overrides',
      {
        before: { values: [`key: ${SECRET}`, 'key: none'] },
        live: { key: 'none' },
        sensitive: { values: [true, false] },
      },
    ],
    [
      'set_wo, which withholds metadata.values',
      {
        ...leaking,
        before: { ...leaking.before, set_wo_revision: 1 },
        after: { ...leaking.after, set_wo_revision: 2 },
        live: {},
      },
    ],
    ['nonsensitive()', { ...leaking, sensitive: {} }],
    ['an empty secret', { ...markedValues({ key: '', image: 'nginx' }), password: '' }],
    [
      'an edit beside an empty secret',
      { ...markedValues({ key: '', tag: 'v1' }, { key: '', tag: 'v2' }), password: '' },
    ],
    [
      'the empty entry of a sensitive map',
      { ...markedValues({ key: '', image: 'nginx' }), password: { prod: SECRET, dev: '' } },
    ],
    [
      'a secret in a comment',
      { before: { values: [`# ${SECRET}\nimage: nginx`] }, live: { image: 'nginx' }, sensitive: { values: [true] } },
    ],
    [
      'a derived secret that set_sensitive masks',
      {
        before: { values: ['{key: e1c9a3f7, image: nginx}'], set_sensitive: [{ name: 'key', value: 'e1c9a3f7' }] },
        live: { key: PROVIDER_MASK, image: 'nginx' },
        sensitive: { values: [true] },
        reads: { values: ['var.password'], set_sensitive: ['var.password'] },
      },
    ],
    ['a switch computed from a secret', markedValues({ enabled: true })],
    [
      'a key that only sounds secret',
      { ...markedValues({ password: 'changeme-123', existingSecret: 'db' }), sensitive: {}, reads: {} },
    ],
    [
      'a coincidence',
      {
        ...markedValues({ tier: 'platform' }),
        sensitive: {},
        reads: {},
        password: 'platform',
        metadata: { notes: 'Runs in platform' },
      },
    ],
    ['a public attribute beside a secret one', installReading('tls_private_key.ca.public_key_pem')],
  ])('%s', async (_, fields) => {
    expect(await findingsOf(leakPlan(fields), RULE)).toEqual([]);
  });
});

test.each([
  ['key', 0],
  ['other', 1],
])('an unknown document with a secret at key, and set_sensitive at %s', async (name, count) => {
  const source = folderWith({
    'main.tf':
      'resource "helm_release" "app" {\n  values = [yamlencode({ a = 1, key = random_password.db.result })]\n}\n',
  });
  const plan = leakPlan({
    ...installReading('random_password.db.result'),
    after: { set_sensitive: [{ name, value: SECRET }] },
  });
  expect(await findingsOf(plan, RULE, { source })).toHaveLength(count);
});

describe('a local that may or may not read a secret', () => {
  const plan = leakPlan(
    installReading('local.values', [
      ['random_password.db', 'result'],
      ['tls_private_key.ca', 'public_key_pem'],
    ]),
  );
  const sourceWith = expression =>
    folderWith({
      'main.tf': `locals {\n  values = yamlencode({ a = ${expression} })\n}\nresource "helm_release" "app" {\n  values = [local.values]\n}\n`,
    });

  test('is listed as not checked', async () => {
    const { findings, notChecked } = await analyze(JSON.stringify(plan));
    expect(findings).toEqual([]);
    expect(notChecked).toContainEqual(
      expect.objectContaining({ subject: 'helm_release.app', remedy: expect.stringContaining('--source') }),
    );
  });

  test.each([
    ['random_password.db.result', [2]],
    ['nonsensitive(random_password.db.result)', []],
    ['tls_private_key.ca.public_key_pem', []],
  ])('is settled by the source: %s', async (expression, lines) => {
    expect(
      (await findingsOf(plan, RULE, { source: sourceWith(expression) })).map(({ location }) => location.line),
    ).toEqual(lines);
  });
});

describe.each([
  ['a document', markedValues({ mode: 'basic' }), 'values = [yamlencode({ replicas = 2, mode = %s })]'],
  ['a template', markedValues({ mode: 'basic' }), 'values = ["replicas: 2\\nmode: ${%s}"]'],
  [
    'a set entry',
    {
      before: { set: [{ name: 'mode', value: 'basic' }] },
      live: { mode: 'basic' },
      sensitive: { set: [{ value: true }] },
      reads: { set: ['var.password'] },
    },
    'set = [{ name = "mode", value = %s }]',
  ],
])('a secret that only decides a condition in %s', (_, fields, argument) => {
  const plan = JSON.stringify(leakPlan(fields));

  test('is listed as not checked', async () => {
    const { findings, notChecked } = await analyze(plan);
    expect(findings).toEqual([]);
    expect(notChecked).toContainEqual(
      expect.objectContaining({ subject: 'helm_release.app', remedy: expect.stringContaining('nonsensitive()') }),
    );
  });

  test('is cleared by the source', async () => {
    const source = folderWith({
      'main.tf': `resource "helm_release" "app" {\n  ${argument.replace('%s', 'var.password != "" ? "basic" : "none"')}\n}\n`,
    });
    expect(await analyze(plan, { source })).toMatchObject({ findings: [], notChecked: [] });
  });
});

describe('a mark that no secret in the source explains', () => {
  const DATA = 'data.vault_generic_secret.db';
  const read = (terraform_version, sensitive_values) => ({
    terraform_version,
    prior_state: {
      values: {
        root_module: {
          resources: [{ ...configured(DATA), values: { path: 'walrus', data: 'other' }, sensitive_values }],
        },
      },
    },
  });
  const blamed = async (reference, { sections, sensitive = false }) => {
    const plan = leakPlan({ ...markedValues({ word: 'walrus' }), reads: { values: [reference] }, sections });
    plan.configuration.root_module.module_calls = {
      db: { source: './db', module: { outputs: { word: { sensitive, expression: { constant_value: 'walrus' } } } } },
    };
    const source = folderWith({
      'main.tf': `module "db" {}\nresource "helm_release" "app" {\n  values = [yamlencode({ word = ${reference} })]\n}\n`,
      'db/main.tf': 'output "word" {\n  value = "walrus"\n}\n',
    });
    return (await findingsOf(plan, RULE, { source })).length > 0;
  };

  test.each([
    ['an open output', 'module.db.word', {}, false],
    ['a sensitive output', 'module.db.word', { sensitive: true }, true],
    ['an unmarked attribute of a data source', `${DATA}.path`, { sections: read('1.15.5', { data: true }) }, false],
    ['a data source in a plan that marks none', `${DATA}.path`, { sections: read('1.3.9', {}) }, true],
  ])('beside %s', async (_, reference, fields, expected) => {
    expect(await blamed(reference, fields)).toBe(expected);
  });
});

test('a key that the source makes from a secret is reported', async () => {
  const source = folderWith({
    'main.tf': `resource "helm_release" "app" {\n  values = [yamlencode({ (substr(upper(var.password), 0, 4)) = true })]\n}\n`,
  });
  expect(await findingsOf(leakPlan(markedValues({ CANA: true })), RULE, { source })).toMatchObject([
    { severity: 'error', confidence: 'certain' },
  ]);
});

describe('the first plan after provider 2, whose state gains a set_wo_revision', () => {
  const migrated = { ...leaking, before: { ...leaking.before, set_wo_revision: 1 }, after: leaking.before };
  const lastState = releaseChange({ ...migrated, after: migrated.before });
  const refreshed = sections => ({ ...migrated, live: {}, sections: { resource_drift: [lastState], ...sections } });
  const output = {
    relevant_attributes: [{ resource: 'helm_release.app', attribute: ['metadata', 'values'] }],
    output_changes: { out: { actions: ['update'], before: JSON.stringify(leaking.live), after_unknown: true } },
  };
  const read = {
    ...refreshed(output),
    outputs: { out: { expression: { references: ['helm_release.app.metadata.values'] } } },
  };

  test.each([
    ['without a refresh', migrated, RULE, 'error', /prints a secret/],
    ['after a refresh, which blanks the values', refreshed(), RULE, 'warning', /does not print it/],
    [
      'beside a reader of another field',
      refreshed({ relevant_attributes: [{ resource: 'helm_release.app', attribute: ['metadata', 'revision'] }] }),
      RULE,
      'warning',
      /does not print it/,
    ],
    ['in the note on that drift', read, RULE, 'error', /prints a secret/],
    ['in an output', read, 'secret-in-output', 'error', /prints a secret/],
  ])('%s', async (_, fields, rule, severity, words) => {
    expect(await findingsOf(leakPlan(fields), rule)).toMatchObject([
      { severity, message: expect.stringMatching(words) },
    ]);
  });
});

test('a secret in another form is named beside one that is found', async () => {
  const plan = leakPlan({
    ...markedValues({ plain: SECRET, login: '9f86d081884c7d659a2feaa0c55ad015' }),
    reads: { values: ['var.password', 'var.word'] },
  });
  plan.variables.word = { value: 'canary-other' };
  plan.configuration.root_module.variables.word = { sensitive: true };
  const [{ details }] = await findingsOf(plan, RULE);
  expect(details[0]).toBe('values[0] puts var.password at plain, and is also made from var.word');
});

test('without source, a leak whose text is found is certain, and one that is only guessed is likely', async () => {
  expect(await findingsOf(leakPlan(leaking), RULE)).toMatchObject([{ confidence: 'certain' }]);
  expect(await findingsOf(leakPlan(markedValues({ key: 'e1c9a3f70b' })), RULE)).toMatchObject([
    { confidence: 'likely' },
  ]);
});

test('without source, a sensitive document is found though no one leaf holds it', async () => {
  const document = 'db:\n  word: canary-77aa11\n';
  const fields = {
    before: { values: [document] },
    actions: ['create'],
    sensitive: { values: [true] },
    password: document,
  };
  expect(await findingsOf(leakPlan(fields), RULE)).toMatchObject([{ severity: 'error' }]);
});

test('a secret that only decides does not make a generated id in a file suspect', async () => {
  const source = folderWith({
    'values.yaml': 'vpc: vpc-0a1b2c3d4e\nreplicas: 2\n',
    'main.tf': `resource "helm_release" "app" {\n  values = [yamlencode(merge(yamldecode(file("values.yaml")), { on = var.password != "" }))]\n}\n`,
  });
  const plan = JSON.stringify(leakPlan(markedValues({ vpc: 'vpc-0a1b2c3d4e', on: true })));
  expect(await analyze(plan, { source })).toMatchObject({ findings: [], notChecked: [] });
});

test('a secret that the source no longer shows is found by its text', async () => {
  const source = folderWith({
    'main.tf': `locals {\n  values = "replicas: 2"\n}\nresource "helm_release" "app" {\n  values = [local.values]\n}\n`,
  });
  const plan = leakPlan({ ...leaking, reads: { values: ['local.values'] } });
  expect(await findingsOf(plan, RULE, { source })).toMatchObject([{ severity: 'error', confidence: 'certain' }]);
});

describe('a release that is left alone, and whose values', () => {
  const alone = { ...leaking, after: leaking.before, actions: ['no-op'] };
  const stored = JSON.stringify(leaking.live);
  const action = marks => ({
    sections: {
      action_invocations: [
        { address: 'action.local_command.notify', config_values: { arguments: [stored] }, config_sensitive: marks },
      ],
    },
  });
  const copied = {
    others: [resourceChange('local_file.copy', ['create'], { after: { content: stored } })],
    blocks: [configured('local_file.copy', { content: ['helm_release.app.metadata.values'] })],
    sections: { relevant_attributes: [{ resource: 'helm_release.app', attribute: ['metadata', 'values'] }] },
  };

  test.each([
    ['an action prints', action({}), 'error', /prints it in action\.local_command\.notify/],
    ['an action reads with a mark', action({ arguments: [true] }), 'warning', /does not print it/],
    ['a new resource prints', copied, 'error', /prints it in local_file\.copy/],
  ])('%s', async (_, fields, severity, words) => {
    const findings = await findingsOf(leakPlan({ ...alone, ...fields }), RULE);
    expect(findings).toMatchObject([{ severity }]);
    expect(wordsOf(findings[0])).toMatch(words);
  });
});

describe('after a failed apply, which drops the marks of the old inputs', () => {
  const retry = value => ({
    before: { values: [JSON.stringify({ a: value })], status: 'failed' },
    after: { values: ['b: 1'] },
    live: { a: value },
    reads: {},
  });

  test('a secret that the plan knows is reported', async () => {
    const [finding] = await findingsOf(leakPlan(retry(SECRET)), RULE);
    expect(wordsOf(finding)).toMatch(/one last time[^]*held var\.password at a$[^]*old revisions/m);
  });

  test('so is any value at a path that set_wo now sets', async () => {
    const plan = leakPlan(retry('canary-ephemeral-1'));
    plan.configuration.root_module.resources[0].expressions.set_wo = { constant_value: [{ name: 'a', value: 'x' }] };
    expect(await findingsOf(plan, RULE)).toMatchObject([{ message: expect.stringContaining('one last time') }]);
  });

  test('any other value is not', async () => {
    expect(await findingsOf(leakPlan(retry('option-51d0')), RULE)).toEqual([]);
  });
});

test.each([
  [{ 'a.b': SECRET }, /or pass it with set_wo/],
  [{ args: [SECRET] }, /that the chart names$/],
  [{ env: [{ value: SECRET }] }, /that the chart names$/],
])('set_wo is advised only outside lists: %#', async (values, advice) => {
  expect(await findingsOf(leakPlan(markedValues(values)), RULE)).toMatchObject([
    { fix: expect.stringMatching(advice) },
  ]);
});

describe.each([
  [
    'a literal in sensitive()',
    'yamlencode({ key = var.on ? sensitive("sesame") : "none", tag = "new" })',
    'a value in sensitive()',
  ],
  ['a plain-word variable', 'yamlencode({ key = var.on ? var.password : "none", tag = "new" })', 'var.password'],
  [
    'a whole document',
    'var.on ? sensitive("key: sesame") : yamlencode({ key = "none", tag = "new" })',
    'a value in sensitive()',
  ],
])('%s in a branch that is switched off', (_, expression, origin) => {
  const findingsAfter = (document, live) => {
    const plan = leakPlan({
      before: { values: [document] },
      after: { values: ['"key": "none"\n"tag": "new"\n'] },
      live,
      sensitive: { values: [true] },
      reads: { values: expression.match(/var\.\w+/g) },
      password: expression.includes('var.password') ? 'sesame' : SECRET,
    });
    plan.variables.on = { value: false };
    plan.configuration.root_module.variables.on = {};
    const main = `variable "on" {}\nvariable "password" { sensitive = true }\nresource "helm_release" "app" {\n  values = [${expression}]\n}\n`;
    return findingsOf(plan, RULE, { source: folderWith({ 'main.tf': main }) });
  };

  test('is printed once more by the plan that switches it off', async () => {
    const findings = await findingsAfter('key: sesame', { key: 'sesame' });
    expect(findings).toMatchObject([{ severity: 'warning', message: expect.stringContaining('one last time') }]);
    expect(findings[0].details[0]).toBe(`until now, values[0] held ${origin} at key`);
  });

  test('is not reported if it was off before', async () => {
    expect(await findingsAfter('key: none\ntag: old', { key: 'none', tag: 'old' })).toEqual([]);
  });
});

test.each([
  ['a commit as the image tag', { tag: '9f3c2ab' }, []],
  ["an account's registry", { registry: '123456789012.dkr.ecr.eu-west-1.amazonaws.com', account: '123456789012' }, []],
  ['cloud ids', { vpc: 'vpc-0a1b2c3d4e5f67890', tenant: '8c1b2f30-b378-43a4-a56c-dbf57f6aa664' }, []],
  ["a file's checksum", { 'checksum/config': hash('sha256', 'file') }, []],
  ['a port and a URL', { port: 8080, url: 'https://sso.test' }, []],
  ['a local', { host: 'shop.example.com' }, ['local.host']],
])('without source, a secret that only decides beside %s is listed as not checked', async (_, values, locals) => {
  const release = { ...markedValues({ ...values, mode: 'oidc' }), reads: { values: ['var.password', ...locals] } };
  const password = 'https://in.chat/canary-7391';
  const { findings, notChecked } = await analyze(leakPlan({ ...release, password }));
  expect(findings).toEqual([]);
  expect(notChecked).toMatchObject([{ reason: expect.stringContaining('nothing that resembles the secret') }]);
});

test('a secret in the notes is reported where it enters the release', async () => {
  const entry = sensitiveEntry({ name: 'key' }, { key: PROVIDER_MASK });
  const main = `variable "password" { sensitive = true }
resource "helm_release" "app" {
  set_sensitive = [{ name = "key", value = var.password }]
}
`;
  const plan = leakPlan({ ...entry, metadata: { notes: `Log in with ${SECRET}` } });
  expect(await findingsOf(plan, RULE, { source: folderWith({ 'main.tf': main }) })).toMatchObject([
    { location: { line: 3, column: 44 } },
  ]);
});

const ISSUER = 'https://oidc.example.com/id/0A1B2C3D4E5F60718293A4B5C6D7E8F9';

test.each([
  ['the only string, and a local', { issuer: 'https://accounts.example.org' }, 'local.issuer'],
  ['a piece of an open variable', { id: ISSUER.replace(/.*\//, ''), tier: 'gold' }, 'var.issuer'],
  ['a rewritten open variable', { id: ISSUER.replace(/\W+/g, '-').toLowerCase(), tier: 'gold' }, 'var.issuer'],
  ['a common word that the secret has too', { engine: 'postgres', tier: 'gold' }, 'var.issuer'],
  ['a few letters that the secret has too', { zone: 'a', tier: 'db' }, 'var.issuer'],
])('without source, a connection string that only decides beside %s is not checked', async (_, values, reference) => {
  const release = { ...markedValues({ ...values, on: true }), reads: { values: ['var.password', reference] } };
  const plan = leakPlan({ ...release, password: 'postgres://app:canary-7391@db/shop' });
  plan.variables.issuer = { value: ISSUER };
  plan.configuration.root_module.variables.issuer = {};
  const { findings, notChecked } = await analyze(plan);
  expect(findings).toEqual([]);
  expect(notChecked).toMatchObject([{ reason: expect.stringContaining('nothing that resembles the secret') }]);
});

test.each([
  ['settings', { tier: 'gold' }, SECRET, 0],
  ['settings, and the only sensitive variable is empty', { tier: 'gold' }, '', 0],
  ['a password', { password: 'sesame' }, SECRET, 1],
  ['a token', { word: 'zq8Hk2Lm9Xw4' }, SECRET, 1],
  ['a piece of a sensitive variable', { word: 'horse' }, 'correct horse battery', 1],
])('without source, a document that a local marks holds %s', async (_, values, password, count) => {
  const release = { ...markedValues({ ...values, host: 'shop.example.com' }), reads: { values: ['local.it'] } };
  const { findings, notChecked } = await analyze(leakPlan({ ...release, password }));
  expect(findings).toMatchObject(Array(count).fill({ severity: 'error', confidence: 'likely' }));
  expect(notChecked).toHaveLength(1 - count);
});

describe.each([
  ['only decides', SECRET],
  ['is empty', ''],
])('without source, beside a secret that %s, a local may read a plain word', (_, token) => {
  const reportOn = (values, references = ['local.it']) => {
    const plan = leakPlan({
      ...markedValues({ ...values, host: 'db' }),
      reads: { values: ['var.token', ...references] },
      sections: { secrets: { token, password: 'correcthorse', open: 'correcthorse' } },
    });
    plan.configuration.root_module.variables.open = {};
    return analyze(plan);
  };

  test.each([
    ['password', 'correcthorse'],
    ['url', 'postgres://app:correcthorse@db/shop'],
    ['config', 'user = app\npassword = correcthorse'],
  ])('it is found as the credential at %s', async (key, value) => {
    const { findings } = await reportOn({ [key]: value });
    expect(findings).toMatchObject([{ rule: RULE, severity: 'error', confidence: 'likely' }]);
    expect(wordsOf(findings[0])).toMatch(new RegExp(`prints a secret[^]*puts var.password at ${key}$`, 'm'));
  });

  test.each([
    ['existingSecret', 'correcthorse'],
    ['url', 'postgres://db/correcthorse'],
  ])('it is listed as not checked at %s', async (key, value) => {
    expect(await reportOn({ [key]: value })).toMatchObject({
      findings: [],
      notChecked: [{ reason: expect.stringContaining('a plain word that is also a secret') }],
    });
  });

  test.each([
    ['inside another word', 'incorrecthorse', ['local.it']],
    ['where no local is read', 'correcthorse', []],
    ['where an open variable gives it', 'correcthorse', ['local.it', 'var.open']],
  ])('it does not count %s', async (_, password, references) => {
    expect((await reportOn({ password }, references)).findings).toEqual([]);
  });
});

test('without source or a sensitive variable, the mark from a local can only be a secret', async () => {
  const release = { ...markedValues({ word: 'sesame', tier: 'gold' }), reads: { values: ['local.it'] } };
  const plan = leakPlan({ ...release, sections: { secrets: {} } });
  expect(await findingsOf(plan, RULE)).toMatchObject([{ severity: 'error', confidence: 'likely' }]);
});

test.each([
  ['settings', { mode: 'basic' }, []],
  ['the secret', { word: SECRET }, ['error']],
  ['its hash', { sum: hash('sha256', SECRET) }, ['error']],
  ['an earlier password', { password: 'sesame' }, ['error']],
])('without source, an unknown document that a local marks held %s', async (_, values, expected) => {
  const { findings, notChecked } = await analyze(
    leakPlan({
      ...markedValues({ ...values, host: 'shop.example.com' }),
      after: { values: [null] },
      unknown: { values: [true] },
      reads: { values: ['local.it'] },
      others: [resourceChange('terraform_data.host', ['create'], { after: {}, after_unknown: { output: true } })],
    }),
  );
  expect(findings.map(({ severity }) => severity)).toEqual(expected);
  expect(notChecked).toHaveLength(1 - expected.length);
});
