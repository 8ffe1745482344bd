import { childOf, childrenOf, sameValue, valueAt, type Json } from '../../base/json';
import { looksLocal } from '../../chart/load/local-path';
import { valueChanges } from '../../helm/values/changes';
import { mergedValues } from '../../helm/values/merge';
import { isFirstPlanAfterProvider2, type Release, type ReleaseState } from '../../helm/release';
import { hasMark } from '../../terraform/plan/marks';
import { RELEASE_INPUTS, type Resource } from '../../terraform/plan/plan';
import { listShown, say, word } from '../../disclosure/shown';
import type { Analysis } from '../../analysis/analysis';
import type { Rule, RuleResult } from '../rule';
import { omitsWriteOnly } from './write-only';
import page from '../../../docs/rules/empty-upgrade.md';

const COMPUTED_ATTRIBUTES = ['id', 'metadata', 'manifest', 'resources'];
const CREDENTIAL_ARGUMENTS = ['repository_username', 'repository_password'];

const FIXES = {
  'line ends': say`keep the line ends fixed: add "*.yaml text eol=lf" and the like to .gitattributes`,
  'the registry credentials': say`give the credentials to the provider's registries setting, which is not part of any release`,
  'the repository credentials': say`store the credentials with "helm repo add" before each run, and give that name as the repository`,
  'the v before the version': say`spell the version as the chart does`,
  'comments or blank lines': say`pass the text through yamlencode(yamldecode(...)), so that only its content counts`,
  'the order of keys': say`pass the text through yamlencode(yamldecode(...)), so that only its content counts`,
  'how the values are written': say`make this edit together with a real change, or accept one upgrade`,
};

const COST_OF_AN_UPGRADE = say`the upgrade still runs hooks, makes a new revision and regenerates random values`;

type Cause = keyof typeof FIXES;

export const emptyUpgrade: Rule = {
  meta: {
    id: 'empty-upgrade',
    summary: 'An upgrade that hands Helm nothing new',
    severities: ['warning'],
    needs: ['plan'],
    page,
  },
  *check(analysis) {
    const { releases, gate } = analysis;
    for (const release of releases) {
      const { address, resource, before, after } = release;
      if (resource.action !== 'update' || resource.importing) continue;
      if (!before || !after || !givesHelmTheSame(release, before, after)) continue;
      const changedNames = changedArguments(resource);
      if (isFirstPlanAfterProvider2(release)) {
        if (changedNames.every(argument => differsOnlyByConversion(argument, release, before, after))) {
          yield firstPlanResult(analysis, release);
        }
        continue;
      }
      if (omitsWriteOnly(release)) continue;
      const causes = [...new Set(changedNames.flatMap(argument => causesIn(argument, before, after)))];
      const [first] = causes;
      if (!first || !causes.every(cause => cause !== undefined)) continue;
      const causeNames = causes.map(cause => word(cause));
      const mayBeEditedChart = looksLocal(after) && after.manifest === undefined;
      yield {
        severity: 'warning',
        address,
        confidence: mayBeEditedChart ? 'likely' : 'certain',
        argument: changedNames.slice(0, 1),
        message: say`${gate.address(address)} will be upgraded with the same chart and values, only because of a change in ${listShown(causeNames, 5)}`,
        details: [
          COST_OF_AN_UPGRADE,
          ...(mayBeEditedChart ? [say`the plan does not show whether the local chart was edited`] : []),
        ],
        fix: FIXES[first],
      };
    }
  },
};

function firstPlanResult({ gate }: Analysis, { address }: Release): RuleResult {
  return {
    severity: 'warning',
    address,
    message: say`${gate.address(address)} will be upgraded with the same chart and values, only because of the move from Helm provider 2 to 3`,
    details: [say`provider 3 converts the old state into one that no configuration matches`, COST_OF_AN_UPGRADE],
    fix: say`apply it once, at a time when that does no harm; later plans are empty again`,
  };
}

