import { migrated, release } from '../../commands/migrate/support';

const set = (name, value = 1, type = 'set') => `  ${type} {\n    name  = "${name}"\n    value = ${value}\n  }\n`;
const dynamic = (collection, name = '"a"', value = 2) =>
  `  dynamic "set" {\n    for_each = ${collection}\n    content {\n      name  = ${name}\n      value = ${value}\n    }\n  }\n`;
const json = resource => ({ 'main.tf.json': JSON.stringify({ resource: { helm_release: { a: resource } } }) });

test('blocks gather at the first of their type with their comments, and what was between them is aligned', async () => {
  const { main } = await migrated(
    release(
      `  # first\n${set('a')}  wait = false\n\n  # second\n${dynamic('var.m', 'set.key', 'set.value.x')}  timeout = 9\n`,
    ),
  );
  expect(main).toBe(
    release(`  set = concat(
    # first
    [{
      name  = "a"
      value = 1
    }],

    # second
    [for key, entry in var.m : {
      name  = key
      value = entry.x
    }],
  )
  wait    = false
  timeout = 9
`),
  );
});

test('the provider is found under any local name, and nested iterators stay apart', async () => {
  const { main } = await migrated(`terraform {
  required_providers {
    charts = { source = "hashicorp/helm", version = "3.1.2" }
  }
}
provider "kubernetes" {
  exec {}
}
provider "charts" {
  registry { url = "a" }
  dynamic "kubernetes" {
    for_each = var.clusters
    content {
      dynamic "exec" {
        for_each = kubernetes.value
        content {
          args = [kubernetes.value, exec.value]
        }
      }
    }
  }
}
`);
  expect(main).toContain(`  exec {}
}
provider "charts" {
  registries = [{ url = "a" }]
  kubernetes = one([for value in var.clusters : {
    exec = one([for value2 in value : {
      args = [value, value2]
    }])
  }])
}
`);
});

test.each([
  ['["a", "b${var.x}"]', '["a", "b${var.x}"]'],
  ['["a", ""]', 'compact(["a", ""])'],
  ['var.x', 'compact(var.x)'],
  ['compact(var.x)', 'compact(var.x)'],
  ['helm_release.b.metadata[*].name', 'compact(tolist([helm_release.b.name]))'],
])('a set_list of %s gets %s', async (before, after) => {
  expect((await migrated(release(set('a', before, 'set_list')) + release('', 'b'))).main).toContain(
    `value = ${after}\n`,
  );
});

test.each([
  ['["a"]', '["a"]'],
  ['["a", var.x]', 'compact(["a", var.x])'],
  ['concat(["a"], var.x)', 'compact(concat(["a"], var.x))'],
  ['[for flag in var.x : flag]', 'compact([for flag in var.x : flag])'],
  ['try(var.x.args, null)', 'try(var.x.args, null)'],
])('postrender arguments of %s get %s', async (before, after) => {
  expect((await migrated(release(`  postrender {\n    args = ${before}\n  }\n`))).main).toContain(`args = ${after}\n`);
});

test('an undeclared name in a dynamic block is a question', async () => {
  const text = `${release(dynamic('[]', 'var.declared', 'var.misspelt'))}variable "declared" {}\n`;
  expect((await migrated(text)).places).toEqual(['main.tf:6']);
});

test('an iterator or a loop variable named data or module is no undeclared name', async () => {
  const content = '      name  = data.key\n      value = join("", [for module in data.value : module.name])\n';
  const text = release(
    `  dynamic "set" {\n    for_each = {}\n    iterator = data\n    content {\n${content}    }\n  }\n`,
  );
  expect((await migrated(text)).places).toEqual([]);
});

test('a dynamic block without content is a question', async () => {
  const text = release('  dynamic "set" {\n    for_each = []\n  }\n');
  expect(await migrated(text)).toMatchObject({ main: text, places: ['main.tf:2'] });
});

