import { rootModuleIn } from '../../src/runtask/root-module';
import { folderWith } from '../support/cli';

const upload = folderWith({ 'main.tf': '', 'envs/prod/main.tf': '' });

test.each([
  ['', ''],
  ['/', ''],
  ['/envs/prod', 'envs/prod'],
  ['envs/prod/', 'envs/prod'],
])('the working directory %j is the folder %j', (given, folder) => {
  expect(rootModuleIn(upload, given).pathInUpload).toBe(folder);
});

test.each([
  ['../outside', 'lies outside'],
  ['envs', 'has no Terraform files'],
])('the working directory %j is refused', (given, reason) => {
  expect(() => rootModuleIn(upload, given)).toThrow(reason);
});
