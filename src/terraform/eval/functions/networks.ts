// `cidrhost` and `cidrsubnet`, for IPv4.
import { FAILS, type Outcome } from '../value';

const ADDRESS_BITS = 32;

interface Network {
  /** The first address, as a number. */
  readonly start: number;
  readonly prefixLength: number;
  /** The number of addresses. */
  readonly size: number;
}

function onNetwork(prefix: string, compute: (network: Network) => Outcome): Outcome {
  if (prefix.includes(':')) return undefined;
  const numbers = /^(\d+)\.(\d+)\.(\d+)\.(\d+)\/(\d+)$/.exec(prefix)?.slice(1).map(Number) ?? [];
  const prefixLength = numbers.pop() ?? Infinity;
  if (prefixLength > ADDRESS_BITS || numbers.some(byte => byte > 255)) return FAILS;
  const address = Buffer.from(numbers).readUInt32BE();
  const size = 2 ** (ADDRESS_BITS - prefixLength);
  return compute({ start: address - (address % size), prefixLength, size });
}

function addressText(address: number): string {
  return [24, 16, 8, 0].map(shift => (address >>> shift) & 255).join('.');
}

/** A negative host number counts from the end of the network. */
export function hostAddress(prefix: string, host: string): Outcome {
  return onNetwork(prefix, ({ start, size }) => {
    const offset = Number(host) + (Number(host) < 0 ? size : 0);
    return Number.isInteger(offset) && offset >= 0 && offset < size ? addressText(start + offset) : FAILS;
  });
}

export function subnet(prefix: string, addedBits: string, index: string): Outcome {
  if (!/^\d+$/.test(addedBits) || !/^\d+$/.test(index)) return undefined;
  return onNetwork(prefix, ({ start, prefixLength, size }) => {
    const [subnetCount, length] = [2 ** Number(addedBits), prefixLength + Number(addedBits)];
    if (length > ADDRESS_BITS || Number(index) >= subnetCount) return FAILS;
    return `${addressText(start + (Number(index) * size) / subnetCount)}/${length}`;
  });
}
