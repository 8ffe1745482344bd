import { analyze, listRules } from '../../../src';
import { folderWith } from '../../support/cli';
import { configured, planOf, releaseChange, resourceChange } from '../../support/plans';
import { offVoice } from '../../support/rules';

/** What a rule says of an update to `values = ["a: 1", UNKNOWN]`. `expression` is UNKNOWN in the source, if any. */
export async function withUnknownDocument(rule, change, expression) {
  const after = { values: ['a: 1', null], ...change.after };
  const plan = planOf(
    [
      releaseChange({ ...change, after, unknown: { values: [false, true] } }),
      resourceChange('terraform_data.new', ['create'], { after: {}, after_unknown: { id: true } }),
    ],
    {
      module: {
        resources: [
          configured('helm_release.app', { values: ['terraform_data.new.id', 'terraform_data.new'] }),
          configured('terraform_data.new'),
        ],
      },
    },
  );
  const text = `resource "terraform_data" "new" {}\nresource "helm_release" "app" {\n  values = ["a: 1", ${expression}]\n}\n`;
  const report = await analyze(JSON.stringify(plan), {
    source: expression && folderWith({ 'main.tf': text }),
    skipRules: listRules()
      .map(({ id }) => id)
      .filter(id => id !== rule),
  });
  expect(offVoice(report)).toEqual([]);
  return { findings: report.findings, notChecked: report.notChecked };
}
