// Holds the evaluator against a real plan and apply, for each expression's value, its unknown parts and its secrets.
import { cpSync, readFileSync } from 'node:fs';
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
const MAX_IMPRECISE = 64;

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
