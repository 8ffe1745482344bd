import { check, diffPlans, fixPlans, InputError, lint } from '../../src';

describe.each([check, diffPlans, fixPlans, lint])('%p', command => {
  test.each([
    ['an empty list, as from a glob that matched nothing', []],
    ['a string in place of a list', 'missing'],
  ])('refuses %s', async (_, paths) => {
    const result = command(paths);
    await expect(result).rejects.toThrow(InputError);
    await expect(result).rejects.toThrow('no path was given');
  });
});
