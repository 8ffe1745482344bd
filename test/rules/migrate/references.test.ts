import { migrated, output, release } from '../../commands/migrate/support';

const DECLARED = `${release()}${release('  count = 0\n', 'off')}${release('  for_each = var.names\n', 'many')}
resource "kubernetes_namespace" "n" {}
locals {
  release  = helm_release.a
  disabled = false ? helm_release.off[0] : null
  either   = var.on ? helm_release.a : kubernetes_namespace.n
  list     = helm_release.a.metadata
  own      = { metadata = [{ chart = 1 }] }
}
`;

test.each([
  ['helm_release.a.metadata[0].chart', 'helm_release.a.metadata.chart'],
  ['helm_release.a["metadata"].0["chart"]', 'helm_release.a["metadata"]["chart"]'],
  ['helm_release.a.metadata[var.i].chart', 'helm_release.a.metadata.chart'],
  ['helm_release.a.metadata[0][var.field]', 'helm_release.a.metadata[var.field]'],
  ['[for i in [0] : helm_release.a.metadata[i]]', '[for i in [0] : helm_release.a.metadata]'],
  ['helm_release.a.metadata[0]', 'helm_release.a.metadata'],
  ['length(helm_release.a.metadata)', 'length(helm_release.a.metadata[*])'],
  ['lookup(helm_release.a, "metadata")[0].chart', '(lookup(helm_release.a, "metadata")[*])[0].chart'],
  ['helm_release.off.*.metadata.0.chart', 'helm_release.off.*.metadata.chart'],
  ['helm_release.off.*.metadata[1]', '(helm_release.off[*].metadata[*])[1]'],
  ['try(local.disabled.metadata[0].chart, "")', 'try(local.disabled.metadata.chart, "")'],
  ['[for r in helm_release.many : r.metadata[0].chart]', '[for r in helm_release.many : r.metadata.chart]'],
  ['[for r in helm_release.off : r.metadata[0].name]', '[for r in helm_release.off : r.name]'],
  ['local.release.metadata[0].namespace', 'local.release.namespace'],
  ['one(helm_release.a.metadata).name', 'helm_release.a.name'],
  ['helm_release.a.id', 'helm_release.a.name'],
  ['local.either.metadata[0].name', 'one(local.either.metadata[*]).name'],
  ['var.unset.metadata[0].app_version', 'one(var.unset.metadata[*]).app_version'],
  ['helm_release.a.postrender[0].args', 'helm_release.a.postrender.args'],
  ['can(helm_release.a.postrender[0])', 'can((helm_release.a.postrender[*])[0])'],
  ['helm_release.a.postrender', 'helm_release.a.postrender[*]'],
  ['helm_release.a.set', 'toset(coalesce(helm_release.a.set, []))'],
  ...[
    'helm_release.a.metadata[*].chart',
    'helm_release.many["metadata"].name',
    'local.list[0].chart',
    'helm_release.a[lower("VALUES")][0]',
    'helm_release.many[var.key].values[0]',
    'local.own.metadata[0].chart',
    'var.unset.metadata[0].name',
    'kubernetes_namespace.n.metadata[0].name',
    'kubernetes_namespace.n.id',
    '"$${helm_release.a.metadata[0].name}"',
  ].map(same => [same, same]),
])('%s becomes %s', async (before, after) => {
  const { files, places } = await migrated({ 'main.tf': DECLARED, 'outputs.tf': output(before) });
  expect([files['outputs.tf'], places]).toEqual([output(after), []]);
});

test('lifecycle takes plain paths', async () => {
  const lifecycle = index => `  lifecycle {
    ignore_changes = [metadata, metadata${index}.name, postrender${index}.args]
    postcondition {
      condition = self.metadata${index}.chart != ""
    }
  }
`;
  expect((await migrated(release(lifecycle('[0]')))).main).toBe(release(lifecycle('')));
});

describe('across modules', () => {
  const call = (name, given) => `module "${name}" {\n  source = "./reader"\n  given  = ${given}\n}\n`;
  const reader = (text, type = 'any') => ({ 'reader/main.tf': `variable "given" {\n  type = ${type}\n}\n${text}` });

  test('a module that is given a release goes on working for callers that pass something else', async () => {
    const { files } = await migrated({
      'main.tf': release() + call('a', 'helm_release.a'),
      ...reader(output('var.given.metadata[0].name')),
    });
    expect(files['reader/main.tf']).toContain('one(var.given.metadata[*]).name');
  });

  test('it reads the argument where a release is named after it', async () => {
    const { files, places } = await migrated({
      'main.tf': release() + call('a', 'helm_release.a'),
      ...reader(release('  namespace = var.given.metadata[0].namespace\n')),
    });
    expect(files['reader/main.tf']).toContain('namespace = var.given.namespace');
    expect(places).toEqual([]);
  });

  test('a type that asks for the list is a question', async () => {
    const { places } = await migrated({
      'main.tf': release() + call('a', 'helm_release.a'),
      ...reader('', 'object({ metadata = list(any) })'),
    });
    expect(places).toEqual(['main.tf:5']);
  });

  test('a whole release in an output is a question only if no caller is in sight', async () => {
    const exporting = release() + output('{ release = helm_release.a }');
    expect((await migrated(exporting)).places).toEqual(['main.tf:3']);
    const { main, places } = await migrated({
      'main.tf': `module "m" {\n  source = "./m"\n  count  = 0\n}\n${output('module.m[0].it.release.metadata[0].chart')}`,
      'm/main.tf': exporting,
    });
    expect([main, places]).toEqual([expect.stringContaining('release.metadata.chart'), []]);
  });
});

