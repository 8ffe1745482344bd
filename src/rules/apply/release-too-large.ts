import { MAX_RECORD_BYTES } from '../../analysis/upgrade/forecast';
import { listShown, say } from '../../disclosure/shown';
import type { Rule } from '../rule';
import page from '../../../docs/rules/release-too-large.md';

/** The sizes that Helm's gzip and tfhelm's give differ by less than this fraction. */
const MARGIN = 0.02;

export const releaseTooLarge: Rule = {
  meta: {
    id: 'release-too-large',
    summary: "Helm's record of the release passes 1 MiB",
    severities: ['error', 'warning'],
    needs: ['plan', 'charts'],
    page,
  },
  *check({ forecasts = [], gate }) {
    for (const { upgrade, newRecord } of forecasts) {
      if (!newRecord || newRecord.bytes < MAX_RECORD_BYTES * (1 - MARGIN)) continue;
      const { release, missing } = upgrade;
      const isSure = newRecord.bytes > MAX_RECORD_BYTES * (1 + MARGIN) && !missing.includes('postrender');
      const kib = (bytes: number): number => Math.round(bytes / 1024);
      const parts = newRecord.largestParts.map(
        ({ file, bytes }) =>
          say`${file === undefined ? say`the manifest and values` : gate.file(file)} (${kib(bytes)} KiB)`,
      );
      yield {
        ...(isSure
          ? { severity: 'error', outcome: { kind: 'fails', summary: say`Helm's record of it passes 1 MiB` } }
          : { severity: 'warning', confidence: 'likely' }),
        address: release.address,
        message: say`${gate.address(release.address)} needs about ${kib(newRecord.bytes)} KiB for Helm's record, and a Secret holds 1024`,
        details: [
          say`Helm stores the manifest, the values and every file of the chart but its subcharts in one object`,
          say`compressed, most goes to ${listShown(parts)}`,
        ],
        fix: say`list the files that no template reads in the chart's .helmignore; move others to a subchart, or split the release`,
      };
    }
  },
};
