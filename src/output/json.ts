import { runVerdict } from './content/verdict';
import { jsonText } from './printable';
import { totalsOf, type Run, type Unit } from './run';

/** The reports of all plans as one, with the verdict. The keys after `examined` are left out when they are empty. */
export function renderJson(run: Run): string {
  const labelledItems = (itemsOf: (unit: Unit) => readonly object[]): object[] =>
    run.units.flatMap(unit => itemsOf(unit).map(item => ({ unit: unit.label, ...item })));
  const extras = {
    units: run.units.flatMap(({ label }) => label ?? []),
    ignored: labelledItems(unit => unit.ignored),
    staleIgnores: run.staleIgnores,
    errors: run.inputFailures,
  };
  const { releases, examined } = totalsOf(run);
  return jsonText({
    formatVersion: 1,
    verdict: runVerdict(run),
    findings: labelledItems(({ report }) => report.findings),
    // The diffs are there only if the run also writes Markdown, and the JSON must not depend on that.
    releases: labelledItems(({ report }) =>
      report.releases.map(row => ({ ...row, changes: undefined, chartDiff: undefined })),
    ),
    releaseCount: releases,
    notChecked: labelledItems(({ report }) => report.notChecked),
    examined,
    ...Object.fromEntries(Object.entries(extras).filter(([, items]) => items.length > 0)),
  });
}
