// Why a part of a release's chart was not checked. No remedy names a flag that was already given.
import type { Gate } from '../disclosure/gate';
import type { RenderView } from '../disclosure/objects/view';
import { listShown, say, type Shown } from '../disclosure/shown';
import { valuesView } from '../disclosure/values/view';
import type { ChartOptions } from './options';
import { useCluster, type NotCheckedReason } from './not-checked';
import type { MissedLookup } from './render/lookup-api';
import type { RenderError } from './render/render-error';
import type { RevisionContext } from './revisions/revision-context';
import type { CapabilityEffect } from './revisions/capability-effects';
import type { UnknownValues } from './revisions/unknown-values';

export const POST_RENDERER_NOT_RUN: NotCheckedReason = {
  reason: say`its postrender command is never run, so the objects were examined as the chart renders them`,
  remedy: say`turn on the provider's manifest experiment, which puts the final objects in the plan`,
};

export const WRITE_ONLY_NOT_IN_PLAN: NotCheckedReason = {
  reason: say`its set_wo values are not in the plan, so what they change is not known`,
  remedy: say`review by hand what those values change`,
};

export const NOTES_NOT_RENDERED: NotCheckedReason = {
  reason: say`its chart's notes could not be rendered, so they were not searched for secrets`,
  remedy: say`check the next plan, which holds them`,
};

export const RENDER_REFUSED: NotCheckedReason = {
  reason: say`its objects were not examined, since its chart was not rendered`,
  remedy: say`see its render-refused finding`,
};

export const LATER_UPGRADE_NOT_RENDERED: NotCheckedReason = {
  reason: say`a later upgrade of its chart could not be rendered, so values that change on every upgrade were not looked for`,
  remedy: say`check the next plan that upgrades it`,
};

export const EXAMINED_AS_INSTALL: NotCheckedReason = {
  reason: say`with upgrade_install, it upgrades any live release of its name, but it was examined as a first install`,
  remedy: say`pass --cluster`,
};

const APPLY_DEPENDENCIES_FIRST = say`apply what they depend on first, with -target, and check the next plan`;

export function unknownValuesReasons(
  { paths, affectingAllFields }: UnknownValues,
  { disclosure, release }: RevisionContext,
): NotCheckedReason[] {
  // Reused values are unknown only after a failed upgrade, which is listed as not checked by itself.
  if (affectingAllFields === 'reused-values') return [];
  const view = valuesView(disclosure, release);
  const valuesUsed = release.resource.action === 'update' ? say`the old values` : say`the known values alone`;
  const [substitute, unknownPart] = {
    keys: [valuesUsed, say`a whole values document or argument`] as const,
    namespace: [say`a guess for its namespace`, say`that`] as const,
    paths: [say`placeholders`, listShown(paths.map(path => view.path(path)))] as const,
  }[affectingAllFields ?? (paths.length > 0 ? 'paths' : 'namespace')];
  const reason = say`its chart was rendered with ${substitute}, since ${unknownPart} will be known only after the apply`;
  return [{ reason, remedy: APPLY_DEPENDENCIES_FIRST }];
}

/** The "not checked" entry for a render that failed, although the apply's render may succeed. */
export function failedRenderReason(error: RenderError, unknown: UnknownValues): NotCheckedReason {
  if (error.refusalCause === undefined || (!unknown.affectingAllFields && unknown.paths.length === 0)) {
    return { reason: error.reason, remedy: error.remedy };
  }
  return {
    reason: say`its chart cannot be rendered without the values that will be known only after the apply`,
    remedy: APPLY_DEPENDENCIES_FIRST,
  };
}

export function capabilityReasons(
  effects: readonly CapabilityEffect[],
  options: ChartOptions,
  gate: Gate,
): NotCheckedReason[] {
  const reasonFor = (differsIn: CapabilityEffect['differsIn'], subject: Shown, flag: Shown): NotCheckedReason[] => {
    const matchingEffects = effects.filter(effect => effect.differsIn === differsIn);
    if (matchingEffects.length === 0) return [];
    const templates = new Set(
      matchingEffects.flatMap(({ fields = [] }) => fields.flatMap(({ object }) => object.template ?? [])),
    );
    const result =
      templates.size > 0
        ? say`what ${listShown([...templates].map(path => gate.file(path)))} will render`
        : say`whether its chart renders`;
    return [
      {
        reason: say`${result} depends on ${subject}`,
        remedy: options.cluster ? say`pass ${flag}` : say`pass ${flag} or --cluster`,
      },
    ];
  };
  return [
    ...reasonFor('apiVersions', say`the APIs that the cluster serves`, say`--api-versions`),
    ...reasonFor('kubeVersion', say`the Kubernetes version`, say`--kube-version`),
  ];
}

export function assumedApisReason({ cluster, apiVersions }: ChartOptions): NotCheckedReason {
  return {
    reason: say`its chart was rendered as if the cluster served every API that it asks for`,
    remedy:
      (cluster ?? apiVersions)
        ? say`first apply what adds those APIs, with -target`
        : say`pass --api-versions or --cluster`,
  };
}

export function lookupReasons(
  misses: readonly MissedLookup[],
  view: RenderView,
  { gate, options, cluster }: RevisionContext,
): NotCheckedReason[] {
  const lookupLabels = new Set(
    misses.map(({ kind, name }) => {
      const kindName = kind === undefined ? say`object` : gate.name(kind);
      return name === undefined ? say`every ${kindName}` : say`${kindName} ${view.name(name)}`;
    }),
  );
  if (lookupLabels.size === 0) return [];
  return [
    {
      reason: say`its chart looks up ${listShown([...lookupLabels])}, and was rendered without the cluster's answer`,
      remedy: cluster ? say`review by hand what the chart does with the answer` : useCluster(options),
    },
  ];
}
