import fc from 'fast-check';
import { prepareSource } from '../../../src/commands/prepare/from-source';
import { openSource } from '../../../src/terraform/config/open';
import { folderWith } from '../../support/cli';
import { generatedSource } from './generated';
import { migrated } from './support';

const SEARCH = { seed: Number(process.env.MIGRATE_SEED ?? 14), numRuns: Number(process.env.MIGRATE_RUNS ?? 50) };

const SAVED = {
  plain: text => Buffer.from(text),
  windows: text => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  tabs: text => Buffer.from(text.replace(/^(?=[#a-z])(?!first|last|EOT|locals|provider|resource)/gm, '\t')),
  latin1: text => Buffer.from(text.replaceAll('é', 'e').replaceAll('note', 'é note'), 'latin1'),
};

const commentsIn = text => (text.match(/(?:\xe9 )?note\d+x/g) ?? []).sort();

/** What the release is given, as the evaluator reads blocks and attributes alike. */
function argumentsIn(folder) {
  const {
    set = [],
    set_sensitive = [],
    set_list = [],
    ...others
  } = prepareSource(openSource(folder)).plan.resources[0].after;
  const asText = entries => entries.map(({ name, value }) => [name, [value].flat().map(String)]);
  return [
    asText(set),
    asText(set_sensitive),
    asText(set_list),
    Object.keys(others)
      .filter(name => name.startsWith('argument'))
      .sort(),
  ];
}

test(
  'generated blocks become attributes with the same entries, and keep every comment and line end',
  () =>
    fc.assert(
      fc.asyncProperty(generatedSource, fc.constantFrom(...Object.keys(SAVED)), async (source, saved) => {
        const before = SAVED[saved](source);
        const { main, folder, questions } = await migrated({ 'main.tf': before });

        expect(questions).toEqual([]);
        expect(main).not.toMatch(/^\s*(?:dynamic|content|for_each|iterator)\b|^\s*(?:set\w*|exec|kubernetes) \{/m);
        expect(commentsIn(main)).toEqual(commentsIn(before.toString('latin1')));
        expect(main).not.toMatch(saved === 'windows' ? /(?<!\r)\n/ : /\r/);
        expect(main.slice(0, 6)).toBe(before.toString('latin1', 0, 6));
        expect(argumentsIn(folder)).toEqual(argumentsIn(folderWith({ 'main.tf': before })));
      }),
      SEARCH,
    ),
  120_000,
);
