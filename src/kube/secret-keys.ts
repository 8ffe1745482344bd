import { childOf, objectOf, stringOf, type JsonObject } from '../base/json';

/** A Secret as the API server stores it: with a `type`, and with `stringData` moved into `data` as base64. */
export function storedSecret({ stringData, ...secret }: JsonObject): JsonObject {
  const encoded = Object.entries(objectOf(stringData)).map(
    ([key, value]) => [key, Buffer.from(stringOf(value) ?? '').toString('base64')] as const,
  );
  return { type: 'Opaque', ...secret, data: { ...objectOf(secret['data']), ...Object.fromEntries(encoded) } };
}

/** The keys that a patch takes out of a Secret's `stringData`, and that therefore stay in the live `data`. */
export function staleKeysOf(before: JsonObject, after: JsonObject): string[] {
  if (clearsData(before, after)) return [];
  const has = (secret: JsonObject, field: string, key: string): boolean => childOf(secret[field], key) != null;
  return Object.keys(objectOf(before['stringData'])).filter(
    key =>
      has(before, 'stringData', key) &&
      !has(after, 'stringData', key) &&
      !has(before, 'data', key) &&
      childOf(after['data'], key) === undefined,
  );
}

/** Whether the patch sets all of `data` to null, after which the server fills it again from `stringData`. */
export function clearsData(before: JsonObject, after: JsonObject): boolean {
  return after['data'] === null || (after['data'] === undefined && before['data'] !== undefined);
}
