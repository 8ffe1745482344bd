// A `values` document that is unknown in the plan, and that the source mostly tells.
import { analyze, diff, values } from '../../src';
import { chartFolder, configMap, withoutHelm, withRenders } from '../support/charts';
import { folderWith } from '../support/cli';
import { configured, planOf, releaseChange, resourceChange } from '../support/plans';
import { entries } from '../support/releases';

const [UNKNOWN, HIDDEN] = ['(known after apply)', '(sensitive value)'];
const SECRET = 'Zq8-vT2mLx91pW';
const ID = 'terraform_data.new.id';

/** An update to `values = [DOCUMENTS]`. Provider 2 leaves the whole list unknown, and provider 3 the last element. */
function update(documents, { live = {}, provider = 3, known = [], after = {}, files = {}, setWo, ...change } = {}) {
  const text = `[${[...known.map(one => JSON.stringify(one)), documents].join(', ')}]`;
  const references = [ID, 'terraform_data.new', ...(text.includes('var.secret') ? ['var.secret'] : [])];
  const expressions = { values: { references }, set_wo: setWo && { constant_value: setWo } };
  const repository = 'https://charts.example.com';
  const plan = planOf(
    [
      releaseChange({
        provider,
        live,
        before: { repository, values: [JSON.stringify(live)] },
        after: { repository, values: [...known, null], ...after },
        unknown: { values: provider === 2 || [...known.map(() => false), true] },
        ...change,
      }),
      resourceChange('terraform_data.new', ['create'], { after: {}, after_unknown: { id: true } }),
    ],
    {
      secrets: { secret: SECRET },
      module: { resources: [configured('helm_release.app', {}, { expressions }), configured('terraform_data.new')] },
    },
  );
  const source = folderWith({
    'main.tf': `variable "secret" { sensitive = true }
      resource "terraform_data" "new" {}
      resource "helm_release" "app" {\n values = ${text}\n ${setWo ? `set_wo = ${JSON.stringify(setWo)}` : ''}\n}`,
    ...files,
  });
  const input = JSON.stringify(plan);
  return {
    values: async options => (await values(input, 'app', { source, ...options })).values,
    diff: async options => (await diff(input, { source, ...options })).releases[0],
    report: options => analyze(input, { source, ...options }),
  };
}

const template = (text, options) =>
  update(`templatefile("values.yaml", { id = ${ID} })`, { files: { 'values.yaml': text }, ...options });
const findings = ({ findings }, rule) => findings.filter(finding => finding.rule === rule);

describe.each([2, 3])('provider %i', provider => {
  const live = { replicas: 2, role: 'arn:old', debug: true, image: { tag: 'v1' } };
  const release = template('replicas: 3\nrole: arn:${id}\nimage:\n  tag: v1\n', { provider, live });

  test('values gives the leaves that the source tells', async () => {
    expect(await release.values()).toEqual({ replicas: 3, role: UNKNOWN, image: { tag: 'v1' } });
    expect(await release.values({ source: false })).toEqual({ [UNKNOWN]: UNKNOWN });
  });

  test('diff lists them, and says where they come from', async () => {
    expect(await release.diff()).toMatchObject({
      changes: [
        { path: ['debug'], kind: 'removed', before: true },
        { path: ['replicas'], kind: 'changed', before: 2, after: 3 },
        { path: ['role'], kind: 'unknown', before: 'arn:old', after: UNKNOWN },
      ],
      notes: [expect.stringContaining('comes from the source')],
    });
  });

  test("the report's line has the sure changes first", async () => {
    const { releases } = await template('a: ${id}\nb: 2', { provider, live: { a: 'old', b: 1 } }).report();
    expect(releases).toMatchObject([{ changedValues: 2, valueSummary: ['b 1 -> 2', 'a is known after apply'] }]);
  });
});

