import { unknownLeavesAt } from '../../../src/analysis/replacement/unknown-leaves';

const leavesOf = (before, after, unknown) =>
  unknownLeavesAt({ before: { it: before }, after: { it: after }, unknown: { it: unknown } }, ['it']);

test('an unknown member of a set is paired with the old member that no known one equals', () => {
  expect(leavesOf(['a', 'b'], ['b', null], [false, true])).toEqual([{ path: ['it', 1], old: 'a' }]);
});

test('blocks are paired by their known arguments', () => {
  const before = [
    { kind: 'User', name: 'a' },
    { kind: 'Group', name: 'b' },
  ];
  expect(leavesOf(before, [{ kind: 'Group' }, before[0]], [{ name: true }, {}])).toEqual([
    { path: ['it', 0, 'name'], old: 'b' },
  ]);
});

test.each([
  ['a known member is new', ['a', 'b'], ['c', null], [false, true]],
  ['known members change places', ['a', 'b'], ['b', 'a'], [false, false]],
  ['there are more members', ['a'], ['a', null], [false, true]],
])('it is a change if %s', (_, before, after, unknown) => {
  expect(leavesOf(before, after, unknown)).toBeUndefined();
});

test('null and an empty value are the same', () => {
  expect(leavesOf({ labels: null, name: 'a' }, { labels: {} }, { name: true })).toEqual([
    { path: ['it', 'name'], old: 'a' },
  ]);
});
