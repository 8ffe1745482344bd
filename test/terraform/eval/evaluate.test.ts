import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { analyze, InputError } from '../../../src/index';
import { createEvaluator } from '../../../src/helm/evaluator';
import { openSource } from '../../../src/terraform/config/open';
import { outputValue } from '../../../src/terraform/eval/evaluate';
import { plannedValue } from '../../../src/terraform/eval/resolve';
import { parsePlan } from '../../../src/terraform/plan/parse';
import { folderWith } from '../../support/cli';
import { planOf, resourceChange } from '../../support/plans';
import { reportWithSource, scenario } from '../../support/scenario';

const NAME = 'helm_release.argocd.metadata.name';
const REVISION = 'helm_release.argocd.metadata.revision';

async function verdict(fields) {
  const { findings } = await reportWithSource(fields);
  const finding = findings.find(({ rule }) => rule.endsWith('-replace'));
  return finding ? `${finding.rule} ${finding.confidence}` : 'real';
}

describe('with source, the value after the apply is worked out', () => {
  test.each([
    [`"\${upper(${NAME})}-1"`, 'ARGOCD-1'],
    [`format("%s/%d", ${NAME}, 1 + 2)`, 'argocd/3'],
    [`substr(replace(${NAME}, "cd", "-cd"), 1, 5)`, 'rgo-c'],
    [`indent(2, "a:\\n\${${NAME}}\\n")`, 'a:\n  argocd\n  '],
    [`md5(${NAME})`, hash('md5', 'argocd')],
    [`join(".", concat([${NAME}], flatten([["a"], "b"])))`, 'argocd.a.b'],
    [`merge({ a = ${REVISION} }, { a = ${NAME} }).a`, 'argocd'],
    [`coalesce("", null, ${NAME}, "x")`, 'argocd'],
    [`try({}.a, ${NAME})`, 'argocd'],
    [`try([{}.a], [${NAME}])`, ['argocd']],
    [`try({ a = [{}.a] }, ${NAME})`, 'argocd'],
    [`try([for item in [{}] : item.a], ${NAME})`, 'argocd'],
    [`try([{}][*].a, ${NAME})`, 'argocd'],
    [`can([{}.a]) ? ${REVISION} : ${NAME}`, 'argocd'],
    [`flatten([${NAME} == "argocd" ? ["a", "b"] : [], "c"])`, ['a', 'b', 'c']],
    [`lookup({ other = "x" }, ${NAME}, "y")`, 'y'],
    [`1 > 2 ? ${REVISION} : ${NAME}`, 'argocd'],
    [`join("-", concat(tolist(toset([10, 2])), [${NAME}]))`, '2-10-argocd'],
    [`[for key, text in toset(["b", "a"]) : "\${key}-\${${NAME}}" if text != "b"]`, ['a-argocd']],
    [`values({ b = 1, a = ${NAME} })[0]`, 'argocd'],
    [`"%{ for x in [1, 2] }\${x}%{ endfor }\${${NAME}}"`, '12argocd'],
    [`sort(distinct(["b", ${NAME}, "b"]))`, ['argocd', 'b']],
    [`"\${yamldecode("a: [yes, 2]").a[1]}\${${NAME}}"`, '2argocd'],
    [`try(jsondecode("{}").a.b, ${NAME})`, 'argocd'],
    [`[for n in range(1, 6, 2) : "\${n % 2}\${n}\${${NAME}}"][index(["a", "b"], "b")]`, '13argocd'],
    [`zipmap(["a"], reverse(slice([1, ${NAME}, 2], 1, 2)))`, { a: 'argocd' }],
    [`formatlist("%s.%s", coalescelist([], ["a", "b"]), ${NAME})`, ['a.argocd', 'b.argocd']],
    [`{ for key in ["a", "b"] : "all" => "\${key}\${${NAME}}"... }`, { all: ['aargocd', 'bargocd'] }],
    [`{ (${NAME}) = 1 }`, { argocd: 1 }],
    [`{ argocd = "x", other = "y" }[${NAME}]`, 'x'],
    [`concat((null)[*], ("a")[*], [${NAME}])`, ['a', 'argocd']],
    [`null != null && (null).on ? ${REVISION} : ${NAME}`, 'argocd'],
    [`null == null || length(null) > 0 ? ${NAME} : ${REVISION}`, 'argocd'],
    [`element(split("o", ${NAME}), 3)`, 'cd'],
    [`lookup({ argocd = "x" }, ${NAME}, "y")`, 'x'],
    [`one(distinct([${NAME}, ${NAME}]))`, 'argocd'],
    [`split("o", trim("/\${${NAME}}/", "/"))[0]`, 'arg'],
    [`[for pair in setproduct(["a", "b"], [${NAME}]) : join("-", pair)]`, ['a-argocd', 'b-argocd']],
    [`yamlencode({ a = "runs \${${NAME}}" })`, '"a": "runs argocd"\n'],
    [`yamlencode({ a = "\${${NAME}}\\nb" })`, '"a": |-\n  argocd\n  b\n'],
    [`try(one(["a", "b"]), ${NAME})`, 'argocd'],
    [`try(slice([${NAME}], 0, 5), [${NAME}])`, ['argocd']],
    [`try(regex("^x", ${NAME}), "none")`, 'none'],
    [`try({ a = tonumber(${NAME}), b = 1 }, { a = 0, b = 2 }).b`, 2],
    [`can(regex("^x", ${NAME})) ? "x" : "other"`, 'other'],
    [`merge({ a = "x" }, ${NAME} == "argocd" ? { b = "y" } : {})`, { a: 'x', b: 'y' }],
    [`jsonencode(true ? { port = 80, host = "h-\${${NAME}}" } : {})`, '{"host":"h-argocd","port":"80"}'],
    [`"\${${NAME}}-\${cidrhost("10.96.0.0/12", 10)}"`, 'argocd-10.96.0.10'],
    [`format("%s-%d", ${NAME}, "007")`, 'argocd-7'],
    [`core::upper(${NAME})`, 'ARGOCD'],
    [`title("\${${NAME}} web")`, 'Argocd Web'],
    [`format("%q-%03d", ${NAME}, 7)`, '"argocd"-007'],
    [`replace(${NAME}, "/(g)[a-o]+/", "-$1$2-")`, 'ar-g-'],
    [`regex("^(a).*(d)$", ${NAME})[1]`, 'd'],
    [`length(regexall("[aeiou]", ${NAME}))`, 2],
    [`toset([${NAME}, "a", ${NAME}])`, ['a', 'argocd']],
    [`setunion(["z"], [${NAME}])`, ['argocd', 'z']],
    [`tolist(toset([${NAME}, ${NAME}]))`, ['argocd']],
    [`length(toset([${NAME}, ${NAME}]))`, 1],
    [`toset(split("o", "co\${${NAME}}"))`, ['arg', 'c', 'cd']],
    [`merge([{ a = 1 }, { b = ${NAME} }]...)`, { a: 1, b: 'argocd' }],
    [`[for name in [${NAME}, "x"] : name if name != "x"]`, ['argocd']],
    [`jsonencode({ b = "<", a = [${NAME}] })`, '{"a":["argocd"],"b":"\\u003c"}'],
    [`yamlencode({ b = {}, a = [{ c = ${NAME}, d = 1 }] })`, '"a":\n- "c": "argocd"\n  "d": 1\n"b": {}\n'],
  ])('%s', async (expression, old) => {
    expect(await verdict({ expression, old })).toBe('needless-replace certain');
    expect(await verdict({ expression, old: 'argocd-as-it-was' })).toBe('real');
  });

  test.each([
    ['number', '2', `var.it == 2 ? ${NAME} : ${REVISION}`],
    ['bool', 'false', `var.it ? ${REVISION} : ${NAME}`],
    ['object({ on = optional(bool, true) })', {}, `var.it.on ? ${NAME} : ${REVISION}`],
    ['map(number)', { a: '1' }, `var.it.a == 1 ? ${NAME} : ${REVISION}`],
  ])('a variable of type %s is converted', async (type, it, expression) => {
    const more = `variable "it" {\n  type = ${type}\n}`;
    expect(await verdict({ expression, old: 'argocd', variables: { it }, more })).toBe('needless-replace certain');
  });
});

