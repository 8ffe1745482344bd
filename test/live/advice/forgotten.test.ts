// name-in-use, where Terraform forgets a release and installs another of its name.
import { withWorkspace } from '../support/workspace.mjs';

test.each([
  { engine: 'terraform', provider: '2.17.0' },
  { engine: 'tofu', provider: '3.1.2' },
])('$engine with provider $provider: an import or upgrade_install takes a forgotten release over', options =>
  withWorkspace(options, async workspace => {
    const names = ['imported', 'upgraded'];
    const release = (label, name, more = '') => `
      resource "helm_release" "${label}" {
        name       = "${name}"
        namespace  = "${workspace.namespace}"
        repository = "lab"
        chart      = "app"
        version    = "1.0.0"
        wait       = false
        values     = [yamlencode({ dsn = "${name}" })]
        ${more}
      }\n`;
    const forget = label => `removed {\n  from = helm_release.${label}\n  lifecycle {\n    destroy = false\n  }\n}\n`;
    const findings = async () => {
      const { stdout } = await workspace.tfhelm(['check', 'plan.json', '--format', 'json']);
      return JSON.parse(stdout).findings.filter(({ severity }) => severity === 'error');
    };
    const installTimes = () =>
      Promise.all(names.map(async name => (await workspace.statusOf(name)).info.first_deployed));

    workspace.write({ 'old.tf': names.map(name => release(`old_${name}`, name)).join('') });
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    await workspace.init();
    await workspace.apply();
    const installed = await installTimes();

    workspace.write({
      'old.tf': names.map(name => forget(`old_${name}`)).join(''),
      'new.tf': names.map(name => release(name, name)).join(''),
    });
    await workspace.plan();
    const found = await findings();
    expect(found).toMatchObject(names.map(name => ({ rule: 'name-in-use', address: `helm_release.${name}` })));

    workspace.write({
      'new.tf': `${release('imported', 'imported')}${found[0].snippet}\n${release('upgraded', 'upgraded', 'upgrade_install = true')}`,
    });
    const plan = await workspace.plan();
    expect(await findings()).toEqual([]);
    await plan.apply();
    expect(await installTimes()).toEqual(installed);
    for (const name of names) expect(await workspace.valuesOf(name)).toEqual({ dsn: name });
  }),
);
