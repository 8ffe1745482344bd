import type { Json } from '../base/json';

const QUANTITY = /^([+-]?)(\d*\.?\d*)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const EXPONENTS: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** The path of the size that a PersistentVolumeClaim asks for. */
export const STORAGE_REQUEST = ['spec', 'resources', 'requests', 'storage'];

/** The amount that a quantity such as `500m` or `1Gi` stands for, or `undefined` if it is not one. */
export function amountOf(quantity: Json | undefined): number | undefined {
  if (typeof quantity === 'number') return quantity;
  const text = typeof quantity === 'string' ? quantity.trim() : '';
  const match = text === '' ? null : QUANTITY.exec(text);
  if (!match) return undefined;
  const [, sign = '', digits = '', binary, decimal = '', exponent] = match;
  const amount = Number(`${sign}0${digits}e${exponent ?? EXPONENTS[decimal] ?? 0}`);
  return binary ? amount * 1024 ** ('KMGTPE'.indexOf(binary) + 1) : amount;
}
