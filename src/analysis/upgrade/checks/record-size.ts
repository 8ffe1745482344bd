import { deflateRawSync } from 'node:zlib';
import type { ChartAnalysis } from '../../../chart/chart-analysis';
import { storedFiles } from '../../../chart/load/read';
import { defaultsOf } from '../../../chart/values/coalesce';
import { MAX_RECORD_BYTES, type RecordSize } from '../forecast';

/** Helm stores a chart's metadata and values parsed, not as files, and leaves its subcharts out. */
const NOT_STORED_AS_FILE = /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.yaml|charts\/.*)$/;
const BASE64_GROWTH = 4 / 3;
/** A record below this share of the limit needs no exact figure. */
const FAR_BELOW_SHARE = 0.9;
const MAX_LISTED_PARTS = 3;

/**
 * Helm stores a revision as JSON, with files in base64, then gzips that and encodes it in base64 again. `undefined`
 * if the result is far below the limit.
 */
export function recordSizeOf({ newChart, after }: ChartAnalysis): RecordSize | undefined {
  const files = newChart && after && storedFiles(newChart);
  if (!files) return undefined;
  const valuesAndManifest = [defaultsOf(newChart), after.values, after.notes ?? '', after.manifest];
  const parts = [
    ...[...files]
      .filter(([name]) => !NOT_STORED_AS_FILE.test(name))
      .map(([name, bytes]) => ({ file: name, json: JSON.stringify({ name, data: bytes.toString('base64') }) })),
    { file: undefined, json: JSON.stringify(valuesAndManifest) },
  ];
  const record = Buffer.from(parts.map(({ json }) => json).join());
  const storedBytes = (json: string | Buffer, level: number): number =>
    deflateRawSync(json, { level }).length * BASE64_GROWTH;
  const isFarBelow = (bytes: number): boolean => bytes < MAX_RECORD_BYTES * FAR_BELOW_SHARE;
  // Helm compresses at level 9, which is slow. The raw size and level 1 are quick upper bounds.
  if (isFarBelow(record.length * BASE64_GROWTH) || isFarBelow(storedBytes(record, 1))) return undefined;
  const bytes = storedBytes(record, 9);
  if (isFarBelow(bytes)) return undefined;
  // The parts need only rough sizes, so they get zlib's default level, 6.
  const largestParts = parts
    .toSorted((left, right) => right.json.length - left.json.length)
    .slice(0, MAX_LISTED_PARTS)
    .map(({ file, json }) => ({ file, bytes: storedBytes(json, 6) }))
    .sort((left, right) => right.bytes - left.bytes);
  return { bytes, largestParts };
}
