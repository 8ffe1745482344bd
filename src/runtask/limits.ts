const MB = 1000 * 1000;

/** Every limit of the service. docs/hcp-terraform.md lists them. */
export const LIMITS = {
  requestBytes: 1 * MB,
  /** The time that a client has to send its whole request. */
  requestMs: 10_000,
  connections: 2048,
  /** The runs that are accepted and not yet finished. */
  acceptedRuns: 1000,
  /** The accepted runs that are downloading, waiting for a worker or being analysed. */
  activeRuns: 32,
  /** The wait before a run starts. Its HTTP reply then precedes the verdict, and other requests are answered first. */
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
  /** The size of all of an archive's entries once decompressed, including those that are not kept. */
  expandedBytes: 2000 * MB,
  /** The size of the entries that are kept: Terraform files and local charts. */
  sourceBytes: 100 * MB,

  workers: 2,
  workerHeapMegabytes: 4096,
  analysisMs: 5 * 60_000,
  /** A worker that is idle for this long is ended, which frees its memory. */
  idleWorkerMs: 30_000,
};

export type Limits = Readonly<typeof LIMITS>;
