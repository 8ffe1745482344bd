const MB = 1000 * 1000;

/** Every bound of the service. docs/hcp-terraform.md lists them. */
export const LIMITS = {
  requestBytes: 1 * MB,
  /** To send the whole request. */
  requestMs: 10_000,
  connections: 2048,
  /** Accepted and not yet finished. */
  acceptedRuns: 1000,
  /** Of those, the ones that download, wait for a worker or report. */
  activeRuns: 32,
  /**
   * Before a run's work begins, so that its reply arrives before its verdict and a burst of requests is answered first.
   */
  startDelayMs: 250,
  /** Finished runs whose repeated delivery is still recognised. */
  rememberedRuns: 10_000,
  /** HCP Terraform gives up on a task after ten silent minutes. */
  heartbeatMs: 4 * 60_000,

  downloadAttempts: 8,
  verdictAttempts: 12,
  firstRetryMs: 250,
  longestRetryMs: 30_000,
  /** An attempt ends when nothing arrives for this long. */
  silenceMs: 30_000,
  /** A download ends after this long, with all its attempts, even if it still trickles in. */
  downloadMs: 5 * 60_000,

  planBytes: 500 * MB,
  archiveBytes: 500 * MB,
  archiveEntries: 200_000,
  /** All entries once decompressed, kept or not. */
  expandedBytes: 2000 * MB,
  /** The Terraform files among them. */
  sourceBytes: 100 * MB,

  workers: 2,
  workerHeapMegabytes: 4096,
  analysisMs: 5 * 60_000,
  /** An idle worker ends, which gives its memory back. */
  idleWorkerMs: 30_000,
};

export type Limits = Readonly<typeof LIMITS>;
