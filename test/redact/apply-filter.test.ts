import fc from 'fast-check';
import { prepare } from '../../src/commands/prepare/from-plan';
import { createApplyFilter } from '../../src/redact/apply-filter';
import { redactEngineErrors } from '../../src/redact/engine-errors';
import { parsePlan } from '../../src/terraform/plan/parse';
import { folderWith } from '../support/cli';
import { leakPlan, markedValues, SECRET } from '../support/leaks';
import { configured, resourceChange } from '../support/plans';

const SEARCH = { seed: Number(process.env.REDACT_SEED ?? 1), numRuns: Number(process.env.REDACT_RUNS ?? 300) };
const PROGRESS = 'helm_release.app: Modifying... [id=app]\n';
const PLACE =
  '  with helm_release.app,\n  on main.tf line 1, in resource "helm_release" "app":\n   1: resource "helm_release" "app" {\n';

const reads = (...references) => ({ expression: { references } });
const unknown = { actions: ['create'], after_unknown: true };
const plan = leakPlan({
  ...markedValues({ password: SECRET }),
  outputs: {
    namespace: reads('helm_release.app.metadata.namespace'),
    notes: reads('helm_release.app.metadata.notes'),
    stored: reads('helm_release.app.metadata.values'),
    url: reads('helm_release.app.name'),
  },
  sections: { output_changes: { namespace: unknown, notes: unknown, stored: unknown, url: unknown } },
});

let analysis;
beforeAll(async () => {
  analysis = await prepare(parsePlan(plan));
});

function applied(chunks, call) {
  const filter = createApplyFilter(analysis, call);
  return [chunks].flat().map(filter.push).join('') + filter.end();
}
const starred = text => text.replaceAll('(sensitive value)', '*');
const plainError = detail => `\nError: Error upgrading chart\n\n${PLACE}\n${detail}\n`;
const boxed = text => `\x1b[31m╷\x1b[0m\n${text.trim().replace(/^/gm, '\x1b[31m│\x1b[0m \x1b[0m')}\n\x1b[31m╵\x1b[0m\n`;
const underTerragrunt = text => text.replace(/^(?=.)/gm, '10:13:28.645 STDERR [app] terraform: ');

