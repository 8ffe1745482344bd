import { counted } from '../../base/wording';
import { totalsOf, type Run } from '../run';
import { renderText } from '../text/text';

const WIDTH = 80;

/** In a `diff` fence, `-` colours a line red and `!` amber. */
const MARKS: readonly (readonly [RegExp, string])[] = [
  [/^ {0,2}(error\[|cause of \d+ error|error:|Do not apply|Nothing was checked)|^ {2}(fails|deletes) /, '-'],
  [/^ {0,2}(warning\[|cause of \d+ warning|not checked:|ignore:|Partly checked)|^ {2}(restarts|access|exposure) /, '!'],
  [/^ {1,4}fix:/, '+'],
];

/** The text report with a diff sign before each line for colour, and nothing that could close Atlantis's code fence. */
export function renderAtlantis(run: Run, details = false): string {
  const text = renderText(run, { width: WIDTH - '+ '.length, details }, 'folderInRepository')
    .replace(/`{3,}/g, backticks => '\\u0060'.repeat(backticks.length))
    // Atlantis takes these for Terraform's own summary, wherever they stand.
    .replace(/(?<=Plan):(?= \d)|(?<=No changes)\./g, character => (character === ':' ? '\\u003a' : '\\u002e'));
  let mark = ' ';
  return text
    .split('\n')
    .map(line => {
      const ownMark = MARKS.find(([pattern]) => pattern.test(line))?.[1];
      // A wrapped line keeps the colour of the line above, unless it starts a part that has none.
      const isWrappedLine = /^ {2,}(?!--> |= |\d+ \| |also: |(images|values|objects|chart|same for) )\S/.test(line);
      mark = ownMark ?? (isWrappedLine ? mark : ' ');
      return line && `${mark} ${line}`;
    })
    .join('\n');
}

/**
 * The report for a custom policy check, which Atlantis judges by its text alone. Before v0.39, "fail" anywhere in the
 * lowercased text blocks the apply, so a passing report masks that word. Go lowercases `İ` to `i`, so that counts too.
 */
export function renderAtlantisPolicy(run: Run, details = false): string {
  const failures = totalsOf(run).blocking + run.inputFailures.length;
  const report = renderAtlantis(run, details);
  // Later versions look for a leading FAIL or a count of failures. Both are printed, since stderr may come before FAIL.
  if (failures > 0) return `FAIL: ${counted(failures, 'failure')} in tfhelm's check\n\n${report}`;
  return `PASS: tfhelm found nothing that blocks\n\n${report.replace(/(f)a([iİ]l)/gi, '$1*$2')}`;
}
