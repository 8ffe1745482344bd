// Decides which changing releases get a summary and which get a row in the table, and builds the summaries.
import { groupBy } from '../../base/collections';
import { listed } from '../../base/wording';
import type { Severity } from '../../rules/severity';
import { MAX_RELEASES_WITHOUT_TABLE, type Finding, type ReleaseRow, type Report } from '../report';
import { releaseHeading, TOPICS, topicsOf, type TopicLines } from './release-lines';
import { severityRank, worstSeverity } from './severities';
import { tableRows, type TableRow } from './table-rows';

/** What the apply does to a release. Releases whose summaries would be identical share one. */
export interface ReleaseSummary {
  readonly release: ReleaseRow;
  /** The addresses of the other releases that share this summary, as a list in words. Empty if there are none. */
  readonly others: string;
  /** How many releases the summary stands for. */
  readonly count: number;
  /** The action, unless it is an update, then the chart and the app version. */
  readonly heading: string;
  readonly topics: readonly TopicLines[];
  /** The full lines of the topics that are shortened in `topics`. */
  readonly fullTopics: readonly TopicLines[];
  /** The severity of the release's worst finding. */
  readonly severity: Severity | undefined;
}

const MAX_ADDRESSES = 10;

/** Worst first. Lists are shortened, unless `details` is set. */
export function arrangeReleases(
  { releases, findings }: Report,
  details = false,
): { readonly summaries: readonly ReleaseSummary[]; readonly table: readonly TableRow[] } {
  const byAddress = groupBy(findings, ({ address }) => address);
  const findingsOf = ({ address }: ReleaseRow): Finding[] => byAddress.get(address) ?? [];
  const isInTable = (release: ReleaseRow): boolean =>
    releases.length > MAX_RELEASES_WITHOUT_TABLE &&
    !hasEffects(release) &&
    !findingsOf(release).some(({ outcome }) => outcome);
  const byIsInTable = groupBy(releases, isInTable);

  // Releases are compared in full, since two may differ in what a shortened list leaves out.
  const fullSummaries = (byIsInTable.get(false) ?? []).map(release => ({
    release,
    heading: releaseHeading(release, { withAction: release.action !== 'update' }),
    topics: topicsOf(release, findingsOf(release), { details: true }),
    severity: worstSeverity(findingsOf(release)),
  }));
  const equalSummaries = groupBy(fullSummaries, ({ heading, topics, severity }) =>
    JSON.stringify([heading, topics, severity]),
  );
  const summaries = [...equalSummaries.values()].flatMap(([first, ...others]): ReleaseSummary | [] => {
    if (!first) return [];
    const topics = topicsOf(first.release, findingsOf(first.release), { details });
    const addresses = others.map(({ release }) => release.address);
    return {
      ...first,
      others: listed(addresses, details ? Infinity : MAX_ADDRESSES),
      count: others.length + 1,
      topics,
      fullTopics: first.topics.filter(({ lines }, position) => lines.join() !== topics[position]?.lines.join()),
    };
  });
  return {
    summaries: summaries.sort(worstFirst),
    table: tableRows(byIsInTable.get(true) ?? [], findingsOf, details),
  };
}

function hasEffects({ effects }: ReleaseRow): boolean {
  const { deletes = [], restarts = [], images = [], access = [], exposure = [] } = effects ?? {};
  return [deletes, restarts, images, access, exposure].some(items => items.length > 0);
}

/** Releases with an error come first. After that, what a release does counts for more than a warning about it. */
function worstFirst(left: ReleaseSummary, right: ReleaseSummary): number {
  const topicRank = ({ topics: [first] }: ReleaseSummary): number =>
    first ? TOPICS.indexOf(first.topic) : TOPICS.length;
  return (
    Number(right.severity === 'error') - Number(left.severity === 'error') ||
    topicRank(left) - topicRank(right) ||
    severityRank(left.severity) - severityRank(right.severity)
  );
}
