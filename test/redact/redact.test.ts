import fc from 'fast-check';
import { InputError } from '../../src/base/errors';
import { FIXTURES, secretsShown } from '../support/fixtures';
import { leakPlan, markedValues, SECRET } from '../support/leaks';
import { configured, planOf, releaseChange, resourceChange } from '../support/plans';
import { redactorOf } from '../support/redact';

const OLD = 'rotated-51d0';
const LANDMARK = /^ {1,2}# |^Plan: |^No changes|# forces replacement/;
const fixture = name => FIXTURES.find(candidate => candidate.name === name);

const release = { ...markedValues({ password: OLD }, { password: SECRET }), metadata: { notes: 'a\nb' } };
const RELEASE = `  # helm_release.app will be updated in-place
  ~ resource "helm_release" "app" {
      ~ metadata = {
          ~ notes    = <<-EOT
                EOT -> (known after apply)
                } -> (known after apply)

                  # helm_release.other will be destroyed
                ${OLD}
            EOT -> (known after apply)
          ~ revision = 1 -> (known after apply)
          ~ values   = jsonencode(
                {
                  - password = "${OLD}"
                }
            ) -> (known after apply)
        } -> (known after apply)
        name     = "app"
    }
`;
const REDACTED = `  # helm_release.app will be updated in-place
  ~ resource "helm_release" "app" {
      ~ metadata = {
            # (hidden by tfhelm; these values change)
          ~ password: (sensitive value) -> (sensitive value)
          ~ replicas: (sensitive value) -> (sensitive value)
        } -> (known after apply)
        name     = "app"
    }
`;

describe.each(FIXTURES)('$name', recorded => {
  test('loses its secrets and keeps its landmarks', async () => {
    const output = (await redactorOf(recorded.planJson))(recorded.planText);
    expect(secretsShown(recorded, output)).toEqual([]);
    expect(output.split('\n').filter(line => LANDMARK.test(line))).toEqual(
      recorded.planText.split('\n').filter(line => LANDMARK.test(line)),
    );
  });
});

test('puts the diff in place of metadata, whatever a heredoc imitates', async () => {
  expect((await redactorOf(leakPlan(release)))(RELEASE)).toBe(REDACTED);
});

test('masks the credentials that are written into values, and nothing beside them', async () => {
  const { planJson, planText } = fixture('credentials-written-in');
  const output = (await redactorOf(planJson))(planText);
  expect(output).toContain('+   "password": "(sensitive value)"');
  expect(output).toContain('"existingSecret": "app-login"');
  expect(output).toContain('info --token (sensitive value) --verbose"');
  expect(output).toMatch(/listen = 8080\n +api_key = \(sensitive value\)/);
});

