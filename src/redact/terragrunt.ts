import { refusal } from './refusal';

const COLOURS = String.raw`(?:\x1b\[[\d;]*m)*`;

/** `10:13:28.645 STDOUT [unit] terraform: `, before each line that the engine prints. The group is the unit. */
const PREFIX = new RegExp(
  String.raw`^${COLOURS}\d\d:\d\d:\d\d\.\d{3}${COLOURS} ${COLOURS}STD(?:OUT|ERR)${COLOURS} ${COLOURS}(?:\[([^\n]*?)\]${COLOURS} ${COLOURS})?[^\s:]+:(?: |(?=\x1b|$))(?:\x1b\[0m)?`,
  'gm',
);

/**
 * Removes the prefix that Terragrunt puts before each line of the engine.
 * @throws InputError when the text comes from several units, whose lines may be mixed.
 */
export function withoutTerragruntPrefixes(text: string): string {
  if (!/ST(?:DOUT|DERR)/.test(text)) return text;
  const units = new Set<string | undefined>();
  const unprefixed = text.replace(PREFIX, (_, unit: string | undefined) => {
    units.add(unit);
    return '';
  });
  if (units.size > 1) throw refusal('the text is of several Terragrunt units');
  return unprefixed;
}
