import { prepare } from '../../src/commands/prepare/from-plan';
import { createApplyFilter } from '../../src/redact/apply-filter';
import { redactEngineErrors } from '../../src/redact/engine-errors';
import { parsePlan } from '../../src/terraform/plan/parse';
import { withWorkspace } from './support/workspace.mjs';

const RUNS = [
  { engine: 'terraform', provider: '3.1.2' },
  { engine: 'tofu', provider: '2.17.0' },
];

/** Plain words, so that nothing but their place gives them away. */
const LEAK = /sesame|emases|c2VzYW1l/i;

const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: quoting\nversion: 1.0.0\n',
  'chart/templates/objects.yaml': `
{{- $secret := .Values.secret | toString }}
{{- if eq .Release.Name "job" }}
apiVersion: batch/v1
kind: Job
metadata: {name: job}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: a, image: "a:{{ .Values.step }}", args: [{{ quote $secret }}, {{ b64enc $secret }}]}
{{- else }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {a: "{{ if and (eq .Release.Name "label") (eq (int .Values.step) 2) }}{{ upper $secret }} {}{{ end }}"}
data:
  secret: {{ upper $secret }}
  step: {{ if and (eq .Release.Name "patch") (eq (int .Values.step) 2) }}2{{ else }}one{{ end }}
{{- end }}
`,
};

const sensitiveEntry = (provider, value) =>
  provider.startsWith('2.')
    ? `set_sensitive {\n name = "secret"\n value = ${value}\n}`
    : `set_sensitive = [{ name = "secret", value = ${value} }]`;

const release = (workspace, name, inputs) => `
resource "helm_release" "${name}" {
  name             = "${name}"
  namespace        = "${workspace.namespace}-${name}"
  create_namespace = true
  chart            = "./chart"
  wait             = false
  ${inputs}
}
`;

test.each(RUNS)('$engine with provider $provider: a failed apply keeps its reasons and loses what it quotes', options =>
  withWorkspace(options, async workspace => {
    const inputs = `values = ["step: \${var.step}"]\n${sensitiveEntry(options.provider, 'var.secret')}`;
    workspace.write({
      ...CHART,
      'main.tf': `variable "step" {}\nvariable "secret" { sensitive = true }\n${['job', 'patch', 'label'].map(name => release(workspace, name, inputs)).join('')}`,
    });
    await workspace.init();
    await workspace.apply({ vars: { step: '1', secret: 'opensesame' } });
    const plan = await workspace.plan({ vars: { step: '2', secret: 'opensesame' } });
    const { stdout, stderr } = await workspace.attempt(options.engine, ['apply', workspace.savedPlan]);
    expect(stderr).toMatch(LEAK);

    const filter = createApplyFilter(await prepare(parsePlan(plan.json)));
    const redacted = await workspace.tfhelm(['redact', 'plan.json'], stdout + stderr);
    for (const output of [filter.push(stderr) + filter.end(), redacted.stdout]) {
      expect(output).not.toMatch(LEAK);
      const words = output.replace(/\n[^\s]*│[^\s]* /g, ' ');
      for (const reason of ['immutable', 'unmarshal', 'metadata.labels']) expect(words).toContain(reason);
    }
  }),
);

test.each(RUNS)('$engine with provider $provider: errors without a plan lose what they quote', options =>
  withWorkspace(options, async workspace => {
    workspace.write({
      ...CHART,
      'main.tf': `variable "secret" { sensitive = true }
        ${release(workspace, 'yaml', 'values = ["a: ${var.secret}\\n b: [${var.secret}"]')}
        ${release(workspace, 'comma', sensitiveEntry(options.provider, '"${var.secret},${var.secret}"'))}`,
    });
    await workspace.init();
    const failure = async (...args) =>
      (await workspace.attempt(options.engine, [...args, '-no-color', '-var=secret=opensesame'])).stderr;
    const texts = [await failure('apply', '-auto-approve')];
    workspace.write({ 'main.tf': 'variable "secret" {}\nlocals {\n  a = tonumber("${var.secret}-sesame")\n}\n' });
    texts.push(await failure('plan'));
    for (const text of texts) {
      expect(text).toMatch(LEAK);
      expect(redactEngineErrors(text)).not.toMatch(LEAK);
      expect(redactEngineErrors(text)).toMatch(/allowed in this context|decimal representation/);
    }
  }),
);

test.each(RUNS)('$engine with provider $provider: what an update hides, a deletion hides', options =>
  withWorkspace(options, async workspace => {
    const metadata = `helm_release.app.metadata${options.provider.startsWith('2.') ? '[0]' : ''}`;
    const kept = `variable "secret" { sensitive = true }\n${release(workspace, 'app', 'values = ["secret: ${var.secret}"]')}`;
    const readers = `
      locals { derived = strrev(jsondecode(${metadata}.values).secret) }
      resource "terraform_data" "one" { input = { a = local.derived } }
      resource "terraform_data" "many" {
        for_each = { a = local.derived }
        input    = each.value
      }
      output "derived" { value = local.derived }`;
    const vars = { secret: 'opensesame' };
    workspace.write({ ...CHART, 'main.tf': kept + readers });
    await workspace.init();
    await workspace.apply({ vars });
    for (const [configuration, args] of [
      [kept + readers, ['-destroy']],
      [kept, []],
    ]) {
      workspace.write({ 'main.tf': configuration });
      const { log } = await workspace.plan({ vars, args });
      expect(log).toMatch(LEAK);
      for (const flags of [[], ['--no-source']]) {
        const { stdout } = await workspace.tfhelm(['redact', 'plan.json', ...flags], log);
        expect(stdout).toContain('terraform_data.one will be destroyed');
        expect(stdout).not.toMatch(LEAK);
      }
    }
  }),
);

test("a set_wo value that a chart's fail message quotes goes, though tfhelm never saw it", () =>
  withWorkspace(RUNS[0], async workspace => {
    const inputs = 'set_wo = [{ name = "secret", value = trimspace(file("word.txt")) }]\nset_wo_revision = 1';
    workspace.write({
      ...CHART,
      'chart/templates/objects.yaml': '{{ fail (printf "the password %s is too weak" .Values.secret) }}\n',
      'word.txt': 'sesame\n',
      'main.tf': release(workspace, 'app', inputs),
    });
    await workspace.init();
    await workspace.plan();
    const { stdout, stderr } = await workspace.tfhelm(['apply', workspace.savedPlan]);
    expect(stderr).toMatch(/execution error at[^]*objects\.yaml:1/);
    expect(stdout + stderr).not.toMatch(LEAK);
  }));