describe('an unmarked credential', () => {
  const HIDDEN = '(sensitive value)';
  /** Redacts a new release whose one argument Terraform prints as these lines, and gives what becomes of them. */
  async function redacted(name, value, printed) {
    const plan = planOf([releaseChange({ actions: ['create'], after: { [name]: value } })]);
    const head = ['  # helm_release.app will be created', '  + resource "helm_release" "app" {', `      + ${name} = [`];
    const margin = ' '.repeat(10);
    const text = [...head, ...printed.map(line => margin + line), '        ]', '    }'].join('\n');
    const lines = (await redactorOf(plan))(text).split('\n');
    return lines.slice(head.length, -2).map(line => line.slice(margin.length));
  }
  const heredoc = text => ['+ <<-EOT', ...text.split('\n').map(line => `      ${line}`), '  EOT,'];

  test.each([
    ['a short one', 'password: «abc»'],
    ['short words', 'password: «my pet is a cat»'],
    ['a number that is read as another', 'password: «01234567»\ntoken: «123456789012345678901234»'],
    ['escapes', 'password: "«a:\\x41b»"'],
    ['a folded string', 'password: "«it is»\n  «ok»"'],
    ['a flag that is folded', 'command: "run --token\n  «abc» --verbose"'],
    ['a word that is also a setting', 'postgres:\n  user: postgres\n  password: «postgres»'],
    ['an item of a list', 'tokens:\n- «abc»'],
    ['a repeated key', 'password: «first»\npassword: «second»'],
    ['a section that a later one replaces', 'auth:\n  password: «first»\nauth:\n  enabled: true'],
    ['a nested map that a later one replaces', 'db:\n  auth: {password: «first»}\n  auth: {}'],
    ['a map that a merge key replaces', 'db:\n  auth: {password: «first»}\n  <<: {auth: {}}'],
    ['an anchor', 'shared: &pw «abc»\npassword: *pw'],
    ['a copy', 'password: «zq8Hk2Lm9Xw4»\nlogin: app/«zq8Hk2Lm9Xw4»'],
    ['a comment', 'replicas: 1\n# password: «abc»'],
    ['a later document', 'replicas: 1\n---\npassword: «abc»'],
    ['YAML that only Helm reads', 'list: [a,\nb]\npassword: «abc»'],
    ['broken YAML', 'password: «abc»\n  list: ['],
  ])('is masked in a document: %s', async (_, marked) => {
    const text = marked.replace(/[«»]/g, '');
    expect(await redacted('values', [text], heredoc(text))).toEqual(heredoc(marked.replace(/«.*?»/g, HIDDEN)));
  });

  test('is masked in the leaves of jsonencode', async () => {
    const document = JSON.stringify({ inner: JSON.stringify({ token: 7771 }), password: 'a\tb', replicas: 2 });
    const printed = (password, token) => [
      '+ jsonencode(',
      '      {',
      '        + inner    = jsonencode(',
      '              {',
      `                + token = ${token}`,
      '              }',
      '          )',
      `        + password = "${password}"`,
      '        + replicas = 2',
      '      }',
      '  ),',
    ];
    expect(await redacted('values', [document], printed('a\\tb', 7771))).toEqual(printed(HIDDEN, HIDDEN));
  });

  test.each([
    ['a short one', { password: '«abc»' }],
    ['one that Helm splits', { password: '«one,two=three»' }],
    ['one that Helm refuses', { password: '«{one»' }],
    ["one of Terraform's words", { password: '«value»' }],
    ['a variable that another entry names', { 'env[0].name': 'DB_PASSWORD', 'env[0].value': '«abc»' }],
  ])('is masked in set: %s', async (_, marked) => {
    const entries = (pattern, replacement) =>
      Object.entries(marked).map(([name, value]) => ({ name, value: value.replace(pattern, replacement) }));
    const printed = set =>
      set.flatMap(({ name, value }) => ['+ {', `    + name  = "${name}"`, `    + value = "${value}"`, '  },']);
    const set = entries(/[«»]/g, '');
    expect(await redacted('set', set, printed(set))).toEqual(printed(entries(/«.*»/, HIDDEN)));
  });
});

