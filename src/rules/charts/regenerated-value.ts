import { pathsAt } from '../../analysis/summary/fields';
import { workloadOf } from '../../analysis/summary/workloads';
import { groupBy } from '../../base/collections';
import { startsWith } from '../../base/json';
import { isSecret, type Field } from '../../kube/objects';
import { renderView } from '../../disclosure/objects/view';
import { listShown, say } from '../../disclosure/shown';
import type { Rule } from '../rule';
import { objectLabel } from '../objects/wording';
import page from '../../../docs/rules/regenerated-value.md';

export const regeneratedValue: Rule = {
  meta: {
    id: 'regenerated-value',
    summary: 'A rendered field really changes on every upgrade',
    severities: ['warning'],
    needs: ['plan', 'charts'],
    page,
  },
  *check(analysis) {
    for (const [release, { regenerated, publicRender }] of analysis.charts ?? []) {
      const view = renderView(analysis, release, publicRender);
      const address = analysis.gate.address(release.address);
      for (const [object, fields] of groupBy(regenerated, field => field.object)) {
        const isRenamed = fields.some(({ path }) => path.length === 0);
        // A Job cannot be changed, so a new name is how a chart runs one again.
        if (isRenamed && object.kind === 'Job') continue;
        const source = object.template === undefined ? say`the chart` : analysis.gate.file(object.template);
        yield {
          severity: 'warning',
          address: release.address,
          message: isRenamed
            ? say`${address} gives a ${view.name(object.kind)} a new name on every upgrade`
            : say`${address} changes ${listShown(fields.map(({ path }) => view.path(path)))} of ${objectLabel({ view }, object)} on every upgrade`,
          details: [
            say`${source} generates it randomly, or from the time or the revision, and no lookup keeps the old one`,
            ...(isSecret(object)
              ? [say`whatever has stored the old value, such as a database, will no longer match`]
              : []),
            ...(fields.some(restartsPods) ? [say`it is in a pod template, so every upgrade restarts the pods`] : []),
          ],
          fix: isSecret(object)
            ? say`give the chart the value that is live now, best through a Secret that it names; or have the chart keep it with lookup`
            : say`set the value yourself or switch it off; or have the chart keep it with lookup`,
        };
      }
    }
  },
};

function restartsPods({ object, path }: Field): boolean {
  const { templates = [], when } = workloadOf(object) ?? {};
  if (when && when(object.body) !== 'now') return false;
  return templates.flatMap(pattern => pathsAt(object.body, pattern)).some(template => startsWith(path, template));
}
