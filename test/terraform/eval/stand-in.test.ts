import { RULES } from '../../../src/rules/all';
import { hasMark } from '../../../src/terraform/plan/marks';
import { writtenAt } from '../../support/expressions';
import { sourceOnlyAnalysis } from '../../support/source-only';

const release = (label, body = '') =>
  `resource "helm_release" "${label}" {\n  name = "${label}"\n  chart = "app"\n  ${body}\n}\n`;

async function addressesOf(files, options) {
  return (await sourceOnlyAnalysis(files, options)).plan.resources.map(({ address }) => address);
}

async function foundBy(id, files, options) {
  const results = [...RULES.find(({ meta }) => meta.id === id).check(await sourceOnlyAnalysis(files, options))];
  return results.filter(result => 'severity' in result).map(({ address }) => address);
}

describe('instances', () => {
  test.each([
    ['', ['helm_release.a']],
    ['count = 2', ['helm_release.a[0]', 'helm_release.a[1]']],
    ['count = 0', []],
    ['for_each = toset(["y", "x"])', ['helm_release.a["x"]', 'helm_release.a["y"]']],
    ['count = var.on ? 1 : 0', ['helm_release.a']],
    ['count = 1000000', ['helm_release.a']],
    ['count = length(helm_release.a)', ['helm_release.a[0]']],
  ])('of a block with "%s"', async (repetition, addresses) => {
    expect(await addressesOf(`variable "on" { default = false }\n${release('a', repetition)}`)).toEqual(addresses);
  });

  test('a variable that is given decides them', async () => {
    const files = `variable "names" {}\n${release('a', 'for_each = toset(var.names)')}`;
    expect(await addressesOf(files, { variables: { names: ['x'] } })).toEqual(['helm_release.a["x"]']);
  });

  test('modules are followed, but not one that calls itself', async () => {
    const files = {
      'main.tf': 'module "m" {\n  source = "./m"\n  for_each = { k = 1 }\n}\n',
      'm/main.tf': `${release('a')}module "again" {\n  source = "./"\n}\n`,
    };
    expect(await addressesOf(files)).toEqual(['module.m["k"].helm_release.a']);
  });
});

test('attributes are the configured arguments, or unknown', async () => {
  const { plan } = await sourceOnlyAnalysis(
    `variable "tag" { default = "not shown" }\n${release('a', 'values = ["a: ${helm_release.b.name}", var.tag]')}${release('b')}`,
  );
  expect(plan.byAddress.get('helm_release.a')).toMatchObject({
    action: 'create',
    after: { name: 'a', namespace: 'default', values: ['a: b', null] },
    unknown: { values: [false, true], metadata: true },
  });
});

test.each([
  ['var.password', true],
  ['sensitive("x")', true],
  ['random_password.db.result', true],
  ['example_cluster.main.login[0].token', true],
  ['module.m.token', true],
  ['var.password == "" ? "a" : "b"', true],
  ['nonsensitive(var.password)', false],
  ['random_password.db.id', false],
  ['example_cluster.main.login[0].host', false],
])('%s is marked: %s', async (expression, marked) => {
  const { plan } = await sourceOnlyAnalysis({
    'main.tf': `variable "password" { sensitive = true }
resource "random_password" "db" {}
resource "example_cluster" "main" {}
module "m" { source = "./m" }
${release('a', `description = ${expression}`)}`,
    'm/main.tf': 'output "token" {\n  value = "x"\n  sensitive = true\n}\n',
  });
  expect(hasMark(plan.byAddress.get('helm_release.a').afterSensitive, ['description'])).toBe(marked);
});

describe('the rules run on it', () => {
  test.each([
    [3, 'helm_release.a.metadata.namespace', ''],
    [2, 'helm_release.a.metadata[0].namespace', ''],
    [3, 'helm_release.a[0].metadata.namespace', 'count = var.n'],
    [3, 'helm_release.a["x"].metadata.namespace', 'for_each = var.n'],
  ])('unstable-reference on provider %i: %s', async (provider, reference, repetition) => {
    const files = {
      'main.tf': `variable "n" {}\n${release('a', repetition)}locals {\n  namespace = ${reference}\n}\n`,
      'reader.tf': release('b', 'namespace = local.namespace'),
    };
    expect(await foundBy('unstable-reference', files, { provider })).toEqual(['helm_release.b']);
  });

  test('perpetual-diff, which an unknown variable does not raise', async () => {
    const files = `variable "v" {}\n${release('a', 'values = [timestamp()]')}${release('b', 'values = [var.v]')}`;
    expect(await foundBy('perpetual-diff', files)).toEqual(['helm_release.a']);
  });

  test('values-syntax', async () => {
    expect(await foundBy('values-syntax', release('a', 'values = ["a: [1"]'))).toEqual(['helm_release.a']);
  });

  test('secret-in-metadata', async () => {
    const files = `variable "p" { sensitive = true }
${release('a', 'values = [yamlencode({ p = var.p })]')}
${release('b', 'set_sensitive = [{ name = "p", value = var.p }]')}`;
    expect(await foundBy('secret-in-metadata', files)).toEqual(['helm_release.a']);
  });
});

