interface CronField {
  readonly min: number;
  readonly max: number;
  /** The names of its values, from `min` on. */
  readonly names?: readonly string[];
}

const FIELDS: readonly CronField[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { min: 0, max: 6, names: 'sun mon tue wed thu fri sat'.split(' ') },
];
const AT_SHORTHAND =
  /^@(yearly|annually|monthly|weekly|daily|midnight|hourly|every [+-]?(0|((\d+\.?\d*|\.\d+)(ns|[uµμm]?s|m|h))+))$/;

/** Whether the cron parser in Kubernetes takes a schedule. It has five fields, and no 7 for Sunday, `L` or `#`. */
export function isCronSchedule(schedule: string): boolean {
  const text = schedule.replace(/^(CRON_)?TZ=\S* +/, '');
  if (text.startsWith('@')) return AT_SHORTHAND.test(text);
  const fields = text.trim().split(/\s+/);
  return (
    fields.length === FIELDS.length &&
    FIELDS.every((field, index) => fields[index]?.split(',').every(range => range === '' || isRange(range, field)))
  );
}

function isRange(range: string, { min, max, names = [] }: CronField): boolean {
  const [, first, last, step = '1'] = /^([^-/]+)(?:-([^-/]+))?(?:\/(\+?\d+))?$/.exec(range) ?? [];
  if (first === undefined || Number(step) === 0) return false;
  if (first === '*' || first === '?') return true;
  const [start = NaN, end = NaN] = [first, last ?? first].map(text => {
    if (/^\+?\d+$/.test(text)) return Number(text);
    return names.includes(text.toLowerCase()) ? names.indexOf(text.toLowerCase()) + min : NaN;
  });
  return min <= start && start <= end && end <= max;
}
