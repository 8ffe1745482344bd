import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as library from '../../src';
import { ROOT } from '../support/cli';

const SRC = join(ROOT, 'src');
const FRONT_ENDS = ['cli', 'runtask'];
/** These only look at the names of files. */
const NAME_TESTS = ['isTerraformFile', 'holdsTerraformFiles'];
const IMPORT = /(?:import|const) \{([^}]*)\} (?:from |= await import\()'(\.[^']*)'|import\('(\.[^']*)'\)\)\.(\w+)/g;

/** The functions and constants that a file takes from outside the front ends and `base`. */
function importsOf(path) {
  return [...readFileSync(path, 'utf8').matchAll(IMPORT)].flatMap(([, list, from, lazilyFrom, name]) => {
    const [folder] = relative(SRC, join(path, '..', from ?? lazilyFrom)).split(/[\\/]/);
    if ([...FRONT_ENDS, 'base', '..'].includes(folder)) return [];
    return (list ?? name).split(',').flatMap(item => item.trim().match(/^(?!type )\w+/) ?? []);
  });
}

// They do not import src/index.ts itself, since that would load every command at each start.
test.each(FRONT_ENDS)('src/%s uses only what the library exports', folder => {
  const files = readdirSync(join(SRC, folder), { recursive: true }).filter(name => name.endsWith('.ts'));
  const names = files.flatMap(name => importsOf(join(SRC, folder, name)));
  expect(names).toContain('checkPlan');
  expect(names.filter(name => !(name in library) && !NAME_TESTS.includes(name))).toEqual([]);
});
