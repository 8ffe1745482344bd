import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { RULES } from '../../src/rules/all';
import { ROOT, tfhelm } from '../support/cli';

const ids = RULES.map(({ meta }) => meta.id);
const namesIn = (folder, suffix) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter(name => name.endsWith(suffix))
    .map(name => basename(name, suffix));

test('src/rules/all.ts lists the rules in the order of their ids', () => expect(ids).toEqual(ids.toSorted()));

test('every rule has a row in docs/rules.md', () => {
  const table = readFileSync(join(ROOT, 'docs', 'rules.md'), 'utf8');
  expect(ids.filter(id => !table.includes(`| [${id}](rules/${id}.md) |`))).toEqual([]);
});

test('a rule, its test and its page share a name', () => {
  expect(namesIn('docs/rules', '.md').sort()).toEqual(ids.toSorted());
  expect(namesIn('src/rules', '.ts')).toEqual(expect.arrayContaining(ids));
  expect(namesIn('test/rules', '.test.ts')).toEqual(expect.arrayContaining(ids));
});

test.each(ids)('the page of %s has its parts, and fits a terminal', id => {
  const page = readFileSync(join(ROOT, 'docs', 'rules', `${id}.md`), 'utf8');
  expect(page).toMatch(
    new RegExp(
      `^# ${id}\\n\\n\\w[^]*\\n## Why it hurts\\n[^]*\\n## When it is raised\\n[^]*\\n## Bad\\n[^]*\\n## Good\\n`,
    ),
  );
  expect(page.split('\n').filter(line => line.length > 80)).toEqual([]);
});

describe('explain', () => {
  test('lists every rule within 80 columns', () => {
    const lines = tfhelm(['explain']).stdout.trimEnd().split('\n');
    expect(lines.map(line => line.split(' ')[0])).toEqual(ids);
    expect(lines.filter(line => line.length > 80)).toEqual([]);
  });

  test('prints a page', () => {
    expect(tfhelm(['explain', 'needless-replace'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^# needless-replace\n/),
    });
  });

  test('names the nearest rule', () => {
    expect(tfhelm(['explain', 'needles-replace'])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('Did you mean needless-replace?'),
    });
  });
});
