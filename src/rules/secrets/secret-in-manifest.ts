import { childOf, childrenOf, valueAt } from '../../base/json';
import { releaseOf } from '../../helm/release';
import { formatPath, toAddress, type Address } from '../../terraform/plan/address';
import { hasMark } from '../../terraform/plan/marks';
import { isRelease, type Plan, type Resource } from '../../terraform/plan/plan';
import { isTemplate } from '../../disclosure/unmasked';
import { referenceBehind, holdsSecrets, leaksOf, type Leak } from '../../analysis/leaks/leaks';
import { addressThatPrints } from '../../analysis/leaks/copies';
import { leakInOutput } from '../../analysis/leaks/outputs';
import type { SecretText } from '../../analysis/leaks/rendered-text';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { Analysis } from '../../analysis/analysis';
import type { RuleResult, Rule } from '../rule';
import { closingDetails, APPLY_AND_REDACT, describeLeak, originsText, severityOf, USE_A_SECRET } from './wording';
import page from '../../../docs/rules/secret-in-manifest.md';
import type { NotChecked } from '../../base/not-checked';

export const secretInManifest: Rule = {
  meta: {
    id: 'secret-in-manifest',
    summary: 'A secret is unmasked in a rendered manifest',
    severities: ['error', 'warning'],
    needs: [],
    page,
  },
  check: analysis =>
    [...analysis.plan.byAddress.values()].flatMap((resource): RuleResult | NotChecked<Shown> | [] => {
      if (isTemplate(resource)) return templateResult(resource, analysis) ?? [];
      if (!isRelease(resource)) return [];
      const result = hasManifest(resource) ? releaseResult(resource, analysis) : undefined;
      return result ?? unknownManifest(resource, analysis) ?? [];
    }),
};

/** An unknown `manifest` does not show that the experiment is on: provider 2 plans one for every new release. */
function hasManifest({ before, after }: Resource): boolean {
  return [before, after].some(side => childOf(side, 'manifest') != null || childOf(side, 'resources') != null);
}

/** Lists an unknown manifest as not checked, since provider 3 leaves even `set_sensitive` values unmasked in it. */
function unknownManifest(resource: Resource, analysis: Analysis): NotChecked<Shown> | undefined {
  if (!hasMark(resource.unknown, ['manifest']) || releaseOf(resource).provider.masksSetSensitiveInManifest) {
    return undefined;
  }
  const isExperimentOn = hasManifest(resource) || hasManifestExperiment(analysis.plan);
  if (!isExperimentOn || leaksOf(resource, analysis).inputs.after.length === 0) return undefined;
  return {
    subject: analysis.gate.address(resource.address),
    reason: say`it is given a secret, and its manifest is known only after the apply`,
    remedy: say`check again after the apply, or turn the manifest experiment off`,
  };
}

function hasManifestExperiment({ configuration }: Plan): boolean {
  return childrenOf(configuration['provider_config']).some(
    ([, provider]) => valueAt(provider, ['expressions', 'experiments', 'constant_value', 'manifest']) === true,
  );
}

function releaseResult(resource: Resource, analysis: Analysis): RuleResult | undefined {
  const manifestLeak = leaksOf(resource, analysis).manifest();
  if (!holdsSecrets(manifestLeak)) return undefined;
  const printedIn = manifestLeak.printed ? undefined : addressThatPrints(resource, 'manifest', analysis);
  const leak = printedIn ? { ...manifestLeak, printed: true } : manifestLeak;
  const texts = [...leak.later, ...leak.now];
  const orTurnOff = releaseOf(resource).provider.clearsManifest ? say`, or turn the manifest experiment off` : say``;
  const attributes = listShown(
    [say`manifest`, say`resources`].filter(name => texts.some(({ path }) => path[0] === name)),
  );
  const range = referenceBehind(leak.later, leaksOf(resource, analysis));
  return {
    severity: severityOf(leak),
    address: resource.address,
    message: say`${analysis.gate.address(resource.address)} ${describeLeak([leak], attributes)}`,
    ...(range && { range }),
    details: [
      whereRendered(texts, analysis),
      say`the provider hides a Secret's data, but not its stringData, a ConfigMap or an env value`,
      ...closingDetails(resource, [leak], printedIn, analysis),
    ],
    fix: leak.later.length > 0 ? say`${USE_A_SECRET}${orTurnOff}` : APPLY_AND_REDACT,
  };
}

function templateResult(resource: Resource, analysis: Analysis): RuleResult | undefined {
  const leaks = leaksOf(resource, analysis);
  const manifestLeak = leaks.manifest();
  const pendingSecrets = hasMark(resource.unknown, ['manifest']) ? leaks.inputs.after : [];
  if (!holdsSecrets(manifestLeak) && pendingSecrets.length === 0) return undefined;

  const printedIn = holdsSecrets(manifestLeak) ? addressThatPrintsTemplate(resource, analysis) : undefined;
  const leak: Leak<unknown> = {
    now: manifestLeak.now,
    later: [...manifestLeak.later, ...pendingSecrets],
    printed: printedIn !== undefined,
    storesNewSecret: pendingSecrets.length > 0,
  };
  const reference = leaks.inputs.after.find(leaf => leaf.reference)?.reference;
  const pendingOrigins = originsText(pendingSecrets, analysis) ?? say`a sensitive value`;
  return {
    severity: severityOf(leak),
    address: resource.address,
    message: say`${analysis.gate.address(resource.address)} ${describeLeak([leak], say`its rendered manifest`)}`,
    ...(reference && { range: reference }),
    confidence: pendingSecrets.length > 0 ? 'likely' : 'certain',
    details: [
      pendingSecrets.length > 0
        ? say`the chart is rendered with ${pendingOrigins} during the apply`
        : whereRendered(manifestLeak.now, analysis),
      say`helm_template masks nothing and marks nothing sensitive, not even what set_sensitive passes`,
      ...closingDetails(resource, [leak], printedIn, analysis),
    ],
    fix: say`${USE_A_SECRET}; until then, wrap each use of the result in sensitive()`,
  };
}

/** A data source that is read while planning is printed only where its result is used. */
function addressThatPrintsTemplate(template: Resource, analysis: Analysis): Address | undefined {
  const output = analysis.plan.outputs.find(candidate => {
    const leak = leakInOutput(candidate, analysis);
    return typeof leak === 'object' && leak.resource === template && leak.printed;
  });
  return addressThatPrints(template, 'manifest', analysis) ?? (output && toAddress(`output.${output.name}`));
}

function whereRendered(texts: readonly SecretText[], analysis: Analysis): Shown {
  // Only the object or the template is named, since a deeper key may be a piece of a secret.
  const inObjects = texts.filter(({ path }) => path[0] !== 'manifest' || path.length > 1);
  const places = [...new Set(inObjects.map(({ path }) => String(path[1] ?? formatPath(path))))];
  const secret = originsText(texts, analysis) ?? say`a sensitive value`;
  return places.length > 0
    ? say`the chart renders ${secret} into ${listShown(places.map(place => analysis.gate.file(place)))}`
    : say`the chart renders ${secret}`;
}