describe('secrets', () => {
  const marked = { sensitive: { values: [true] } };

  test.each([
    ['marked', marked],
    ['that has lost its mark', { provider: 2 }],
  ])('a document %s shows no secret, nothing made from one, and no credential', async (_, options) => {
    const live = { a: 'old-Hk29xPq7', b: 'b2xkLUhrMjl4UHE3', password: 'letmein', replicas: 2 };
    const release = update(
      `yamlencode({ id = ${ID}, a = var.secret, b = base64encode(var.secret), c = length(var.secret),
        d = substr(var.secret, 0, 4), e = "${SECRET}", password = "letmein", replicas = 3,
        users = { Xk29fPq7Lm41ZtB8wYc3 = "admin" } })`,
      { live, beforeSensitive: { values: [true] }, ...options },
    );
    expect(await release.values()).toEqual({
      ...Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'password'].map(key => [key, HIDDEN])),
      id: UNKNOWN,
      replicas: 3,
      users: { [HIDDEN]: 'admin' },
    });
    const { changes } = await release.diff();
    expect(changes).toContainEqual({ path: ['replicas'], kind: 'changed', before: 2, after: 3 });
    expect(JSON.stringify(changes)).not.toMatch(/Hk29|b2xk|letmein|Xk29|Zq8/);
  });

  test.each([
    ['sensitive("values.yaml")', false],
    ['nonsensitive(sensitive("values.yaml"))', true],
    ['var.secret != "" ? "values.yaml" : "other.yaml"', true],
  ])('the text of templatefile(%s) is shown: %s', async (path, isShown) => {
    const files = { 'values.yaml': 'id: ${id}\nmode: plainword\n' };
    const release = update(`templatefile(${path}, { id = ${ID} })`, { files, ...marked });
    expect(JSON.stringify(await release.values()).includes('plainword')).toBe(isShown);
  });

  test('a secret counts as changed only if it changes', async () => {
    const live = { id: 'old', same: `db:${SECRET}`, other: 'old-Hk29xPq7', password: 'letmein' };
    const document = `yamlencode({ id = ${ID}, same = "db:\${var.secret}", other = var.secret, password = "letmein" })`;
    const release = update(document, { live, beforeSensitive: { values: [true] }, ...marked });
    expect((await release.diff()).changes).toEqual([
      { path: ['id'], kind: 'unknown', before: HIDDEN, after: UNKNOWN },
      { path: ['other'], kind: 'changed', before: HIDDEN, after: HIDDEN },
    ]);
    expect(await release.values({ showSensitive: true })).toMatchObject({ other: SECRET });
  });

  test.each([marked, { provider: 2 }])('a render hides what a chart makes of a secret: %j', async options => {
    const directory = chartFolder({ templates: { 'map.yaml': configMap('a: {{ .Values.a | b64enc }}') } });
    const charts = withRenders(directory, ({ a = '' }) => ({ a: [...a].reverse().join('') }));
    const result = await update(`yamlencode({ id = ${ID}, a = upper(var.secret) })`, options).diff(charts);
    expect(result.rendered.objects).toMatchObject([{ changes: [{ after: HIDDEN }] }]);
  });

  test('the keys of a map that is made from a secret are hidden', async () => {
    const document = `yamlencode({ id = ${ID}, users = jsondecode("{\\"\${substr(var.secret, 4, 3)}\\": 1}") })`;
    expect(await update(document, { provider: 2 }).values()).toEqual({ id: UNKNOWN, users: { [HIDDEN]: HIDDEN } });
  });

  test("a secret that overrides an earlier document's unknown value is hidden", async () => {
    const secretMap = 'jsondecode(format("{\\"a\\": \\"%s\\"}", substr(var.secret, 4, 3)))';
    const release = update(
      `yamlencode({ id = ${ID}, m = { a = ${ID} } }), yamlencode({ m = sensitive(${secretMap}) })`,
      { provider: 2 },
    );
    expect(await release.values()).toEqual({ id: UNKNOWN, m: { a: HIDDEN } });
  });

  test('a secret key is hidden', async () => {
    const release = update(`yamlencode({ id = ${ID}, a = 1, users = { (var.secret) = "admin" } })`, marked);
    expect(await release.values()).toEqual({ id: UNKNOWN, a: 1, users: { [HIDDEN]: HIDDEN } });
  });

  test('a value that a later entry names as a credential is hidden', async () => {
    const after = { set: entries({ 'env[0].name': 'DB_PASSWORD' }) };
    expect(await template('id: ${id}\nenv: [{value: letmein}]', { after }).values()).toMatchObject({
      env: [{ value: HIDDEN }],
    });
  });

  test('a value whose name is unknown is hidden, since the name may be that of a credential', async () => {
    expect(await template('a: 1\nenv:\n- name: ${id}_PASSWORD\n  value: letmein').values()).toEqual({
      a: 1,
      env: [{ name: UNKNOWN, value: HIDDEN }],
    });
  });

  test('a key that the source writes is shown beside a hidden document', async () => {
    const release = template('id: ${id}\nzorblax: 1', { known: ['a: 1'], sensitive: { values: [true, false] } });
    expect(await release.values()).toMatchObject({ zorblax: 1 });
  });
});

