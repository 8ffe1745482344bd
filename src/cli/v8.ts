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

/** Makes V8 inline less, so that optimised code is ready sooner. That saves a tenth of the time on a large input. */
export function optimiseSooner(): void {
  setFlag('--max-inlined-bytecode-size-cumulative=100');
}

/**
 * Makes V8 optimise less: little of the chart code runs long enough to gain, and the compiler's threads take CPU from
 * helm. Only Node 20's V8 has the flag. Call this once Node's modules are loaded, since a changed flag slows that.
 */
export function optimiseLess(): void {
  if (process.versions.v8.startsWith('11.')) setFlag('--interrupt-budget=1000000');
}
