import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Decodes UTF-8 with or without a BOM, and the UTF-16 that PowerShell's `>` writes. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
