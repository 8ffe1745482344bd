import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Three dependencies, adjusted for speed. None behaves differently. */
const tuning = {
  name: 'tuning',
  setup(plugin) {
    // Commander needs child_process only for commands that are programs of their own, and loading it costs 3 ms.
    plugin.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes('commander') ? { path: 'unused', namespace: 'empty' } : undefined,
    );
    plugin.onLoad({ filter: /^/, namespace: 'empty' }, () => ({ contents: 'module.exports = {}' }));
    const insert = (filter, place, code) =>
      plugin.onLoad({ filter }, ({ path }) => {
        const text = readFileSync(path, 'utf8');
        if (!place.test(text)) throw new Error(`the patch no longer fits ${path}: measure whether it is still needed`);
        return { contents: text.replace(place, code) };
      });
    // On Node 20 a literal that starts with a spread gets a new hidden class each time, and js-yaml's parser runs at a
    // third of its speed.
    insert(/js-yaml\.mjs$/, /(?=\.\.\.DEFAULT_PARSER_OPTIONS,\s+\.\.\.options)/, '__proto__: Object.prototype,');
    // cli-table3 measures each cell with string-width, which spends 2 ms on a pattern of every emoji, even for ASCII.
    insert(/string-width.index\.js$/, /(?=string = stripAnsi)/, 'if (/^[ -~]*$/.test(string)) return string.length;');
  },
};

export function bundle(entryPoints, options = {}) {
  return build({
    entryPoints,
    outdir: 'dist',
    bundle: true,
    metafile: true,
    platform: 'node',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    loader: { '.md': 'text' },
    plugins: [tuning],
    logLevel: 'warning',
    ...options,
  });
}
