// Without --cluster, finds out whether another Kubernetes version or other APIs would change what a chart renders.
import { isHook, type Field, type KubeObject } from '../../kube/objects';
import { catchNotChecked } from '../not-checked';
import { withRequestedApis, withOtherVersions, type Capabilities } from '../render/capabilities';
import type { Render, RenderRequest } from '../render/render';
import type { TemplateAction } from '../templates/actions';
import { templatesUsing } from '../templates/features';
import { fieldsChangedBy, missingInFields, type MissingInputScope } from './missing-inputs';
import type { RevisionContext } from './revision-context';

/** The fields that change with other capabilities. `fields` is absent if the chart then fails to render. */
export interface CapabilityEffect {
  readonly differsIn: 'apiVersions' | 'kubeVersion';
  readonly fields: readonly Field[] | undefined;
}

/**
 * Renders the chart with the other capabilities that the cluster could have, and keeps those that change the result. A
 * change in a `securityContext` does not count: many charts ask for OpenShift's API only to leave out the user and
 * group ids. An upgrade may change those freely, and only admission, which needs --cluster, can refuse them.
 */
export async function capabilityEffects(
  context: RevisionContext,
  request: RenderRequest,
  mainRender: Promise<Render | undefined>,
): Promise<CapabilityEffect[]> {
  const { cluster, options } = context;
  if (cluster) return [];
  const manifest = mainRender.then(
    render => render?.manifest,
    () => undefined,
  );
  const effectOf = async (
    differsIn: CapabilityEffect['differsIn'],
    capabilities: Capabilities,
  ): Promise<CapabilityEffect[]> => {
    const fields = (await fieldsChangedBy({ capabilities }, context, request, mainRender))?.filter(
      ({ object, path }) =>
        templatesUsing(request, differsIn).has(object.template ?? '') &&
        (!path.includes('securityContext') || hasImmutablePodSpec(object)),
    );
    return fields?.length === 0 ? [] : [{ differsIn, fields }];
  };
  const effects = await Promise.all([
    options.apiVersions
      ? []
      : requestedApisThatMatter(request, mainRender).then(other => (other ? effectOf('apiVersions', other) : [])),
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
  const plainRender = await catchNotChecked(() => render(request));
  if (plainRender) return { render: plainRender, assumesApis: false };
  const capabilities = withRequestedApis(request);
  const renderWithApis = capabilities && (await catchNotChecked(() => render({ ...request, capabilities })));
  return renderWithApis && { render: renderWithApis, assumesApis: true };
}

export function missingCapabilities(effects: readonly CapabilityEffect[]): MissingInputScope[] {
  // If the chart fails with other capabilities, it renders either these objects or none, so no field is in doubt.
  return missingInFields(
    'capabilities',
    effects.flatMap(effect => effect.fields ?? []),
  );
}

/** The capabilities plus the APIs that the chart asks for. `undefined` if those decide only a `securityContext`. */
async function requestedApisThatMatter(
  request: RenderRequest,
  mainRender: Promise<Render | undefined>,
): Promise<Capabilities | undefined> {
  const readsApiVersions = ({ template = '' }: KubeObject): boolean =>
    templatesUsing(request, 'apiVersions').has(template);
  const matters =
    withRequestedApis(request, printsSecurityContext) !== undefined ||
    (await mainRender)?.objects().some(object => hasImmutablePodSpec(object) && readsApiVersions(object));
  return matters ? withRequestedApis(request) : undefined;
}

function printsSecurityContext({ keyword, expression, textBefore }: TemplateAction): boolean {
  return keyword === undefined && expression.kind !== 'assignment' && /\bsecurityContext:\s*$/.test(textBefore);
}

/** The API server refuses a change to the pod of a Job, or to a Pod. Helm creates a hook anew instead. */
function hasImmutablePodSpec(object: KubeObject): boolean {
  return (object.kind === 'Job' || object.kind === 'Pod') && !isHook(object);
}
