// The rules about a release's inputs: each kind of advice, followed with the real tools.
import { execFileSync } from 'node:child_process';
import { withAdviceWorkspace } from '../support/advice';
import { serveRegistry } from '../support/registry';

const PRINTS_VALUES = { templates: { 'a.yaml': '# {{ toJson .Values }}' } };
const inWorkspace = (use, options = {}) => withAdviceWorkspace(options, [PRINTS_VALUES], use);
const set = (name, value, type = 'auto') => `set = [{ name = "${name}", value = ${value}, type = "${type}" }]`;

test('set-syntax and values-syntax', () =>
  inWorkspace(async ({ workspace, write, findings, valuesOf }) => {
    const text = '"{a,b\\\\c,"';
    const items = '["a,b", "c}"]';
    const deep = `${'['.repeat(101)}${']'.repeat(101)}`;
    write({
      escaped: set('a', text),
      items: `set_list = [{ name = "a", value = ${items} }]`,
      literal: set('a', '"x: y: z"', 'literal'),
      'literal-name': set('a.b', '"x,y"', 'literal'),
      clash: `values = ["a: 1"]\n${set('a.b', '"x"')}`,
      name: set('a[b]', '"x"'),
      empty: 'set_list = [{ name = "a", value = [] }]',
      dotted: set('annotations.example.com/role', '"x"'),
      secret: 'set_sensitive = [{ name = "annotations.example.com/token", value = "made-up-token" }]',
      yaml: 'values = ["a: *x: y"]',
      deep: `values = ["a: ${deep}"]`,
    });
    const found = await findings('set-syntax', 'values-syntax');
    expect(Object.keys(found)).toHaveLength(11);

    write({
      escaped: `set = [{ name = "a", ${found.escaped.snippet.replace('VALUE', text)} }]`,
      items: `set_list = [{ name = "a", ${found.items.snippet.replace('VALUE', items)} }]`,
      literal: set('a', '"x: y: z"', 'string'),
      'literal-name': set('a.b', '"x\\\\,y"', 'string'),
      clash: set('a.b', '"x"'),
      name: set('a\\\\[b]', '"x"'),
      empty: 'values = [yamlencode({ a = [] })]',
      dotted: `set = [{ ${found.dotted.snippet}, value = "x" }]`,
      secret: set('existingSecret', '"token"'),
      yaml: 'values = [yamlencode({ a = "*x: y" })]',
      deep: 'values = ["a: []"]',
    });
    expect(await findings('set-syntax', 'values-syntax')).toEqual({});
    await workspace.apply();
    expect(await valuesOf(...Object.keys(found))).toEqual({
      escaped: { a: '{a,b\\c,' },
      items: { a: ['a,b', 'c}'] },
      literal: { a: 'x: y: z' },
      'literal-name': { a: { b: 'x,y' } },
      clash: { a: { b: 'x' } },
      name: { 'a[b]': 'x' },
      empty: { a: [] },
      dotted: { annotations: { 'example.com/role': 'x' } },
      secret: { existingSecret: 'token' },
      yaml: { a: '*x: y' },
      deep: { a: [] },
    });
  }));

