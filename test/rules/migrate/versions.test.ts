import { migrate } from '../../../src/commands/migrate';
import { migrated, release, versions } from '../../commands/migrate/support';
import { folderWith } from '../../support/cli';

describe("the provider's version", () => {
  test.each([
    ['2.17.0', '3.1.2'],
    ['= 2.9.0', '= 3.1.2'],
    ['~> 2', '~> 3.0'],
    ['~>2.12.1', '~> 3.1.2'],
    ['!= 2.6.0, ~> 2.4', '~> 3.0'],
    ['>= 2.9, < 3.0.0', '>= 3.0, < 4.0'],
    ['<= 2.17', '>= 3.0, < 4.0'],
    ['>= 1.0', '>= 3.0'],
    ['3.0.2', '3.0.2'],
  ])('%s becomes %s', async (before, after) => {
    expect((await migrated(versions(before) + release())).main).toBe(versions(after) + release());
  });

  const requirements = entries => `terraform {\n  required_providers {\n${entries}  }\n}\n`;
  const ADDED = '    helm = {\n      source  = "hashicorp/helm"\n      version = ">= 3.0"\n    }\n';

  test.each([
    [requirements('    helm = {\n      source = "hashicorp/helm"\n    }\n'), requirements(ADDED)],
    [requirements('    helm = { source = "hashicorp/helm" }\n'), versions('>= 3.0')],
    [requirements('    aws = "~> 2.0"\n'), requirements(`    aws = "~> 2.0"\n${ADDED}`)],
    ['terraform {\n  required_providers {}\n}\n', requirements(ADDED)],
    [
      'terraform { required_version = "1" }\n',
      `terraform {\n  required_version = "1"\n  required_providers {\n${ADDED}  }\n}\n`,
    ],
  ])('is added to %j', async (before, after) => {
    const { files } = await migrated({ 'main.tf': release(), 'versions.tf': before });
    expect(files['versions.tf']).toBe(after);
  });

  test('is added to a module without a terraform block, in either syntax', async () => {
    const { files } = await migrated({
      'a/main.tf': release().trim(),
      'b/main.tf.json': '{"resource":{"helm_release":{"a":{}}}}',
    });
    expect(files['a/main.tf']).toBe(`${release()}\n${requirements(ADDED)}`);
    expect(JSON.parse(files['b/main.tf.json']).terraform).toEqual({
      required_providers: { helm: { source: 'hashicorp/helm', version: '>= 3.0' } },
    });
  });
});

describe("a chart's version", () => {
  const withVersion = (version, chart = 'remote') => release(`  version = ${version}\n  chart   = "${chart}"\n`);
  const AROUND = {
    'local/Chart.yaml': 'version: 1.2.3\n',
    'variables.tf': 'variable "empty" {\n  default = ""\n}\nvariable "range" {\n  default = "1.x"\n}\n',
  };

  test.each([
    ['""', 'null', 'remote'],
    ['var.empty', 'var.empty == "" ? null : var.empty', 'remote'],
    ['"v1.2.3"', '"1.2.3"', './local'],
    ['"v2.0.0-rc.1+b"', '"v2.0.0-rc.1+b"', 'remote'],
    ['var.unknown', 'var.unknown', 'remote'],
  ])('%s becomes %s', async (before, after, chart) => {
    expect(await migrated({ ...AROUND, 'main.tf': withVersion(before, chart) })).toMatchObject({
      main: withVersion(after, chart),
      places: [],
    });
  });

  test.each([
    ['"~1.2"', 'remote', 'a range'],
    ['"1.2"', 'remote', 'a range'],
    ['var.range', 'remote', 'a range'],
    ['"1.0.0"', '${path.module}/local', 'The local chart has version 1.2.3'],
  ])('%s is a question', async (version, chart, message) => {
    const { questions } = await migrated({ ...AROUND, 'main.tf': withVersion(version, chart) });
    expect(questions).toMatchObject([{ line: 2, message: expect.stringContaining(message) }]);
  });

  describe('from a .tfvars file', () => {
    const MODULE = { 'main.tf': withVersion('var.it'), 'variables.tf': 'variable "it" {}\n' };

    test('is checked in a folder with very many files', async () => {
      const others = Object.fromEntries(Array.from({ length: 10_001 }, (_, index) => [`.git/${index}`, '']));
      const folder = folderWith({ ...MODULE, ...others, 'prod.tfvars': 'it = "1.x"' });
      expect((await migrate(folder)).questions).toMatchObject([{ file: 'main.tf', line: 2 }]);
    });

    test("is not taken from a downloaded module's files", async () => {
      const { places } = await migrated({ ...MODULE, '.terraform/modules/d/env/prod.tfvars': 'it = "1.x"' });
      expect(places).toEqual([]);
    });

    test.each([
      ['env/prod.tfvars', '\nit = "tulip4orbit', 'the file does not parse at line 2'],
      ['terraform.tfvars', '\0GITCRYPT\0', 'the file does not parse at line 1'],
      ['prod.tfvars.json', '{"it": tulip4orbit}', 'the file is not a JSON object'],
    ])('%s is named if it does not parse', async (path, text, reason) => {
      const { notes } = await migrated({ ...MODULE, [path]: text });
      expect(notes).toContainEqual(expect.stringContaining(`Not checked: ${path}: ${reason}`));
      expect(notes.join()).not.toContain('tulip');
    });
  });

  test('a default that terraform.tfvars replaces is none', async () => {
    expect(
      (await migrated({ ...AROUND, 'main.tf': withVersion('var.range'), 'terraform.tfvars': 'range = "1.0.0"' }))
        .places,
    ).toEqual([]);
  });
});

test('a template keeps the notes of its subcharts and any version, and its set_string is a question', async () => {
  const template = body => `data "helm_template" "t" {\n${body}}\n`;
  expect(await migrated(template('  version = "~1"\n'))).toMatchObject({
    main: template('  version               = "~1"\n  render_subchart_notes = true\n'),
    places: [],
  });
  const unchanged = template('  render_subchart_notes = false\n  set_string {}\n');
  expect(await migrated(unchanged)).toMatchObject({ main: unchanged, places: ['main.tf:3'] });
});
