/** The binary runs on Bun, which has another JavaScript engine. */
const { Bun } = globalThis as { Bun?: { gc(synchronous: boolean): void } };

// node:v8 takes 3 ms to load, so it is loaded only when a flag is set.
function setFlag(flag: string): void {
  if (!Bun) process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}

/** Without a forced collection, V8 would still hold one large plan while the next is read. */
export function collectGarbage(): void {
  setFlag('--expose-gc');
  if (Bun) Bun.gc(true);
  else (process.getBuiltinModule('node:vm').runInNewContext('gc') as () => void)();
}

/**
 * Tunes V8 for a run of about a second, which saves up to a quarter of the time on a large input. Call it late, since
 * Node loads its own modules more slowly once a flag has changed.
 */
export function tuneForShortRun(): void {
  // With less inlining, optimised code is ready sooner.
  setFlag('--max-inlined-bytecode-size-cumulative=100');
  // V8 prints an error for a flag that it does not have, and these were measured only on Node 20.
  if (!process.versions.v8.startsWith('11.')) return;
  // Little of the code runs long enough to repay optimising it, and the compiler's threads take CPU from helm.
  setFlag('--interrupt-budget=1000000');
  // Nearly all of a parsed plan stays in use, so collecting a small young generation only copies it.
  setFlag('--semi-space-growth-factor=16');
}