test('write-only-dropped', () =>
  inWorkspace(async ({ workspace, write, findings, valuesOf }) => {
    const writeOnly = (...pairs) =>
      `set_wo = [${pairs.map(([name, value]) => `{ name = "${name}", value = "${value}" }`)}]`;
    const password = writeOnly(['password', 'made-up']);
    const list = `values = ["args: [x, --dry-run]"]\nset_wo_revision = 1\n${writeOnly(['args[0]', 'made-up'])}`;
    write({ dropped: `values = ["a: 1"]\nset_wo_revision = 1\n${password}`, unsent: password, list, named: list });
    const first = await findings('write-only-dropped');
    expect(first).toMatchObject({ unsent: { severity: 'warning' }, list: { severity: 'error' } });
    const predicted = await workspace.tfhelm(['values', 'plan.json', 'helm_release.list', '--source', '.']);
    expect(predicted.stdout).toMatch(/^args:\n *- \(sensitive value\)\n$/m);
    await workspace.apply();
    expect(await valuesOf('unsent', 'list')).toEqual({ unsent: {}, list: { args: ['made-up'] } });

    write({ dropped: `values = ["a: 2"]\nset_wo_revision = 1\n${password}` });
    const { dropped } = await findings('write-only-dropped');
    write({
      dropped: `values = ["a: 2"]\n${dropped.snippet}\n${password}`,
      unsent: `${password}\n${first.unsent.snippet}`,
      list: `set_wo_revision = 2\n${writeOnly(['args[0]', 'made-up'], ['args[1]', '--dry-run'])}`,
      named: 'values = ["{args: [--dry-run], existingSecret: token}"]',
    });
    expect(await findings('write-only-dropped')).toEqual({});
    await workspace.apply();
    expect(await valuesOf('dropped', 'unsent', 'list', 'named')).toEqual({
      dropped: { a: 2, password: 'made-up' },
      unsent: { password: 'made-up' },
      list: { args: ['made-up', '--dry-run'] },
      named: { args: ['--dry-run'], existingSecret: 'token' },
    });
  }));

test('removed-value-kept, values-drift and perpetual-diff', () =>
  inWorkspace(async ({ workspace, repository, write, findings, valuesOf }) => {
    const rules = ['removed-value-kept', 'values-drift', 'perpetual-diff'];
    const both = 'values = ["{a: 1, b: 1}"]';
    const reused = 'reuse_values = true';
    write({ emptied: both, overridden: `${both}\n${reused}`, unreused: `${both}\n${reused}`, drifted: both });
    await workspace.apply();
    const chart = ['app', '--repo', repository.url, '--namespace', workspace.namespace];
    await workspace.helm('upgrade', 'drifted', ...chart, '--reuse-values', '--set', 'a=9');
    await workspace.helm('install', 'imported', ...chart, '--set', 'a=1,b=1');
    workspace.write({ 'more.tf': `import {\n to = helm_release.imported\n id = "${workspace.namespace}/imported"\n}` });

    const generated = (hash, time, id) =>
      `set_sensitive = [{ name = "hash", value = ${hash} }]\nvalues = [yamlencode({ time = ${time}, id = ${id} })]`;
    write({
      emptied: '',
      overridden: `values = ["a: 1"]\n${reused}`,
      unreused: `values = ["{a: 1, b: null}"]\n${reused}`,
      drifted: 'values = ["{a: 1, b: 2}"]',
      imported: 'values = ["a: 1"]',
      generated: generated('bcrypt("made-up")', 'timestamp()', 'uuid()'),
    });
    expect(Object.keys(await findings(...rules))).toHaveLength(6);

    workspace.write({
      'kept.tf':
        'resource "random_password" "p" { length = 20 }\nresource "time_static" "t" {}\nresource "random_uuid" "u" {}',
    });
    await workspace.init();
    write({
      emptied: 'reset_values = true',
      overridden: `values = ["{a: 1, b: 0}"]\n${reused}`,
      unreused: 'values = ["a: 1"]',
      drifted: 'values = ["{a: 9, b: 2}"]',
      imported: `values = [${JSON.stringify(await workspace.helm('get', 'values', 'imported', '-n', workspace.namespace, '-o', 'yaml'))}]`,
      generated: generated('random_password.p.bcrypt_hash', 'time_static.t.rfc3339', 'random_uuid.u.result'),
    });
    expect(await findings(...rules)).toEqual({});
    await workspace.apply();
    expect(await valuesOf('emptied', 'overridden', 'unreused', 'drifted', 'imported', 'generated')).toEqual({
      emptied: {},
      overridden: { a: 1, b: 0 },
      unreused: { a: 1 },
      drifted: { a: 9, b: 2 },
      imported: { a: 1, b: 1 },
      generated: { hash: expect.stringMatching(/^\$2a/), time: expect.any(String), id: expect.any(String) },
    });
    expect((await workspace.plan()).log).toContain('No changes');
  }));