test('try() passes over a key of an attribute that is null', async () => {
  const expression = `try(helm_release.argocd.postrender.binary_path, ${NAME})`;
  const release = { before: { values: ['a: 1'], postrender: null }, after: { values: ['a: 2'], postrender: null } };
  expect(await verdict({ expression, old: 'argocd', release })).toBe('needless-replace certain');
});

test('a module has the instances that hold no resource too, though the plan does not show them', () => {
  const plan = planOf([resourceChange('module.m["a"].terraform_data.x[0]', ['create'], { after: {} })], {
    module: {
      module_calls: { m: { source: './m', for_each_expression: { constant_value: { a: 1, b: 0 } }, module: {} } },
      outputs: { names: { expression: { references: ['module.m'] } } },
    },
  });
  const folder = folderWith({
    'main.tf': `module "m" {
  source   = "./m"
  for_each = { a = 1, b = 0 }
}
output "names" { value = keys(module.m) }
`,
    'm/main.tf': '',
  });
  const { root } = createEvaluator(parsePlan(plan), openSource(folder)).modules;
  expect(plannedValue(outputValue(root, 'names'))).toEqual(['a', 'b']);
});

describe('a partly unknown release is not null', () => {
  const R = 'helm_release.argocd';

  test.each([
    `${R} != null ? ${NAME} : "none"`,
    `null == ${R} ? "none" : ${NAME}`,
    `one([${R}]) != null ? ${NAME} : "none"`,
    `[${R}] == [] ? "none" : ${NAME}`,
    `coalesce(${R}, null).metadata.name`,
  ])('%s', async expression => {
    expect(await verdict({ expression, old: 'argocd' })).toBe('needless-replace certain');
    expect(await verdict({ expression, old: 'none' })).toBe('real');
  });
});

