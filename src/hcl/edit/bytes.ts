import type { Piece } from './pieces';

interface FileEncoding {
  encode(text: string): Buffer;
  /** Turns an offset in the text into an offset in the bytes. It must be called with rising offsets. */
  locate(offset: number): number;
}

/**
 * Builds the edited file, copying each kept piece from the original bytes. Encoding the whole text again would lose the
 * BOM and any bytes that are not UTF-8, such as Latin-1 in a comment.
 */
export function editedBytes(bytes: Buffer, text: string, pieces: readonly Piece[]): Buffer {
  // A UTF-16 BOM is FF FE in little-endian order, and FE FF in big-endian.
  const encoding = bytes[0] === 0xff || bytes[0] === 0xfe ? utf16(bytes[0] === 0xfe) : utf8(bytes, text);
  const offsets = pieces.flatMap(({ start, text: { length } }) => (start === undefined ? [] : [start, start + length]));
  const byteOffsets = new Map([0, ...offsets].sort((left, right) => left - right).map(at => [at, encoding.locate(at)]));
  return Buffer.concat([
    bytes.subarray(0, byteOffsets.get(0)),
    ...pieces.map(({ start, text: pieceText }) =>
      start === undefined
        ? encoding.encode(pieceText)
        : bytes.subarray(byteOffsets.get(start), byteOffsets.get(start + pieceText.length)),
    ),
  ]);
}

function utf16(isBigEndian: boolean): FileEncoding {
  return {
    encode: text => (isBigEndian ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, 'utf16le')),
    locate: offset => 2 * (offset + '\ufeff'.length),
  };
}

/**
 * Byte offsets cannot be computed from the text if the file has invalid bytes. So `locate` counts occurrences: the nth
 * occurrence of a character in the text is also its nth in the bytes.
 */
function utf8(bytes: Buffer, text: string): FileEncoding {
  let [inText, inBytes] = [0, 0];
  return {
    encode: replacement => Buffer.from(replacement),
    locate(offset) {
      const [character] = text.slice(offset, offset + 2);
      if (character === undefined) return bytes.length;
      inBytes = bytes.indexOf(character, inBytes);
      for (inText = text.indexOf(character, inText); inText < offset; inText = text.indexOf(character, inText + 1)) {
        inBytes = bytes.indexOf(character, inBytes + 1);
      }
      return inBytes;
    },
  };
}