test('values-drift after a failed upgrade on provider 2', () => {
  const needsSecret =
    '{{ if and .Values.tls (not (lookup "v1" "Secret" .Release.Namespace "tls")) }}{{ fail "no" }}{{ end }}';
  const chart = { templates: { 'a.yaml': `# {{ toJson .Values }}${needsSecret}` } };
  return withAdviceWorkspace({ provider: '2.17.0' }, [chart], async ({ workspace, write, findings, valuesOf }) => {
    const inputs = (tls, b) => `values = ["b: ${b}"]\nset {\n name  = "tls"\n value = ${tls}\n}`;
    write({ applied: inputs(false, 1), copied: inputs(false, 1) });
    await workspace.apply();
    write({ applied: inputs(true, 1), copied: inputs(true, 1) });
    await expect(workspace.apply()).rejects.toThrow();
    await workspace.kubectl('create', 'secret', 'generic', 'tls', '-n', workspace.namespace);

    write({ applied: inputs(true, 2), copied: inputs(true, 2) });
    const advice = { fix: expect.stringContaining('if the configuration is right, apply it') };
    expect(await findings('values-drift')).toMatchObject({ applied: advice, copied: advice });

    write({ copied: inputs(false, 2) });
    expect(Object.keys(await findings('values-drift'))).toEqual(['applied']);
    await workspace.apply();
    expect(await valuesOf('applied', 'copied')).toEqual({ applied: { tls: true, b: 2 }, copied: { tls: false, b: 2 } });
    write({ applied: inputs(true, 3), copied: inputs(false, 3) });
    expect(await findings('values-drift')).toEqual({});
  });
});

test('values-drift and removed-value-kept in a document that is unknown until the apply', () =>
  inWorkspace(async ({ workspace, repository, write, findings, valuesOf }) => {
    const rules = ['removed-value-kept', 'values-drift'];
    const reused = 'reuse_values = true';
    write({ drifted: 'values = ["a: 1"]', reused: `values = ["a: 1"]\n${reused}` });
    await workspace.apply();
    const chart = ['app', '--repo', repository.url, '--namespace', workspace.namespace];
    await workspace.helm('upgrade', 'drifted', ...chart, '--reuse-values', '--set', 'extra=9');

    workspace.write({ 'id.tf': 'resource "terraform_data" "new" {}' });
    const unknown = more => `values = [yamlencode({ id = terraform_data.new.id, ${more} })]`;
    write({ drifted: unknown('a = 1'), reused: `${unknown('')}\n${reused}` });
    expect(await findings(...rules)).toMatchObject({
      drifted: { message: expect.stringMatching(/outside Terraform at extra$/) },
      reused: { message: expect.stringContaining('values at a,') },
    });

    write({ drifted: unknown('a = 1, extra = 9'), reused: `${unknown('a = 0')}\n${reused}` });
    expect(await findings(...rules)).toEqual({});
    await workspace.apply();
    const id = expect.any(String);
    expect(await valuesOf('drifted', 'reused')).toEqual({ drifted: { a: 1, extra: 9, id }, reused: { a: 0, id } });
  }));

test.each(['2.17.0', '3.1.2'])('what provider %s makes of an unknown document is what the source tells', provider =>
  inWorkspace(
    async ({ workspace, write, valuesOf }) => {
      workspace.write({
        'id.tf': 'resource "terraform_data" "new" {}\nresource "random_password" "new" { length = 20 }',
        'values.yaml': 'role: "arn:${id}"\nenabled: on\nports:\n%{ for port in ports ~}\n- ${port}\n%{ endfor ~}\n',
      });
      await workspace.init();
      const documents = [
        '"image: {tag: v1, name: app}"',
        'templatefile("values.yaml", { id = terraform_data.new.id, ports = [80, 443] })',
        'yamlencode({ image = { tag = "on" }, login = random_password.new.result })',
      ];
      write({ app: `values = [${documents}]` });
      await workspace.plan();
      const { stdout } = await workspace.tfhelm(['values', 'plan.json', 'app', '--source', '.', '--format', 'json']);
      await workspace.apply();
      const unknown = { role: '(known after apply)', login: '(known after apply)' };
      expect(JSON.parse(stdout)).toEqual({ ...(await valuesOf('app')).app, ...unknown });
    },
    { provider },
  ),
);

