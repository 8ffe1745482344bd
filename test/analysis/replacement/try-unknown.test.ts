import { analyze } from '../../../src/index';
import { reportWithSource, scenario } from '../../support/scenario';

const R = 'helm_release.argocd';

function reportFor(expression, local, version = '1.15.5') {
  const { plan, source } = scenario({ expression, old: 'argocd', more: `locals {\nit = ${local}\n}` });
  return analyze({ ...plan, terraform_version: version }, { source });
}

test.each([
  ['a field of a whole release', 'local.it.metadata.name', `try(${R}, null)`],
  ['an argument of a whole release', 'local.it.name', `try(${R}, null)`],
  ['an argument beside a field', 'local.it.b', `try({ a = ${R}.metadata.revision, b = ${R}.name }, {})`],
  ['a field beside one that changes', 'local.it.b', `try({ a = ${R}.metadata.revision, b = ${R}.metadata.name }, {})`],
  ['a field behind a splat, before 1.6', 'local.it[0]', `try(${R}[*].metadata.name, [])`, '1.3.9'],
  ['an argument behind a splat, before 1.6', 'local.it[0]', `try(${R}[*].name, [])`, '1.3.9'],
])('try() is named as the cause for %s', async (_, ...shape) => {
  const { findings, notChecked } = await reportFor(...shape);
  expect(findings).toMatchObject([
    {
      rule: 'needless-replace',
      confidence: 'certain',
      fix: expect.stringContaining('outside try()'),
      location: { line: 7 },
    },
  ]);
  expect(findings[0].suggestion).toBeUndefined();
  expect(notChecked).toEqual([]);
});

test.each([
  ['an argument alone', 'local.it', `try(${R}.name, null)`, '1.3.9'],
  ['an argument behind a splat, since 1.6', 'local.it[0]', `try(${R}[*].name, [])`],
  ['lookup()', 'local.it', `lookup(${R}, "name", "")`],
])('%s stays known, so the source is not what was planned', async (_, ...shape) => {
  expect((await reportFor(...shape)).notChecked).toMatchObject([{ subject: 'terraform_data.reader' }]);
});

test('an argument that try() joins with the revision is no finding', async () => {
  const expression = `try("\${${R}.name}-\${${R}.metadata.revision}", "")`;
  const { findings } = await reportWithSource({ expression, old: 'argocd-1' });
  expect(findings).toEqual([]);
});
