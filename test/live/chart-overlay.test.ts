// Helm must see the same chart with and without symbolic links, which Windows allows only in developer mode.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { loadChart } from '../../src/chart/load/chart';
import { unpack } from '../../src/chart/load/read';
import { overlay } from '../../src/chart/render/overlay';
import { chartFiles, configMap } from '../support/charts';
import { folderWith } from '../support/cli';
import { HELMS } from './support/helms.mjs';

const LONG_NAME = `${'ü'.repeat(60)}.yaml`;
const ADDED = [{ path: 'values.yaml', text: 'tag: replaced' }];

test.each(HELMS)('%s renders a chart that cannot be linked, and no state is copied', program => {
  const files = chartFiles({
    folder: 'app',
    values: { tag: 'own' },
    templates: { [LONG_NAME]: configMap('a: {{ .Values.tag }}-{{ .Files.Get (print "da" "ta") }}') },
    files: { data: 'text', 'terraform.tfstate.backup': 'canary', 'prod.tfvars': 'canary' },
  });
  const chart = loadChart(join(folderWith(files), 'app'));
  const render = path => execFileSync(program, ['template', path], { encoding: 'utf8', stdio: 'pipe' });
  const withLinks = render(overlay(chart, ADDED, folderWith()));
  expect(withLinks).toContain('a: replaced-text');

  jest.spyOn(fs, 'symlinkSync').mockImplementationOnce(() => {
    throw new Error('EPERM');
  });
  const archive = overlay(chart, ADDED, folderWith());
  expect(render(archive)).toBe(withLinks);
  expect([...unpack(fs.readFileSync(archive)).values()].join()).not.toContain('canary');
});
