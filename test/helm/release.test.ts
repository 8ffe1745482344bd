import { entries, releaseWith } from '../support/releases';

test.each([2, 3])('provider %i is recognized by its shape, with and without a prior state', provider => {
  expect(releaseWith({ provider })).toMatchObject({
    provider: { major: provider, metadataPath: provider === 2 ? ['metadata', 0] : ['metadata'] },
  });
  expect(releaseWith({ provider, actions: ['create'] })).toMatchObject({
    provider: { major: provider },
    before: undefined,
  });
  expect(releaseWith({ provider }).before.metadata.namespace).toBe('platform');
});

test('inputs carry their own marks', () => {
  const { after } = releaseWith({
    after: { values: ['a: 1', null], set: entries({ a: '1', b: '2' }), set_sensitive: entries({ c: '3' }) },
    unknown: { values: [false, true], set_list: true },
    sensitive: { values: [true, false], set: [{}, { value: true }] },
  });
  expect(after.inputs.map(({ path, unknown, sensitive }) => [path.join('.'), unknown, sensitive])).toEqual([
    ['values.0', false, true],
    ['values.1', true, false],
    ['set.0', false, false],
    ['set.1', false, true],
    ['set_list', true, false],
    ['set_sensitive.0', false, true],
  ]);
});

test('odd shapes read as empty', () => {
  const { before, after } = releaseWith({
    before: { metadata: 'x', name: 7 },
    after: { set: [null, 3, { name: {} }] },
  });
  expect([before.metadata, before.name]).toEqual([undefined, undefined]);
  expect(after.inputs.map(({ name, value }) => name + value)).toEqual(['', '', '']);
});
