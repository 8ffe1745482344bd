// Without --cluster, finds out whether another Kubernetes version or other APIs would change what a chart renders.
import { isHook, type Field, type KubeObject } from '../../kube/objects';
import { attempt } from '../not-checked';
import { withOtherApis, withOtherVersions, type Capabilities } from '../render/capabilities';
import type { Render, RenderRequest } from '../render/render';
import type { TemplateAction } from '../templates/actions';
import { templatesUsing } from '../templates/features';
import { isAmong, realDifferences, type MissingPart } from './missing-inputs';
import type { RevisionContext } from './revision-context';

/** A render in which the cluster gives other answers. `fields` is absent if the chart then fails. */
export interface CapabilityEffect {
  readonly differsIn: 'apiVersions' | 'kubeVersion';
  readonly fields: readonly Field[] | undefined;
}

/**
 * Renders the chart with each other answer that the cluster could give, and keeps those that change the result.
 *
 * A `securityContext` does not count. Many charts ask for OpenShift's API only to leave the user and group ids out of
 * one. An upgrade may change it freely, and it is admission that judges it, which only --cluster asks.
 */
export async function capabilityEffects(
  { renderer, cluster, options }: RevisionContext,
  request: RenderRequest,
  rendered: Promise<Render | undefined>,
): Promise<CapabilityEffect[]> {
  if (cluster) return [];
  const manifest = rendered.then(
    render => render?.manifest,
    () => undefined,
  );
  const effectOf = async (
    differsIn: CapabilityEffect['differsIn'],
    capabilities: Capabilities,
  ): Promise<CapabilityEffect[]> => {
    const [render, other] = await Promise.all([
      rendered,
      attempt(() => renderer.render({ ...request, capabilities, skipSchema: true })),
    ]);
    if (!render || render.manifest === other?.manifest) return [];
    if (!other) return [{ differsIn, fields: undefined }];
    const asking = templatesUsing(request, differsIn);
    const fields = realDifferences(request, render.objects(), other.objects()).filter(
      ({ object, path }) =>
        asking.has(object.template ?? '') && (!path.includes('securityContext') || hasFixedPods(object)),
    );
    return fields.length > 0 ? [{ differsIn, fields }] : [];
  };
  const effects = await Promise.all([
    options.apiVersions
      ? []
      : otherApisThatMatter(request, rendered).then(other => (other ? effectOf('apiVersions', other) : [])),
    withOtherVersions(request, options, manifest).then(others =>
      Promise.all(others.map(other => effectOf('kubeVersion', other))),
    ),
  ]);
  return effects.flat(2);
}

/** Some charts refuse to render unless the cluster serves a custom API. Then this tries again as if it did. */
export async function renderAssumingApis(
  request: RenderRequest,
  render: (request: RenderRequest) => Promise<Render>,
): Promise<{ readonly render: Render; readonly assumesApis: boolean } | undefined> {
  const plain = await attempt(() => render(request));
  if (plain) return { render: plain, assumesApis: false };
  const capabilities = withOtherApis(request);
  const other = capabilities && (await attempt(() => render({ ...request, capabilities })));
  return other && { render: other, assumesApis: true };
}

export function missingCapabilities(effects: readonly CapabilityEffect[]): MissingPart[] {
  // If the chart fails with other capabilities, it renders either these objects or none, so no field is in doubt.
  const fields = effects.flatMap(effect => effect.fields ?? []);
  return fields.length > 0 ? [{ input: 'capabilities', affects: isAmong(fields) }] : [];
}

/** Saves the render where the templates plainly ask for an API only to print a `securityContext`. */
async function otherApisThatMatter(
  request: RenderRequest,
  rendered: Promise<Render | undefined>,
): Promise<Capabilities | undefined> {
  const isAsking = ({ template = '' }: KubeObject): boolean => templatesUsing(request, 'apiVersions').has(template);
  const matters =
    withOtherApis(request, printsSecurityContext) !== undefined ||
    (await rendered)?.objects().some(object => hasFixedPods(object) && isAsking(object));
  return matters ? withOtherApis(request) : undefined;
}

function printsSecurityContext({ keyword, expression, textBefore }: TemplateAction): boolean {
  return keyword === undefined && expression.kind !== 'assignment' && /\bsecurityContext:\s*$/.test(textBefore);
}

/** The API server refuses a change to the pod of a Job, or to a Pod. Helm creates a hook anew instead. */
function hasFixedPods(object: KubeObject): boolean {
  return (object.kind === 'Job' || object.kind === 'Pod') && !isHook(object);
}
