// Holds the evaluator against a real plan and apply, for each expression's value, its unknown parts and its secrets.
import { cpSync, readFileSync } from 'node:fs';
import { createEvaluator } from '../../../src/helm/evaluator';
import { openSource } from '../../../src/terraform/config/open';
import { attributeValue, nestedBlocks } from '../../../src/terraform/eval/blocks/argument';
import { plannedValue } from '../../../src/terraform/eval/resolve';
import { parsePlan } from '../../../src/terraform/plan/parse';
import { withWorkspace } from '../support/workspace.mjs';
import { compare } from './compare';

const FOLDER = 'test/live/expressions';
const EXPRESSIONS = readFileSync(`${FOLDER}/expressions.txt`, 'utf8').match(/^[^#\n].*/gm);

const KNOWN_DIFFERENCES = [
  // A value that is unknown while planning is not converted to a variable's type.
  'module.typed.late_text',
  'module.typed.merged',
  'module.typed.texts',
  'jsonencode(module.typed.texts)',
  // A decoded number has the precision of a double.
  'tostring(jsondecode("12345678901234567890"))',
  // The unknown members of a set keep their written order.
  'toset([var.password, "a"])',
];

/** So that the test cannot be passed by computing less. */
const MAX_IMPRECISE = 66;

test.each(['terraform', 'tofu'])('expressions evaluate as in %s', engine =>
  withWorkspace({ engine }, async workspace => {
    cpSync(FOLDER, workspace.dir, { recursive: true });
    const resources = EXPRESSIONS.map((text, n) => `resource "terraform_data" "e${n}" { input = [${text}] }\n`);
    workspace.write({ 'versions.tf': '', 'cases.tf': resources.join('') });
    await workspace.init();
    const plan = await workspace.plan();
    await plan.apply();
    const state = JSON.parse(await workspace.terraform('show', '-json'));

    const differencesOf = compare(workspace.dir, workspace.read('plan.json'), state);
    const results = EXPRESSIONS.map((expression, position) => ({ expression, ...differencesOf(position) }));
    const wrong = results.filter(({ wrong }) => wrong.length > 0);
    expect(wrong).toMatchObject(KNOWN_DIFFERENCES.map(expression => ({ expression })));
    expect(results.filter(({ imprecise }) => imprecise.length > 0).length).toBeLessThanOrEqual(MAX_IMPRECISE);
  }),
);

const COLLECTIONS = [
  'var.labels',
  'var.zones',
  'var.names',
  'var.ports',
  'var.users',
  'var.rules',
  'var.on ? { a = 1, b = "x" } : {}',
  'var.off ? [1] : []',
  'var.none[*]',
  '{ for app in local.apps : app.team => app.port... if app.enabled }',
  'setproduct(var.ports, ["a"])',
  'local.sites',
];

test('dynamic blocks give the blocks that terraform plans', () =>
  withWorkspace({ provider: '2.17.0' }, async workspace => {
    cpSync(FOLDER, workspace.dir, { recursive: true });
    const releases = COLLECTIONS.map(
      (collection, n) => `resource "helm_release" "r${n}" {
  name  = "r${n}"
  chart = "lab/app"
  dynamic "set" {
    for_each = ${collection}
    iterator = item
    content {
      name  = "k\${md5(jsonencode(item.key))}"
      value = jsonencode(item.value)
    }
  }
}
`,
    );
    workspace.write({ 'cases.tf': releases.join('') });
    await workspace.init();
    await workspace.plan();

    const plan = parsePlan(workspace.read('plan.json'));
    const evaluator = createEvaluator(plan, openSource(workspace.dir));
    for (const [n, collection] of COLLECTIONS.entries()) {
      const release = plan.byAddress.get(`helm_release.r${n}`);
      const blocks = nestedBlocks(evaluator.scopedBlock(release)).get('set');
      const computed = blocks.map(block => ['name', 'value'].map(name => plannedValue(attributeValue(block, name))));
      const planned = release.after.set.map(({ name, value }) => [name, value]);
      expect([collection, computed.sort()]).toEqual([collection, planned.sort()]);
    }
  }));
