import { isPastLimit, mergedValues } from '../../helm/values/merge';
import { isApplied } from '../../helm/release';
import { say } from '../../disclosure/shown';
import { refusalText } from '../../disclosure/values/labels';
import type { Rule } from '../rule';
import { sourceRefusals } from './unknown-inputs';
import page from '../../../docs/rules/values-syntax.md';

export const valuesSyntax: Rule = {
  meta: {
    id: 'values-syntax',
    summary: 'Values YAML that Helm will refuse',
    severities: ['error', 'warning'],
    needs: [],
    page,
  },
  *check(analysis) {
    const { releases, gate } = analysis;
    for (const { address, resource, after } of releases.filter(isApplied)) {
      if (!after) continue;
      const { refusals, opaque } = mergedValues(after);
      for (const refusal of [...refusals, ...opaque.flatMap(input => sourceRefusals(analysis, resource, input))]) {
        const [release, fault] = [gate.address(address), refusalText(refusal, gate)];
        const place = { address, argument: refusal.input.path };
        if (isPastLimit(refusal)) {
          yield {
            ...place,
            severity: 'warning',
            message: say`${release} has an input past tfhelm's limits, ${fault}`,
            details: [say`Helm may accept it, but the release's values were not checked`],
            fix: say`simplify the input`,
          };
        } else if (refusal.input.argument === 'values') {
          yield {
            ...place,
            severity: 'error',
            confidence: refusal.input.unknown ? 'likely' : 'certain',
            message: say`${release} will fail to apply: Helm refuses ${fault}`,
            outcome: { kind: 'fails', summary: say`Helm refuses ${fault}` },
            details: [say`the position counts in the text that Terraform passes on, after any template is filled in`],
            fix: say`correct the YAML, or build it with yamlencode(), which quotes and indents for you`,
          };
        }
      }
    }
  },
};
