import { spawnSync } from 'node:child_process';
import { folderWith, SHELL_COMMAND } from '../support/cli';

test('messages that fill a pipe all reach a reader that starts late', () => {
  const names = Array.from({ length: 1000 }, (_, index) => `unit${index}/plan.json`);
  const cwd = folderWith(Object.fromEntries(names.map(name => [name, ''])));
  const { stdout } = spawnSync('sh', ['-c', `${SHELL_COMMAND} diff . 2>&1 | (sleep 2; cat)`], {
    cwd,
    encoding: 'utf8',
  });
  expect(stdout.match(/the plan is empty/g)).toHaveLength(names.length);
});
