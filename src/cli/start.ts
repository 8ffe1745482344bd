#!/usr/bin/env node
// Compiling tfhelm takes longer than checking a small plan, so the build saves V8's compiled code beside the bundle.
// V8 ignores a cache that another version of Node made.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

type Program = (load: NodeJS.Require, folder: string, file: string) => void;

// The cache for charts is larger, and would slow down the start of a plain check. `plan` and `apply` pull by default.
const rendersCharts =
  ['plan', 'apply'].includes(process.argv[2] ?? '') ||
  process.argv.some(argument => /^--(?:charts|pull|cluster)\b/.test(argument));
const filename = join(__dirname, 'program.js');
const script = new Script(readFileSync(filename, 'latin1'), {
  filename,
  cachedData: readFileSync(join(__dirname, rendersCharts ? 'charts.cache' : 'program.cache')),
});
(script.runInThisContext() as Program)(require, __dirname, filename);