test.each([
  [`"\${${NAME}}-\${0.1 + 0.2}"`, 'argocd-0.3'],
  [`upper("\${${NAME}}ß")`, 'ARGOCDß'],
  [`try(format("%s-%s", ${NAME}), "x")`, 'x'],
])('%s, which JavaScript would compute otherwise, is not taken for a real change', async (expression, old) => {
  expect(await verdict({ expression, old })).not.toBe('real');
});

describe('a function that is not evaluated', () => {
  test.each([
    ['makes no error of a guess', `"\${${NAME}}-\${strrev("2.0.0.01")}"`, 'argocd-10.0.0.1', 'unknown-replace certain'],
    [
      'makes none beside hash-like text',
      `replace("\${${NAME}}-3fa9c1d-\${var.it}", "/\\\\pS/", "")`,
      'argocd-3fa9c1d-old',
      'unknown-replace certain',
    ],
    ['hides no change of a variable', `replace("\${${NAME}} \${var.it}", "/\\\\pS/", "")`, 'argocd old', 'real'],
    ['is not tried if it could be slow', `replace(${NAME}, "/(a*)*b/", "")`, 'argocd', 'unknown-replace certain'],
    ['proves nothing when the old value is unreadable', `strrev(${NAME})`, 'dcogra', 'unknown-replace certain'],
    ['is real beside plantimestamp()', `"\${${NAME}}\${plantimestamp()}"`, 'argocd2026', 'real'],
    ['may change without arguments', `"\${${NAME}}\${provider::a::now()}"`, 'argocd2026', 'unknown-replace certain'],
    ['is real beside timestamp()', `"\${${NAME}}\${timestamp()}"`, 'argocd2026', 'real'],
  ])('%s', async (_, expression, old, expected) => {
    expect(await verdict({ expression, old, variables: { it: 'new' }, more: 'variable "it" {}' })).toBe(expected);
  });
});

describe('the text around a function that is not evaluated', () => {
  const expression = `"a=\${title(${NAME})} %{ for n in [1, 2] }\${n}\${strrev("X")}%{ endfor } b=2"`;

  test.each([
    ['is as it was', 'a=Argocd 1X2X b=2', 'unknown-replace certain'],
    ['changes at the start', 'c=0 a=Argocd 1X2X b=2', 'real'],
    ['changes in a loop', 'a=Argocd 1X b=2', 'real'],
    ['changes at the end', 'a=Argocd 1X2X b=2 c=3', 'real'],
  ])('%s', async (_, old, expected) => {
    expect(await verdict({ expression, old })).toBe(expected);
  });
});

