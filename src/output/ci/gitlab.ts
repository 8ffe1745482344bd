import { createHash } from 'node:crypto';
import { annotationsOf } from './annotation';
import { markdownFence } from '../markdown/escape';
import { jsonText, printable } from '../printable';
import type { Run } from '../run';

const SEVERITY_NAMES = { error: 'critical', warning: 'minor', note: 'info' } as const;

/** A GitLab Code Quality report. An unusable plan gets an item too, or GitLab would call its findings resolved. */
export function renderGitlab(run: Run): string {
  const inputFailures = run.inputFailures.map(({ unit, message }) => ({
    description: printable(message),
    check_name: 'tfhelm',
    fingerprint: createHash('sha256')
      .update(JSON.stringify([unit, message]))
      .digest('hex'),
    severity: 'blocker',
    location: { path: '.gitlab-ci.yml', lines: { begin: 1 } },
  }));
  const findings = annotationsOf(run).map(({ finding, region, lines: [headline = '', ...body], fingerprint }) => ({
    description: finding.fix ? `${headline}. Fix: ${printable(finding.fix)}` : headline,
    check_name: finding.rule,
    fingerprint,
    severity: SEVERITY_NAMES[finding.severity],
    location: { path: region.file, lines: { begin: region.line } },
    content: { body: markdownFence(body) },
  }));
  return jsonText([...inputFailures, ...findings]);
}