test('empty-upgrade', () =>
  inWorkspace(async ({ workspace, repository, write, findings, valuesOf }) => {
    const registry = await serveRegistry(repository.archive('app-1.0.0.tgz'), workspace);
    try {
      const git = (...args) =>
        execFileSync('git', ['-c', 'core.autocrlf=true', '-c', 'core.safecrlf=false', ...args], { cwd: workspace.dir });
      const checkOutOnWindows = () => {
        workspace.write({ 'ends.yaml': '' });
        git('checkout', '--', 'ends.yaml');
      };
      workspace.write({ 'ends.yaml': 'a: 1\n' });
      git('init', '--quiet');
      git('add', 'ends.yaml');
      const login = password => `values = ["a: 1"]\nrepository_username = "ci"\nrepository_password = "${password}"`;
      const oci = `repository = "${registry.url}"`;
      write({
        ends: 'values = [file("ends.yaml")]',
        comment: 'values = ["a: 1"]',
        spelled: 'values = ["a: 1"]',
        version: 'values = ["a: 1"]',
        http: login('first'),
        oci: `${oci}\n${login('first')}`,
      });
      await workspace.apply();

      checkOutOnWindows();
      write({
        comment: 'values = ["a: 1 # one"]',
        spelled: set('a', '1'),
        version: 'values = ["a: 1"]\nversion = "v1.0.0"',
        http: login('second'),
        oci: `${oci}\n${login('second')}`,
      });
      const found = await findings('empty-upgrade');
      expect(new Set(Object.values(found).map(({ fix }) => fix)).size).toBe(6);

      workspace.write({ '.gitattributes': /"(.*?)"/.exec(found.ends.fix)[1] });
      checkOutOnWindows();
      const follow = async (comment, password) => {
        await workspace.helm(
          'repo',
          'add',
          'own',
          repository.url,
          '--force-update',
          '--username',
          'ci',
          '--password',
          password,
        );
        workspace.write({
          'provider.tf': `provider "helm" {\n registries = [{ url = "${registry.url}", username = "ci", password = "${password}" }]\n}`,
        });
        write({
          comment: `values = [yamlencode(yamldecode("a: 1 # ${comment}"))]`,
          spelled: set('a', '2'),
          version: 'values = ["a: 1"]',
          http: 'values = ["a: 1"]\nrepository = "own"',
          oci: `values = ["a: 1"]\n${oci}`,
        });
      };
      // Following the advice is itself an edit, which upgrades some of the releases one last time.
      await follow('one', 'second');
      await workspace.apply();
      await follow('two', 'third');
      expect((await workspace.plan()).log).toContain('No changes');
      const values = await valuesOf(...Object.keys(found));
      expect(values).toEqual({
        ...Object.fromEntries(Object.keys(found).map(name => [name, { a: 1 }])),
        spelled: { a: 2 },
      });
    } finally {
      registry.close();
    }
  }));

test('empty-upgrade, in the first plan on provider 3', () =>
  inWorkspace(
    async ({ workspace, write, findings, valuesOf }) => {
      write({ moved: 'values = ["a: 1"]' });
      await workspace.apply();
      workspace.useProvider('3.1.2');
      await workspace.init();
      expect((await findings('empty-upgrade')).moved.message).toContain('provider 2 to 3');
      await workspace.apply();
      expect((await workspace.plan()).log).toContain('No changes');
      expect(await valuesOf('moved')).toEqual({ moved: { a: 1 } });
    },
    { provider: '2.17.0' },
  ));
