import { say } from '../../disclosure/shown';
import type { Rule } from '../rule';
import { migrationMeta, question } from './results';
import { chartBlocks } from './source/modules';

export const removedArgument: Rule = {
  meta: migrationMeta('removed-argument', 'Provider 2 took an argument and ignored it, and provider 3 refuses it'),
  *check({ evaluator }) {
    for (const { module, written } of chartBlocks(evaluator)) {
      for (const { range, type, labels } of written.flatMap(({ blocks }) => blocks)) {
        if ((type === 'dynamic' ? labels[0] : type) !== 'set_string') continue;
        const message = say`Provider 3 has no set_string, and provider 2 ignored it.`;
        const fix = say`Delete it to keep the manifest as it is, or move it into set with type = "string" to make it count.`;
        yield question(module.instance, range, message, fix);
      }
      for (const { name, range } of written.flatMap(({ writtenAttributes }) => writtenAttributes)) {
        if (name !== 'id') continue;
        const fix = say`Delete it, or set name if that was meant.`;
        yield question(module.instance, range, say`In provider 3, id cannot be set.`, fix);
      }
    }
  },
};
