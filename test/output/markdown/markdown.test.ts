import MarkdownIt from 'markdown-it';
import { renderMarkdown } from '../../../src/output/markdown/markdown';
import { finding, NOT_CHECKED, row, runOf, unit, replaced } from '../../support/reports';

const change = { path: ['replicas'], kind: 'changed', before: 1, after: 2 };
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test('it carries the findings, what was not checked, the releases and the folded diffs', () => {
  const report = {
    findings: [replaced('helm_release.pdb'), replaced('helm_release.dns', 22)],
    releases: [
      row('helm_release.argocd', { changes: [change] }),
      row('helm_release.pdb', { action: 'replace', changedValues: 0, changes: [] }),
    ],
    notChecked: [NOT_CHECKED],
    moduleLocation: { folderInRepository: 'infra' },
  };
  expect(renderMarkdown(runOf([unit(report)]), 60_000)).toMatchSnapshot();
});

test('diffs are folded last, with rendered objects before the defaults', () => {
  const chartDiff = {
    upstream: [change],
    rendered: { objects: [], folded: { crds: { changes: 0 }, versionLabels: { changes: 0 } } },
  };
  const report = { findings: [finding()], releases: [row('helm_release.a', { changes: [change], chartDiff })] };
  const html = new MarkdownIt({ html: true }).render(renderMarkdown(runOf([unit(report)]), 60_000));
  expect(html.match(/needless-replace|(?<=<\/code>: )[\w' ]+(?=<\/summary>)|language-diff/g)).toEqual([
    'needless-replace',
    'your values',
    'language-diff',
    'rendered objects',
    'language-diff',
    "the chart's defaults",
    'language-diff',
  ]);
});

test('a list that the summary shortens is folded in full, and no other', () => {
  const effects = {
    ...{ deletes: [], access: [], exposure: [], objects: { changed: 6 } },
    images: [{ before: 'web:1', after: 'web:2' }],
    restarts: many(6, index => ({ kind: 'Deployment', name: `web${index}`, cause: 'spec', when: 'now' })),
  };
  const run = runOf([unit({ releases: [row('helm_release.a', { effects })] })]);
  const [summary, fold] = renderMarkdown(run).split('<details>');
  expect(summary).toContain('web2 and 3 more');
  expect(fold).toMatch(/: full lists for restarts<\/summary>\n\n- \*\*restarts:\*\* .*web4 and web5\n\n<\/details>/);
  expect(renderMarkdown(run, undefined, true)).not.toContain('<details>');
});

describe('within a size limit', () => {
  const distinct = (severity, index) =>
    finding(`kubernetes_secret.${severity}${index}`, { severity, details: [`ü reason ${index}`] });
  const run = runOf([
    unit({
      label: 'mild',
      findings: many(30, index => distinct('warning', index)),
      releases: many(30, index => row(`helm_release.r${index}`, { changes: [change] })),
    }),
    unit({
      label: 'bad',
      findings: [
        ...many(40, index => replaced(`kubernetes_secret.v${index}`, index)),
        ...many(10, index => distinct('error', index)),
      ],
    }),
  ]);
  const whole = renderMarkdown(run, Infinity);

  test.each([500, 900, 2000, 4000, 8000, 12_000])('of %d bytes, every finding is shown or counted as cut', bytes => {
    const output = renderMarkdown(run, bytes);
    const shown = pattern => new Set(output.match(pattern)).size;
    const cut = noun => Number(new RegExp(`Not shown:.*?(\\d+) ${noun}`).exec(output)?.[1] ?? 0);
    expect(Buffer.byteLength(output)).toBeLessThanOrEqual(bytes);
    expect(output).toMatch(/^<!-- tfhelm -->\n### .* Do not apply: 50 errors/);
    expect(shown(/kubernetes_secret\.(v|error)\d+/g) + cut('error')).toBe(50);
    expect(shown(/kubernetes_secret\.warning\d+/g) + cut('warning')).toBe(30);
    expect(cut('error') === 0 || cut('warning') === 30).toBe(true);
    expect(output.split('<details>')).toHaveLength(output.split('</details>').length);
  });

  test('nothing is cut when all just fits', () => {
    expect(renderMarkdown(run, Buffer.byteLength(whole))).toBe(whole);
    expect(whole).not.toContain('Cut to fit');
  });

  test('the worst plan comes first', () => {
    expect(whole.match(/^### `.*/gm)).toEqual(['### `bad`', '### `mild`']);
  });

  test('a diff that is too large is shortened, and leaves room for the next one', () => {
    const large = many(1000, index => ({ ...change, path: [`key${index}`] }));
    const releases = [row('helm_release.large', { changes: large }), row('helm_release.small', { changes: [change] })];
    const output = renderMarkdown(runOf([unit({ releases })]), 1500);
    expect(output).toContain('replicas');
    expect(output).toMatch(/key0[^]*```\n\nCut: 9\d\d more lines/);
    expect(Buffer.byteLength(output)).toBeLessThanOrEqual(1500);
  });
});

test('a repeated diff names the plan of the release that it repeats', () => {
  const changes = many(6, index => ({ ...change, path: [`key${index}`] }));
  const units = ['eu', 'us'].map(label => ({ ...unit({ releases: [row('helm_release.a', { changes })] }), label }));
  expect(renderMarkdown(runOf(units))).toContain('the same as for helm_release.a of eu');
});
