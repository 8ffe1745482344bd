// Without a plan there is no text to match, so all that is found here is traced through the source.
import { leaksOf } from '../../../src/analysis/leaks/leaks';
import { leakInOutput } from '../../../src/analysis/leaks/outputs';
import { formatPath } from '../../../src/terraform/plan/address';
import { writtenAt } from '../../support/expressions';
import { sourceOnlyAnalysis } from '../../support/source-only';

const DECLARATIONS = `variable "secret" { sensitive = true }
variable "open" {}
resource "random_password" "db" {}
resource "terraform_data" "relay" {
  input = { host = "db", word = var.secret }
}
`;

const release = body => `resource "helm_release" "app" {\n  name = "app"\n  chart = "app"\n  ${body}\n}\n`;

async function storedLeaves(main, files = {}, options = {}) {
  const analysis = await sourceOnlyAnalysis({ 'main.tf': DECLARATIONS + main, ...files }, options);
  return leaksOf(analysis.releases[0].resource, analysis).values().later;
}

const described = leaves => leaves.map(({ path, evidence }) => `${evidence} ${formatPath(path)}`.trim());

test.each([
  ['yamlencode({ a = var.open, b = { c = var.secret } })', ['traced b.c']],
  ['jsonencode({ l = ["x", "--token=${random_password.db.result}"] })', ['traced l[1]']],
  ['"a: ${var.open}\\nb: ${base64encode(var.secret)}"', ['traced b']],
  ['"a:\\n  ${indent(2, yamlencode({ b = "two words", c = var.secret }))}"', ['traced a.c']],
  ['"a: 1\\n${var.open}\\nb: ${var.secret}"', ['traced b']],
  ['format("a: %s\\nb: %s", var.open, var.secret)', ['traced b']],
  ['join("\\n", [for key in ["a", "b"] : "${key}: ${key == "b" ? var.secret : 1}"])', ['traced b']],
  ['yamlencode(merge(var.open, { a = var.secret }))', ['traced a']],
  ['yamlencode(merge(yamldecode("a: ${var.secret}"), { b = 1 }))', ['traced a']],
  ['yamlencode({ a = jsondecode(var.secret).password })', ['traced a']],
  ['yamlencode({ a = terraform_data.relay.output.word, b = terraform_data.relay.output.host })', ['traced a']],
  ['yamlencode({ a = var.open ? var.secret : "" })', ['deduced a']],
  ['var.secret', ['traced']],
  ['yamlencode({ a = yamldecode("a: 1\\nb: ${var.secret}").a })', []],
  ['yamlencode({ a = var.secret != "", b = length(var.secret), c = can(regex("x", var.secret)) })', []],
  ['var.secret != "" ? "a: 1" : ""', []],
  ['yamlencode({ a = nonsensitive("x${var.secret}"), b = random_password.db.id })', []],
  ['"# ${var.secret}\\na: 1"', []],
])('values = [%s]', async (document, expected) => {
  expect(described(await storedLeaves(release(`values = [${document}]`)))).toEqual(expected);
});

test.each([
  ['a later document overrides it', 'values = ["a: ${var.secret}", "a: none"]', []],
  ['it overrides an earlier one', 'values = ["a: none", "a: ${var.secret}"]', ['traced a']],
  ['set_sensitive masks it', 'values = ["a: ${var.secret}"]\nset_sensitive = [{ name = "a", value = var.secret }]', []],
  ['compact keeps it', 'values = compact(["", "a: ${var.secret}", "b: ${var.open}"])', ['traced a']],
  ['the list is not known', 'values = concat(var.open, ["a: ${var.secret}"])', ['traced']],
  ['set', 'set = [{ name = "a", value = var.open }, { name = "b.c", value = var.secret }]', ['traced b.c']],
  ['set_sensitive on an index', 'set_sensitive = [{ name = "l[0]", value = var.open }]', ['traced l[0]']],
  ['set_sensitive that is not known', 'set_sensitive = var.secret', []],
])('%s', async (_, body, expected) => {
  expect(described(await storedLeaves(release(body)))).toEqual(expected);
});

test('a dynamic block of provider 2', async () => {
  const body = `dynamic "set" {
    for_each = { a = var.open, b = var.secret }
    content {
      name  = set.key
      value = set.value
    }
  }`;
  expect(described(await storedLeaves(release(body), {}, { provider: 2 }))).toEqual(['traced b']);
});

test('a template file', async () => {
  const files = {
    'v.tftpl': 'env:\n%{ for name, value in env ~}\n- name: ${name}\n  value: "${value}"\n%{ endfor ~}\n',
  };
  const body =
    'values = [templatefile("v.tftpl", { env = { A = var.open, B = var.secret }, unused = random_password.db.result })]';
  expect(await storedLeaves(release(body), files)).toMatchObject([
    { path: ['env', 1, 'value'], origins: ['var.secret'] },
  ]);
});

test.each([
  ['values = var.it', '[yamlencode({ a = var.secret })]', 'var.secret'],
  ['values = [var.it]', 'var.secret', 'var.secret'],
  ['values = [yamlencode(merge({ a = 1 }, var.it))]', '{ b = sensitive("x") }', 'sensitive("x")'],
  ['set = [for name in keys(var.it) : { name = name, value = var.it[name] }]', '{ a = var.secret }', 'var.secret'],
  ['values = [yamlencode({ a = var.it })]', 'var.secret', 'var.it'],
])('with %s in a module that is given %s, the secret enters at %s', async (body, given, entry) => {
  const main = `module "m" {\n  source = "./m"\n  it = ${given}\n}\n`;
  const leaves = await storedLeaves(main, { 'm/main.tf': `variable "it" {}\n${release(body)}` });
  expect(leaves.map(leaf => writtenAt({ range: leaf.reference }))).toEqual([entry]);
});

test.each([
  ['helm_release.app', true],
  ['helm_release.app.metadata', true],
  ['yamldecode(helm_release.app.metadata.values).auth', true],
  ['lookup(jsondecode(helm_release.app.metadata.values), "auth", {})', true],
  ['try(jsondecode(helm_release.app.metadata.values).auth.password, "")', true],
  ['jsondecode(helm_release.app.metadata.values).replicas', false],
  ['lookup(jsondecode(helm_release.app.metadata.values), "replicas", 1)', false],
  ['helm_release.app.metadata.values != ""', false],
  ['helm_release.app.metadata.revision', false],
])('an output of %s leaks: %s', async (expression, leaks) => {
  const body = 'values = [yamlencode({ replicas = 2, auth = { password = var.secret } })]';
  const analysis = await sourceOnlyAnalysis(
    `${DECLARATIONS}${release(body)}output "o" {\n  value = ${expression}\n}\n`,
  );
  expect(leakInOutput(analysis.plan.outputs[0], analysis)).toEqual(
    leaks ? expect.objectContaining({ inferred: false }) : undefined,
  );
});

test('a secret is found under many conditionals whose branches share their members', async () => {
  const levels = Array.from(
    { length: 30 },
    (_, n) => `l${n + 1} = var.open ? [local.l${n}] : [local.l${n}, local.l${n}]`,
  );
  const main = `locals {\nl0 = [var.secret]\n${levels.join('\n')}\n}\n${release('values = [yamlencode({ a = local.l30 })]')}`;
  expect(described(await storedLeaves(main))).toEqual(['deduced a']);
});
