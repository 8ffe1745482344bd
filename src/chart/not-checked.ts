import type { NotChecked } from '../base/not-checked';
import { say, type Shown } from '../disclosure/shown';
import type { ChartOptions } from './options';

/** An entry under "not checked", for the release that is being analysed. */
export type NotCheckedReason = Omit<NotChecked<Shown>, 'subject'>;

/** Ends one step of a release's analysis. The other steps and releases go on, and this one is listed as not checked. */
export class NotCheckedError extends Error implements NotCheckedReason {
  override readonly name: string = 'NotCheckedError';

  constructor(
    readonly reason: Shown,
    readonly remedy: Shown,
  ) {
    super(reason);
  }
}

/** The work's result, or `undefined` after a NotCheckedError, whose reason is added to `notChecked`. */
export async function catchNotChecked<Result>(
  work: () => Result | Promise<Result>,
  notChecked: NotCheckedReason[] = [],
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof NotCheckedError)) throw error;
    notChecked.push({ reason: error.reason, remedy: error.remedy });
    return undefined;
  }
}

// These remedies depend on the options, so that none names a flag that was already given.

export function useCluster({ cluster }: Pick<ChartOptions, 'cluster'>): Shown {
  return cluster ? say`let tfhelm read the release in its cluster` : say`pass --cluster`;
}

export function supplyChart({ directories }: ChartOptions, chart: Shown): Shown {
  return directories?.length ? say`add ${chart} to the folder of charts` : say`pass ${chart} with --charts DIR`;
}

export function failedReleaseReason(options: Pick<ChartOptions, 'cluster'>): NotCheckedReason {
  return {
    reason: say`its last upgrade failed, and Helm compares with the last deployed revision, which the plan does not hold: what this upgrade changes or deletes is not known`,
    remedy: useCluster(options),
  };
}
