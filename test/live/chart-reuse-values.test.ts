// What templates see under reuse_values, held against real applies.
import { chartFiles, configMap } from '../support/charts';
import { withWorkspace } from './support/workspace.mjs';

const printing = (name, text) => ({ 'a.yaml': configMap(text).replace('settings', name) });
const dependency = name => ({ name, version: '1.0.0', condition: `${name}.enabled` });
const subchart = (parent, name) =>
  chartFiles({
    folder: `${parent}/charts/${name}`,
    name,
    values: { labels: { own: 'a' } },
    templates: printing(name, 'labels: {{ toJson .Values.labels | quote }}'),
  });
const app = (version, values, ...subcharts) => ({
  ...chartFiles({
    version,
    values,
    metadata: { dependencies: subcharts.map(dependency) },
    templates: printing('app', 'text: {{ .Values.tag }}-{{ .Values.mine }}-{{ .Values.step }}'),
  }),
  ...Object.assign({}, ...subcharts.map(name => subchart(`app-${version}`, name))),
});

test.each([
  ['2.17.0', 'app-2.0.0'],
  ['3.1.2', 'app-2.0.0.tgz'],
])('provider %s ignores the values.yaml of %s, and a null leaves the old value', (provider, newChart) =>
  withWorkspace({ provider }, async workspace => {
    const configure = (chart, values) =>
      workspace.write({
        'main.tf': `
          resource "helm_release" "app" {
            name             = "app"
            namespace        = "${workspace.namespace}"
            create_namespace = true
            chart            = "./${chart}"
            wait             = false
            reuse_values     = true
            values           = [jsonencode(${JSON.stringify(values)})]
          }`,
      });
    const changes = async flag => {
      const { stdout } = await workspace.tfhelm(['diff', 'plan.json', flag, '--show-sensitive']);
      return /Rendered objects:\n(.*?)(?:\n\n|$)/s.exec(stdout)[1].trim().split(/\n\s*/);
    };
    const liveData = async name =>
      JSON.parse(await workspace.kubectl('get', `configmap/${name}`, '-n', workspace.namespace, '-o=json')).data;
    workspace.write({
      ...app('1.0.0', { tag: 'old' }, 'db'),
      ...app('2.0.0', { tag: 'new', db: { labels: { added: 'b' } }, cache: { enabled: false } }, 'db', 'cache'),
    });
    await workspace.helm('package', 'app-2.0.0');
    configure('app-1.0.0', { mine: 'kept', step: 1 });
    await workspace.init();
    await workspace.apply();

    configure(newChart, { mine: null, step: 2 });
    const plan = await workspace.plan();
    for (const flag of ['--charts=.', '--cluster']) {
      expect(await changes(flag)).toEqual([
        '+ ConfigMap cache',
        '~ ConfigMap app',
        '~     data.text: "old-kept-1" -> "old-kept-2"',
      ]);
    }
    await plan.apply();
    const labels = '{"own":"a"}';
    expect(await Promise.all(['app', 'db', 'cache'].map(liveData))).toEqual([
      { text: 'old-kept-2' },
      { labels },
      { labels },
    ]);

    // The first chart's defaults are now only in Helm's record.
    configure(newChart, { step: 3 });
    const nextPlan = await workspace.plan();
    expect(await changes('--cluster')).toEqual(['~ ConfigMap app', '~     data.text: "old-kept-2" -> "old-kept-3"']);
    await nextPlan.apply();
    expect(await liveData('app')).toEqual({ text: 'old-kept-3' });
  }),
);
