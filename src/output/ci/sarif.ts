import { version } from '../../../package.json';
import { RULES } from '../../rules/all';
import type { Rule } from '../../rules/rule';
import { annotationsOf, runMessagesOf, type Annotation } from './annotation';
import { jsonText } from '../printable';
import type { Run } from '../run';

/** SARIF 2.1.0, with every field that GitHub's code scanning requires. */
export function renderSarif(run: Run): string {
  return jsonText({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'tfhelm', semanticVersion: version, rules: RULES.map(sarifRule) } },
        columnKind: 'utf16CodeUnits',
        invocations: [
          {
            executionSuccessful: run.inputFailures.length === 0,
            toolExecutionNotifications: runMessagesOf(run).map(({ level, text }) => ({
              level,
              message: messageOf(text),
            })),
          },
        ],
        results: annotationsOf(run).map(sarifResult),
      },
    ],
  });
}

function sarifRule({ meta: { id, summary } }: Rule): object {
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: summary },
    help: { text: `Run "tfhelm explain ${id}" for why it hurts, with a bad and a good example.` },
    // GitHub labels a score from 7.0 to 8.9 as high.
    properties: id.startsWith('secret-in-') ? { tags: ['security'], 'security-severity': '7.5' } : undefined,
  };
}

function sarifResult({ finding, unit, region, lines, fingerprint }: Annotation): object {
  return {
    ruleId: finding.rule,
    level: finding.severity,
    message: messageOf(lines.join('\n')),
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: region.file.split('/').map(encodeURIComponent).join('/') },
          region: {
            startLine: region.line,
            startColumn: region.column,
            endLine: region.endLine,
            endColumn: region.endColumn,
          },
        },
        logicalLocations: [{ fullyQualifiedName: finding.address, kind: 'resource' }],
      },
    ],
    // upload-sarif adds GitHub's own key, primaryLocationLineHash, and warns if it finds another value there.
    partialFingerprints: { 'tfhelm/v1': fingerprint },
    properties: { confidence: finding.confidence, unit: unit.label },
  };
}

/** In a SARIF message `[text](target)` is a link and `{0}` is a placeholder, so every brace is doubled. */
function messageOf(text: string): { text: string } {
  return { text: text.replaceAll('](', '\\]\\(').replace(/[{}]/g, '$&$&') };
}