test.each([
  [
    { set: { name: 'a' }, postrender: [{ binary_path: 'b' }] },
    { set: [{ name: 'a' }], postrender: { binary_path: 'b' } },
  ],
  [
    { set: [], postrender: [] },
    { set: [], postrender: null },
  ],
  [{ set_list: [{ value: ['${var.a}'] }] }, { set_list: [{ value: '${compact([var.a])}' }] }],
  [
    {
      dynamic: { set: { '//': 'why', for_each: '${var.m}', content: { name: 'a\\.${set.key}', value: '"${f("x")}' } } },
      wait: false,
      set: { name: 'b' },
    },
    {
      set: '${/* why */ concat([for key, _ in var.m : { name = "a\\\\.${key}", value = "\\"${f("x")}" }], [{ name = "b" }])}',
      wait: false,
    },
  ],
])('in the JSON syntax, %j is rewritten', async (before, after) => {
  const { files } = await migrated(json(before));
  expect(JSON.parse(files['main.tf.json']).resource.helm_release.a).toEqual(after);
});

describe('the order of entries', () => {
  const withDefault = value => `variable "m" {\n  default = ${value}\n}\n`;

  test.each([
    ['one name twice', release(set('a') + set('a', 2))],
    ['a list and its item', release(set('l[0]') + set('l', '"{a}"'))],
    ['an empty value in a list item', release(set('l[0].a', '""'))],
    ['a second key after a comma', release(set('a', '"1,b=2"') + set('b', 3))],
    ['set_sensitive', release(set('a', 'var.x', 'set_sensitive') + set('a', 'var.y', 'set_sensitive'))],
    ['an override that can be switched on', release(set('a') + dynamic('var.on ? [1] : []'))],
    [
      'two loops that set one name to unknown values',
      release(dynamic('{ a = var.x }', 'set.key', 'set.value') + dynamic('{ a = var.y }', 'set.key', 'set.value')),
    ],
    ['a default', release(set('a') + dynamic('var.m', 'set.key')) + withDefault('{ a = 1 }')],
  ])('%s is a question, and the blocks stay', async (_, text) => {
    expect(await migrated(text)).toMatchObject({ main: text, places: ['main.tf:1'] });
  });

  test.each([
    ['the same value', release(set('a') + set('a', '"1"'))],
    ['two items', release(set('l[1]') + set('l[0]'))],
    ['an empty value in a map, or as a whole item', release(set('m.a', '""') + set('l[0]', '""'))],
    ['an escaped dot', release(set('a') + set('a\\\\.b'))],
    ['two kinds', release(set('a') + set('a', 2, 'set_sensitive'))],
    [
      'blocks that may exclude each other',
      release(dynamic('var.on ? [1] : []') + dynamic('var.on ? [] : [1]', '"a"', 3)),
    ],
  ])('%s is none', async (_, text) => {
    expect(await migrated(text)).toMatchObject({ main: expect.stringContaining('set = '), places: [] });
  });

  test.each([
    ['a .tfvars file', 'main.tf', { 'env/prod.tfvars': 'm = { a = 1 }\n' }],
    ['one caller', 'm/main.tf', { 'main.tf': 'module "m" {\n  source = "./m"\n  m = { a = 1 }\n}\n' }],
  ])(
    'an overlap that only %s makes leaves the blocks, and what a second run would misread',
    async (_, path, others) => {
      const text = `${release(set('a') + dynamic('var.m', 'set.key'))}${withDefault('{}')}locals {\n  it = helm_release.a.metadata[0]\n}\n`;
      const { files, places } = await migrated({ [path]: text, ...others });
      expect(files[path]).toContain(text);
      expect(places).toEqual([`${path}:1`]);
    },
  );
});

test('two entries for one key are a question in the last of many instances too', async () => {
  const set = (name, value) => `  set {\n    name  = "${name}"\n    value = "${value}"\n  }\n`;
  const { places } = await migrated(release(`  count = 150\n${set('k149', 'a')}${set('k${count.index}', 'b')}`));
  expect(places).toEqual(['main.tf:1']);
});

test('a range of versions is a question in the last of many instances of a module too', async () => {
  const { places } = await migrated({
    'main.tf': 'module "m" {\n  source = "./m"\n  count  = 150\n  v      = count.index == 149 ? "~1.0" : "1.0.0"\n}\n',
    'm/main.tf': `${release('  version = var.v\n  repository = "https://example.com"\n  chart = "app"\n')}variable "v" {}\n`,
  });
  expect(places).toEqual(['m/main.tf:2']);
});
