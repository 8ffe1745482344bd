import { withoutKeys } from '../../terraform/plan/address';
import type { Resource } from '../../terraform/plan/plan';
import type { Analysis } from '../../analysis/analysis';
import type { Gate } from '../../disclosure/gate';
import { shellWord } from '../../disclosure/objects/commands';
import { say, type Shown, quoteShown } from '../../disclosure/shown';
import { attributeAddress } from '../../analysis/replacement/trace';
import { replacementsOf } from '../../analysis/replacement/replacements';
import type { ReplacementVerdict } from '../../analysis/replacement/verdict';
import type { RuleResult, Rule } from '../rule';
import { missingMovesOf } from './address-changes';
import { replacementWords } from './wording';
import page from '../../../docs/rules/release-uninstalled.md';

const REASONS = new Map<string | undefined, Shown>([
  ['replace_because_tainted', say`it is tainted, as after a failed install`],
  ['replace_by_request', say`the plan was made with -replace`],
  ['replace_by_triggers', say`its replace_triggered_by fires`],
  ['delete_because_no_resource_config', say`its block is no longer in the configuration`],
  ['delete_because_no_module', say`its module, or that instance of it, is no longer in the configuration`],
  ['delete_because_count_index', say`its index is no longer within count`],
  ['delete_because_each_key', say`its key is no longer in for_each`],
  ['delete_because_wrong_repetition', say`its block has gained or lost count or for_each`],
  ['delete_because_no_move_target', say`it was moved to an address that is not in the configuration`],
  ['delete_because_enabled_false', say`its block is no longer enabled`],
]);

const LOSS_DETAIL = say`Helm deletes the release's objects, with any data in volumes that the chart owns`;

export const releaseUninstalled: Rule = {
  meta: {
    id: 'release-uninstalled',
    summary: 'A release is deleted, or replaced for a real reason',
    severities: ['warning'],
    needs: ['plan'],
    page,
  },
  *check(analysis) {
    const { releases, evaluator, gate } = analysis;
    const moves = missingMovesOf(analysis).filter(move => move.fitsMovedBlock && !move.clustersMayDiffer);
    const movedReleases = new Set(moves.map(({ from }) => from));
    for (const release of releases) {
      const { resource } = release;
      if (!resource.actions.includes('delete') || resource.deferred || movedReleases.has(release)) continue;
      const address = gate.address(resource.address);
      const verdict = replacementsOf(evaluator).get(resource);
      if (verdict && verdict.kind !== 'real') continue;
      const reason = resource.deposed
        ? say`it is a deposed object, left by a replacement that failed`
        : (REASONS.get(resource.reason) ?? (verdict && describeForcingChange(resource, verdict, gate)));
      yield {
        severity: 'warning',
        address: resource.address,
        message: say`${address} will be ${verdict ? replacementWords(resource) : say`uninstalled`}`,
        outcome: {
          kind: 'deletes',
          summary: verdict ? say`the whole release, and installs it again` : say`the whole release`,
        },
        confidence: verdict?.likely ? 'likely' : 'certain',
        details: [...(reason ? [reason] : []), LOSS_DETAIL],
        ...(!resource.deposed && adviceToKeep(resource, analysis)),
        ...(verdict?.path && { argument: verdict.path }),
      };
    }
  },
};

function adviceToKeep(
  { address, action, reason }: Resource,
  { gate, plan }: Analysis,
): Pick<RuleResult, 'fix' | 'snippet'> {
  const argument = shellWord(gate.address(address));
  if (reason === 'replace_because_tainted') {
    return { fix: say`if the release works, untaint it and plan again`, snippet: say`terraform untaint ${argument}` };
  }
  if (action !== 'delete') return {};
  // A `removed` block takes no instance key, and its resource must be gone from the configuration.
  const block = withoutKeys(address);
  const isBlockGone =
    reason === 'delete_because_no_resource_config' || (reason === 'delete_because_no_module' && block === address);
  // A `removed` block with `destroy = false` needs Terraform 1.7 or OpenTofu 1.10.
  const supportsRemovedBlocks = (plan.minorVersion ?? 0) >= (plan.byTerraform ? 7 : 10);
  return isBlockGone && supportsRemovedBlocks
    ? {
        fix: say`to leave it running, add this block to the root module`,
        snippet: say`removed {\n  from = ${gate.address(block)}\n\n  lifecycle {\n    destroy = false\n  }\n}`,
      }
    : {
        fix: say`to leave it running, take it out of the state and plan again`,
        snippet: say`terraform state rm ${argument}`,
      };
}

function describeForcingChange(
  release: Resource,
  { path, candidate }: Extract<ReplacementVerdict, { kind: 'real' }>,
  gate: Gate,
): Shown | undefined {
  if (!path) return undefined;
  const argument = gate.path(path);
  if (candidate) {
    return say`${argument} comes from ${gate.address(attributeAddress(candidate.resource, candidate.path))}, which changes`;
  }
  const [before, after] = [gate.attribute(release, 'before', path), gate.attribute(release, 'after', path)];
  return before === undefined || after === undefined
    ? say`${argument} changes`
    : say`${argument} changes from ${quoteShown(before)} to ${quoteShown(after)}`;
}