describe('keys that stay unknown', () => {
  const live = { a: 1, b: 1, map: { x: 1, y: 1 } };

  test.each([
    ['lines at the top level', template('a: 2\n${id}\n', { live }), { a: 2 }],
    ['another document', update(`"a: 2", ${ID}`, { live, provider: 2 }), { a: 2 }],
    [
      'a map that a later entry writes into',
      template('map: ${id}', { live, after: { set: entries({ 'map.x': '2' }) } }),
      { map: { x: 2 } },
    ],
    [
      'a map that a later document merges into',
      update(`yamlencode({ map = ${ID} }), "map: {x: 2}"`, { live, provider: 2 }),
      { map: { x: 2 } },
    ],
  ])('%s: the rest is shown, and no key counts as removed', async (_, release, known) => {
    expect(await release.values()).toEqual({ ...known, [UNKNOWN]: UNKNOWN });
    const { changes } = await release.diff();
    expect(changes[0]).toMatchObject({ path: [], kind: 'unknown' });
    expect(changes.map(({ kind }) => kind)).not.toContain('removed');
  });

  test('lines inside a map leave only that map unknown', async () => {
    expect(await template('a: 2\nmap:\n  x: 1\n  ${id}\n', { live }).values()).toEqual({ a: 2, map: UNKNOWN });
  });
});

describe('an unknown part that changes the structure', () => {
  const live = { map: { x: 1, z: 1 }, list: ['a', 'b'], size: 1 };
  const [map, list] = ['map:\n  x: 1\n  z: 1\n', 'list: [a, b]\n'];
  const unknownList = 'split(",", id)';

  test.each([
    ['%{ if }', 'map', `${list}map:\n  x: 1\n%{ if id != "" }\n  z: 1\n%{ endif }\n`],
    ['%{ if } at the end of a line', 'map', `${list}map:\n  x: 1%{ if id != "" }\n  z: 1%{ endif }\n`],
    ['%{ if } in a comment', 'map', `${list}map:\n  x: 1 # %{ if id != "" }\n  z: 1%{ endif }\n`],
    ['%{ else }', 'map', `${list}map:\n  x: 1%{ if id == "" }%{ else }%{ if id != "a" }\n  z: 1%{ endif }%{ endif }\n`],
    ['a conditional', 'map', `${list}map:\n  x: 1\${id != "" ? "\\n  z: 1" : ""}\n`],
    ['indent', 'map', `${list}map:\n  x: 1\n  \${indent(2, id)}\n`],
    ['%{ for }', 'list', `${map}list:\n  - a%{ for item in ${unknownList} }\n  - \${item}%{ endfor }\n`],
    ['join', 'list', `${map}list: [\${join(",", ${unknownList})}]\n`],
    ['join over lines', 'list', `${map}list:\n  - \${join("\\n  - ", ${unknownList})}\n`],
    ['formatlist', 'list', `${map}list: \${jsonencode(formatlist("%s/32", ${unknownList}))}\n`],
    ['merge', 'map', `${list}map: \${jsonencode(merge(jsondecode(id), { x = 1 }))}\n`],
    ['an unknown key', 'map', `${list}map: {x: 1, \${id}: 1}\n`],
  ])('%s leaves the %s unknown, and removes nothing', async (_, key, text) => {
    expect((await template(`${text}size: 2\n`, { live }).diff()).changes).toEqual([
      { path: [key], kind: 'unknown', before: live[key], after: UNKNOWN },
      { path: ['size'], kind: 'changed', before: 1, after: 2 },
    ]);
  });

  test('a branch in a block of text may add a key at the top level', async () => {
    const release = template('text: |\n  a\n  %{ if id != "" }\nb: 1\n  %{ endif }\nc: 1\n', {
      live: { text: 'a\n', b: 1, c: 1 },
      after: { reuse_values: true },
    });
    expect(await release.values()).toHaveProperty([UNKNOWN]);
    expect(findings(await release.report(), 'removed-value-kept')).toEqual([]);
  });

  test('an item with an unknown name may be the old item', async () => {
    const env = [{ name: 'a', value: 1 }];
    expect((await template('env: [{name: "${id}", value: 1}]', { live: { env } }).diff()).changes).toEqual([
      { path: ['env', 0, 'name'], kind: 'unknown', before: 'a', after: UNKNOWN },
    ]);
  });
});

