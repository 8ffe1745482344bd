const MAX_DEPTH = 100;

interface Task<Value> {
  readonly key: string;
  readonly compute: () => Value;
}

class TooDeep<Value> extends Error {
  constructor(readonly task: Task<Value>) {
    super();
  }
}

/**
 * Memoises a recursive computation that may go thousands of calls deep, without overflowing the stack. At `MAX_DEPTH`
 * it unwinds the stack with an exception, computes the deepest key first and starts again, so `compute` must have no
 * side effects. A key that depends on itself gives `valueForCycle`.
 */
export function deepMemo<Value>(valueForCycle: Value): (key: string, compute: () => Value) => Value {
  const results = new Map<string, Value>();
  const inProgress = new Set<string>();
  let depth = 0;

  const run = ({ key, compute }: Task<Value>): void => {
    inProgress.add(key);
    depth++;
    try {
      results.set(key, compute());
    } finally {
      depth--;
      inProgress.delete(key);
    }
  };

  const runFromTop = (first: Task<Value>): void => {
    const pendingTasks = [first];
    for (let task; (task = pendingTasks.pop());) {
      try {
        run(task);
      } catch (error) {
        if (!(error instanceof TooDeep)) throw error;
        inProgress.add(task.key);
        pendingTasks.push(task, (error as TooDeep<Value>).task);
      }
    }
  };

  return (key, compute) => {
    if (inProgress.has(key)) return valueForCycle;
    if (!results.has(key)) {
      if (depth >= MAX_DEPTH) throw new TooDeep({ key, compute });
      (depth === 0 ? runFromTop : run)({ key, compute });
    }
    return results.get(key) as Value;
  };
}
