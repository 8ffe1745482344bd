import { cached, perObject } from '../../base/collections';
import type { WrittenBlock } from '../../hcl/syntax';
import type { ModuleSource, Source } from './source';

export interface ModuleCall {
  readonly address: string;
  /** The `module` block. It is the same object whichever root module leads to it, so it can serve as a key. */
  readonly block: WrittenBlock;
  /** `undefined` if the module cannot be read. */
  readonly called: ModuleSource | undefined;
}

/** Each `module` block that the root module leads to, however indirectly, under the first address that reaches it. */
export const callsIn = perObject((source: Source): readonly ModuleCall[] => {
  const visited = new Set<ModuleSource>();
  const visit = (module: ModuleSource | undefined, path: readonly string[]): ModuleCall[] => {
    if (!module || visited.has(module)) return [];
    visited.add(module);
    return module.names('call').flatMap(name => {
      const calls = [...path, name];
      const [block, called] = [module.call(name), source.module(calls)];
      const address = calls.map(call => `module.${call}`).join('.');
      return block ? [{ address, block, called }, ...visit(called, calls)] : [];
    });
  };
  return visit(source.module([]), []);
});

export function calledModulesOf(source: Source): ModuleSource[] {
  return callsIn(source).flatMap(({ called }) => called ?? []);
}

/** The root module, and then each module that it leads to, once. */
export function modulesOf(source: Source): ModuleSource[] {
  return [...new Set([source.module([]) ?? [], calledModulesOf(source)].flat())];
}

/** How many module calls the root module leads to, with a module's calls counted again for each call of it. */
export function expandedCallCount(source: Source): number {
  const counts = new Map<ModuleSource, number>();
  const visit = (calls: readonly string[]): number => {
    const module = source.module(calls);
    if (!module) return 0;
    return cached(counts, module, () => {
      // This ends the recursion if a module calls itself. Terraform refuses that, but the source may still do it.
      counts.set(module, 0);
      return module.names('call').reduce((sum, name) => sum + 1 + visit([...calls, name]), 0);
    });
  };
  return visit([]);
}