describe('files that the source names', () => {
  const RENDER = `templatefile("\${path.root}/t/a.tftpl", { name = ${NAME}, var = { n = 1 }, unused = ${REVISION} })`;

  test.each([
    ['a template', RENDER, '${name}-${var.n}\n', 'argocd-1\n'],
    ['a template with a BOM and CRLF', RENDER, '\uFEFF${name}\r\n', 'argocd\r\n'],
    [
      'directives',
      RENDER,
      '%{ for n in [1, 2] ~}\n${name}${n} "\\n`\n%{ endfor ~}\n',
      'argocd1 "\\n`\nargocd2 "\\n`\n',
    ],
    ['base64', `"\${filebase64("t/a.tftpl")}\${${NAME}}"`, 'abc', 'YWJjargocd'],
    ['a hash', `"\${filesha256("t/a.tftpl")}\${${NAME}}"`, 'e\u0301', `${hash('sha256', 'e\u0301')}argocd`],
    ['plain text', `"\${file("t/a.tftpl")}\${${NAME}}"`, '\uFEFF${e\u0301}', '\uFEFF${\u00e9}argocd'],
  ])('%s is worked out', async (_, expression, text, old) => {
    const files = { 't/a.tftpl': text };
    expect(await verdict({ expression, files, old })).toBe('needless-replace certain');
    expect(await verdict({ expression, files, old: `${old}, as it was` })).toBe('real');
  });

  test.each([
    ['join(",", fileset(path.root, "t/*.{yaml,yml}"))', 't/a.yaml,t/b.yml'],
    ['join(",", fileset("t", "**/?.yaml"))', 'a.yaml,sub/c.yaml'],
    ['"${fileexists("t/a.yaml")},${fileexists("t/none")}"', 'true,false'],
  ])('%s is worked out', async (call, text) => {
    const files = { 't/a.yaml': '', 't/b.yml': '', 't/axyaml': '', 't/sub/c.yaml': '' };
    expect(await verdict({ expression: `"\${${call}}\${${NAME}}"`, files, old: `${text}argocd` })).toBe(
      'needless-replace certain',
    );
  });

  test.each([
    ['is missing', {}],
    ['does not parse', { 'a.tftpl': '${name' }],
    ['reads a variable that it is not given', { 'a.tftpl': '${other}' }],
    ['renders itself', { 'a.tftpl': '${templatefile("a.tftpl", { name = name })}' }],
  ])('a template that %s proves nothing', async (_, files) => {
    const expression = `templatefile("a.tftpl", { name = ${NAME} })`;
    expect(await verdict({ expression, files, old: 'argocd-1' })).toBe('unknown-replace certain');
  });

  test.each([
    ['${name}\r\nb\r\n', 'needless-replace likely'],
    ['${name}${strrev("")}\r\nb\r\n', 'unknown-replace certain'],
  ])('a checkout with other line ends than the plan had loses no finding in %j', async (text, expected) => {
    const expression = `templatefile("a.tftpl", { name = ${NAME} })`;
    expect(await verdict({ expression, files: { 'a.tftpl': text }, old: 'argocd\nb\n' })).toBe(expected);
  });

  test('a field that a template picks is reported at the call, with no edit', async () => {
    const { findings } = await reportWithSource({
      expression: 'templatefile("a.tftpl", { release = helm_release.argocd })',
      files: { 'a.tftpl': 'password: hunter2 ${release.metadata.name}' },
      old: 'password: hunter2 argocd',
    });
    expect(findings).toMatchObject([{ rule: 'needless-replace', location: { file: 'main.tf', line: 4 } }]);
    expect(findings[0].suggestion).toBeUndefined();
  });
});

