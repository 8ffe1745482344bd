import { basename } from 'node:path';
import { addMember, addTopLevelBlock, type NewMember } from '../../hcl/edit/add-member';
import { type Edit, rearrange } from '../../hcl/edit/edit';
import type { WrittenBlock } from '../../hcl/syntax';
import {
  helmConstraints,
  helmProviderBlocks,
  helmRequirements,
  majorRequiredBy,
  requirementBlocks,
} from '../../helm/requirements';
import { isOverrideFile } from '../../terraform/config/files';
import type { Rule } from '../rule';
import { migrationMeta, preservingRewrite, requiredRewrite } from './results';
import { chartBlocks, isForProvider2, usedModules } from './source/modules';

/** The version that replaces an exact pin of provider 2. The rewrites are tested against it. */
const PINNED_VERSION = '3.1.2';
const VERSION_MEMBER: NewMember = { name: 'version', value: '>= 3.0' };
const HELM_MEMBER: NewMember = { name: 'helm', value: [{ name: 'source', value: 'hashicorp/helm' }, VERSION_MEMBER] };
const REQUIRED_PROVIDERS_BLOCK: NewMember = { name: 'required_providers', value: [HELM_MEMBER], isBlock: true };

export const providerConstraint: Rule = {
  meta: migrationMeta('provider-constraint', 'A module that is written for provider 3 has to ask for it'),
  *check(analysis) {
    for (const module of usedModules(analysis.evaluator)) {
      const { instance, written } = module;
      const moduleChartBlocks = chartBlocks(analysis.evaluator).filter(chart => chart.module === module);
      const helmBlocks = [...moduleChartBlocks.map(({ merged }) => merged), ...helmProviderBlocks(written)];
      const usesProvider2 =
        helmBlocks.length > 0 ? helmBlocks.some(block => isForProvider2(analysis, block)) : isForProvider2(analysis);

      const constraints = helmConstraints(written);
      for (const { text, expression } of constraints) {
        const { range } = expression;
        const major = majorRequiredBy(text);
        if (!range || major === 3 || (major === undefined && !usesProvider2)) continue;
        const edit = rearrange(range, [JSON.stringify(provider3Constraint(text))]);
        yield (major === 2 ? requiredRewrite : preservingRewrite)(instance, [edit]);
      }
      // Without a constraint, the lock file would keep provider 2, and a second run would rewrite the module again.
      const addition = usesProvider2 && constraints.length === 0 ? addConstraint(written, helmBlocks) : undefined;
      if (addition) yield preservingRewrite(instance, [addition]);
    }
  },
};

/** A constraint on provider 3 as narrow as the old one. Each allows `PINNED_VERSION`, so modules never conflict. */
function provider3Constraint(constraint: string): string {
  const parts = constraint.split(',').map(part => part.trim());
  const pin = parts.find(part => /^=?\s*v?\d/.test(part));
  if (pin !== undefined) return pin.replace(/v?\d.*/, PINNED_VERSION);
  const tildeConstraint = parts.find(part => part.startsWith('~>'));
  if (tildeConstraint !== undefined) return tildeConstraint.split('.').length > 2 ? `~> ${PINNED_VERSION}` : '~> 3.0';
  return parts.some(part => part.startsWith('<')) ? '>= 3.0, < 4.0' : '>= 3.0';
}

function addConstraint(written: readonly WrittenBlock[], helmBlocks: readonly WrittenBlock[]): Edit | undefined {
  if (helmBlocks.length === 0) return undefined;
  const requirement = helmRequirements(written).at(-1)?.value;
  if (requirement?.kind === 'object' && requirement.range) {
    return addMember(requirement.range, VERSION_MEMBER, requirement.entries.at(-1)?.range);
  }
  // Override files are often kept out of version control, and only OpenTofu reads `.tofu` files.
  const bestToEdit = (blocks: readonly WrittenBlock[]): WrittenBlock | undefined => {
    const nonOverrides = blocks.filter(({ range }) => !isOverrideFile(basename(range.file.path)));
    return nonOverrides.find(({ range }) => !/\.tofu(?:\.json)?$/.test(range.file.path)) ?? nonOverrides[0];
  };
  const requirements = bestToEdit(requirementBlocks(written));
  if (requirements) return addMember(requirements.ranges.body, HELM_MEMBER);
  const terraformBlock = bestToEdit(written.filter(({ type }) => type === 'terraform'));
  if (terraformBlock) return addMember(terraformBlock.ranges.body, REQUIRED_PROVIDERS_BLOCK);
  const file = bestToEdit(helmBlocks)?.range.file;
  return file && addTopLevelBlock(file, { name: 'terraform', value: [REQUIRED_PROVIDERS_BLOCK], isBlock: true });
}
