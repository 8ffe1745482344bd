import { fix } from '../../../src/index';
import { folderWith } from '../../support/cli';
import { configured, planOf, resourceChange } from '../../support/plans';
import { argocd, replaced } from '../../support/scenario';

const NAME = 'helm_release.argocd.metadata.name';
const OUTPUT = 'terraform_data.settings.output.name';

/** `terraform_data.settings` passes the release's name on, beside a size that was 1. */
function fixWith({ size, sensitive = false }) {
  const old = { name: 'argocd', size: 1 };
  const settings = resourceChange('terraform_data.settings', ['update'], {
    before: { input: old, output: old },
    after: { input: { size } },
    after_unknown: { input: { name: true }, output: true },
    after_sensitive: { input: { size: sensitive } },
  });
  const plan = planOf([argocd(), settings, replaced('terraform_data.reader', 'triggers_replace', 'argocd')], {
    module: {
      resources: [
        configured('helm_release.argocd'),
        configured('terraform_data.settings', { input: [NAME] }),
        configured('terraform_data.reader', { triggers_replace: [OUTPUT] }),
      ],
    },
  });
  const source = folderWith({
    'main.tf': `resource "helm_release" "argocd" {}
resource "terraform_data" "settings" {
  input = { name = ${NAME}, size = ${size} }
}
resource "terraform_data" "reader" {
  triggers_replace = ${OUTPUT}
}
`,
  });
  return fix(JSON.stringify(plan), { source });
}

const addedLines = ({ patch }) => patch.match(/(?<=^\+ {2}).*/gm);

test('the output of a terraform_data that changes only for the metadata is left alone', async () => {
  expect(addedLines(await fixWith({ size: 1 }))).toEqual(['input = { name = helm_release.argocd.name, size = 1 }']);
});

test('behind one that changes anyway, the input is read', async () => {
  expect(addedLines(await fixWith({ size: 2 }))).toContain('triggers_replace = terraform_data.settings.input.name');
});

test('a sensitive input is left for a person', async () => {
  const result = await fixWith({ size: 2, sensitive: true });
  expect(addedLines(result)).toHaveLength(1);
  expect(result.notes.at(-1)).toMatch(/^main.tf:6: .* read terraform_data.settings.input.name and not its output$/);
});
