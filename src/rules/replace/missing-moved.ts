import page from '../../../docs/rules/missing-moved.md';
import type { Gate } from '../../disclosure/gate';
import { shellWord } from '../../disclosure/objects/commands';
import { say } from '../../disclosure/shown';
import type { Rule, RuleResult } from '../rule';
import { missingMovesOf, type MissingMove } from './address-changes';

export const missingMoved: Rule = {
  meta: {
    id: 'missing-moved',
    summary: 'One address deletes the release that another creates',
    severities: ['error', 'warning'],
    needs: ['plan'],
    page,
  },
  *check(analysis) {
    const { gate } = analysis;
    for (const move of missingMovesOf(analysis)) {
      const { from, to, clustersMayDiffer } = move;
      yield {
        severity: clustersMayDiffer ? 'warning' : 'error',
        address: to.address,
        message: say`${gate.address(to.address)} installs the same release that ${gate.address(from.address)} uninstalls`,
        ...(!clustersMayDiffer && {
          outcome: {
            kind: 'fails',
            summary: say`${gate.address(from.address)} has the same name, and is uninstalled in no fixed order`,
          },
        }),
        confidence: clustersMayDiffer ? 'likely' : 'certain',
        details: [
          say`the two run in no fixed order: the install fails on the name in use, or the uninstall removes it afterwards`,
          ...(clustersMayDiffer
            ? [say`there are several Helm provider configurations, so this is harmless if the clusters differ`]
            : []),
        ],
        ...adviceForMove(move, gate),
      };
    }
  },
};

function adviceForMove(move: MissingMove, gate: Gate): Pick<RuleResult, 'fix' | 'snippet'> {
  const [from, to] = [gate.address(move.from.address), gate.address(move.to.address)];
  if (move.fitsMovedBlock) {
    return { fix: say`add this block to the root module`, snippet: say`moved {\n  from = ${from}\n  to   = ${to}\n}` };
  }
  if (typeof move.to.resource.key === 'number') {
    return {
      fix: say`use for_each keyed by name in place of count, with a moved block from each old index to its key`,
    };
  }
  // Terraform refuses a `moved` block from an address that is still declared, and any move onto one that is in use.
  return move.to.resource.action === 'create'
    ? {
        fix: say`move it in the state, and plan again`,
        snippet: say`terraform state mv ${shellWord(from)} ${shellWord(to)}`,
      }
    : { fix: say`keep the release at ${from}, since ${to} holds another release` };
}
