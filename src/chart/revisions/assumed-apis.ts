import { attempt } from '../not-checked';
import { withOtherApis } from '../render/capabilities';
import type { Render, RenderRequest } from '../render/render';

/** Some charts refuse to render unless the cluster serves a custom API. Then it tries again as if it did. */
export async function renderAssumingApis(
  request: RenderRequest,
  render: (request: RenderRequest) => Promise<Render>,
): Promise<{ readonly render: Render; readonly request: RenderRequest } | undefined> {
  const plain = await attempt(() => render(request));
  if (plain) return { render: plain, request };
  const capabilities = withOtherApis(request);
  const other = capabilities && (await attempt(() => render({ ...request, capabilities })));
  return other && { render: other, request: { ...request, capabilities } };
}
