import type { Analysis } from '../../analysis/analysis';
import { DependencyGraph } from '../../analysis/upgrade/plan/dependency-graph';
import { isDestroyedLast, orderOf } from '../../analysis/upgrade/plan/order';
import { isSameCluster } from '../../analysis/upgrade/plan/same-cluster';
import { groupBy } from '../../base/collections';
import { childOf } from '../../base/json';
import { shellWord } from '../../disclosure/objects/commands';
import { quoteShown, say, type Shown } from '../../disclosure/shown';
import type { Release, ReleaseState } from '../../helm/release';
import { missingMovesOf } from '../replace/address-changes';
import type { Rule, RuleResult } from '../rule';
import { orderAdvice, releaseArgument, type ExplainedAdvice } from './advice';
import page from '../../../docs/rules/name-in-use.md';

/** The release that already has the name when Helm is asked to install. */
interface NameHolder extends ExplainedAdvice {
  /** The status of that release's latest revision. */
  readonly status: string | undefined;
  /** Whether Terraform uninstalls that release after the install. */
  readonly isUninstalledLater?: boolean;
  readonly isRace?: boolean;
}

const CREATE_BEFORE_DESTROY_REASON = say`create_before_destroy installs the new release while the old one is there`;

export const nameInUse: Rule = {
  meta: {
    id: 'name-in-use',
    summary: 'An install meets a release of its name',
    severities: ['error', 'warning'],
    needs: [],
    page,
  },
  *check(analysis) {
    if (analysis.plan.standIn) {
      yield* analysis.releases.flatMap(release => resultFromSource(analysis, release) ?? []);
      return;
    }
    const installs = analysis.releases.filter(
      ({ resource }) => resource.actions.includes('create') && !resource.deferred,
    );
    if (installs.length === 0) return;
    const byName = groupBy(
      analysis.releases.flatMap(release =>
        [...new Set([namespacedName(release.before), namespacedName(release.after)])].map(key => ({ key, release })),
      ),
      ({ key }) => key,
    );
    const graph = new DependencyGraph(analysis.plan, analysis.source);
    for (const release of installs) {
      const key = namespacedName(release.after);
      if (key === undefined) continue;
      const others = (byName.get(key) ?? []).map(entry => entry.release).filter(other => other !== release);
      const holder = holderOf(analysis, graph, release, others);
      const result = holder && resultOf(analysis, release, holder);
      if (result) yield result;
    }
  },
};

/** Without a plan, the only sign of a clash is `create_before_destroy` in the release's own block. */
function resultFromSource({ evaluator, gate }: Analysis, { resource, address }: Release): RuleResult | undefined {
  const lifecycle = evaluator.scopedBlock(resource)?.body.blocks.find(({ type }) => type === 'lifecycle');
  const setting = lifecycle?.attributes.get('create_before_destroy');
  if (setting?.kind !== 'literal' || setting.value !== true) return undefined;
  return {
    severity: 'warning',
    address,
    message: say`${gate.address(address)} will fail when it is replaced under the same name, since that is still in use`,
    details: [CREATE_BEFORE_DESTROY_REASON],
    fix: say`take create_before_destroy off it`,
    range: setting.range,
  };
}

function namespacedName(state: ReleaseState | undefined): string | undefined {
  return state?.name === undefined || state.namespace === undefined ? undefined : `${state.namespace}/${state.name}`;
}

function holderOf(
  analysis: Analysis,
  graph: DependencyGraph,
  release: Release,
  releasesOfSameName: readonly Release[],
): NameHolder | undefined {
  const { resource } = release;
  const key = namespacedName(release.after);
  if (namespacedName(release.before) === key) return ownOldReleaseAsHolder(analysis, release);
  const step = { resource, stage: 'objects' } as const;
  let mayBeFreed = false;
  for (const other of releasesOfSameName) {
    const inSameCluster = isSameCluster(analysis.evaluator, resource, other.resource);
    const address = analysis.gate.address(other.address);
    const status = other.before?.status ?? 'deployed';
    if (namespacedName(other.after) === key) {
      const order = orderOf(graph, { resource: other.resource, stage: 'objects' }, step);
      const isListedFirst = analysis.releases.indexOf(other) < analysis.releases.indexOf(release);
      const otherHasNameFirst =
        namespacedName(other.before) === key || order === 'before' || (order !== 'after' && isListedFirst);
      if (!inSameCluster || !otherHasNameFirst) continue;
      return {
        status,
        reason: say`${address} has the same name and namespace`,
        fix: say`give one of them another name or namespace`,
      };
    }
    if (inSameCluster === false) continue;
    if (!other.resource.actions.includes('delete')) {
      if (inSameCluster) {
        return {
          status,
          reason: say`${address} is only forgotten, so its release stays`,
          ...importAdvice(analysis, release),
        };
      }
      continue;
    }
    const order = orderOf(graph, { resource: other.resource, stage: 'uninstall' }, step);
    if (!inSameCluster || order === 'before' || missingMovesOf(analysis).some(({ from }) => from === other)) {
      // Another release of the plan may still take the name first.
      mayBeFreed = true;
      continue;
    }
    const advice = orderAdvice(analysis, [other.resource, resource], say`gives the name up`, order === 'after');
    return { status, isRace: order !== 'after', ...advice };
  }
  return mayBeFreed ? undefined : holderInCluster(analysis, release);
}

