import { renderView } from '../../../src/disclosure/objects/view';
import { HIDDEN } from '../../../src/disclosure/shown';
import { leakPlan, markedValues, SECRET } from '../../support/leaks';
import { analysisOf } from '../../support/releases';

test.each([
  ['PersistentVolumeClaim', 'PersistentVolumeClaim'],
  ['CustomResourceDefinition', 'CustomResourceDefinition'],
  ['OpenSesame', HIDDEN],
  ['AdminPassword', HIDDEN],
  ['database', HIDDEN],
])('the name %s, which only a hidden value holds, is shown as %s', async (name, shown) => {
  const objects = [`{kind: ${name}, data: ${SECRET}}`];
  const analysis = await analysisOf(leakPlan(markedValues({ objects, word: 'AdminPassword' })));
  expect(renderView(analysis, analysis.releases[0], { objects: [], hasWord: () => false }).name(name)).toBe(shown);
});
