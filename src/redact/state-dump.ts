// When neither the backend nor errored.tfstate can be written, the engine prints the whole state to stderr. That text
// holds every secret, and is the only copy.
import { lineByLine, withoutColour, type StreamFilter } from './lines';
import { withoutTerragruntPrefixes } from './terragrunt';

/** Terraform indents the JSON. OpenTofu writes it on one line, with `serial` or `meta` first if it is encrypted. */
const STATE_START = /^ *\{\s*"(?:version": ?\d+,|serial":\d+,"lineage"|meta":\{)/;

/** Wraps a filter so that a printed state goes to `replace` instead, whose result is printed in its place. */
export function replacingStateDump(filter: StreamFilter, replace: (state: string) => string): StreamFilter {
  const bufferedLines: string[] = [];
  let isState = false;

  const flush = (): string => {
    const [text, wasState] = [bufferedLines.splice(0).join(''), isState];
    isState = false;
    return wasState ? replace(text) : filter.push(text);
  };

  const filterLine = (raw: string): string => {
    const line = withoutColour(withoutTerragruntPrefixes(raw));
    const [firstLine] = bufferedLines;
    isState ||= STATE_START.test((firstLine ?? '') + line);
    if (firstLine === undefined && !isState && line.trim() !== '{') return filter.push(raw);
    bufferedLines.push(line);
    const isLastLine =
      firstLine === undefined ? isState : !isState || line.trimEnd() === firstLine.trimEnd().replace('{', '}');
    return isLastLine ? flush() : '';
  };

  return lineByLine(filterLine, () => flush() + filter.end());
}