describe.each([
  ['with a plan', applied],
  ['without one', redactEngineErrors],
])('%s', (_, redact) => {
  test.each([
    ['version constraints "~> 3.0, != 3.0.1"', 'version constraints "~> 3.0, != 3.0.1"'],
    ['version constraints "zq 1"', 'version constraints "*"'],
    ['Invalid value: {"a":{"b":"}zq"}}: field is immutable', 'Invalid value: {*}: field is immutable'],
    ['Invalid value: "{\\"a\\":\\"zq\\"}": json: cannot', 'Invalid value: "*": json: cannot'],
    ['Invalid value: "{"a":"zq"}": json: cannot', 'Invalid value: "{*}": json: cannot'],
    ['Invalid value: core.Env{Value:"zq\nzq\nzq"}: immutable', 'Invalid value: core.Env{*\n*}: immutable'],
    ['Invalid value: map[a:z]q b:zq]: immutable', 'Invalid value: map[*]: immutable'],
    ['Invalid value: {"cut":"short zq', 'Invalid value: {*'],
    [
      'ConfigMap "shop" is invalid: a: Invalid value: "server": no',
      'ConfigMap "shop" is invalid: a: Invalid value: "*": no',
    ],
    ['spec is immutable\n@@ -1,2 +1,2 @@\n- "a": zq\n+ zq', 'spec is immutable\n@@ -1,2 +1,2 @@\n*'],
    ["at '/a': 'zq zq' does not match", "at '/a': '*' does not match"],
    ['cannot unmarshal !!str `zqzq` into', 'cannot unmarshal !!str `*` into'],
    ['key "a" with value zq,zqzq: key "zqzq" has no value', 'key "a" with value *: key "*" has no value'],
    [
      '---> error converting YAML to JSON: yaml: line 2: did not find expected key a: zq\n b: zq',
      '---> error converting YAML to JSON: yaml: line 2: did not find expected key *',
    ],
    ['the token zq8Hk2Lm9X is too short', 'the token * is too short'],
    ['Get "https://ci:zq@charts.test/index.yaml?sig=zq": EOF', 'Get "https://*@charts.test/index.yaml?*": EOF'],
    ['cannot open Server=db;Password=zq now', 'cannot open Server=db;Password=* now'],
    [
      'cannot patch "a"\nwith kind Job: Invalid value: "zq",\nzq8Hk2Lm9X',
      'cannot patch "a"\nwith kind Job: Invalid value: "*",\n*',
    ],
    ['key "a"\nwith value zq,\nzq', 'key "a"\nwith value *'],
    ['running psql PGPASSWORD=zq failed', 'running psql PGPASSWORD=* failed'],
    ...[
      'no matches for kind "Widget" in version "shop.example.test/v1beta1"',
      `fields other than 'replicas', 'ordinals' and 'template' are forbidden`,
      'missing key "app.kubernetes.io/managed-by": must be set to "Helm"',
      'executing "app/templates/cm.yaml" at <.Values.pdb.enabled>: nil pointer evaluating interface {}.enabled',
      'An argument named "naem" is not expected here. Did you mean "name"?',
      `values don't meet the specifications of the chart's schema`,
      'was cty.StringVal("1.0.0"), but now cty.StringVal("1.1.0")',
      '  ID: 8c1b2f30-b378-43a4-a56c-dbf57f6aa664',
    ].map(detail => [detail, detail]),
  ])('the detail %j', (detail, shown) => {
    expect(starred(redact(plainError(detail)))).toBe(plainError(shown));
  });

  test.each([
    ['  a = lookup(var.m, "zq", 4711) # zq', '  a = lookup(var.m, "*", *) *'],
    ['  a = { b = "zq${var.x}zq", c = zq }', '  a = { b = "*${var.x}*", c = * }'],
    ['variable "region" { type = string }', undefined],
    ['variable "word" { default = "zq" }', 'variable "word" { default = "*" }'],
    ['locals { a = "zq" }', 'locals { a = "*" }'],
    ['    password: zq ${var.x}', '    * * *{var.x}'],
    ['  namespace = helm_release.a.metadata[0].namespace', undefined],
  ])('the source line %j', (line, shown = line) => {
    const error = (code, value) =>
      `Error: Invalid\n\n  on main.tf line 4:\n   4: ${code}\n    ├────\n    │ var.m is object with 2 attributes\n    │ var.x is ${value}\n`;
    expect(starred(redact(error(line, '"server"')))).toBe(error(shown, '"*"'));
  });

  test.each([
    ['provider["registry.terraform.io/hashicorp/helm"]', '*'],
    ['module.a["x y"].provider["registry.opentofu.org/hashicorp/kubernetes"].east', '*'],
    ['module.a["x y"].helm_release.app["a b"]', '*'],
    ['aws_instance.app["a b"]', 'zq8Hk2Lm9X'],
  ])('a generated word in an error about %s', (address, shown) => {
    const error = word => `Error: Login failed\n\n  with ${address},\n\nrefused ${word}\n`;
    expect(starred(redact(error('zq8Hk2Lm9X')))).toBe(error(shown));
  });

  test('the value of a variable that the engine was given', () => {
    const call = { env: { TF_VAR_db_password: 'sesame' }, args: ['-var', 'token=open-Sesame'] };
    expect(starred(redact(plainError('sesame and open-Sesame.'), call))).toBe(plainError('* and *.'));
  });

  test.each([
    '{ password = "sesame" }',
    '{"password":"sesame"}',
    '{"password":"sesame","url":"\\/${"}',
    '["sesame"]',
    '{ # "\n a = <<EOT\nsesame\nEOT\n}',
  ])('a string in the variable %s', value => {
    const call = { env: { TF_VAR_db_secret: value } };
    expect(starred(redact(plainError('wrong password sesame.'), call))).toBe(plainError('wrong password *.'));
  });

  test('a number in a variable, and a password in a variable with a plain name', () => {
    const call = { env: { TF_VAR_db: '{ password = "sesame", pin = 481516 }' } };
    expect(starred(redact(plainError('wrong password sesame or 481516.'), call))).toBe(
      plainError('wrong password * or *.'),
    );
  });

  test('the text of a plan', () => {
    const text = `Terraform planned the following actions, but then encountered a problem:\n\n      - a = zq\n${plainError('no')}`;
    expect(redact(text)).toBe(`(hidden by tfhelm: the changes that were planned)${plainError('no')}`);
  });

  test('a message that is too long to read', () => {
    expect(redact(plainError('zq '.repeat(2 << 20)) + PROGRESS)).toMatch(/^\n\(withheld by tfhelm.*\nhelm_release/);
  });

  test('a secret in a quoted object or value never shows, however it is wrapped', () => {
    const noise = fc.string({ unit: fc.constantFrom(...'"\'`\\{}[]:, \n#é'), maxLength: 6 });
    const secret = fc.tuple(noise, noise, noise).map(([head, middle, tail]) => `${head}zqword${middle}zqword${tail}`);
    const quoting = fc.constantFrom(
      text => JSON.stringify({ env: [{ name: 'A', value: text }] }),
      text => JSON.stringify(JSON.stringify({ data: { [text]: text } })),
      text => `core.PodSpec{Args:[]string{${JSON.stringify(text)}}}`,
      text => JSON.stringify(text),
    );
    const layout = fc.constantFrom(text => text, boxed, underTerragrunt);
    fc.assert(
      fc.property(secret, quoting, layout, fc.boolean(), (text, quote, laidOut, wraps) => {
        const value = wraps ? quote(text).replaceAll(' ', '\n') : quote(text);
        const output = redact(laidOut(plainError(`spec: Invalid value: ${value}: field is immutable`)));
        expect(output).not.toContain('zq');
        expect(output).toContain('field is immutable');
      }),
      SEARCH,
    );
  });
});

test('lets progress through at once, and holds a message until it is whole', () => {
  const filter = createApplyFilter(analysis);
  const error = boxed(plainError(`it was ${SECRET}`));
  expect(filter.push(PROGRESS)).toBe(PROGRESS);
  expect(filter.push(error.slice(0, -1))).toBe('');
  expect(filter.push('\n')).toContain('it was (sensitive value)\n');
  expect(filter.push('terraform_data.a (local-exec): said "hello"\n')).toContain('said "hello"');
  expect(filter.end()).toBe('');
});

test("hides the outputs that carry a release's values", () => {
  const outputs = (notes, stored, other) =>
    `Apply complete! Resources: 0 added, 1 changed, 0 destroyed.\n\nOutputs:\n\nnamespace = "platform"\nnotes = ${notes}\nother = ${other}\nstored = ${stored}\nurl = [\n  "a",\n]\n`;
  expect(
    starred(applied(outputs('<<EOT\nurl = "zq"\nError: zq\n\nEOT', '{\n  "a" = <<-EOT\n  zq\n  EOT\n}', '"zq"'))),
  ).toBe(outputs('*', '*', '*'));
});

test('gives the same text wherever the chunks split, and never a known secret', () => {
  const piece = fc.oneof(
    fc.constantFrom(
      PROGRESS,
      SECRET,
      'Outputs:\n',
      '\nError: ',
      '\nWarning: ',
      '╷\n',
      '╵\n',
      '│ ',
      '\x1b[1m',
      '\r\n',
      '\n',
    ),
    fc.constantFrom('url = ', '<<EOT\n', '"', '{', ' ', PLACE, '---> '),
    fc.string({ maxLength: 5 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), fc.integer({ min: 1, max: 9 }), (pieces, size) => {
      const text = pieces.join('');
      const whole = applied(text);
      expect(applied(text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [])).toBe(whole);
      expect(whole).not.toMatch(new RegExp(`${SECRET}|withheld`));
    }),
    SEARCH,
  );
});

describe.each(['execution error at (app/templates/cm.yaml:3:4)', 'admission webhook "policy.test" denied the request'])(
  'the free text after %s',
  lead => {
    const text = 'the word sesame is too weak';
    const filtered = async (release, error = plainError(`${lead}: ${text}`)) => {
      const filter = createApplyFilter(await prepare(parsePlan(leakPlan(release))));
      return starred(filter.push(error) + filter.end());
    };

    test.each([
      ['an unknown secret', { after: {}, after_unknown: { data: true }, after_sensitive: { data: true } }, '*'],
      [
        'an unknown part of a secret',
        { after: { data: {} }, after_unknown: { data: { a: true } }, after_sensitive: { data: true } },
        '*',
      ],
      ['a write-only value', { after: { data_wo_revision: 1 } }, '*'],
      [
        'only known secrets',
        {
          after: { data: { a: SECRET }, data_wo_revision: null },
          after_unknown: { id: true, data: {} },
          after_sensitive: { data: true },
        },
        text,
      ],
    ])('about another resource that has %s', async (_, change, shown) => {
      const others = [resourceChange('kubernetes_secret.db', ['create'], change)];
      const error = words => `\nError: ${lead}: ${words}\n\n  with kubernetes_secret.db,\n`;
      expect(await filtered({ others }, error(text))).toBe(error(shown));
    });

    test.each([
      ['an argument', { password_wo: { references: ['ephemeral.random_password.db.result'] } }, '*'],
      ['an argument of a nested block', { auth: [{ password_wo: { constant_value: 'x' } }] }, '*'],
      ['no argument', { password: { constant_value: 'x' } }, text],
    ])('about a resource without a revision, where %s is write-only', async (_, expressions, shown) => {
      const others = [resourceChange('acme_user.db', ['create'], { after: { password_wo: null } })];
      const blocks = [configured('acme_user.db', {}, { expressions })];
      const error = words => `\nError: ${lead}: ${words}\n\n  with acme_user.db,\n`;
      expect(await filtered({ others, blocks }, error(text))).toBe(error(shown));
    });

    test.each([
      ['set_wo', { after: { set_wo_revision: 1 } }],
      [
        'a secret that is not known yet',
        { unknown: { values: [true] }, after: { values: [null] }, sensitive: { values: [true] } },
      ],
    ])('goes if the release is given %s', async (_, release) => {
      expect(await filtered(release)).toBe(plainError(`${lead}: *`));
      expect(await filtered(release, `Error: ${lead}: ${text}\n\n${PLACE}`)).toBe(`Error: ${lead}: *\n\n${PLACE}`);
    });

    test('goes if there is no plan', () => {
      expect(starred(redactEngineErrors(plainError(`${lead}: ${text}`)))).toBe(plainError(`${lead}: *`));
    });

    test("otherwise loses only the release's hidden values", async () => {
      expect(await filtered(markedValues({ key: 'sesame' }))).toBe(plainError(`${lead}: the word * is too weak`));
    });
  },
);

async function filteredFor(release, text, options) {
  const filter = createApplyFilter(await prepare(parsePlan(leakPlan(release)), options));
  return starred(filter.push(text) + filter.end());
}

test.each([
  [1, '*'],
  [null, 'sesame'],
])('a warning about a release whose set_wo_revision is %p quotes "%s"', async (revision, shown) => {
  const warning = word => `\nWarning: Odd value\n\n${PLACE}\nspec.word: Invalid value: "${word}"\n`;
  expect(await filteredFor({ after: { set_wo_revision: revision } }, warning('sesame'))).toBe(warning(shown));
});

test('a password that the source writes into an unknown document goes', async () => {
  const source = folderWith({
    'main.tf':
      'resource "helm_release" "app" {\n  values = [yamlencode({ password = "sesame", at = timestamp() })]\n}\n',
  });
  const release = { after: { values: [null] }, unknown: { values: [true] }, reads: { values: [] } };
  const error = word => plainError(`execution error at (app/templates/cm.yaml:3:4): ${word} is too weak`);
  expect(await filteredFor(release, error('sesame'), { source })).toBe(error('*'));
});
