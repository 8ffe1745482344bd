import type { Shown } from './shown';

/** A value with every hidden or unknown part replaced by its placeholder. */
export type ShownValue =
  null | boolean | number | Shown | readonly ShownValue[] | { readonly [key: string]: ShownValue };

/** `Data` with `never` for each plain `string` in it, at any depth. So only data whose text is all `Shown` fits it. */
export type OnlyShown<Data> = Data extends ShownValue | undefined
  ? Data
  : string extends Data
    ? never
    : { [Key in keyof Data]: OnlyShown<Data[Key]> };

/** One difference between two trees, as it may be printed. */
export interface ShownChange {
  /** List indexes are those of the new tree, except that a removed item's path ends in its old index. */
  readonly path: readonly (Shown | number)[];
  readonly kind: 'added' | 'removed' | 'changed' | 'moved' | 'unknown';
  readonly before?: ShownValue;
  readonly after?: ShownValue;
  /** The index that a moved item had. */
  readonly from?: number;
  /** The name of the nearest list item around the change, such as `name=DEBUG`. */
  readonly item?: Shown;
  /** Names a difference that the eye would miss, such as line ends. */
  readonly invisible?: Shown;
}
