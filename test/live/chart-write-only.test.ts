// Which of the values that Helm holds a render under --cluster keeps, for a release with set_wo.
import { claim } from '../support/apply';
import { named, releasesIn } from './support/objects';
import { withWorkspace } from './support/workspace.mjs';

const claimSwitchedBy = key => `{{ if .Values.${key} }}\n${JSON.stringify(named(key, claim()))}\n{{ end }}`;
const token = revision =>
  `set_wo = [{ name = "token", value = trimspace("canary-5t1q") }]\nset_wo_revision = ${revision}`;

test('a string that was set by hand is not taken for a set_wo value, and reuse_values keeps both', () =>
  withWorkspace({}, async workspace => {
    const { put, report, kubectl } = releasesIn(workspace);
    const deletions = ({ findings }) => findings.flatMap(({ rule, object }) => (rule === 'data-deleted' ? object : []));
    workspace.write({
      'chart/templates/token.yaml': claimSwitchedBy('token'),
      'chart/templates/manual.yaml': claimSwitchedBy('manual'),
    });
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    put('app', [], token(1));
    await workspace.init();
    await workspace.apply();
    await workspace.helm('upgrade', 'app', './chart', '-n', workspace.namespace, '--reuse-values', '--set=manual=on');

    put('app', [], `${token(1)}\nreuse_values = true`);
    await workspace.plan();
    const reusing = await report();
    expect([deletions(reusing), reusing.notChecked]).toEqual([[], []]);

    put('app', [], token(2));
    const plan = await workspace.plan();
    for (const source of [[], ['--no-source', '--charts=.']]) {
      expect(deletions(await report(...source))).toEqual(['PersistentVolumeClaim/manual']);
    }
    await plan.apply();
    const claims = JSON.parse(await kubectl('get', 'pvc', '--output=json')).items;
    expect(claims.flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : metadata.name))).toEqual(['token']);
  }));

test.each([
  ['moves from set_sensitive', 'set_sensitive = [{ name = "token", value = "canary-5t1q" }]', []],
  ['is only in a revision that was made by hand', token(1), ['--reuse-values', '--history-max=1']],
])('a claim is not certain to go if its set_wo value %s', (_, oldInputs, manualUpgrade) =>
  withWorkspace({}, async workspace => {
    const { put, report, kubectl } = releasesIn(workspace);
    const severities = async (...flags) =>
      (await report(...flags)).findings.flatMap(({ rule, severity }) => (rule === 'data-deleted' ? severity : []));
    workspace.write({ 'chart/templates/token.yaml': claimSwitchedBy('token') });
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    put('app', [], oldInputs);
    await workspace.init();
    await workspace.apply();
    // Helm never prunes the deployed revision, so the provider's goes only with the second upgrade.
    for (let count = 0; manualUpgrade.length > 0 && count < 2; count++) {
      await workspace.helm('upgrade', 'app', './chart', '-n', workspace.namespace, ...manualUpgrade);
    }

    put('app', [], token(2));
    const plan = await workspace.plan();
    expect(await severities()).toEqual([]);
    expect(await severities('--no-source', '--charts=.')).toEqual(['warning']);
    await plan.apply();
    expect(JSON.parse(await kubectl('get', 'pvc/token', '--output=json')).metadata.deletionTimestamp).toBeUndefined();
  }),
);
