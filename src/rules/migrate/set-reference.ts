// Rewrites expressions that read a release's `set` lists. Provider 2 sorted them, and gave `[]` for one that is unused.
// Provider 3 keeps the written order, and gives null.
import { say } from '../../disclosure/shown';
import { rearrange } from '../../hcl/edit/edit';
import type { Rule } from '../rule';
import { migrationMeta, preservingRewrite, question } from './results';
import { accessesIn } from './source/accesses';
import { usedModules } from './source/modules';
import { releasesIn } from './source/releases-in';
import { sitesIn } from './source/sites';
import { isProvider2Release } from './stable-reference';

const SET_ARGUMENTS = ['set', 'set_sensitive', 'set_list'];

export const setReference: Rule = {
  meta: migrationMeta('set-reference', "Reads a release's set, set_sensitive or set_list"),
  *check(analysis) {
    for (const module of usedModules(analysis.evaluator)) {
      for (const { site, name, base, range, splat } of sitesIn(module).flatMap(accessesIn)) {
        if (!SET_ARGUMENTS.includes(name) || site.lifecycle) continue;
        const { releases, isCertain } = releasesIn(base, site, module);
        if (!releases.some(release => isProvider2Release(analysis, release))) continue;
        if (splat || !isCertain) {
          const message = say`On provider 3, a release's entries are read in written order, and as null where there are none.`;
          const fix = say`Accept that, or wrap each release's entries in toset(coalesce(..., [])).`;
          yield question(module.instance, range, message, fix);
          continue;
        }
        const bodies = releases.map(release => analysis.evaluator.scopedBlock(release)?.body);
        const hasEntries = bodies.every(body =>
          body?.blocks.some(({ type, labels }) => [type, ...labels].includes(name)),
        );
        const list = hasEntries ? [range] : ['coalesce(', range, ', [])'];
        if (hasEntries && name === 'set_list') continue;
        const edit = rearrange(range, name === 'set_list' ? list : ['toset(', ...list, ')']);
        yield preservingRewrite(module.instance, [edit], bodies[0]?.range);
      }
    }
  },
};
