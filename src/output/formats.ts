import type { OnlyShown } from '../disclosure/shown-change';
import { assertFormat } from './assert-format';
import type { Run } from './run';
import type { TextOptions } from './text/style';

export interface RenderOptions extends TextOptions {
  /** The size limit for `markdown`. Default: 60,000, which fits a pull request comment. */
  readonly maxBytes?: number | undefined;
}

/** Every format of `check`, `plan`, `apply` and `lint`. Each is loaded when it is asked for. */
const RENDERERS = {
  text: async (run, options) => (await import('./text/text')).renderText(run, options),
  json: async run => (await import('./json')).renderJson(run),
  markdown: async (run, { maxBytes, details }) =>
    (await import('./markdown/markdown')).renderMarkdown(run, maxBytes, details),
  github: async run => (await import('./ci/github')).renderGithub(run),
  sarif: async run => (await import('./ci/sarif')).renderSarif(run),
  gitlab: async run => (await import('./ci/gitlab')).renderGitlab(run),
  atlantis: async (run, { details }) => (await import('./ci/atlantis')).renderAtlantis(run, details),
  'atlantis-policy': async (run, { details }) => (await import('./ci/atlantis')).renderAtlantisPolicy(run, details),
} satisfies Record<string, (run: Run, options: RenderOptions) => Promise<string>>;

export type Format = keyof typeof RENDERERS;
export const FORMATS = Object.keys(RENDERERS) as readonly Format[];

export async function render(format: Format, run: OnlyShown<Run>, options: RenderOptions): Promise<string> {
  assertFormat(format, FORMATS);
  return RENDERERS[format](run, options);
}
