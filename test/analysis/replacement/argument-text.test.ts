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
