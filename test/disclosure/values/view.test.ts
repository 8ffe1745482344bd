import { releaseValues } from '../../../src/commands/values';
import { changeLines } from '../../../src/output/diff/changes';
import { shownValueChanges } from '../../../src/disclosure/changes';
import { shownDefault } from '../../../src/disclosure/objects/defaults';
import { HIDDEN } from '../../../src/disclosure/shown';
import { folderWith } from '../../support/cli';
import { configured } from '../../support/plans';
import { analysisOf, entries, releasePlan } from '../../support/releases';

async function diffOf(change, sections, options) {
  const analysis = await analysisOf(releasePlan(change, sections), options);
  return changeLines(shownValueChanges(analysis, analysis.releases[0])).map(line => line.replaceAll(HIDDEN, '***'));
}

const edit = (before, after) => ({
  before: { values: [JSON.stringify(before)] },
  live: before,
  after: { values: [JSON.stringify(after)] },
});

/** The old `k` is 1, which is shown whenever the new one is. */
const changeOfK = shown => `~ k: ${shown === '***' ? shown : 1} -> ${shown}`;

test.each([
  ['an unmarked document is shown', edit({ a: 'x' }, { a: 'y' }), ['~ a: "x" -> "y"']],
  [
    'a marked one shows paths alone',
    { ...edit({ a: 'x', n: 1 }, { a: 'y', b: { c: null } }), sensitive: { values: [true] } },
    ['~ a: *** -> ***', '+ b:', '+     c: ***', '- n: ***'],
  ],
  [
    'a mark on one side hides both',
    { ...edit({ a: 'x' }, { a: 'y' }), beforeSensitive: {}, sensitive: { values: [true] } },
    ['~ a: *** -> ***'],
  ],
  [
    'marks are per document',
    {
      before: { values: ['a: 1', 'p: x'] },
      live: { a: 1, p: 'x' },
      after: { values: ['a: 2', 'p: z'] },
      sensitive: { values: [false, true] },
    },
    ['~ a: 1 -> 2', '~ p: *** -> ***'],
  ],
  [
    'two set_sensitive values are compared',
    {
      before: { set_sensitive: entries({ p: 'x', q: 'x' }) },
      live: { p: HIDDEN, q: HIDDEN },
      after: { set_sensitive: entries({ p: 'z', q: 'x' }) },
    },
    ['~ p: *** -> ***'],
  ],
  [
    'a live string that no input sets is hidden, and a live number is not',
    { ...edit({ a: 'x', n: 1 }, { a: 'x', n: 1 }), live: { a: 'by hand', n: 9, pin: 4711 } },
    ['~ a: *** -> "x"', '~ n: 9 -> 1', '- pin: ***'],
  ],
  [
    'a secret number over an open default is hidden',
    {
      before: { values: ['l: [1]'], set_sensitive: entries({ 'l[0]': '4711' }) },
      live: { l: [4711] },
      after: { values: ['l: [1]'] },
    },
    ['~ l[0]: *** -> 1'],
  ],
  [
    'a key that is split off a secret is hidden',
    { actions: ['create'], after: { set_sensitive: entries({ p: 'ab,cd.ef=g' }) } },
    ['+ ["***"]:', '+     "***": ***', '+ p: ***'],
  ],
  [
    'a key that looks like a token is hidden, unless an open input has it',
    { ...edit({}, { '1a2b3c': 1 }), live: { '9z8y7x': 1 } },
    ['+ ["1a2b3c"]: 1', '- ["***"]: ***'],
  ],
  [
    'an item is not named by a hidden value',
    { ...edit({ l: [{ name: 'x', v: 1 }] }, { l: [{ name: 'x', v: 2 }] }), sensitive: { values: [true] } },
    ['~ l[0].v: *** -> ***'],
  ],
  [
    "a string under a credential's name is hidden in an unmarked document too",
    edit(
      { env: [{ name: 'DB_PASSWORD', value: 'x' }] },
      { env: [{ name: 'DB_PASSWORD', value: 'y' }], tokenTTL: '1h' },
    ),
    ['~ env[0].value (name=DB_PASSWORD): *** -> ***', '+ tokenTTL: "1h"'],
  ],
  [
    'and in a set entry, or inside a text',
    { actions: ['create'], after: { set: entries({ 'a.apiKey': 'x', url: 'db://u:x@h' }) } },
    ['+ a:', '+     apiKey: ***', '+ url: "db://***@h"'],
  ],
  [
    'so is a number, unless it is a setting beside a credential',
    edit({ password: 4711 }, { password: 815, secret: { length: 32, db: 48151623 }, maxTokens: 4096 }),
    ['+ maxTokens: 4096', '~ password: *** -> ***', '+ secret:', '+     length: 32', '+     db: ***'],
  ],
  [
    "so are a URL's signature and a webhook's path, but not the path of any other URL",
    edit(
      {},
      { a: 'https://b.test/c?sig=sesame', repo: 'https://b.test/acme', webhook: { url: 'https://b.test/sesame' } },
    ),
    ['+ a: "https://b.test/c?sig=***"', '+ repo: "https://b.test/acme"', '+ webhook:', '+     url: ***'],
  ],
  [
    'how two hidden values differ is not told',
    { ...edit({ a: 'x' }, { a: 'x\n' }), sensitive: { values: [true] } },
    ['~ a: *** -> ***'],
  ],
])('%s', async (_, change, lines) => {
  expect(await diffOf(change)).toEqual(lines);
});

