import fc from 'fast-check';
import { OPERATIONS } from '../../src/terraform/eval/functions/builtins';
import { readsLikeHelm } from '../../src/terraform/eval/functions/calls';
import { FAILS } from '../../src/terraform/eval/value';
import { readYaml } from '../../src/helm/yaml/read';
import { withWorkspace } from './support/workspace.mjs';

const word = fc.oneof(
  fc.constantFrom('', 'a', 'B', '10', '9', 'true', 'a-b', '<&>', '"', '\\', '#', 'a b', 'a\nB\n', 'é'),
  fc.stringMatching(/^[!-~]{0,100}$/),
  fc.integer({ min: 30, max: 45 }).map(count => 'a '.repeat(count)),
);
const words = fc.array(word, { maxLength: 4 });
const network = fc.tuple(fc.ipV4(), fc.integer({ min: 0, max: 32 })).map(parts => parts.join('/'));
const pattern = fc.constantFrom(
  '[^a-z]',
  'a*',
  '(?i)b',
  '\\n$',
  '.\\s',
  '^(.*-)',
  '(\\d+)|(B)',
  '\\W+?',
  '\\b',
  '(?:a )?a$',
  '[\\w.]{2,3}',
  '',
);
const { value } = fc.letrec(tie => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(word, fc.integer(), fc.boolean(), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(word, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

const CALLS = Object.entries({
  jsonencode: [value],
  yamlencode: [value],
  sort: [words],
  join: [word, words],
  formatlist: [fc.constant('%s/%s'), word, words],
  format: [
    fc.constantFrom('%q-%03d', '%s%4d%%', '%v %d'),
    word,
    fc.oneof(fc.integer({ min: -200, max: 200 }), fc.constantFrom('007', '2.0')),
  ],
  upper: [fc.oneof(word, fc.constantFrom('straße', 'ǆ', 'ς'))],
  lower: [fc.oneof(word, fc.constantFrom('İ', 'ΟΔΟΣ'))],
  uuidv5: [fc.constantFrom('dns', 'url', 'oid', 'x500'), word],
  cidrhost: [network, fc.integer({ min: -20, max: 300 })],
  cidrsubnet: [network, fc.integer({ min: 0, max: 9 }), fc.integer({ min: 0, max: 9 })],
  dirname: [fc.stringMatching(/^[a/.]{0,7}$/)],
  replace: [
    word,
    fc.oneof(
      fc.constantFrom('a', '-', '.'),
      pattern.map(text => `/${text}/`),
    ),
    fc.oneof(word, fc.constantFrom('$1', '${1}x', '$1x', '$$', '$0$2', '$01', '$', '$&')),
  ],
  regex: [pattern, word],
  regexall: [pattern, word],
  title: [word],
  trimsuffix: [word, word],
  trim: [word, word],
  base64sha256: [word],
  urlencode: [fc.oneof(word, fc.constant("a b*~!'()"))],
  base64decode: [word.map(text => Buffer.from(text).toString('base64'))],
  basename: [word],
  index: [fc.constant(['a', 'B', 'a']), fc.constantFrom('a', 'B')],
  range: [fc.integer({ min: -5, max: 5 }), fc.integer({ min: -5, max: 5 })],
  max: [fc.integer(), fc.constantFrom('10', 2.5)],
  floor: [fc.constantFrom(-2.5, 2.5, '3.5')],
  jsondecode: [value.map(json => JSON.stringify(json))],
  startswith: [word, word],
  zipmap: [fc.tuple(word, word), fc.tuple(word, word)],
}).flatMap(([name, parameters]) =>
  fc.sample(fc.tuple(...parameters), { numRuns: 150, seed: 7 }).map(inputs => ({ name, inputs })),
);

test.each(['terraform', 'tofu'])('the functions that tfhelm evaluates agree with %s', engine =>
  withWorkspace({ engine }, async workspace => {
    const worked = CALLS.map(call => ({ ...call, result: OPERATIONS.get(call.name).compute(call.inputs) })).filter(
      ({ result }) => result !== undefined && result !== FAILS,
    );
    const calls = worked.map(({ name }, position) => `${name}(local.calls[${position}].inputs...)`);
    workspace.write({
      'versions.tf': '',
      'calls.json': JSON.stringify(worked),
      'main.tf': `locals {\n  calls = jsondecode(file("calls.json"))\n}\noutput "results" {\n  value = [${calls.join(',\n')}]\n}\n`,
    });
    const { after } = (await workspace.plan()).json.output_changes.results;
    expect(worked.map((call, position) => ({ ...call, result: after[position] }))).toEqual(worked);
    expect(new Set(worked.map(({ name }) => name))).toEqual(new Set(CALLS.map(({ name }) => name)));
  }),
);

const SCALARS =
  'yes No y ON ~ null 1.10 1e3 010 0x1F 0o17 1_000 +1 .5 1. 1:30 "1" v1.2 2024-01-02 "2024-01-02" 0b11'.split(' ');
const DOCUMENTS = [
  ...SCALARS.map(scalar => `a: ${scalar}`),
  'y: 1',
  '1: a',
  'a: &x {b: 1}\nc:\n  <<: *x',
  'a: |\n  b\n',
  'a: >-\n  b\n  c',
].filter(readsLikeHelm);

test('yamldecode agrees with terraform', () =>
  withWorkspace({}, async workspace => {
    workspace.write({
      'versions.tf': '',
      'texts.json': JSON.stringify(DOCUMENTS),
      'main.tf': 'output "results" {\n  value = [for text in jsondecode(file("texts.json")) : yamldecode(text)]\n}\n',
    });
    const { after } = (await workspace.plan()).json.output_changes.results;
    expect(DOCUMENTS.length).toBeGreaterThan(20);
    expect(DOCUMENTS.map(text => [text, readYaml(text).value])).toEqual(
      DOCUMENTS.map((text, position) => [text, after[position]]),
    );
  }));