test.each([
  'jsonencode(helm_release.a)',
  'templatefile("t", { r = helm_release.a })',
  'merge(helm_release.a, {}).name',
  'helm_release.a[lower("METADATA")][0].chart',
  'helm_release.a[var.key][0]',
])('%s is a question', async text => {
  expect((await migrated(`${release()}locals {\n  it = ${text}\n}\n`)).places).toEqual(['main.tf:4']);
});

describe('the first plan', () => {
  const AROUND = `${release('  name = "a"\n')}
module "m" {
  source = "./m"
}
data "example" "late" {
  name       = "known"
  depends_on = [helm_release.a]
}
resource "kubernetes_namespace" "n" {
  metadata {
    name = helm_release.a.metadata[0].chart
  }
}
resource "terraform_data" "gate" {
  input            = helm_release.a.namespace
  triggers_replace = helm_release.a.metadata[0].revision
}
resource "random_pet" "kept" {
  keepers = { chart = helm_release.a.metadata[0].chart }
}
locals {
  metadata = helm_release.a.metadata[0]
  tried    = try(helm_release.a, null)
}
`;
  const placesFor = async body =>
    (
      await migrated({
        'main.tf': AROUND,
        'b.tf': release(body, 'b'),
        'm/main.tf': release() + output('helm_release.a.metadata'),
      })
    ).places;

  test.each([
    'helm_release.a.metadata[0].chart',
    'module.m.it[0].namespace',
    'kubernetes_namespace.n.metadata[0].name',
    'data.example.late.result',
    'terraform_data.gate.output',
    'random_pet.kept.id',
    'local.tried.metadata[0].name',
  ])('would replace a release in the namespace %s', async text => {
    expect(await placesFor(`  namespace = ${text}\n`)).toEqual(['b.tf:2']);
  });

  test.each([
    'local.metadata.namespace',
    'try(helm_release.a.metadata[0].namespace, "a")',
    'join("", [for r in [helm_release.a] : r.id])',
    'data.example.late.name',
    'terraform_data.gate.input',
  ])('keeps a release in the namespace %s', async text => {
    expect(await placesFor(`  namespace = ${text}\n`)).toEqual([]);
  });

  test('would replace a release behind a data source whose module depends on one with a release', async () => {
    const { places } = await migrated({
      'main.tf': 'module "a" { source = "./a" }\nmodule "b" {\n  source = "./b"\n  depends_on = [module.a]\n}\n',
      'a/main.tf': release(),
      'b/main.tf': `${release('  namespace = data.example.it.id\n')}data "example" "it" {}\n`,
    });
    expect(places).toEqual(['b/main.tf:2']);
  });

  const trigger = text => `  lifecycle {\n    replace_triggered_by = [${text}]\n  }\n`;

  test.each([
    ['helm_release.a', ['b.tf:3']],
    ['helm_release.a.metadata[0].revision', ['b.tf:3']],
    ['helm_release.a.metadata[0].version', []],
    ['helm_release.a.id', []],
    ['helm_release.a.values', []],
  ])('a release that %s triggers gives the questions %j', async (text, places) => {
    expect(await placesFor(trigger(text))).toEqual(places);
  });

  test('a trigger that picks an instance with .0 fires too', async () => {
    const files = { 'a.tf': release('  count = 1\n'), 'b.tf': release(trigger('helm_release.a.0'), 'b') };
    expect((await migrated(files)).places).toEqual(['b.tf:3']);
  });

  test('any other resource with an unknown name or trigger is named among the next steps', async () => {
    const { places, nextSteps } = await migrated({ 'main.tf': AROUND, 'm/main.tf': '' });
    expect(places).toEqual([]);
    expect(nextSteps.flatMap(step => /replace this resource: its (\w+)/.exec(step)?.[1] ?? [])).toEqual([
      'name',
      'triggers_replace',
      'keepers',
    ]);
  });

  test('a sensitive namespace passes its mark on to no reader', async () => {
    const { main } = await migrated(
      release('  namespace = sensitive("a")\n') + output('helm_release.a.metadata[0].namespace'),
    );
    expect(main).toContain('value = nonsensitive(sensitive(helm_release.a.namespace))');
  });

  test('a release that is sensitive as a whole keeps its mark', async () => {
    const { main } = await migrated(
      `${release('  namespace = sensitive("a")\n')}locals { a = sensitive(helm_release.a) }\n${output('local.a.metadata[0].namespace')}`,
    );
    expect(main).toContain('value = local.a.namespace');
  });

  test('any other resource that is triggered is named among the next steps', async () => {
    const { places, nextSteps } = await migrated(
      `${release()}resource "terraform_data" "t" {\n${trigger('helm_release.a')}}\n`,
    );
    expect([places, nextSteps.at(-1)]).toEqual([[], expect.stringMatching(/^main\.tf:5: This trigger fires/)]);
  });
});