test('a known secret is hidden in an unmarked input, and a short one is not', async () => {
  const secrets = { long: 'Tr0ub4dor&3', short: 'web' };
  expect(await diffOf(edit({}, { dsn: 'db://u:Tr0ub4dor&3@h', tier: 'web' }), { secrets })).toEqual([
    '+ dsn: ***',
    '+ tier: "web"',
  ]);
});

test("what an input reads from a release's stored values is hidden", async () => {
  const module = {
    resources: [
      configured('helm_release.app', {
        values: ['helm_release.app.metadata.values', 'helm_release.app.metadata', 'helm_release.app'],
      }),
    ],
  };
  expect(await diffOf(edit({}, { a: 'x' }), { module })).toEqual(['+ a: ***']);
});

test('the rest of a credential that Helm splits at a comma is hidden', async () => {
  const change = { after: { set: entries({ 'auth.password': 'open,sesame=now' }) } };
  expect((await diffOf(change)).join()).not.toMatch(/open|sesame|now/);
});

test('a secret in the name of one entry does not hide the keys that another entry names', async () => {
  const change = {
    after: { set: entries({ 'config.level': 'info', 'config.sesame': 'on' }) },
    sensitive: { set: [{}, { name: true }] },
  };
  const lines = (await diffOf(change)).join('\n');
  expect(lines).toMatch(/config:[^]*level: "info"/);
  expect(lines).not.toContain('sesame');
});

test('with the source, a set entry whose value a secret only decides is shown', async () => {
  const source = folderWith({
    'main.tf':
      'variable "p" { sensitive = true }\nresource "helm_release" "app" {\n  set = [{ name = "level", value = var.p == "" ? "off" : "info" }]\n}\n',
  });
  const change = { after: { set: entries({ level: 'info' }) }, sensitive: { set: [{ value: true }] } };
  const module = { resources: [configured('helm_release.app', { set: ['var.p'] })] };
  expect(await diffOf(change, { module, secrets: { p: 'z' } }, { source })).toEqual(['+ level: "info"']);
});

test("a chart's defaults are shown without their credentials", async () => {
  const { gate } = await analysisOf(releasePlan({}));
  expect(shownDefault(gate, { user: 'app', password: 'sesame', args: ['--token=sesame'] })).toEqual({
    user: 'app',
    password: HIDDEN,
    args: [`--token=${HIDDEN}`],
  });
  expect(shownDefault(gate, 'sesame', ['auth', 'password'])).toBe(HIDDEN);
});

