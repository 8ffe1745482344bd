import { prepare } from '../../src/commands/prepare/from-plan';
import { toAddress } from '../../src/terraform/plan/address';
import { parsePlan } from '../../src/terraform/plan/parse';
import { configured, planOf, releaseChange, resourceChange } from '../support/plans';

const SECRET = 'canary-7f3a9c1e';
const CHART_URL = 'https://ci:hunter@charts.test/a.tgz?sig=hunter';

async function setUp(options = {}) {
  const { plan, gate } = await prepare(
    parsePlan(
      JSON.stringify(
        planOf(
          [
            releaseChange({
              live: { password: 'by-hand' },
              before: {
                description: 'the shop',
                keyring: `/keys/${SECRET}`,
                timeout: 30,
                chart: CHART_URL,
                repository_password: 'hunter',
                set: [{ name: 'webhook.url', value: 'https://chat.test/hunter' }],
              },
              sensitive: { timeout: true },
            }),
            resourceChange('terraform_data.copy', ['update'], {
              before: { input: 'by-hand', output: 'by-hand' },
              after: {},
            }),
            resourceChange('local_file.note', ['update'], {
              before: { content: 'by-hand', filename: 'note-pdb' },
              after: { filename: 'note-pdb' },
            }),
          ],
          {
            secrets: { password: SECRET, team: 'platform', word: 'release', users: { alice: 'x' } },
            module: {
              resources: [
                configured('helm_release.app'),
                configured('terraform_data.copy', { input: ['helm_release.app.metadata.values'] }),
                configured('local_file.note', { content: ['terraform_data.copy.output'] }),
              ],
            },
          },
        ),
      ),
    ),
    options,
  );
  return { gate, resource: address => plan.byAddress.get(address) };
}

test.each([
  ['module.platform["platform"].helm_release.release', 'module.platform["platform"].helm_release.release'],
  [`helm_release.app["${SECRET}"].name`, 'helm_release.app["(sensitive value)"].name'],
  ['helm_release.app /* hunter */ .name', '(an expression)'],
  ['hunter', '(an expression)'],
])('gives the address %s as %s', async (address, shown) => {
  expect((await setUp()).gate.address(toAddress(address))).toBe(shown);
});

test.each([
  ['helm_release.app', ['description'], 'the shop'],
  ['helm_release.app', ['metadata', 'namespace'], 'platform'],
  ['helm_release.app', ['chart'], 'https://(sensitive value)@charts.test/a.tgz?(sensitive value)'],
  ['helm_release.app', ['repository_password'], undefined],
  ['helm_release.app', ['set', 0, 'value'], undefined],
  ['helm_release.app', ['timeout'], undefined],
  ['helm_release.app', ['keyring'], undefined],
  ['helm_release.app', ['metadata', 'values'], undefined],
  ['terraform_data.copy', ['input'], undefined],
  ['terraform_data.copy', ['output'], undefined],
  ['local_file.note', ['content'], undefined],
  ['local_file.note', ['filename'], 'note-pdb'],
])('gives the attribute %s %j as %p', async (address, path, shown) => {
  const { gate, resource } = await setUp();
  expect(gate.attribute(resource(address), 'before', path)).toBe(shown);
});

test.each([
  ['name', 'password: hunter'],
  ['file', '{"password":"hunter"}'],
  ['url', 'password: hunter'],
])('%s() hides text of another form', async (method, text) => {
  expect((await setUp()).gate[method](text)).toBe('(sensitive value)');
});

test('withholds nothing when asked to show secrets', async () => {
  const { gate, resource } = await setUp({ showSensitive: true });
  expect([gate.name(SECRET), gate.attribute(resource('helm_release.app'), 'before', ['timeout'])]).toEqual([
    SECRET,
    '30',
  ]);
});

// The part between « and » is the range.
test.each([
  [
    '  namespace = «helm_release.app.metadata.0.namespace»\r\n',
    '  namespace = «helm_release.app.metadata.0.namespace»',
  ],
  ['«resource "local_file" "note"» {\n}', '«resource "local_file" "note"» {'],
  ['a = «local.all["eu"].name»', 'a = «local.all["eu"].name»'],
  ['filename = "${«local.name»}-pdb"', 'filename = "${«local.name»}-pdb"'],
  ['a = { "key" = "hunter", ns = «local.ns», pin = 48151 }', 'a = { "key" = "...", ns = «local.ns», pin = ... }'],
  ['a = "user:hun\\"ter@${«local.ns»}.${lower("HUNTER")}"', 'a = "...${«local.ns»}.${lower("...")}"'],
  [`chart = «"${CHART_URL}"»`, 'chart = «"..."»'],
  ['a = { "alice" = «local.ns» }', 'a = { "..." = «local.ns» }'],
  ['a = «local.ns» # was hunter', 'a = «local.ns»'],
  ['/* old:\n hunter */ a = «local.ns»', ' a = «local.ns»'],
  ['a = <<-EOT\n  dsn: hunter@${«local.ns»}\n  EOT\n', '  ...${«local.ns»}'],
  ['a = <<EOT\n"\nEOT\nb = ["hunter", «local.ns»]', 'b = ["...", «local.ns»]'],
  ['a = «local.on» ? "hunter" : "gatherer"', 'a = «local.on» ? "..." : "..."'],
  ['a = «local.on» ? "hunter": "gatherer"', 'a = «local.on» ? "...": "..."'],
  ['a = «local.given» == "hunter"', 'a = «local.given» == "..."'],
  ['a = [for x in ["hunter"] : «x»]', 'a = [for x in ["..."] : «x»]'],
  ['variable "password" { default = «"by-hand"» }', 'variable "password" { default = «"..."» }'],
  [`a = { "${SECRET}" = «local.ns» }`, 'a = { "..." = «local.ns» }'],
  ['{"locals":\n{"password": "hunter", "ns": "${«local.ns»}"}\n}', '{"password": "...", "ns": "${«local.ns»}"}'],
  ['a = «local.ns» hunter', '...«...» ...'],
  ['values = «[yamlencode({\n  password = "hunter"\n})]»', 'values = «[yamlencode({»'],
])('gives the source line %j as %j', async (source, shown) => {
  const { gate, resource } = await setUp();
  const file = {
    path: source.startsWith('{') ? '/main.tf.json' : '/main.tf',
    text: source.replace(/[«»]/g, ''),
    downloaded: false,
  };
  const { before, marked, after } = gate.excerpt(
    { file, start: source.indexOf('«'), end: source.indexOf('»') - 1 },
    resource('local_file.note'),
  );
  expect(`${before}«${marked}»${after}`).toBe(shown);
});