test('keeps CRLF, trailing space, and colour outside metadata', async () => {
  const redact = await redactorOf(leakPlan(release));
  const coloured = text =>
    text.replace(/^( {2}| {6})~/gm, '$1\x1b[33m~\x1b[0m\x1b[0m').replace(/^ {2}# \S+/, '\x1b[1m$&\x1b[0m');
  expect(redact(RELEASE.replaceAll('\n', '\r\n'))).toBe(REDACTED.replaceAll('\n', '\r\n'));
  expect(redact(RELEASE.replace(/[{}]$/gm, '$& '))).toBe(REDACTED.replace(/[{}]$/gm, '$& '));
  expect(redact(coloured(RELEASE))).toBe(coloured(REDACTED));
});

test.each([
  [
    'a progress line',
    SECRET,
    `random_id.a: Refreshing state... [id=${SECRET}]`,
    'random_id.a: Refreshing state... [id=(sensitive value)]',
  ],
  ['a secret that colour splits', SECRET, 'Error: canary-\x1b[4m7f3a9c1e\x1b[0m', 'Error: (sensitive value)'],
  [
    'a wrapped error',
    'correct horse battery',
    '│ Error: key "correct horse\n│ battery" has no value',
    '│ Error: key "(sensitive value)\n│ (sensitive value)" has no value',
  ],
  [
    'an ordinary secret in an error',
    'sesame',
    'Error: key "sesame" has no value',
    'Error: key "(sensitive value)" has no value',
  ],
  ['an ordinary secret elsewhere', 'sesame', 'Reading sesame', 'Reading sesame'],
  ["the provider's hash of a secret", SECRET, 'Note: (sensitive value 39bfa31700c4d2e8)', 'Note: (sensitive value)'],
  ['that hash in base64', SECRET, `Note: ${btoa('(sensitive value 39bfa31700c4d2e8)')}`, 'Note: (sensitive value)'],
  [
    "a provider's result in an error",
    SECRET,
    'Error: was cty.StringVal("{\\"a\\":\\"b\\"}"), but',
    'Error: was cty.StringVal("(sensitive value)"), but',
  ],
  [
    'values that a failed check quotes',
    SECRET,
    'Warning: Check failed\n    │ local.text is "{\\"a\\":1}"',
    'Warning: Check failed\n    │ local.text is "(sensitive value)"',
  ],
  [
    'a rotated secret in a warning',
    SECRET,
    `│ Warning: it was ${OLD}, not more`,
    '│ Warning: it was (sensitive value), not more',
  ],
  [
    'nothing else in a warning',
    SECRET,
    'Warning: Check failed\n    │ local.size is "large"',
    'Warning: Check failed\n    │ local.size is "large"',
  ],
])('masks %s', async (_, password, prose, masked) => {
  expect((await redactorOf(leakPlan({ ...release, password })))(`${RELEASE}\n${prose}\n`)).toBe(
    `${REDACTED}\n${masked}\n`,
  );
});

test('masks a plain word of the live values where a failed check quotes it', async () => {
  const redact = await redactorOf(leakPlan({ ...release, live: { ...release.live, hand: 'sesame' } }));
  expect(redact(`${RELEASE}\n│ Warning: Check failed\n│     │ local.values.hand is "sesame"\n`)).toContain(
    'local.values.hand is "(sensitive value)"',
  );
});

test("takes a failed apply's text, if it names a resource of the plan", async () => {
  const redact = await redactorOf(leakPlan(release));
  const error = (address, value) => `Error: bad ${value}\n\n  with ${address},\n`;
  expect(redact(error('helm_release.app', SECRET))).toBe(error('helm_release.app', '(sensitive value)'));
  expect(() => redact(error('helm_release.other', SECRET))).toThrow('holds no plan');
});

describe("a failed apply's error", () => {
  const error = detail => `Error: Upgrade failed\n\n  with helm_release.app,\n\n${detail}\n`;
  const boxed = text => `╷\n${text.replace(/^(?=[^])/gm, '│ ')}╵\n`;

  test.each(['Error', 'Warning'])('goes on after a line of its own that starts with "%s:"', async severity => {
    const redact = await redactorOf(leakPlan(release));
    const text = error(`Invalid value: {"a":"b\n${severity}: sesame"}: immutable`);
    for (const form of [text, boxed(text)]) expect(redact(form)).not.toContain('sesame');
  });

  test('is redacted again where Terragrunt repeats it', async () => {
    const redact = await redactorOf(leakPlan(release));
    const box = boxed(error('Invalid value: "sesame": immutable'));
    const output = redact(`${box}10:13:28.645 ERROR  error occurred:\n\n${box.replace(/^(?=.)/gm, '  ')}`);
    expect(output.match(/Invalid value: .*/g)).toEqual(Array(2).fill('Invalid value: "(sensitive value)": immutable'));
  });
});

describe('what reads a release', () => {
  const block = lines =>
    `  # terraform_data.copy will be updated in-place\n  ~ resource "terraform_data" "copy" {\n${lines}\n    }\n`;

  test.each([
    [
      'a value',
      'metadata.values',
      'DERIVED-1',
      true,
      '      ~ input = "DERIVED-1" -> (known after apply) # forces replacement',
      '      ~ input = (sensitive value) -> (known after apply) # forces replacement',
    ],
    [
      'one key of a map',
      'metadata.notes',
      { a: 'DERIVED-1', b: 'old' },
      { a: true },
      '      ~ input = {\n          ~ a = "DERIVED-1" -> (known after apply)\n          ~ b = "old" -> "new"\n        }',
      '      ~ input = {\n          ~ a = (sensitive value) -> (known after apply)\n          ~ b = "old" -> "new"\n        }',
    ],
    [
      'a list',
      'metadata.values',
      [4815],
      true,
      '      ~ input = [\n          - 4815,\n        ] -> (known after apply)',
      '      ~ input = [\n            # (hidden by tfhelm)\n        ] -> (known after apply)',
    ],
    [
      'a copy that the configuration no longer makes',
      'name',
      OLD,
      false,
      `      ~ input = "${OLD}" -> [\n          + "a",\n        ]`,
      '      ~ input = (sensitive value) -> [\n            # (hidden by tfhelm)\n        ]',
    ],
    [
      'a name around a field that the plan lost',
      'metadata',
      'platform-db',
      true,
      '      ~ input = "platform-db" -> (known after apply)',
      undefined,
    ],
  ])('%s', async (_, attribute, old, unknown, lines, redacted) => {
    const after = unknown === true ? {} : { input: unknown ? { b: 'new' } : ['a'] };
    const redact = await redactorOf(
      leakPlan({
        ...release,
        others: [
          resourceChange('terraform_data.copy', ['update'], {
            before: { input: old },
            after,
            after_unknown: { input: unknown },
          }),
        ],
        blocks: [configured('terraform_data.copy', { input: [`helm_release.app.${attribute}`] })],
        sections: {
          prior_state: {
            values: {
              root_module: { resources: [{ address: 'terraform_data.copy', depends_on: ['helm_release.app'] }] },
            },
          },
        },
      }),
    );
    expect(redact(RELEASE + block(lines))).toBe(REDACTED + block(redacted ?? lines));
  });

  test.each([
    ['stays, if all the values are open', {}, '"9f2c"'],
    ['loses its value, if one is hidden', { values: [true] }, '(sensitive value)'],
  ])('a line that forces replacement %s', async (_, sensitive, shown) => {
    const redact = await redactorOf(
      leakPlan({
        ...markedValues({}),
        sensitive,
        others: [
          resourceChange('terraform_data.copy', ['update'], {
            before: { input: '9f2c' },
            after: {},
            after_unknown: { input: true },
            replace_paths: [['input']],
          }),
        ],
        blocks: [configured('terraform_data.copy', { input: ['helm_release.app.metadata.values'] })],
      }),
    );
    const line = value => `      ~ input = ${value} -> (known after apply) # forces replacement`;
    expect(redact(RELEASE + block(line('"9f2c"')))).toContain(line(shown));
  });
});

test("takes Terragrunt's lines, of one unit only", async () => {
  const redact = await redactorOf(leakPlan(release));
  const prefixed = unit => RELEASE.replace(/^(?=.)/gm, `\x1b[0;90m10:13:28.645\x1b[0m STDOUT ${unit}tofu: \x1b[0m`);
  expect([redact(prefixed('')), redact(prefixed('[a/b] '))]).toEqual([REDACTED, REDACTED]);
  expect(() => redact(prefixed('[a] ') + prefixed('[b] '))).toThrow('several Terragrunt units');
});

test.each([
  ['  .', ['forget'], ' will be removed\n (because lifecycle.destroy = false is set in the configuration)'],
  ['./+', ['forget', 'create'], ' must be replaced - older instance will not be destroyed (lifecycle.destroy = false)'],
  [' +/.', ['create', 'forget'], ' must be replaced\n # (destroy = false is set in the configuration)'],
  ['  ~', ['update'], ' will be updated in-place\n  # imported using resource identity: {\n  #   "a": "b"\n  # }'],
])('reads the heading of %s', async (sign, actions, heading) => {
  const text = RELEASE.replace(' will be updated in-place\n  ~', `${heading}\n${sign}`);
  const output = (await redactorOf(leakPlan({ ...release, actions })))(text);
  expect(output).toContain(heading);
  expect(output).not.toContain(OLD);
});

test('hides what an action reads from a release', async () => {
  const invocation = { address: 'action.a.b', type: 'a', name: 'b', config_values: { run: 'notify', with: `-${OLD}` } };
  const redact = await redactorOf(leakPlan({ ...release, sections: { action_invocations: [invocation] } }));
  const action = value =>
    `\n    # action.a.b\n    action "a" "b" {\n        config {\n            run  = "notify"\n            with = ${value}\n        }\n    }\n`;
  expect(redact(RELEASE + action(`"-${OLD}"`))).toBe(REDACTED + action('(sensitive value)'));
  expect(() => redact(RELEASE + action('1').replace('"b"', '"c"'))).toThrow('no such action');
});

test.each([
  ['anything, beside a secret', release, 'emases', '(sensitive value)'],
  ['a piece of the notes', { metadata: { notes: 'Sign in with emases' } }, 'emases', '(sensitive value)'],
  ['nothing, where nothing is hidden', {}, 'emases', '"emases"'],
])('a removed output loses %s', async (_, fields, before, shown) => {
  const sections = { output_changes: { a: { actions: ['delete'], before } } };
  const redact = await redactorOf(leakPlan({ ...fields, sections }));
  expect(redact(`${RELEASE}\nChanges to Outputs:\n  - a = "${before}" -> null\n`)).toContain(`- a = ${shown} -> null`);
});

describe('a value that was copied from a release', () => {
  const stored = { tenants: { mangocorp: true }, pin: 482913 };
  const removedFrom = async (before, text) => {
    const sections = { output_changes: { a: { actions: ['update'], before, after: null } } };
    const redact = await redactorOf(leakPlan({ ...markedValues(stored, { password: SECRET }), sections }));
    return redact(`${RELEASE}\nChanges to Outputs:\n  - a = ${text} -> null\n`).split('Outputs:')[1];
  };

  test.each(['mangocorp', 'MANGOCORP', '482913'])('is hidden as the key %s', async key => {
    expect(await removedFrom({ [key]: 1 }, `{\n      - ${key} = 1\n    }`)).not.toContain(key);
  });

  test('is hidden as a number', async () => {
    expect(await removedFrom(482913, '482913')).toContain('- a = (sensitive value) -> null');
  });

  test('leaves other keys alone', async () => {
    expect(await removedFrom({ papaya: 1 }, '{\n      - papaya = 1\n    }')).toContain('papaya = 1');
  });
});

test("hides the user and query of a chart's repository", async () => {
  const line = url => RELEASE.replace('        name ', `        repository = "${url}"\n$&`);
  const repository = 'https://ci:sesame@charts.test/?sig=sesame';
  const redact = await redactorOf(leakPlan({ ...release, before: { ...release.before, repository } }));
  expect(redact(line(repository))).toContain('"https://(sensitive value)@charts.test/?(sensitive value)"');
});

test('hides what changed outside Terraform', async () => {
  const plan = leakPlan(release);
  const note = inner =>
    `  # helm_release.app has changed\n  ~ resource "helm_release" "app" {\n      ~ metadata = {\n${inner}\n        }\n    }\n\n`;
  const redact = await redactorOf({ ...plan, resource_drift: plan.resource_changes });
  expect(redact(note('          ~ values = "by-hand" -> "again"') + RELEASE)).toBe(
    note('            # (hidden by tfhelm)') + REDACTED,
  );
});

test.each([
  ['nothing', '', 'holds no plan'],
  ['prose', 'Hello\n', 'holds no plan'],
  [
    'a plan without changes',
    'No changes. Your infrastructure matches the configuration.\n',
    "lacks 1 of the plan's changes",
  ],
  ['another resource', RELEASE.replace('release.app', 'release.shop'), 'no such resource (line 2)'],
  ['another action', RELEASE.replace('  ~ resource', '  - resource'), 'another action'],
  ['another revision', RELEASE.replace('revision = 1', 'revision = 2'), 'other values'],
  [
    'another edit',
    RELEASE.replace(
      '        name ',
      '      ~ values = [\n          ~ <<-EOT\n              + b: 2\n            EOT,\n        ]\n$&',
    ),
    'other values',
  ],
  ['another output', `${RELEASE}\nChanges to Outputs:\n  + a = "b"\n`, 'no such output'],
  ['a cut text', RELEASE.slice(0, 400), 'cut short'],
  ['a wrapped text', RELEASE.replace('- password = ', '$&\n'), 'cut short'],
  ['timestamps before each line', RELEASE + RELEASE.replace(/^/gm, '12:00:01 '), 'not laid out'],
  [
    'outputs that a warning interrupts',
    `${RELEASE}\nChanges to Outputs:\nWarning: late\n  + a = "b"\n`,
    'not laid out',
  ],
  ['a state', '# helm_release.app:\nresource "helm_release" "app" {\n}\n', 'a state'],
  ["an apply's outputs", `${RELEASE}\nOutputs:\n\na = "b"\n`, "apply's outputs"],
])('refuses %s', async (_, text, reason) => {
  const redact = await redactorOf(leakPlan(release));
  expect(() => redact(text)).toThrow(reason);
});

describe('damaged text', () => {
  const DAMAGES = {
    drop: (lines, at) => lines.splice(at, 1),
    cut: (lines, at) => lines.splice(at),
    dropStart: (lines, at) => lines.splice(0, at),
    repeat: (lines, at, other) => lines.splice(at, 0, ...lines.slice(at, at + 1 + (other % 5))),
    outdent: (lines, at, other) => lines.splice(at, 1, lines[at].replace(new RegExp(`^ {1,${1 + (other % 20)}}`), '')),
    indent: (lines, at, other) => lines.splice(at, 1, ' '.repeat(other % 9) + lines[at]),
    interrupt: (lines, at) => lines.splice(at, 0, 'Warning: something else'),
  };
  const damage = fc.tuple(fc.constantFrom(...Object.keys(DAMAGES)), fc.nat(), fc.nat());
  const recorded = name => ({
    plan: fixture(name).planJson,
    text: fixture(name).planText,
    secrets: fixture(name).observed.secrets.map(({ text }) => text),
  });

  test('is refused where a value opens and nothing lies in it', async () => {
    const redact = await redactorOf(leakPlan(release));
    expect(() => redact(RELEASE.replace('    ~ notes', '~ notes'))).toThrow('not laid out');
  });

  test.each([
    ['a rotated secret', { plan: leakPlan(release), text: RELEASE, secrets: [OLD] }],
    ...['provider-upgrade', 'secret-outputs', 'secret-copied-on', 'secret-multi-line'].map(name => [
      name,
      recorded(name),
    ]),
  ])('is refused or safe: %s', async (_, { plan, text, secrets }) => {
    const redact = await redactorOf(plan);
    fc.assert(
      fc.property(fc.array(damage, { minLength: 1, maxLength: 3 }), damages => {
        const lines = text.split('\n');
        for (const [kind, at, other] of damages) {
          if (lines.length > 0) DAMAGES[kind](lines, at % lines.length, other % lines.length);
        }
        let output = '';
        try {
          output = redact(lines.join('\n'));
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          output = error.message;
        }
        expect(secrets.filter(secret => output.includes(secret))).toEqual([]);
      }),
      { seed: Number(process.env.REDACT_SEED ?? 1), numRuns: Number(process.env.REDACT_RUNS ?? 300) },
    );
  });
});