test('a plan too old to have marks shows no value', async () => {
  const unmarked = { ...edit({}, { a: 'x' }), change: { before_sensitive: undefined, after_sensitive: undefined } };
  expect(await diffOf(unmarked, { format_version: '0.1' })).toEqual(['+ a: ***']);
});

test.each([
  ['yamlencode({ k = 2, p = var.p })', '2'],
  ['"k: 2\\np: ${var.p}"', '2'],
  ['sensitive(yamlencode({ k = 2, p = var.p }))', '***'],
  ['yamlencode({ k = var.p, p = var.p })', '***'],
])('with the source %s, the new k is %s', async (expression, shown) => {
  const source = folderWith({
    'main.tf': `variable "p" { sensitive = true }\nresource "helm_release" "app" {\n  values = [${expression}]\n}\n`,
  });
  const change = { ...edit({ k: 1, p: 'x' }, { k: 2, p: 'z' }), sensitive: { values: [true] } };
  const module = { resources: [configured('helm_release.app', { values: ['var.p'] })] };
  expect(await diffOf(change, { module }, { source })).toEqual([changeOfK(shown), '~ p: *** -> ***']);
});

test.each([
  ['yamlencode(merge(local.open, { p = var.p }))', '2'],
  ['yamlencode(local.apps.web)', '2'],
  ['local.document', '2'],
  ['yamlencode(var.p == "" ? {} : local.apps["web"])', '2'],
  ['yamlencode({ k = local.open.k, p = var.p })', '2'],
  ['yamlencode({ k = sensitive(local.open).k, p = var.p })', '***'],
  ['yamlencode({ k = { z = 2 }[var.p], p = var.p })', '***'],
  ['yamlencode({ k = length(var.p) + 1, p = var.p })', '***'],
  ['yamlencode({ k = 3, p = var.p })', '***'],
  ['yamlencode(local.loop)', '***'],
])('through locals, with the source %s, the new k is %s', async (expression, shown) => {
  const locals =
    'locals {\n  open = { k = 2 }\n  apps = { web = { k = 2, p = var.p } }\n  document = "k: 2\\np: ${var.p}"\n  loop = merge(local.loop, local.loop)\n}\n';
  const source = folderWith({ 'main.tf': `${locals}resource "helm_release" "app" {\n  values = [${expression}]\n}\n` });
  const change = { ...edit({ k: 1, p: 'x' }, { k: 2, p: 'z' }), sensitive: { values: [true] } };
  const module = {
    resources: [configured('helm_release.app', { values: expression.match(/var\.p|local\.\w+(?:\.\w+|\["web"\])?/g) })],
  };
  expect(await diffOf(change, { module, secrets: { p: 'z' } }, { source })).toEqual([
    changeOfK(shown),
    '~ p: *** -> ***',
  ]);
});

test.each([
  ['a small number', 'k: 2\np: ${p}', 2, '2'],
  ['a version after a loop', 'l:\n%{ for n in [1] ~}\n- ${n}\n%{ endfor ~}\nk: 1.2.3\np: ${p}', '1.2.3', '"1.2.3"'],
  ['a large number', 'k: 248213\np: ${p}', 248213, '248213'],
  ['a word', 'k: nginx\np: ${p}', 'nginx', '"nginx"'],
  ['a variable', 'k: ${p}\np: ${p}', 'z', '***'],
  ['a variable that is called local', 'k: ${local.open.k}\np: ${p}', 2, '***'],
])('in a template file, %s', async (_, template, k, shown) => {
  const source = folderWith({
    'values.tftpl': template,
    'main.tf': `resource "helm_release" "app" {\n  values = [templatefile("values.tftpl", { p = var.p, local = var.p })]\n}\n`,
  });
  const change = { ...edit({ k: 1, p: 'x' }, { k, p: 'z' }), sensitive: { values: [true] } };
  const module = { resources: [configured('helm_release.app', { values: ['var.p'] })] };
  expect(await diffOf(change, { module }, { source })).toEqual([changeOfK(shown), '~ p: *** -> ***']);
});

