import { stripVTControlCharacters } from 'node:util';
import { renderText } from '../../../src/output/text/text';
import { at, finding, NOT_CHECKED, row, runOf, unit, replaced } from '../../support/reports';

const text = (report, width = 80, colour = false) => renderText(runOf([unit(report)]), { colour, width });
/** With these, a plan has so many changing releases that the plain ones share a table. */
const FILLERS = Array.from({ length: 10 }, (_, index) => row(`a.b${index}`, { before: undefined, after: undefined }));
const LONG =
  'module.platform["production-eu-west-1"].module.addons["observability"].module.agent.helm_release.collector';

test('a lone finding shows its line, its reasons and its fix', () => {
  expect(text({ findings: [replaced('helm_release.pdb')] }, 120)).toBe(`\
Do not apply: 1 error.

error[needless-replace]: helm_release.pdb will be uninstalled and installed again for nothing
  --> main.tf:14
 14 |   namespace = helm_release.argocd.metadata.0.namespace
    |               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    = helm_release.argocd changes its values, so its metadata is unknown until the apply
    = namespace forces replacement, and will be "platform" again
 fix: use helm_release.argocd.namespace; the order of the apply stays the same

1 error in 1 release.
Checked the plan. Add --source DIR to read the source too.
`);
});

test('sixty replacements of one cause take a line each', () => {
  const findings = Array.from({ length: 60 }, (_, index) => replaced(`helm_release.app[${index}]`, 100 + index));
  const output = text({ findings }, 120);
  expect(output.match(/changes its values/g)).toHaveLength(1);
  expect(output.split('\n').length).toBeLessThan(75);
  for (const { address, location } of findings.slice(1)) {
    expect(output).toContain(`${address.padEnd(20)}  main.tf:${location.line}\n`);
  }
});

test('a place that the replacements share is given once', () => {
  expect(
    text({ findings: [replaced('helm_release.app[0]'), replaced('helm_release.app[1]')] }).match(/main\.tf:14/g),
  ).toHaveLength(1);
});

test('a very long trace keeps its ends, and counts the rest', () => {
  const trace = Array.from({ length: 30 }, (_, step) => ({ address: `local.n${step}` }));
  expect(text({ findings: [replaced('helm_release.pdb', 14, { trace })] })).toMatch(
    /local\.n0\n[^]*local\.n5\n +-> \(18 more steps\)\n +-> local\.n24\n[^]*local\.n29\n/,
  );
});

test('a crowded table breaks its cells between their halves', () => {
  const releases = [
    row('helm_release.pdb', {
      before: { chart: 'cert-manager', version: '1.14.0' },
      after: { chart: 'cert-manager', version: '1.15.0' },
    }),
  ];
  const output = text(
    {
      releases: [...releases, ...FILLERS],
      findings: [finding('helm_release.pdb'), finding('helm_release.pdb', { severity: 'warning' })],
    },
    72,
  );
  expect(output).toMatch(/ cert-manager 1\.14\.0 .* 1 error,\n +-> 1\.15\.0 +1 warning\n/);
});

test('instances that each follow their own instance of a cause are one entry', () => {
  const follower = (key, causeKey = key) =>
    replaced(`helm_release.pdb["${key}"]`, 14, {
      cause: { address: `helm_release.tenant["${causeKey}"]`, message: `helm_release.tenant["${causeKey}"] changes` },
      details: [`namespace will be "${key}" again`],
    });
  const output = text({ findings: [follower('red'), follower('blue'), follower('green', 'other')] });
  expect(output.match(/= .* changes/g)).toEqual([
    '= helm_release.tenant["red"] changes',
    '= helm_release.tenant["other"] changes',
  ]);
  expect(output).toMatch(/the same goes for 1 more\n +helm_release.pdb\["blue"\]/);
});

