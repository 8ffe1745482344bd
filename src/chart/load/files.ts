/** A chart's files by their path inside it, with forward slashes. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

/** A use of `.Files` whose path does not start with a name: it starts with a wildcard, or comes from the values. */
const READS_ANY_FILE = /\.Files\.\w+\s+(?:"[^"/]*[*?{[]|[$\w]*\.Values\b)/;
const NOT_DATA = /^(?:\.|README|(?:templates|charts|crds)$)/;

/**
 * A test for the files and folders at the top of a chart that its templates may read through `.Files`, and so hand to
 * `tpl`.
 */
export function dataEntryTest(files: ChartFiles): (name: string) => boolean {
  const texts = [...filesUnder(files, 'templates').values()].filter(bytes => bytes.includes('.Files')).map(String);
  const names = new Set([
    'files',
    ...texts.flatMap(text => [...text.matchAll(/"([\w.-]+)[/"]/g)].map(([, name = '']) => name)),
  ]);
  const readsAnyFile = texts.some(text => READS_ANY_FILE.test(text));
  return name => names.has(name) || (readsAnyFile && !NOT_DATA.test(name));
}

/** The files under a folder of the chart, with paths relative to it. */
export function filesUnder(files: ChartFiles, folder: string): ChartFiles {
  return new Map(
    [...files]
      .filter(([path]) => path.startsWith(`${folder}/`))
      .map(([path, bytes]) => [path.slice(folder.length + 1), bytes]),
  );
}