test.each([
  ['adminPassword', 4711, '***'],
  ['k', 'zq8Hk2Lm9Xw4', '***'],
  ['k', 'https://hooks.test/in?sig=sesame', '***'],
  ['k', 'https://alerts.test/in/sesame', '***'],
  ['k', 'http://loki:3100/api/v1/push', '"http://loki:3100/api/v1/push"'],
  ['k', 'https://git.test/acme/fleet.git', '"https://git.test/acme/fleet.git"'],
  ['k', 'oci://ghcr.io/acme/fleet', '"oci://ghcr.io/acme/fleet"'],
  ['issuer', 'https://sso.test/realms/acme', '"https://sso.test/realms/acme"'],
  ['repoURL', 'https://git.test/zq8Hk2Lm9Xw4/fleet', '***'],
  ['tag', '9f2c41d7', '"9f2c41d7"'],
])('in a marked document, the literal %s = %p is %s', async (key, value, shown) => {
  const source = folderWith({
    'main.tf': `resource "helm_release" "app" {\n  values = [yamlencode({ ${key} = ${JSON.stringify(value)}, p = var.p })]\n}\n`,
  });
  const change = { ...edit({ p: 'x' }, { [key]: value, p: 'x' }), sensitive: { values: [true] } };
  const module = { resources: [configured('helm_release.app', { values: ['var.p'] })] };
  expect(await diffOf(change, { module }, { source })).toEqual([`+ ${key}: ${shown}`]);
});

test('a template file hides no literal of the code around it', async () => {
  const source = folderWith({
    'a.tftpl': 'Tr0ub4dor&3',
    'main.tf': `resource "helm_release" "app" {\n  values = [yamlencode({ k = "ghcr.io/acme/web", f = templatefile("a.tftpl", { p = var.p }) })]\n}\n`,
  });
  const after = { k: 'ghcr.io/acme/web', f: 'Tr0ub4dor&3' };
  const change = { ...edit({ k: 1, f: 'x' }, after), sensitive: { values: [true] } };
  const module = { resources: [configured('helm_release.app', { values: ['var.p'] })] };
  expect(await diffOf(change, { module }, { source })).toEqual(['~ f: *** -> ***', '~ k: 1 -> "ghcr.io/acme/web"']);
});

test.each([
  [false, '2'],
  [true, '***'],
])("a literal in a module's input with sensitive = %s is %s", async (sensitive, shown) => {
  const source = folderWith({
    'main.tf': 'module "m" {\n  source = "./m"\n  values = [yamlencode({ k = 2, p = var.p })]\n}\n',
    'm/main.tf': 'resource "helm_release" "app" {\n  values = var.values\n}\n',
  });
  const change = {
    ...edit({ k: 1, p: 'x' }, { k: 2, p: 'x' }),
    address: 'module.m.helm_release.app',
    sensitive: { values: [true] },
  };
  const called = {
    variables: { values: { sensitive } },
    resources: [configured('helm_release.app', { values: ['var.values'] })],
  };
  const module = {
    module_calls: { m: { source: './m', expressions: { values: { references: ['var.p'] } }, module: called } },
  };
  expect(await diffOf(change, { module }, { source })).toEqual([changeOfK(shown)]);
});