describe('large and odd configurations', () => {
  const locals = (count, define) =>
    `locals {\n  l0 = ${NAME}\n${Array.from({ length: count }, (_, n) => `  l${n + 1} = ${define(`local.l${n}`)}\n`).join('')}}`;

  test('locals that fan out and join again are walked once', async () => {
    const more = locals(200, previous => `"\${${previous}}\${${previous}}"`);
    const old = 'argocd-and-more';
    expect(await verdict({ expression: 'title(local.l200)', old, more })).toBe('unknown-replace certain');
    expect(await verdict({ expression: 'local.l200', old, more })).toBe('real');
  });

  test.each(['jsonencode', 'yamlencode', 'distinct'])(
    'a list that doubles at each step is not written out by %s',
    async name => {
      const more = locals(100, previous => `[${previous}, ${previous}]`);
      expect(await verdict({ expression: `${name}(local.l100)`, old: '["argocd"]', more })).toBe(
        'unknown-replace certain',
      );
    },
  );

  test.each([
    previous => `${NAME} == "a" ? ${previous} : ${previous}`,
    previous => `try({ a = upper(${previous}) }, { a = ${previous} }).a`,
    previous => `element(${NAME} == "a" ? [${previous}] : concat([${previous}], [${previous}]), 0)`,
    previous => `merge({ a = ${previous} }, ${NAME} == "a" ? { a = ${previous} } : {}).a`,
  ])('choices that share their options are walked once, case %#', async define => {
    expect(await verdict({ expression: 'lower(local.l40)', old: 'argocd', more: locals(40, define) })).toBe(
      'needless-replace certain',
    );
  });

  const nested = (first, count, define) => locals(count, define).replace(`l0 = ${NAME}`, `l0 = ${first}`);
  const UNKNOWN_MAP = `jsondecode("{\\"a\\": {\\"b\\": \\"\${${NAME}}\\"}}")`;

  test.each([
    [UNKNOWN_MAP, previous => `try(${previous}.a, ${previous}.b, ${previous})`, 'argocd'],
    [
      UNKNOWN_MAP,
      previous => `${NAME} == "a" ? ${previous}.a : ${NAME} == "b" ? ${previous}.b : ${previous}`,
      { a: { b: 'argocd' } },
    ],
    [
      NAME,
      previous => `${NAME} == "x" ? { a = ${previous}, n = 1 } : { a = ${previous} }`,
      Array(30)
        .fill()
        .reduce(a => ({ a }), 'argocd'),
    ],
  ])('a choice that doubles at each step is still computed, case %#', async (first, define, old) => {
    const more = nested(first, 30, define);
    expect(await verdict({ expression: 'local.l30', old, more })).toBe('needless-replace certain');
    expect(await verdict({ expression: 'local.l30', old: 'other', more })).toBe('real');
  });

  test('a choice with too many options to copy is still converted to the shared type', async () => {
    const more = nested(
      `${UNKNOWN_MAP}.a.b == "argocd" ? 1 : 2`,
      12,
      previous => `try(${previous}.a, ${previous}.b, ${previous})`,
    );
    const expression = `${NAME} == "argocd" ? local.l12 : "none"`;
    expect(await verdict({ expression, old: '1', more })).toBe('needless-replace certain');
  });

  test('iterations share only the branches of a conditional that do not depend on them', async () => {
    const expression = `[for key in ["a", "b"] : [(key == "a" ? { a = 1 } : { b = "x" })[key], true ? key : ${REVISION}, ${NAME}]]`;
    const old = [
      ['1', 'a', 'argocd'],
      ['x', 'b', 'argocd'],
    ];
    expect(await verdict({ expression, old })).toBe('needless-replace certain');
  });

  test('a cycle ends the trace', async () => {
    const more = 'locals {\n  a = local.b\n  b = local.a\n}';
    expect(await verdict({ expression: 'local.a', old: 'argocd', more })).toBe('needless-replace likely');
  });

  test('references nested past the stack are refused', async () => {
    const { plan, source } = scenario({
      expression: 'local.l20000',
      old: 'argocd',
      more: locals(20_000, previous => previous),
    });
    await expect(analyze(plan, { source })).rejects.toThrow(InputError);
  });

  test.each(['version', 'description'])('a %s that was added to a resource after the plan is noticed', async name => {
    const { plan, source } = scenario({ expression: NAME, old: 'argocd' });
    const path = join(source, 'main.tf');
    writeFileSync(path, readFileSync(path, 'utf8').replace('triggers_replace', `${name} = "1"\n  triggers_replace`));
    expect((await analyze(plan, { source })).notChecked).toMatchObject([
      { subject: 'terraform_data.reader', reason: expect.stringContaining('does not match the plan') },
    ]);
  });

  test('source that disagrees with the plan is set aside', async () => {
    const { plan } = scenario({ expression: NAME, old: 'argocd' });
    const { source } = scenario({ expression: 'helm_release.argocd.name', old: 'argocd' });
    const { findings, notChecked } = await analyze(plan, { source });
    expect(findings).toMatchObject([{ rule: 'needless-replace', suggestion: { to: 'helm_release.argocd.name' } }]);
    expect(notChecked).toMatchObject([
      { subject: 'terraform_data.reader', reason: expect.stringContaining('does not match the plan') },
    ]);
  });
});

describe('a list whose members are unknown', () => {
  const NAMESPACE = 'helm_release.argocd.metadata.namespace';

  test.each([
    [`toset([${NAME}, ${NAME}])`, ['argocd'], 'needless-replace'],
    [`toset([${NAMESPACE}, ${NAME}])`, ['argocd', 'platform'], 'needless-replace'],
    [`[${NAME}, ${NAME}]`, ['argocd'], 'unknown-replace'],
    [`toset([${NAMESPACE}, ${NAME}])`, ['argocd'], undefined],
  ])('%s that was %j', async (expression, old, expected) => {
    const { plan, source } = scenario({ expression, old });
    const { change } = plan.resource_changes.at(-1);
    change.after = { triggers_replace: [null, null] };
    change.after_unknown.triggers_replace = [true, true];
    const { findings } = await analyze(JSON.stringify(plan), { source });
    expect(findings.find(({ rule }) => rule.endsWith('-replace'))?.rule).toBe(expected);
  });
});
