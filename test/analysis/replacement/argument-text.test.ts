import { hash } from 'node:crypto';
import { ArgumentText } from '../../../src/analysis/replacement/argument-text';

test.each([
  [hash('md5', 'x'), true],
  [hash('sha256', 'x', 'base64'), true],
  [hash('sha512', 'x', 'base64'), true],
  ['platform-2', false],
])('whether %s looks like a hash', (text, expected) => {
  expect(new ArgumentText(text).looksHashed).toBe(expected);
});

test('a short name or a number inside a hash is not found, but a name that looks like a hash is', () => {
  const text = new ArgumentText('pr-a1b2c3 9f4db07e55c1');
  expect(['db', '55', 'pr-a1b2c3'].map(part => text.contains(part))).toEqual([false, false, true]);
});
