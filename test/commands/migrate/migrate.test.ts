import { execFileSync } from 'node:child_process';
import { folderWith, tfhelm } from '../../support/cli';
import { bytesUnder } from '../../support/fix';
import { migrated, output, release, versions } from './support';

const SET = '  set {\n    name  = "replicas"\n    value = 2\n  }\n';
const OLD = release(SET) + output('helm_release.a.metadata[0].chart');
const PROVIDER = `provider "helm" {
  kubernetes {
    config_path = "~/.kube/config"
    exec {
      api_version = "client.authentication.k8s.io/v1beta1"
    }
  }
}
`;

const downloaded = (text, use = '') => ({
  'main.tf': `${use}module "d" {\n  source = "example/d/helm"\n}\n`,
  '.terraform/modules/modules.json': JSON.stringify({
    Modules: [{ Key: 'd', Source: 'example/d/helm', Dir: '.terraform/modules/d' }],
  }),
  '.terraform/modules/d/main.tf': text,
});

test('without --write it prints a patch that makes the same change, and says what comes next', async () => {
  const files = {
    'main.tf': `${PROVIDER}\n${OLD}${release(`${SET}  wait = false\n${SET.replace('replicas', 'shards')}`, 'b')}`,
    'versions.tf': versions('2.17.0'),
  };
  const cwd = folderWith(files);
  const { status, stdout, stderr } = tfhelm(['migrate'], { cwd });
  expect(status).toBe(0);
  expect(stderr).toMatch(/The patch changes[^]*terraform init -upgrade[^]*gains a revision/);
  expect(bytesUnder(cwd)).toEqual(files);

  execFileSync('git', ['apply'], { cwd, input: stdout });
  expect(bytesUnder(cwd)).toEqual((await migrated(files)).files);
  expect(tfhelm(['migrate', cwd])).toEqual({ status: 0, stdout: '', stderr: 'Nothing to migrate.\n' });
});

test.each(['\n', '', '\r\n'])('the patch adds a terraform block to a file that ends in %j', async end => {
  const files = { 'main.tf': `${release(SET)}\n\n\n\nlocals {}${end}` };
  const [patched, written] = [folderWith(files), folderWith(files)];
  execFileSync('git', ['apply'], { cwd: patched, input: tfhelm(['migrate'], { cwd: patched }).stdout, stdio: 'pipe' });
  tfhelm(['migrate', '--write', written]);
  expect(bytesUnder(patched)['main.tf']).toContain('required_providers');
  expect(bytesUnder(patched)).toEqual(bytesUnder(written));
});

test.each([
  ['set_sensitive', release('  set_sensitive {\n    name  = "a"\n    value = "tulip4orbit"\n  }\n'.repeat(2))],
  ['a login', 'provider "helm" {\n  registry {\n    password = "tulip4orbit"\n  }\n}\n'],
  [
    'a default',
    `variable "a" {\n  sensitive = true\n  default   = "tulip4orbit"\n}\n${release('  set {\n    value = "tulip4orbit"\n    name  = "a"\n  }\n')}`,
  ],
])('no patch shows a secret in %s', (_, text) => {
  const { status, stdout, stderr } = tfhelm(['migrate', folderWith({ 'main.tf': text })]);
  expect(status).toBe(0);
  expect(stderr).toContain('--write');
  expect(stdout + stderr).not.toContain('tulip');
});

test('a question has its line and the choices, gives exit 1, and holds up nothing else', () => {
  const cwd = folderWith({ 'main.tf': release(`  version = "^1"\n${SET}`) });
  const { status, stderr } = tfhelm(['migrate', '--write'], { cwd });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^main\.tf:2: The chart's version is a range.*\n {2}Pin the version/m);
  expect(bytesUnder(cwd)['main.tf']).toContain('set = [{');
});