/** Whether an argument differs only by how provider 3 converts the state, or in a way that Helm does not see. */
function differsOnlyByConversion(
  argument: string,
  { resource }: Release,
  before: ReleaseState,
  after: ReleaseState,
): boolean {
  if (argument === 'set_wo_revision') return after.writeOnlyRevision === 0;
  if (argument !== 'postrender') return !causesIn(argument, before, after).includes(undefined);
  return ['binary_path', 'args'].every(key =>
    sameValue(
      nullIfUnset(valueAt(resource.before, [argument, key])),
      nullIfUnset(valueAt(resource.after, [argument, key])),
    ),
  );
}

function changedArguments({ before, after, unknown }: Resource): string[] {
  const names = new Set([before, after, unknown].flatMap(side => childrenOf(side).map(([name]) => String(name))));
  return [...names].filter(
    name =>
      !COMPUTED_ATTRIBUTES.includes(name) &&
      (hasMark(unknown, [name]) || !sameValue(nullIfUnset(childOf(before, name)), nullIfUnset(childOf(after, name)))),
  );
}

/** Gives null for every form of an unset argument, since provider versions write those differently. */
function nullIfUnset(value: Json | undefined): Json {
  return value === undefined || value === '' || value === false || sameValue(value, []) ? null : value;
}

/** Why an argument differs although Helm gets the same. The list holds `undefined` if Helm does see the change. */
function causesIn(argument: string, before: ReleaseState, after: ReleaseState): (Cause | undefined)[] {
  if (CREDENTIAL_ARGUMENTS.includes(argument)) {
    const isOci = [after.repository, after.chart].some(url => url?.startsWith('oci://'));
    return [isOci ? 'the registry credentials' : 'the repository credentials'];
  }
  if (argument === 'version') {
    const isSame = after.version && before.version?.replace(/^v/, '') === after.version.replace(/^v/, '');
    return [isSame ? 'the v before the version' : undefined];
  }
  if (argument !== 'values') {
    return [RELEASE_INPUTS.some(name => name === argument) ? 'how the values are written' : undefined];
  }
  const textOf = (state: ReleaseState): string =>
    state.inputs.flatMap(input => (input.argument === 'values' ? (input.text ?? '') : [])).join('\n');
  return textCauses(textOf(before), textOf(after));
}

function textCauses(before: string, after: string): Cause[] {
  const lineEndsDiffer = before.includes('\r') !== after.includes('\r');
  const [oldLines = [], newLines = []] = [before, after].map(text => text.split(/\r?\n/));
  if (oldLines.join('\n') === newLines.join('\n')) {
    return [before === after ? 'how the values are written' : 'line ends'];
  }
  const withoutComments = (lines: readonly string[]): string[] =>
    lines.map(line => line.replace(/(?:^|\s)#.*/, '').trimEnd()).filter(Boolean);
  const [oldContent, newContent] = [withoutComments(oldLines), withoutComments(newLines)];
  const lineEnds: Cause[] = lineEndsDiffer ? ['line ends'] : [];
  if (sameValue(oldContent, newContent)) return [...lineEnds, 'comments or blank lines'];
  return [
    ...lineEnds,
    sameValue(oldContent.sort(), newContent.sort()) ? 'the order of keys' : 'how the values are written',
  ];
}

function givesHelmTheSame(release: Release, before: ReleaseState, after: ReleaseState): boolean {
  if (after.inputs.some(input => input.unknown) || valueChanges(release)?.length !== 0) return false;
  if (after.manifest !== undefined && before.manifest !== after.manifest) return false;
  // Moving a secret into set_sensitive changes nothing for Helm, and is still worth an upgrade.
  return (
    sameValue(before.sensitiveNames, after.sensitiveNames) &&
    sameValue(mergedValues(before).tree, mergedValues(after).tree)
  );
}
