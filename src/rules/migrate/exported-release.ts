import { say } from '../../disclosure/shown';
import { outputValue } from '../../terraform/eval/evaluate';
import type { Rule } from '../rule';
import { migrationMeta, question } from './results';
import { holdsRelease, METADATA_NO_LONGER_A_LIST } from './whole-release';

/** `migrate` runs this rule only on a module that nothing in the folder calls, whose outputs are read elsewhere. */
export const exportedRelease: Rule = {
  meta: migrationMeta('exported-release', 'An output gives a whole release to readers that are not in the source'),
  *check(analysis) {
    const { root } = analysis.evaluator.modules;
    for (const name of root.definition.names('output')) {
      if (!holdsRelease(analysis, outputValue(root, name))) continue;
      const message = say`This output gives a whole release, ${METADATA_NO_LONGER_A_LIST}, and what reads it is not in this folder.`;
      const fix = say`Export only the attributes that are needed, or have its readers drop the [0] after metadata.`;
      yield question(root, root.definition.source()?.output(name)?.range, message, fix);
    }
  },
};
