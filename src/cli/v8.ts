/** The binary runs on Bun, which has another JavaScript engine. */
const { Bun } = globalThis as { Bun?: { gc(synchronous: boolean): void } };

// node:v8 takes 3 ms to load, so it is asked for only here.
function setFlag(flag: string): void {
  if (!Bun) process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}

/** Left to itself, V8 would still hold one large plan while the next is read. */
export function collectGarbage(): void {
  setFlag('--expose-gc');
  if (Bun) Bun.gc(true);
  else (process.getBuiltinModule('node:vm').runInNewContext('gc') as () => void)();
}

/** Even a large input takes little time, so less inlining, which makes optimised code ready sooner, saves a tenth. */
export function optimiseSooner(): void {
  setFlag('--max-inlined-bytecode-size-cumulative=100');
}

/**
 * Little of the chart code runs long enough to repay V8's optimising compiler, whose threads take the cores from helm.
 * Only Node 20's V8 has the flag. Node's own modules load slowly after a flag is set, so call this once they are loaded.
 */
export function optimiseLess(): void {
  if (process.versions.v8.startsWith('11.')) setFlag('--interrupt-budget=1000000');
}
