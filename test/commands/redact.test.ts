import { createReadStream } from 'node:fs';
import { InputError } from '../../src/base/errors';
import { redact } from '../../src/commands/redact';
import { folderWith } from '../support/cli';
import { releasePlan } from '../support/releases';

test('text that cannot be read is refused with the cause', async () => {
  const result = redact(JSON.stringify(releasePlan({})), createReadStream(folderWith()));
  await expect(result).rejects.toThrow(new InputError('cannot read the text: it is a folder, so nothing is printed'));
});
