const ESCAPED_CHARACTERS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

/** Resolves the escapes of an HCL quoted string. */
export function unescapeHcl(text: string): string {
  return text.replace(
    /\\u([\da-fA-F]{4})|\\U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|\\(.)|([$%])\4\{/gs,
    (_, fourDigits?: string, eightDigits?: string, letter?: string, sigil?: string) => {
      if (letter !== undefined) return ESCAPED_CHARACTERS[letter] ?? letter;
      return sigil === undefined ? String.fromCodePoint(parseInt(fourDigits ?? eightDigits ?? '', 16)) : `${sigil}{`;
    },
  );
}

/** Text as an HCL string literal. */
export function quoteHcl(text: string): string {
  return JSON.stringify(text).replace(/([$%])\{/g, '$1$1{');
}
