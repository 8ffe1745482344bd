import type { Analysis } from '../../../analysis/analysis';
import { groupBy, perObject } from '../../../base/collections';
import type { Body, WrittenBlock } from '../../../hcl/syntax';
import { providerInSource } from '../../../helm/source-provider';
import type { ModuleSource, Source } from '../../../terraform/config/source';
import { evaluate } from '../../../terraform/eval/evaluate';
import type { Evaluator } from '../../../terraform/eval/evaluator';
import type { ModuleInstance } from '../../../terraform/eval/modules';
import { instanceKeys } from '../../../terraform/eval/named-values';
import type { Scope } from '../../../terraform/eval/scope';

/** A module with all its instances. `instance` is the first, at which results are reported. */
export interface UsedModule {
  readonly source: ModuleSource;
  readonly instance: ModuleInstance;
  readonly instances: readonly ModuleInstance[];
  /** The top-level blocks of every file as they are written, before override files are merged in. */
  readonly written: readonly WrittenBlock[];
}

/** A `helm_release` or `helm_template` block. */
export interface ChartBlock {
  readonly module: UsedModule;
  readonly isRelease: boolean;
  /** The block with its override files applied. */
  readonly merged: WrittenBlock;
  /** The declaration and its overrides. */
  readonly written: readonly WrittenBlock[];
}

/** The provider version before the migration. It is taken to be 2, unless the source says otherwise. */
export const providerBefore = perObject((source: Source) => providerInSource(source, 2));

/** Whether a block is written for provider 2. Without `block`, whether the whole configuration is. */
export function isForProvider2({ source }: Analysis, block?: Body): boolean {
  return source !== undefined && providerBefore(source)(block).usesBlocks;
}

export const usedModules = perObject((evaluator: Evaluator): UsedModule[] =>
  [
    ...groupBy(evaluator.modules.root.withDescendants({ includeEmptyCalls: true }), ({ definition }) =>
      definition.source(),
    ),
  ].flatMap(([source, instances]) => {
    const [instance] = instances;
    if (!source || !instance) return [];
    return { source, instance, instances, written: source.files().flatMap(({ body }) => body.blocks) };
  }),
);

export const chartBlocks = perObject((evaluator: Evaluator): ChartBlock[] =>
  usedModules(evaluator).flatMap(module => {
    const blocks = module.written.flatMap(block => (block.type === 'check' ? block.blocks : block));
    return [...groupBy(blocks, chartAddressOf)].flatMap(([address, written]) => {
      const merged = address && (module.source.resource(address) ?? written[0]);
      return merged ? { module, isRelease: isReleaseBlock(merged), merged, written } : [];
    });
  }),
);

export function isReleaseBlock({ type, labels }: WrittenBlock): boolean {
  return type === 'resource' && labels[0] === 'helm_release';
}

function chartAddressOf(block: WrittenBlock): string | undefined {
  const address = block.labels.join('.');
  if (isReleaseBlock(block)) return address;
  return block.type === 'data' && block.labels[0] === 'helm_template' ? `data.${address}` : undefined;
}

/** A scope for each instance of a block, or a single one if it has no instances or their keys are not known. */
export function instanceScopes(module: ModuleInstance, body: Body): Scope[] {
  const keys = instanceKeys(body, expression => evaluate(expression, { module }));
  return (keys?.length ? keys : [undefined]).map(key => ({ module, repetition: { body, key } }));
}
