/** A server's address in one normal form, for comparing. `undefined` if it is not an http or https address. */
export function serverUrl(server: string): string | undefined {
  const text = server.includes('://') ? server : `https://${server}`;
  if (!URL.canParse(text)) return undefined;
  const { protocol, origin, pathname } = new URL(text);
  return /^https?:$/.test(protocol) ? `${origin}${pathname.replace(/\/+$/, '')}` : undefined;
}
