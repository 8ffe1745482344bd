/** A chart's files by their path inside it, with forward slashes. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

/** The files and folders at the top of a chart that its templates may read through `.Files`, and so hand to `tpl`. */
export function dataEntries(files: ChartFiles): Set<string> {
  const templatesUsingFiles = [...filesUnder(files, 'templates').values()].filter(bytes => bytes.includes('.Files'));
  return new Set([
    'files',
    ...templatesUsingFiles.flatMap(bytes =>
      [...bytes.toString().matchAll(/"([\w.-]+)[/"]/g)].map(([, name = '']) => name),
    ),
  ]);
}

/** The files under a folder of the chart, with paths relative to it. */
export function filesUnder(files: ChartFiles, folder: string): ChartFiles {
  return new Map(
    [...files]
      .filter(([path]) => path.startsWith(`${folder}/`))
      .map(([path, bytes]) => [path.slice(folder.length + 1), bytes]),
  );
}
