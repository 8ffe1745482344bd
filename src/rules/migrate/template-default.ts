import { addMember } from '../../hcl/edit/add-member';
import type { Rule } from '../rule';
import { migrationMeta, preservingRewrite } from './results';
import { chartBlocks, isForProvider2 } from './source/modules';

/** This argument's default went from true to false. So did that of `wait`, which has no effect on `helm_template`. */
const NOTES_ARGUMENT = 'render_subchart_notes';

export const templateDefault: Rule = {
  meta: migrationMeta('template-default', "By default, provider 3 leaves subcharts out of a template's notes"),
  *check(analysis) {
    for (const { module, merged, isRelease } of chartBlocks(analysis.evaluator)) {
      if (isRelease || merged.attributes.has(NOTES_ARGUMENT) || !isForProvider2(analysis, merged)) continue;
      yield preservingRewrite(module.instance, [addMember(merged.ranges.body, { name: NOTES_ARGUMENT, value: true })]);
    }
  },
};