test('tenants with two readers each take two entries, not two for each', () => {
  const findings = ['red', 'blue', 'green'].flatMap(key =>
    ['name', 'namespace'].map(argument =>
      replaced(`helm_release.${argument}["${key}"]`, argument.length, {
        cause: { address: `helm_release.tenant["${key}"]`, message: `helm_release.tenant["${key}"] changes` },
        details: [`${argument} forces replacement`],
      }),
    ),
  );
  expect(text({ findings }).match(/error\[|the same goes for 2 more/g)).toEqual([
    'error[',
    'the same goes for 2 more',
    'error[',
    'the same goes for 2 more',
  ]);
});

test.each([
  ['fix', { fix: 'use helm_release.argocd.name' }, 'use helm_release.argocd.name\n'],
  ['confidence', { confidence: 'likely' }, '(likely)'],
  ['severity', { severity: 'warning', address: 'a.b' }, 'warning[needless-replace]'],
  [
    'trace',
    { trace: [{ address: 'a.b' }, { address: 'local.ns', inferred: true }, { address: 'c.d' }] },
    '-> local.ns (inferred)',
  ],
])('a replaced resource with another %s is shown in full', (_, fields, expected) => {
  const output = text({ findings: [replaced('helm_release.a'), replaced('helm_release.b', 20, fields)] });
  expect(output).toContain(expected);
  expect(output).not.toContain('the same goes');
});

test.each([40, 60, 80, 120])('long addresses and lines fit %d columns and lose nothing', width => {
  const excerpt = {
    before: `  values = [yamlencode({ ${'a = 1, '.repeat(30)}ns = `,
    marked: 'helm_release.argocd.metadata.0.namespace',
    after: `, ${'b = 2, '.repeat(30)}})]`,
  };
  const output = text(
    {
      findings: [
        replaced(LONG, 12345, { excerpt }),
        replaced(`${LONG}2`, 7, { location: at(7, 'modules/addons/modules/agent/main.tf') }),
      ],
      releases: [
        row(LONG, { after: { chart: 'kube-prometheus-stack', version: '61.3.0-rc.1' } }),
        row('helm_release.a'),
      ],
      notChecked: [{ ...NOT_CHECKED, subject: LONG }],
    },
    width,
  );
  expect(output.split('\n').filter(line => line.length > width)).toEqual([]);
  expect(output.replace(/\s/g, '').split(LONG)).toHaveLength(5);
  const [source, underline] = output.split('\n').filter(line => line.includes(' | '));
  expect(source.slice(underline.indexOf('^'), underline.length)).toBe(
    width > 40 ? excerpt.marked : 'helm_release.argo...',
  );
  expect(source).not.toContain('....');
});

test('the table gives action, chart, changed values and findings', () => {
  const releases = [
    row('helm_release.argocd', { after: { chart: 'app', version: '2.0.0' }, changedValues: 3 }),
    row('helm_release.pdb', { action: 'replace', changedValues: 0 }),
    row('module.platform["production"].helm_release.new', {
      action: 'create',
      before: undefined,
      changedValues: undefined,
    }),
    row('helm_release.old', { action: 'delete', after: undefined }),
  ];
  expect(text({ findings: [finding()], releases: [...releases, ...FILLERS] })).toContain(`
Release              Action   Chart               Values     Findings
─────────────────────────────────────────────────────────────────────
helm_release.pdb     replace  app 1.0.0           same       1 error
helm_release.argocd  update   app 1.0.0 -> 2.0.0  3 changed  -
module.platform["production"].helm_release.new
                     create   app 1.0.0           ?          -
helm_release.old     delete   app 1.0.0           -          -
`);
});

test('every row of a long table keeps its own facts', () => {
  const releases = Array.from({ length: 70 }, (_, index) =>
    row(`helm_release.r${index}`, { changedValues: index + 1 }),
  );
  const pairs = [...text({ releases }).matchAll(/^helm_release\.r(\d+) .* (\d+) changed/gm)];
  expect(pairs.map(([, index, count]) => count - index)).toEqual(releases.map(() => 1));
});

test('releases come worst first, each with what the apply does in order', () => {
  const web = { kind: 'Deployment', name: 'web' };
  const effects = {
    deletes: [
      { kind: 'PersistentVolumeClaim', name: 'data' },
      { kind: 'Service', name: 'old' },
    ],
    restarts: ['a', 'b', 'c', 'd', 'e'].map(name => ({ ...web, name, cause: 'spec', when: 'now' })),
    images: [{ before: 'example.com/logs:2.6.1', after: 'example.com/logs:2.9.10' }],
    access: [{ kind: 'ClusterRole', name: 'logs', change: 'gains get on secrets' }],
    exposure: [{ kind: 'Service', name: 'logs', change: 'ClusterIP -> LoadBalancer' }],
    objects: { added: 3, changed: 17, deleted: 2, kept: 0, hooks: 0 },
  };
  const releases = [
    row('helm_release.plain'),
    row('helm_release.logs', {
      before: { chart: 'logs', version: '0.66.0', appVersion: '2.6.1' },
      after: { chart: 'logs', version: '0.80.0', appVersion: '2.9.10' },
      valueSummary: ['ingester.replicas 2 -> 3'],
      effects,
    }),
  ];
  const findings = [
    finding('helm_release.logs', {
      object: 'PersistentVolumeClaim/data',
      outcome: { kind: 'deletes', summary: 'PersistentVolumeClaim data' },
    }),
    finding('helm_release.logs', { outcome: { kind: 'fails', summary: 'StatefulSet db: serviceName cannot change' } }),
  ];
  expect(text({ releases, findings }).split('\n\nerror')[0]).toBe(`\
Do not apply: 1 upgrade will fail, and 1 upgrade will delete data.

helm_release.logs   logs 0.66.0 -> 0.80.0, app 2.6.1 -> 2.9.10
  fails      StatefulSet db: serviceName cannot change
  deletes    PersistentVolumeClaim data
             Service old
  restarts   Deployment a, b, c and 2 more
  images     example.com/logs 2.6.1 -> 2.9.10
  access     ClusterRole logs gains get on secrets
  exposure   Service logs: ClusterIP -> LoadBalancer
  values     ingester.replicas 2 -> 3
  objects    3 added, 17 changed, 2 deleted

helm_release.plain   app 1.0.0
  values     1 changed`);
});

test('a release ranks by its worst finding, even if a shared cause puts a warning first', () => {
  const findings = [finding('a.late', { severity: 'warning' }), finding('a.late')];
  expect(text({ releases: [row('a.early', { changedValues: 2 }), row('a.late')], findings })).toMatch(
    /\n\na\.late {2}/,
  );
  expect(
    text({
      releases: [...FILLERS, row('a.late'), row('a.mild')],
      findings: [finding('a.mild', { severity: 'warning' }), ...findings],
    }),
  ).toMatch(/─\na\.late .*\na\.mild /);
});

test('findings from one source line are one entry, and each keeps its own advice', () => {
  const onLine = name => replaced('helm_release.a', 14, { message: `${name} is deleted`, snippet: `keep ${name}` });
  const output = text({ findings: [...'abcdefgh'].map(onLine) });
  expect(output.match(/error\[|forces replacement|fix:/g)).toHaveLength(3);
  expect(output).toMatch(/also: b is deleted\n +keep b\n[^]*\.\.\. 2 more like these/);
});

test('a finding that is listed under one from another source line keeps its place', () => {
  const findings = [
    replaced('helm_release.a', 14, { message: 'one thing' }),
    replaced('helm_release.a', 14, { message: 'another thing' }),
    replaced('helm_release.a', 30, { message: 'another thing' }),
  ];
  expect(text({ findings })).toMatch(/also: another thing\n +also: another thing\n +--> \S+:30\n/);
});

describe('notes, and warnings about releases that do not change,', () => {
  const findings = [
    replaced('helm_release.changing', 1, { severity: 'warning', fix: 'fix the first' }),
    replaced('helm_release.idle', 2, { severity: 'warning', fix: 'fix the second' }),
    ...[0, 1, 2].map(key =>
      replaced(`output.o${key}`, 3, { severity: 'note', message: 'a note', fix: 'fix the third' }),
    ),
  ];
  const report = { findings, releases: [row('helm_release.changing')] };
  const fixesIn = (fields, run, details) =>
    renderText(runOf([unit({ ...report, ...fields })], run), { colour: false, width: 120, details }).match(
      /(?<=fix the )\w+/g,
    );

  test('fold to a line each', () => {
    expect(fixesIn()).toEqual(['first']);
    expect(text(report, 120)).toMatch(
      /helm_release.idle .* \(main.tf:2\)\nnote\[.*: a note \(main.tf:3, 3 findings like this\)\n/,
    );
  });

  test('stay whole if they block, with --details, and where there is no plan', () => {
    expect(fixesIn({}, { failOn: 'warning' })).toEqual(['first', 'second']);
    expect(fixesIn({}, {}, true)).toEqual(['first', 'second', 'third']);
    expect(fixesIn({ examined: ['source'], releases: [] })).toEqual(['first', 'second']);
  });
});

test('colour changes nothing but the colour', () => {
  const report = {
    findings: [replaced('helm_release.a'), replaced('helm_release.b')],
    releases: [row('helm_release.a')],
    notChecked: [NOT_CHECKED],
  };
  expect(text(report, 80, true)).not.toBe(text(report));
  expect(stripVTControlCharacters(text(report, 80, true))).toBe(text(report));
});

test('plans come worst first, and those with nothing to report share a line', () => {
  const units = [
    unit({ label: 'a' }),
    unit({ label: 'b', releases: [row('helm_release.b')] }),
    unit({ label: 'c', findings: [finding()] }),
    unit({ label: 'd' }),
  ];
  expect(renderText(runOf(units), { colour: false, width: 80 }).match(/(?<=^==> ).*/gm)).toEqual([
    'c: 1 error',
    'b: no findings',
    'a and d: no findings',
  ]);
});

test('releases share an entry only if their full lists are the same', () => {
  const withImages = (address, ...names) =>
    row(address, {
      effects: {
        ...{ deletes: [], restarts: [], access: [], exposure: [], objects: { changed: 1 } },
        images: names.map(after => ({ after })),
      },
    });
  const releases = [withImages('a.a', ...'vwxyz'), withImages('a.b', ...'vwxyz'), withImages('a.c', ...'vwxyq')];
  expect(text({ releases }).match(/^a\.\w|same for .*/gm)).toEqual(['a.a', 'same for   a.b', 'a.c']);
});

test('instances that change alike share a row and are counted under a finding, but for those that are replaced', () => {
  const instances = (block, changes) =>
    Array.from({ length: 8 }, (_, index) => row(`module.${block}["k${index}"].helm_release.this`, changes));
  const chart = { chart: 'modules/web/../../charts/web' };
  const releases = [...instances('web', { before: chart, after: chart }), ...instances('db', { action: 'replace' })];
  const findings = releases.map(({ address }, index) => replaced(address, index < 8 ? 1 : 2));
  const output = text({ releases, findings }, 140);
  expect(output).toMatch(/^module\.web\[\*\]\.helm_release\.this \(8\) +update +charts\/web .* 8 errors$/m);
  expect(output.match(/^module\.db\["k\d"\].* replace /gm)).toHaveLength(8);
  expect(output).toContain('7 more like these');
});