function ownOldReleaseAsHolder(analysis: Analysis, release: Release): NameHolder | undefined {
  const { resource, before } = release;
  if (resource.actions.includes('forget')) {
    return {
      status: before?.status,
      reason: say`Terraform forgets the old release instead of uninstalling it`,
      fix: say`let Terraform uninstall it by taking destroy = false out, or set upgrade_install = true to upgrade it`,
    };
  }
  if (!isDestroyedLast(resource)) return undefined;
  return {
    status: before?.status,
    isUninstalledLater: true,
    reason: CREATE_BEFORE_DESTROY_REASON,
    fix: say`take create_before_destroy off it, and off whatever depends on it, which passes it on; or give the new release another name`,
  };
}

function holderInCluster(analysis: Analysis, release: Release): NameHolder | undefined {
  const latest = analysis.forecasts?.find(({ upgrade }) => upgrade.release === release)?.history?.latest;
  if (!latest) return undefined;
  const { status, revision } = latest;
  const reason = say`the cluster has revision ${revision} of it, with the status ${analysis.gate.name(status)}, and the state does not`;
  if (status === 'deployed' || (revision > 1 && status !== 'uninstalled')) {
    return { status, reason, ...importAdvice(analysis, release) };
  }
  const [name, namespace] = nameAndNamespace(analysis, release);
  return {
    status,
    reason,
    fix: say`uninstall what is left of it, which deletes any objects that it made`,
    snippet: say`helm uninstall ${shellWord(say`--namespace=${namespace}`)} ${shellWord(name)}`,
  };
}

function importAdvice(analysis: Analysis, release: Release): Pick<RuleResult, 'fix' | 'snippet'> {
  const [name, namespace] = nameAndNamespace(analysis, release);
  if (release.before) return { fix: say`give it another name or namespace` };
  return {
    fix: say`import it, so that the plan shows what changes; or give this one another name`,
    snippet: say`import {\n  to = ${analysis.gate.address(release.address)}\n  id = ${quoteShown(say`${namespace}/${name}`)}\n}`,
  };
}

function nameAndNamespace(analysis: Analysis, { resource }: Release): [name: Shown, namespace: Shown] {
  return [
    releaseArgument(analysis, resource, 'after', 'name'),
    releaseArgument(analysis, resource, 'after', 'namespace'),
  ];
}

function resultOf(analysis: Analysis, release: Release, holder: NameHolder): RuleResult | undefined {
  const { status = 'deployed', reason, isUninstalledLater, isRace, fix, snippet } = holder;
  const isSet = (flag: string): boolean => childOf(release.resource.after, flag) === true;
  const upgradesExisting = isSet('upgrade_install') && (status === 'deployed' || status === 'failed');
  const replacesExisting =
    isSet('replace') && !isSet('upgrade_install') && (status === 'failed' || status === 'uninstalled');
  const address = analysis.gate.address(release.address);
  const [name] = nameAndNamespace(analysis, release);
  const common = { address: release.address, argument: ['name'], fix, snippet };
  if (isUninstalledLater && (upgradesExisting || replacesExisting)) {
    return {
      ...common,
      severity: 'error',
      message: say`${address} takes over the old release ${name}, and then uninstalls it`,
      details: [reason, say`the two share one name, so destroying the old one leaves none`],
      outcome: { kind: 'deletes', summary: say`the whole release` },
    };
  }
  if (replacesExisting) return undefined;
  if (upgradesExisting) {
    return {
      ...common,
      severity: 'warning',
      message: say`${address} is planned as new, but upgrade_install makes it upgrade the live release ${name}`,
      details: [
        reason,
        say`the plan does not show the live values, and those that the configuration lacks are dropped`,
      ],
    };
  }
  return {
    ...common,
    message: say`${address} installs ${name}, a name that is still in use`,
    details: [reason],
    ...(isRace
      ? { severity: 'warning', confidence: 'likely' }
      : { severity: 'error', outcome: { kind: 'fails', summary: say`the name ${name} is still in use` } }),
  };
}
