import { DEFAULT_CONFIG } from '../config/config';
import { say } from '../disclosure/shown';
import { render, type Format, type RenderOptions } from '../output/formats';
import type { Report } from '../output/report';
import type { Run } from '../output/run';
import { runOf } from './check/run';

export interface FormatReportOptions extends RenderOptions {
  /** Default: `text`. */
  readonly format?: Format;
}

/**
 * Formats the result of `check()` or `analyze()` as `tfhelm check` prints it. A report from `analyze()` is judged by
 * the default configuration, and its paths are relative to the root module.
 */
export function formatReport(result: Run | Report, options: FormatReportOptions = {}): Promise<string> {
  const moduleLocation = { folder: say``, folderInRepository: say``, fallbackFile: say`main.tf` };
  const run =
    'units' in result
      ? result
      : runOf({ results: [{ moduleLocation, report: result }], inputFailures: [] }, DEFAULT_CONFIG);
  return render(options.format ?? 'text', run, options);
}
