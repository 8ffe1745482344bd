/** Puts a number before a noun: `1 error`, `2 errors`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Joins items as prose: `a`, `a and b`, `a, b and c`, or with `max` 2, `a, b and 4 more`. */
export function listed(items: readonly string[], max = Infinity): string {
  const shown = items.length > max + 1 ? [...items.slice(0, max), `${items.length - max} more`] : items;
  return [shown.slice(0, -1).join(', '), ...shown.slice(-1)].filter(Boolean).join(' and ');
}

/** Cuts a text to `max` UTF-16 code units, ending with an ellipsis. It never splits a surrogate pair. */
export function truncated(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
