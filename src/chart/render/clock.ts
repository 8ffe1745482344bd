// Helm's clock cannot be set, but its time zone can. A zone that departs from UTC only for the next minutes moves what
// `now | date` prints, and leaves every other date as it is.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SECONDS_PER_HOUR = 3600;
const WINDOW_SECONDS = 600;
/** Each shift changes the hour and minute too. Those over a day are a last resort: Go cannot parse such an offset. */
const SHIFTS = [22.5, -22.5, 25.5, -25.5].map(hours => hours * SECONDS_PER_HOUR);

/** Writes a zone in which the present falls on another day, and gives the value for `TZ`. */
export function anotherDayZone(folder: string, milliseconds: number): string {
  const now = Math.floor(milliseconds / 1000);
  const shiftedNow = (shift: number): Date => new Date((now + shift) * 1000);
  // The month must stay the same. Otherwise a printed month or year would be reported on some days and not on others.
  const shift = SHIFTS.find(
    seconds =>
      shiftedNow(seconds).getUTCDate() !== shiftedNow(0).getUTCDate() &&
      shiftedNow(seconds).getUTCMonth() === shiftedNow(0).getUTCMonth(),
  );
  const path = join(folder, 'zone');
  writeFileSync(path, zoneFile(now, now + WINDOW_SECONDS, shift ?? 0));
  return path;
}

/** TZif version 2 (RFC 8536): an empty 32-bit part, then two transitions between two types, both named UTC. */
function zoneFile(from: number, until: number, offset: number): Buffer {
  // A header has 44 bytes, and ends with the counts of transitions, of types and of the bytes in their names.
  const header = (...counts: number[]): Buffer => {
    const bytes = Buffer.alloc(44);
    bytes.write('TZif2');
    counts.forEach((count, position) => bytes.writeUInt32BE(count, 32 + 4 * position));
    return bytes;
  };
  const [times, types, names] = [Buffer.alloc(16), Buffer.alloc(12), Buffer.from('UTC\0')];
  times.writeBigInt64BE(BigInt(from), 0);
  times.writeBigInt64BE(BigInt(until), 8);
  // A type has 6 bytes and starts with its offset. The first transition is to type 1, and the second back to type 0.
  types.writeInt32BE(offset, 6);
  return Buffer.concat([header(), header(2, 2, names.length), times, Buffer.from([1, 0]), types, names]);
}