test.each([
  [
    'a file that does not parse',
    { 'main.tf': OLD, 'other/b.tf': '\nlocals {' },
    '.',
    /other.b\.tf: .*line 2.*Nothing was changed/,
  ],
  ['a folder without modules', { 'README.md': '' }, '.', /holds no Terraform files/],
  ['a missing folder', { 'main.tf': OLD }, 'nowhere', /nowhere: cannot read the folder/],
  ['a file', { 'main.tf': OLD }, 'main.tf', /is a file/],
])('%s is refused, and nothing changes', (_, files, path, message) => {
  const cwd = folderWith(files);
  expect(tfhelm(['migrate', path, '--write'], { cwd })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expect(bytesUnder(cwd)).toEqual(files);
});

test.each([
  [
    'its constraint',
    {
      'versions.tf': versions('>= 3.0'),
      'main.tf': release() + output('[helm_release.a.metadata, helm_release.a.id]'),
    },
  ],
  [
    'its syntax',
    { 'versions.tf': versions('>= 2.0'), 'main.tf': release('  set = []\n') + output('helm_release.a.metadata') },
  ],
  [
    'a reference',
    {
      'versions.tf': versions('>= 2.0'),
      'main.tf': release() + output('[helm_release.a.metadata, helm_release.a.metadata.name]'),
    },
  ],
])('source that is for provider 3 by %s stays as it is', async (_, files) => {
  expect(await migrated(files)).toMatchObject({ files, notes: ['Nothing to migrate.'], nextSteps: [] });
});

test('blocks and indexes are rewritten also after someone has raised the constraint', async () => {
  const { main } = await migrated({
    'versions.tf': versions('~> 3.0'),
    'main.tf': OLD + release('', 'b') + 'locals {\n  b = one(helm_release.b.metadata)\n}\n',
  });
  expect(main).toMatch(/set = \[\{[^]*a\.metadata\.chart[^]*one\(helm_release\.b\.metadata\[\*\]\)/);
});

test('a .tofu file and the .tf file that it hides are both rewritten', async () => {
  const { files } = await migrated({ 'main.tf': OLD, 'main.tofu': OLD, 'only/main.tofu': OLD });
  expect(files['main.tf']).toContain('set = [{');
  expect(files['main.tofu']).toBe(files['main.tf']);
  expect(files['only/main.tofu']).toContain(files['main.tf']);
});

test('a module outside the folder is rewritten with its caller, and named', async () => {
  const { files, notes } = await migrated(
    { 'prod/main.tf': 'module "m" {\n  source = "../shared"\n}\n', 'shared/main.tf': OLD },
    'prod',
  );
  expect(files['shared/main.tf']).toContain('set = [{');
  expect(notes).toContainEqual(expect.stringContaining('outside this folder, to ../shared.'));
});

test('a repeated declaration holds up nothing', async () => {
  const { main, notes } = await migrated({
    'main.tf': OLD,
    'example/main.tf': 'module "m" {\n  source = "../"\n}\n'.repeat(2),
  });
  expect(main).toContain('set = [{');
  expect(notes).toContainEqual(expect.stringMatching(/^Not checked: example.main\.tf: the file repeats/));
});

describe('a downloaded module', () => {
  test.each([
    ['blocks', release(SET)],
    ['a constraint', versions('< 3')],
    ['an index', release() + output('helm_release.a.metadata[0].name')],
  ])('with %s for provider 2 is a question at its call', async (_, text) => {
    const { files, questions } = await migrated(downloaded(text));
    expect(files['.terraform/modules/d/main.tf']).toBe(text);
    expect(questions).toMatchObject([
      { file: 'main.tf', line: 1, message: expect.stringContaining('written for provider 2') },
    ]);
  });

  test('that works on both providers is read in a way that does too', async () => {
    const text = versions('>= 2.0') + release() + output('helm_release.a.metadata');
    const { main, questions } = await migrated(downloaded(text, output('module.d.it[0].name')));
    expect(main).toContain('one(module.d.it[*]).name');
    expect(questions).toEqual([]);
  });

  test('that is not installed is named', async () => {
    const { notes } = await migrated(`${OLD}module "d" {\n  source = "example/d/helm"\n}\n`);
    expect(notes).toContainEqual(expect.stringMatching(/^Not checked: module\.d: the module is not installed/));
  });
});