test('reuse_values lays the document over the live values', async () => {
  const release = template('a: 2\nid: ${id}', { live: { a: 1, b: 1 }, after: { reuse_values: true } });
  expect(await release.values()).toEqual({ a: 2, b: 1, id: UNKNOWN });
});

describe('rules', () => {
  test('set-syntax finds an entry that leads into a scalar of the document', async () => {
    const report = await template('id: ${id}\nimage: nginx', {
      after: { set: entries({ 'image.tag': 'v2' }) },
    }).report();
    expect(findings(report, 'set-syntax')).toMatchObject([{ severity: 'error', confidence: 'likely' }]);
  });

  test.each([
    ['args: [a, b]\nid: ${id}', ['error']],
    ['args: ${id}', ['warning']],
    ['other: ${id}', []],
  ])('write-only-dropped knows what %j puts in a list that set_wo replaces', async (text, severities) => {
    const setWo = [{ name: 'args[0]', value: 'x' }];
    const report = await template(text, { after: { set_wo_revision: 1 }, setWo }).report();
    expect(findings(report, 'write-only-dropped').map(({ severity }) => severity)).toEqual(severities);
  });

  test('removed-value-kept spares a key that moves to set_wo', async () => {
    const options = { live: { a: 1, b: 1 }, after: { reuse_values: true, set_wo_revision: 1 } };
    const report = await template('id: ${id}', { ...options, setWo: [{ name: 'a', value: 'x' }] }).report();
    expect(findings(report, 'removed-value-kept')).toMatchObject([
      { message: expect.stringContaining('values at b,') },
    ]);
  });

  const templates = { 'map.yaml': configMap('id: {{ .Values.id }}', 'tag: {{ .Values.image.tag | quote }}') };
  const directory = chartFolder({ templates });

  test('unused-value finds a misspelled key, and spares one that an alias reads', async () => {
    const release = template('base: &tag v2\nid: ${id}\nimage: {tag: *tag, tga: v3}');
    expect(findings(await release.report(withoutHelm(directory)), 'unused-value')).toMatchObject([
      { message: expect.stringContaining('sets image.tga, which') },
    ]);
  });

  test('number-mangled knows how a number is written', async () => {
    const options = withRenders(directory, ({ image }) => ({ tag: String(image?.tag) }));
    const report = await template('id: ${id}\nimage: {tag: 1.10}').report(options);
    expect(findings(report, 'number-mangled')).toMatchObject([
      { details: expect.arrayContaining([expect.stringContaining('image.tag is 1.10, and becomes 1.1')]) },
    ]);
  });
});
