import { counted, truncated } from '../../base/wording';
import { countsLine, examinedSentence } from '../content/closing';
import { findingText } from '../content/findings';
import { arrangeReleases, type ReleaseSummary } from '../content/releases';
import { severityRank } from '../content/severities';
import { runVerdict } from '../content/verdict';
import { findingMarkdown, notCheckedMarkdown } from '../markdown/finding';
import { releaseMarkdown } from '../markdown/release';
import { printable } from '../printable';
import type { Finding, Report } from '../report';
import { allFindings, type Run } from '../run';

export interface TaskOutcome {
  readonly 'outcome-id': string;
  readonly description: string;
  /** Markdown. */
  readonly body: string;
  readonly tags: Readonly<Record<string, readonly { readonly label: string; readonly level: string }[]>>;
}

/** What a run task tells HCP Terraform. */
export interface TaskResult {
  readonly status: 'running' | 'passed' | 'failed';
  readonly message: string;
  readonly outcomes: readonly TaskOutcome[];
}

/** From HashiCorp's schema of task results; lengths are in characters. */
const MAX = { outcomes: 250, description: 1000, body: 10_000 };
const MAX_REASONS_IN_SHORT_BODY = 4;

const SEVERITY_TAGS = {
  error: { label: 'Error', level: 'error' },
  warning: { label: 'Warning', level: 'warning' },
  note: { label: 'Note', level: 'info' },
};

const WHERE_TO_SEE_THE_REST = 'Run `tfhelm check` on the plan to see the rest.';

/** The result of `checkPlan()` within HCP Terraform's limits on outcomes. `folder` goes before the names of files. */
export function formatTaskResult(run: Run, folder = ''): TaskResult {
  const verdict = runVerdict(run);
  const findings = allFindings(run).sort((left, right) => severityRank(left.severity) - severityRank(right.severity));
  const notChecked = run.units.flatMap(({ report }) => notCheckedOutcomes(report));
  const room = MAX.outcomes - notChecked.length;
  const findingOutcomes = findings.slice(0, room).map(finding => findingOutcome(finding, folder));
  const releases = run.units.flatMap(({ report }) => arrangeReleases(report).summaries);
  return {
    status: verdict.status === 'passed' ? 'passed' : 'failed',
    message: [
      verdict.message,
      countsLine(run),
      ...run.inputFailures.map(({ message }) => `${message}.`),
      findingOutcomes.length < findings.length && `Only the worst ${findingOutcomes.length} findings are listed.`,
      examinedSentence(run),
    ]
      .filter(Boolean)
      .join(' '),
    outcomes: [
      ...releases.slice(0, room - findingOutcomes.length).map(releaseOutcome),
      ...findingOutcomes,
      ...notChecked,
    ],
  };
}

function releaseOutcome(summary: ReleaseSummary): TaskOutcome {
  const { release, heading, topics } = summary;
  const worstTopic = topics.slice(0, 1).map(({ topic, lines }) => `${topic}: ${lines.join(', ')}`);
  return {
    'outcome-id': 'release',
    description: truncated(printable([`${release.address}: ${heading}`, ...worstTopic].join('; ')), MAX.description),
    body: firstThatFits([releaseMarkdown(summary).trim()]),
    tags: { Release: [{ label: release.action, level: 'none' }] },
  };
}

function findingOutcome(finding: Finding, folder: string): TaskOutcome {
  const { rule, message, severity, confidence, excerpt } = finding;
  const text = findingText(finding, folder);
  const shortText = {
    ...text,
    reasons: text.reasons.slice(0, MAX_REASONS_IN_SHORT_BODY),
    trace: [],
    snippet: undefined,
  };
  return {
    'outcome-id': rule,
    description: truncated(printable(message), MAX.description),
    body: firstThatFits([
      `${findingMarkdown('', text, excerpt)}\n\n\`tfhelm explain ${rule}\` describes the rule.`.trimStart(),
      `${findingMarkdown('', shortText)}\n\n${WHERE_TO_SEE_THE_REST}`,
    ]),
    tags: { Severity: [SEVERITY_TAGS[severity]], Confidence: [{ label: confidence, level: 'none' }] },
  };
}

/** A body is never cut: a cut inside a fence or a code span would turn the plan's text into markup. */
function firstThatFits(bodies: readonly string[]): string {
  return bodies.find(({ length }) => length <= MAX.body) ?? `This is too long to show here. ${WHERE_TO_SEE_THE_REST}`;
}

function notCheckedOutcomes({ notChecked }: Report): TaskOutcome[] {
  if (notChecked.length === 0) return [];
  let room = MAX.body - WHERE_TO_SEE_THE_REST.length;
  const items = notChecked.map(notCheckedMarkdown).filter(({ length }) => (room -= length) > 0);
  return [
    {
      'outcome-id': 'not-checked',
      description: `${counted(notChecked.length, 'item')} could not be checked`,
      body: items.join('') + (items.length < notChecked.length ? `\n${WHERE_TO_SEE_THE_REST}` : ''),
      tags: { Status: [{ label: 'Not checked', level: 'info' }] },
    },
  ];
}
