import type { Analysis } from '../../analysis/analysis';
import { resourcesMismatch, type ResourcesMismatch } from '../../analysis/stale/planned-resources';
import { staleReaders, type StaleReader } from '../../analysis/stale/readers';
import { uniqueBy } from '../../base/collections';
import { childOf, sameValue } from '../../base/json';
import type { ChartAnalysis } from '../../chart/chart-analysis';
import { say, word, type Shown } from '../../disclosure/shown';
import { isApplied, type Release } from '../../helm/release';
import { sendsWriteOnly } from '../../helm/values/write-only';
import { isHook, type KubeObject } from '../../kube/objects';
import { hasMark } from '../../terraform/plan/marks';
import { objectLabel } from '../objects/wording';
import type { Rule, RuleResult } from '../rule';
import { hasWriteOnlyEntries } from './write-only';
import page from '../../../docs/rules/stale-metadata.md';

const MISMATCH_TEXTS: Readonly<Record<ResourcesMismatch['cause'], (object: Shown) => Shown>> = {
  'left-out': object => say`the planned resources attribute lacks ${object}, since its namespace does not exist yet`,
  label: object =>
    say`the planned resources attribute lacks the label app.kubernetes.io/managed-by, which Helm adds to ${object}`,
  allocated: object =>
    say`the planned resources attribute holds a node port or selector of ${object} from a dry run, and the API server will pick another`,
  removed: object => say`the planned resources attribute keeps a field that this upgrade removes from ${object}`,
};

export const staleMetadata: Rule = {
  meta: {
    id: 'stale-metadata',
    summary: 'The plan holds a result that the apply will change',
    severities: ['error', 'warning'],
    needs: ['plan'],
    page,
  },
  *check(analysis) {
    for (const release of analysis.releases) {
      const { resource, provider } = release;
      const manifest = release.after?.manifest;
      const hasOldMetadata = upgradesWithKnownMetadata(release);
      if ((manifest === undefined && !hasOldMetadata) || resource.deferred || !isApplied(release)) continue;
      const wrongManifest = manifest === undefined ? undefined : wrongManifestResult(analysis, release);
      if (wrongManifest) yield wrongManifest;
      else if (hasOldMetadata && provider.failsOnInconsistentResult) yield inconsistentMetadata(analysis, release);
      else if (hasOldMetadata) {
        const readers = staleReaders(analysis.evaluator, release).sort(
          (left, right) => Number(right.certain) - Number(left.certain),
        );
        for (const reader of uniqueBy(readers, ({ address }) => address)) yield staleRead(analysis, release, reader);
      }
    }
  },
};

/** A pending or uninstalled release is not upgraded at all. The rule release-stuck reports that. */
function upgradesWithKnownMetadata({ resource, before, after }: Release): boolean {
  return (
    resource.action === 'update' &&
    !hasMark(resource.unknown, ['metadata']) &&
    after?.metadata !== undefined &&
    !/^(?:pending|uninstall)/.test(before?.status ?? '')
  );
}

function inconsistentMetadata({ gate }: Analysis, { address, before }: Release): RuleResult {
  return {
    severity: 'error',
    address,
    outcome: { kind: 'fails', summary: say`the plan keeps its old metadata` },
    message: say`${gate.address(address)} will fail with "inconsistent result": the plan keeps its old metadata`,
    details: [
      before?.status === 'deployed'
        ? say`the provider makes metadata unknown only when the configuration changes, and this upgrade comes from the chart or the cluster`
        : say`the provider makes metadata unknown only when the configuration changes, and this upgrade retries a failed one`,
      say`Helm does upgrade the release, but the apply stops before whatever depends on it`,
    ],
    fix: say`change any argument in the same plan, such as description`,
  };
}

function wrongManifestResult(analysis: Analysis, release: Release): RuleResult | undefined {
  const upgrade = analysis.upgrades?.get(release);
  const labelOf = (object: KubeObject): Shown => (upgrade ? objectLabel(upgrade, object) : say`an object`);
  const failure = (reason: Shown, confidence: RuleResult['confidence'] = 'certain'): RuleResult => ({
    severity: 'error',
    address: release.address,
    confidence,
    outcome: { kind: 'fails', summary: say`Helm's objects will differ from the planned manifest` },
    message: say`${analysis.gate.address(release.address)} will fail as inconsistent with its plan: Helm's objects will differ from those that the manifest experiment planned`,
    details: [reason],
    fix: say`turn off the provider's manifest experiment; "tfhelm diff --pull" shows the objects without it`,
  });
  const mismatch = resourcesMismatch(release);
  if (mismatch) return failure(MISMATCH_TEXTS[mismatch.cause](labelOf(mismatch.object)));
  const randomObject = randomObjectIn(analysis.charts?.get(release));
  if (randomObject) {
    return failure(say`a part of ${labelOf(randomObject)} is different each time that the chart is rendered`);
  }
  return sendsWriteOnly(release) && hasWriteOnlyEntries(analysis, release)
    ? failure(say`manifest is planned without the set_wo values`, 'likely')
    : undefined;
}

/** An object that differs from render to render. The revision and the date do not count: plan and apply share them. */
function randomObjectIn(chartAnalysis: ChartAnalysis | undefined): KubeObject | undefined {
  const { after, regenerated = [] } = chartAnalysis ?? {};
  if (!after || regenerated.length === 0) return undefined;
  const templatesUsingRevisionOrDate = after.templatesUsing('revision', 'date');
  return regenerated
    .map(({ object }) => object)
    .find(object => !isHook(object) && !templatesUsingRevisionOrDate.has(object.template ?? ''));
}

function staleRead({ gate }: Analysis, release: Release, reader: StaleReader): RuleResult {
  const { address, resource, argument, field, certain } = reader;
  const metadataLabel = say`${field ? say`metadata[0].${word(field)}` : say`metadata`} of ${gate.address(release.address)}`;
  // Terraform plans a changing resource again during the apply, and refuses to go on if a known value differs.
  const fails = certain && resource !== undefined && resource.action !== 'no-op';
  return {
    severity: fails ? 'error' : 'warning',
    address,
    argument,
    confidence: certain ? 'certain' : 'likely',
    message: fails
      ? say`${gate.address(address)} will fail with "inconsistent final plan": it is planned with the old ${metadataLabel}`
      : say`${gate.address(address)} keeps the old ${metadataLabel} until the next apply`,
    details: [say`the provider leaves metadata known in this upgrade, although the apply changes it`],
    ...adviceFor(release, field),
  };
}

function adviceFor({ resource }: Release, field: StaleReader['field']): Pick<RuleResult, 'fix' | 'snippet'> {
  if (field === 'version') return { fix: say`read the release's version argument instead` };
  return sameValue(childOf(resource.before, 'values'), childOf(resource.after, 'values'))
    ? {
        fix: say`change the release's values in the same plan, which makes metadata unknown; one more element with only a comment is enough`,
      }
    : { fix: say`use provider 2.10 or later, which makes metadata unknown when the values change` };
}
