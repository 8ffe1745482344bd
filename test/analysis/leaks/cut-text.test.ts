import { leaksOf } from '../../../src/analysis/leaks/leaks';
import { provenanceOfInput } from '../../../src/disclosure/values/provenance';
import { folderWith } from '../../support/cli';
import { leakPlan } from '../../support/leaks';
import { analysisOf } from '../../support/releases';
import { sourceOnlyAnalysis } from '../../support/source-only';

const PASSWORD = 'Hq72-mPz9Kd';
const URL = `postgres://app:${PASSWORD}@db.example.com:5432/shop?sslmode=require`;

const sourceOf = entries => `variable "password" { sensitive = true }
variable "late" {}
resource "helm_release" "app" {
  values = [jsonencode({ ${entries} })]
}
`;

const evidenceIn = analysis =>
  leaksOf(analysis.releases[0].resource, analysis)
    .values()
    .later.map(({ evidence }) => evidence);

function planned(password, value, expression) {
  const after = { values: [JSON.stringify({ a: value })] };
  const plan = leakPlan({ actions: ['create'], after, sensitive: { values: [true] }, password });
  return analysisOf(plan, expression ? { source: folderWith({ 'main.tf': sourceOf(`a = ${expression}`) }) } : {});
}

test.each([
  [URL, 'replace(var.password, "/.*@([^:]+).*/", "$1")', 'db.example.com'],
  [URL, '"tcp://${split("/", split("@", var.password)[1])[0]}"', 'tcp://db.example.com:5432'],
  [URL, 'element(split("@", var.password), 1)', 'db.example.com:5432/shop?sslmode=require'],
  [URL, 'substr(var.password, 0, 8)', 'postgres'],
  [URL, 'regex("//(?P<user>[^:]+):.*:(?P<port>[0-9]+)", var.password)', { user: 'app', port: '5432' }],
  [`Server=sql.example.com;Password=${PASSWORD}`, 'regex("Server=([^;]+)", var.password)[0]', 'sql.example.com'],
  [PASSWORD, 'regex("@(.+)", "app:${var.password}@db.internal")[0]', 'db.internal'],
  [PASSWORD, 'replace(var.password, "/.+/", "configured")', 'configured'],
])('%s is cut out by %s, which stays hidden', async (password, expression, value) => {
  const analysis = await planned(password, value, expression);
  expect(evidenceIn(analysis)).toEqual([]);
  const [{ resource, after }] = analysis.releases;
  expect(provenanceOfInput(analysis, resource, after.inputs[0]).isOpenLeaf(['a'], value)).toBe(false);
});

test.each([
  [URL, 'replace(var.password, "/.*app:(.*)@.*/", "$1")', PASSWORD],
  [URL, 'replace(var.password, "/shop/", "other")', URL.replace('shop', 'other')],
  [URL, 'substr(var.password, 6, 12)', 'es://app:Hq7'],
  ['postgres://postgres:postgres@db', 'replace(var.password, "/.*:(.*)@.*/", "$1")', 'postgres'],
  ['https://k9x2m4p7q1:x@example.com', 'substr(var.password, 8, 10)', 'k9x2m4p7q1'],
  ['https://app:pw@example.com?token=sesame', 'replace(var.password, "/.*=/", "")', 'sesame'],
  ['https://hidden.example.com', 'substr(var.password, 8, -1)', 'hidden.example.com'],
  [PASSWORD, 'substr(var.password, 0, 3)', 'Hq7'],
  [PASSWORD, 'substr(md5(var.password), 0, 6)', '9f3c2a'],
  ['app', '"app:${var.password}@${substr("db${var.password}", 0, 2)}"', 'app:app@db'],
])('%s leaks through %s', async (password, expression, value) => {
  expect(evidenceIn(await planned(password, value, expression))).toEqual(['traced']);
});

test('without source, the host of a connection URL is not taken for a piece of the secret', async () => {
  expect(evidenceIn(await planned(URL, { host: 'db.example.com', port: 5432, name: 'shop' }))).toEqual([]);
  expect(evidenceIn(await planned(URL, PASSWORD))).toEqual(['deduced']);
});

test.each([
  ['regex("@(.+):", var.password)[0]', { password: URL }, []],
  ['substr(var.password, 15, 4)', { password: URL }, ['traced']],
  ['substr(var.password, 15, 4)', {}, ['deduced']],
  ['"${var.password}@${substr(var.late, 0, 4)}"', {}, ['traced']],
])('in an unknown document, %s with the variables %j', async (expression, variables, expected) => {
  const analysis = await sourceOnlyAnalysis(sourceOf(`a = ${expression}, b = var.late`), { variables });
  expect(evidenceIn(analysis)).toEqual(expected);
});
