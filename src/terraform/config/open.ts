import { realpathSync } from 'node:fs';
import { cached } from '../../base/collections';
import type { NotChecked } from '../../base/not-checked';
import { literalText } from '../../hcl/walk';
import { diskStore } from './disk';
import { openModule } from './module';
import { namedFiles } from './named-files';
import { withOriginals } from './originals';
import { snapshotStore } from './snapshot';
import type { ModuleSource, Source, OpenSourceOptions } from './source';
import type { MissingModule, ModuleFolder } from './store';

const NO_SUCH_CALL: MissingModule = {
  reason: 'the source has no such module call',
  remedy: 'give --source the files that the plan was made from',
};

/** Opens a root module. A module's files are read when it is first asked for something. */
export function openSource(directory: string, givenOptions: OpenSourceOptions = {}): Source {
  const options = {
    ...givenOptions,
    within: givenOptions.within === undefined ? undefined : realpathSync.native(givenOptions.within),
  };
  const { unit, snapshot } = options;
  const folder = unit?.workingDirectory ?? directory;
  const plainStore = snapshot ? snapshotStore(folder, snapshot, options.engine) : diskStore(folder, options);
  const store = unit ? withOriginals(plainStore, unit, options) : plainStore;
  const problems = new Map<string, NotChecked>();
  const report = (problem: NotChecked): void => void cached(problems, problem.subject, () => problem);

  const byFolder = options.sharedModules ?? new Map<string, ModuleSource>();
  const moduleIn = (folder: ModuleFolder): ModuleSource =>
    cached(byFolder, `${String(folder.downloaded)} ${folder.path}`, () => openModule(folder, report));
  const byCalls = new Map<string, ModuleSource | undefined>([['', moduleIn(store.root)]]);

  function moduleAt(calls: readonly string[]): ModuleSource | undefined {
    return cached(byCalls, calls.join('.'), () => {
      const parent = moduleAt(calls.slice(0, -1));
      if (!parent) return undefined;
      const call = parent.call(calls.at(-1) ?? '');
      const found = call ? store.find(calls, parent.directory, literalText(call, 'source')) : NO_SUCH_CALL;
      if ('path' in found) return moduleIn({ ...found, downloaded: found.downloaded || parent.downloaded });
      report({ subject: calls.map(name => `module.${name}`).join('.'), ...found });
      return undefined;
    });
  }

  const workingDirectory = store.root.path;
  return {
    root: unit?.folder ?? workingDirectory,
    workingDirectory,
    unit,
    module: moduleAt,
    files: namedFiles(workingDirectory, options),
    problems: () => [...problems.values()],
  };
}
