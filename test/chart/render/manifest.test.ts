import { stringify } from 'yaml';
import { ManifestParser, unparsedSchema } from '../../../src/chart/render/manifest';
import { readYaml } from '../../../src/helm/yaml/read';

const properties = Object.fromEntries(
  Array.from({ length: 100 }, (_, index) => [
    `field${index}`,
    { type: 'string', description: 'Two\nschema:\n  openAPIV3Schema:\n' },
  ]),
);
const crd = (labels, options) =>
  stringify(
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'widgets.example.com', labels },
      spec: {
        versions: [
          { name: 'v1', schema: { openAPIV3Schema: { properties } }, served: true },
          { name: 'v2', served: false, schema: { openAPIV3Schema: { type: 'object', properties } } },
        ],
        scope: 'Cluster',
      },
    },
    { aliasDuplicateObjects: false, ...options },
  );

test.each([
  ['indented lists', crd({})],
  ['lists at the margin', crd({}, { indentSeq: false })],
  ['CRLF', crd({}).replaceAll('\n', '\r\n')],
  ['an anchor that two schemas share', crd({}, { aliasDuplicateObjects: true })],
  ['a comment at the margin', crd({}).replace(/^( +field50:)/m, '# half\n$1')],
])('a large CRD with %s reads as it does whole', (_, text) => {
  const [{ body }] = new ManifestParser('platform').parse(text);
  expect(unparsedSchema(body.spec.versions[0].schema)).toBeDefined();
  expect(JSON.parse(JSON.stringify(body))).toEqual(readYaml(text).value);
});

test('equal documents and equal schemas are shared', () => {
  const parser = new ManifestParser('platform');
  const [old, same, relabelled] = [{ v: '1' }, { v: '1' }, { v: '2' }].map(
    labels => parser.parse(`---\n${crd(labels)}`)[0],
  );
  expect(same).toBe(old);
  expect(relabelled).not.toBe(old);
  expect(relabelled.body.spec.versions[0].schema).toBe(old.body.spec.versions[0].schema);
});

test('a large object that only mentions a CRD gains no spec', () => {
  const data = { 'policy.yaml': `kind: CustomResourceDefinition\n${'# More.\n'.repeat(1000)}` };
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'policies' }, data };
  expect(new ManifestParser('platform').parse(stringify(object))[0].body).toEqual(object);
});