test.each([
  ['lookup(local.sites, var.site).replicas', false],
  ['lookup({ a = upper(var.site) }, "a", var.p)', false],
  ['lookup(local.sites, var.site).password', true],
  ['lookup(local.sites, var.site, { replicas = var.p }).replicas', true],
  ['lookup(local.sites[var.site], "replicas", 1)', false],
  ['lookup(local.sites[var.site], "password", "")', true],
  ['merge(local.sites.a, var.site).replicas', false],
  ['merge(local.sites.a, var.site).password', true],
  ['merge(var.site, local.sites.a).replicas', false],
  ['merge(var.site, local.sites.a).password', true],
  ['merge(local.sites.a, var.p).replicas', true],
  ['jsonencode(try({ pw = var.site.pw }, { pw = var.p }))', true],
  ['try({ pw = var.site.pw }, { pw = var.p }).pw', true],
  ['try({ pw = var.site.pw, n = 1 }, { pw = var.p, n = 2 }).n', false],
  ['jsonencode(try({ pw = "a-${var.site}" }, { pw = var.p }))', true],
  ['jsonencode(try({ pw = var.site }, { pw = var.p }))', false],
  ['try(local.sites[var.site].replicas, var.p)', true],
  ['try(var.site.on ? "a" : "b", var.p)', true],
  ['try([for site in local.sites : site.replicas if var.site][0], var.p)', true],
  ['keys(var.site ? sensitive({ a = 1 }) : sensitive({ a = 2 }))[0]', true],
  ['try(regex("^v", "1.2"), var.p)', true],
  ['can(regex("^v", "1.2")) ? var.p : ""', false],
  ['element(var.site == "a" ? [local.sites.a] : values(local.sites), var.site).replicas', false],
  ['element(var.site == "a" ? [local.sites.a] : values(local.sites), var.site).password', true],
  ['one(var.site == "a" ? [local.sites.a] : []).replicas', false],
  ['concat(var.site, values(local.sites))[3].replicas', false],
  ['concat(var.site, values(local.sites))[3].password', true],
  ['length(flatten([var.site])) == 1 ? "" : var.p', true],
  ['flatten([var.site, var.p])[3]', true],
  ['join(",", [for site in flatten([var.site, values(local.sites)]) : site.replicas])', false],
  ['join(",", [for site in flatten([var.site, values(local.sites)]) : site.password])', true],
  ['join(",", [for name, site in merge(local.sites, var.site) : name])', false],
  ['join(",", keys(merge(local.sites, var.site)))', false],
  ['join(",", keys(merge(var.p, var.site)))', true],
  ['join(",", [for site in local.sites : site if var.site == "a"][*].replicas)', false],
  ['flatten([for name in var.site : [{ name = name, pw = var.p }]])[1].name', false],
  ['flatten([for name in var.site : [{ name = name, pw = var.p }]])[1].pw', true],
  ['{ for name in var.site : name => { n = 1, pw = var.p } }["x"].n', false],
  ['{ for name in var.site : name => { n = 1, pw = var.p } }["x"].pw', true],
  ['join(",", keys({ for name in var.site : "${name}${var.p}" => 1 }))', true],
  ['merge({ n = 1 }, var.site == "a" ? local.sites.a : {}).n', false],
  ['nonsensitive(sensitive(local.sites)).a.password', true],
  ['nonsensitive(sensitive(local.sites)).a.replicas', false],
  ['element(values(local.sites), var.site).replicas', false],
  ['element(values(local.sites), var.site).password', true],
  ['join("-", keys(var.site == "a" ? local.sites.a : {}))', false],
  ['join("-", keys(var.site == "a" ? var.p : {}))', true],
  ['join("-", keys(sensitive(var.site == "a" ? { a = 1 } : {})))', true],
  ['flatten([split(",", var.p)])[1]', true],
  ['length(flatten([split(",", var.site)])) > 1 ? var.p : ""', true],
  ['length(flatten([[for n in [1, 2] : n if var.site == "a"]])) > 1 ? var.p : ""', true],
  ['try([local.sites.a.absent], [var.p])[0]', true],
  ['[for site in flatten([var.site == "a" ? [local.sites.a] : []]) : site.password][0]', true],
])('%s holds the secret: %s', async (expression, holdsSecret) => {
  const files = `variable "p" { sensitive = true }
variable "site" {}
locals {
  sites = { a = { replicas = 1, password = var.p }, b = { replicas = 2, password = var.p } }
}
${release('a', `set = [{ name = "a", value = ${expression} }]`)}`;
  expect(await foundBy('secret-in-metadata', files)).toEqual(holdsSecret ? ['helm_release.a'] : []);
});

test.each([
  ['[for name, value in merge({ password = var.p }, var.more) : { name = name, value = value }]', true],
  ['[for name in var.more : { name = name, value = var.p }]', true],
  ['[for name in var.more : { name = name, value = "on" } if var.p != ""]', false],
  ['[for name in var.more : { name = name, value = nonsensitive(var.p) }]', false],
])('set = %s, whose length is unknown, holds the secret: %s', async (expression, holdsSecret) => {
  const files = `variable "p" { sensitive = true }\nvariable "more" {}\n${release('a', `set = ${expression}`)}`;
  expect(await foundBy('secret-in-metadata', files)).toEqual(holdsSecret ? ['helm_release.a'] : []);
});

test('a secret that an unknown index picks is pointed at', async () => {
  const reference = 'random_password.db[var.site].result';
  const files = `variable "site" {}
resource "random_password" "db" { for_each = var.site }
${release('a', `values = ["a: \${${reference}}"]`)}`;
  const rule = RULES.find(({ meta }) => meta.id === 'secret-in-metadata');
  const [result] = rule.check(await sourceOnlyAnalysis(files));
  expect(writtenAt(result)).toBe(reference);
});