describe('keys of a marked document', () => {
  const rekeyed = (old, fresh) => ({
    ...edit({ t: { [old]: 1 } }, { t: { [fresh]: 1 } }),
    sensitive: { values: [true] },
  });

  test.each(['canary-old-51d0', 'oUFGqFkaqSQWxD', 'deadbeef', 'aHVudGVyMg=='])('%s is hidden', async key => {
    expect(await diffOf(rekeyed(key, 'z'))).toEqual(['- t["***"]: ***', '+ t.z: ***']);
  });

  test.each(['v1beta1', 'oauth2Proxy', 'externalIPs', 'AWS_ACCESS_KEY_ID', 'maxIdleTtl', 'imagePullPolicy'])(
    '%s is shown',
    async key => {
      expect((await diffOf(rekeyed(key, 'z')))[0]).toBe(`- t.${key}: ***`);
    },
  );

  test.each([
    ['while the map has them', { alice: 'x', admin: 'y' }, { alice: 'z', admin: 'z' }, /^(~ t\["\*{3}"\]: .*\n?){2}$/],
    ['once it is emptied', { 'Summer-Campaign': 'x' }, {}, /^- t\["\*{3}"\]: \*{3}$/],
  ])('those of a sensitive map are hidden %s', async (_, old, fresh, lines) => {
    const change = { ...edit({ t: old }, { t: fresh }), sensitive: { values: [true] } };
    expect((await diffOf(change, { secrets: { users: fresh } })).join('\n')).toMatch(lines);
  });

  test('one that only shares its name with a field of a sensitive object is shown', async () => {
    const secrets = { db: { username: 'u', password: 'p' } };
    expect(await diffOf(rekeyed('username', 'password'), { secrets })).toEqual([
      '+ t.password: ***',
      '- t.username: ***',
    ]);
  });

  test('one that gives way to a secret is hidden', async () => {
    expect(await diffOf(rekeyed('sesame', 'Tr0ub4dor&3'), { secrets: { p: 'Tr0ub4dor&3' } })).toEqual([
      '+ t["***"]: ***',
      '- t["***"]: ***',
    ]);
  });

  test.each(['yamlencode({ t = { (strrev(var.p)) = 1 } })', '"t:\\n  ${strrev(var.p)}: 1"'])(
    'those that %s computes are hidden',
    async expression => {
      const source = folderWith({
        'main.tf': `variable "p" { sensitive = true }\nresource "helm_release" "app" {\n  values = [${expression}]\n}\n`,
      });
      const module = { resources: [configured('helm_release.app', { values: ['var.p'] })] };
      expect(await diffOf(rekeyed('emases', 'retnuh'), { module, secrets: { p: 'hunter' } }, { source })).toEqual([
        '- t["***"]: ***',
        '+ t["***"]: ***',
      ]);
    },
  );

  test.each([
    'yamlencode({ t = { (local.key) = var.p } })',
    '"t:\\n  ${strrev(strrev(local.key))}: ${var.p}"',
    '"t:\\n%{ for key, text in { level = var.p } }  ${key}: ${text}\\n%{ endfor }"',
  ])('those that %s computes from no secret are shown', async expression => {
    const source = folderWith({
      'main.tf': `locals {\n  key = "level"\n}\nresource "helm_release" "app" {\n  values = [${expression}]\n}\n`,
    });
    const reads = expression.includes('local') ? ['local.key', 'var.p'] : ['var.p'];
    const module = { resources: [configured('helm_release.app', { values: reads })] };
    expect(await diffOf(rekeyed('format', 'level'), { module, secrets: { p: 'x' } }, { source })).toEqual([
      '- t.format: ***',
      '+ t.level: ***',
    ]);
  });
});

test('showSensitive lifts it all', async () => {
  const change = { ...edit({ a: 'x' }, { a: 'Tr0ub4dor&3' }), sensitive: { values: [true] } };
  expect(await diffOf(change, { secrets: { p: 'Tr0ub4dor&3' } }, { showSensitive: true })).toEqual([
    '~ a: "x" -> "Tr0ub4dor&3"',
  ]);
});

test('kept values follow the rule for live ones, and hidden keys stay apart', async () => {
  const analysis = await analysisOf(
    releasePlan({
      before: { values: ['a: x'] },
      live: { a: 'x', extra: 'z' },
      after: { reuse_values: true, set_sensitive: entries({ p: '1,q=2,r=3' }) },
    }),
  );
  expect((await releaseValues(analysis, analysis.releases[0])).values).toEqual({
    a: 'x',
    extra: HIDDEN,
    p: HIDDEN,
    [HIDDEN]: HIDDEN,
    [`${HIDDEN} 2`]: HIDDEN,
  });
});
