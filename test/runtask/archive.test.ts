import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { unpack } from '../../src/runtask/archive';
import { LIMITS } from '../../src/runtask/limits';
import { folderWith } from '../support/cli';
import { archiveOf } from '../support/runtask';

/** All that unpacking into `a/upload` leaves anywhere in the scratch folder. */
function unpacked(archive, limits = {}) {
  const scratch = folderWith({ 'archive.tgz': archive, 'a/outside.tf': 'outside' });
  unpack(join(scratch, 'archive.tgz'), join(scratch, 'a', 'upload'), { ...LIMITS, ...limits });
  const entries = readdirSync(scratch, { recursive: true, withFileTypes: true });
  expect(entries.filter(entry => entry.isSymbolicLink())).toEqual([]);
  expect(readFileSync(join(scratch, 'a', 'outside.tf'), 'utf8')).toBe('outside');
  const paths = entries
    .filter(entry => entry.isFile() && !['archive.tgz', 'outside.tf'].includes(entry.name))
    .map(entry => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map(path => [relative(join(scratch, 'a', 'upload'), path), readFileSync(path, 'utf8')]),
  );
}

const symlink = linkpath => ({ type: 'SymbolicLink', linkpath });

test('only the files that an analysis reads are written', () => {
  const wanted = {
    'main.tf': 'a',
    'x.tf.json': 'b',
    'm/y.tofu': 'c'.repeat(300_000),
    'empty.tf': '',
    '.terraform/modules/a.tfstate-backend/main.tf': 'f',
    's3.tfstate.tf': 'g',
    ...(process.platform !== 'win32' && { 'roles/system:reader.yaml': 'h' }),
    'm/values.yaml.tftpl': 'e',
    '.terraform/modules/modules.json': 'd',
  };
  const others = {
    '.tfhelm.yaml': 'x',
    'terraform.tfstate': 'x',
    'prod.tfvars': 'x',
    'a.tfstate-backend/prod.tfvars.yaml': 'x',
    'pipe.tf': { type: 'FIFO' },
    'folder.tf/': { type: 'Directory' },
  };
  expect(unpacked(archiveOf({ ...others, ...wanted }))).toEqual(wanted);
});

test('a path that leaves the folder is passed over', () => {
  const entries = { '../outside.tf': 'x', 'm/../../up.tf': 'x', '/../up.tf': 'x', './m/../main.tf': 'kept' };
  expect(unpacked(archiveOf(entries))).toEqual({ 'main.tf': 'kept' });
});

test('a backslash is a part of a name, and an absolute path starts at the top of the archive', () => {
  const absolute = folderWith();
  const entries = { 'modules\\app\\main.tf': 'a', '..\\up.tf': 'b', [join(absolute, 'x.tf')]: 'c' };
  expect(unpacked(archiveOf(entries))).toEqual({
    'modules\\app\\main.tf': 'a',
    '..\\up.tf': 'b',
    [join(absolute, 'x.tf').slice(1)]: 'c',
  });
  expect(readdirSync(absolute)).toEqual([]);
});

test('a link to a file of the archive reads as that file', () => {
  const entries = {
    'prod/a.tf': symlink('b.tf'),
    'prod/b.tf': symlink('../shared.tf'),
    'shared.tf': 'x',
    'prod/c.tf': { type: 'Link', linkpath: './shared.tf' },
  };
  expect(unpacked(archiveOf(entries))).toEqual({
    'prod/a.tf': 'x',
    'prod/b.tf': 'x',
    'prod/c.tf': 'x',
    'shared.tf': 'x',
  });
});

test('no other link is followed', () => {
  const entries = {
    'soft.tf': symlink('../outside.tf'),
    'hard.tf': { type: 'Link', linkpath: '../outside.tf' },
    'loop.tf': symlink('loop.tf'),
    up: symlink('..'),
    'up/through.tf': 'x',
  };
  expect(unpacked(archiveOf(entries))).toEqual({ 'up/through.tf': 'x' });
});

test.each([
  [{ archiveEntries: 2 }, 'more than 2 entries'],
  [{ expandedBytes: 1e5 }, 'expands to more than 0.1 MB'],
  [{ sourceBytes: 1e4 }, 'more than 0.01 MB of Terraform files'],
])('an archive past %j is refused', (limits, reason) => {
  const archive = archiveOf({ 'a.tf': 'a'.repeat(6000), 'b.tf': 'b'.repeat(6000), 'large.bin': 'c'.repeat(1e5) });
  expect(() => unpacked(archive, limits)).toThrow(reason);
  expect(Object.keys(unpacked(archive))).toHaveLength(2);
});

test.each([
  ['empty', ''],
  ['text', 'canary '.repeat(500)],
  [
    'cut short',
    archiveOf({ 'a.tf': 'a', 'b.tf': Array.from({ length: 5000 }, (_, index) => index).join() }).subarray(0, 3000),
  ],
])('a download that is %s is refused', (_, archive) => {
  expect(() => unpacked(archive)).toThrow('it is not a valid .tar.gz archive');
});
