import { existsSync, realpathSync } from 'node:fs';
import { replaceFiles } from '../../base/replace-file';
import { today, type Config, type Ignore } from '../../config/config';
import { readConfigText } from '../../config/file';
import { parseConfig } from '../../config/parse';
import { withIgnores } from '../../config/record';
import { runOf, type Reports } from './run';

/** Adds an ignore to the file for each finding that is not ignored yet, and gives all of the file's ignores. */
export function recordIgnores(reports: Reports, path: string, config: Config): readonly Ignore[] {
  // An entry records the rule's own severity, which is what it is later compared with.
  const findings = runOf(reports, { ...config, rules: {} }).units.flatMap(({ label, report }) =>
    report.findings.map(finding => ({ ...finding, unit: label })),
  );
  if (findings.length === 0) return config.ignores;
  const exists = existsSync(path);
  const text = withIgnores(exists ? readConfigText(path) : undefined, findings, today());
  const newConfig = parseConfig(text, path);
  replaceFiles([{ realPath: exists ? realpathSync(path) : path, after: text }], () => path);
  return newConfig.ignores;
}
