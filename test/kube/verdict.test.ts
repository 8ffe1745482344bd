// test/live/kube compares the model with the API server. These are the parts that its random changes do not reach.
import { amountOf } from '../../src/kube/quantity';
import { foreseenRefusals } from '../../src/kube/server/verdict';
import { deployment, plain } from '../support/charts';

const object = (apiVersion, kind, fields, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'a', ...metadata },
  ...fields,
});
const fieldsOf = (request, settings = {}) =>
  foreseenRefusals(request, settings).map(({ path, isUnproven }) => `${path.join('.')}${isUnproven ? '?' : ''}`);
const created = (after, settings = {}) => fieldsOf({ action: 'create', after }, settings);

test.each([
  ['1Gi', '1024Mi'],
  ['100m', 0.1],
  ['1e3', '1k'],
  ['1.5Gi', '1536Mi'],
])('%s equals %s', (left, right) => {
  expect(amountOf(left)).toBeDefined();
  expect(amountOf(left)).toBe(amountOf(right));
});

test.each([
  [object('v1', 'ConfigMap', { data: { a: 'é'.repeat(2 ** 19) } }), []],
  [object('v1', 'ConfigMap', { data: { a: 'é'.repeat(2 ** 19), b: '.' } }), ['data']],
  [object('v1', 'Secret', { stringData: { a: 'a'.repeat(2 ** 20 + 1) } }), ['data']],
  [object('v1', 'ConfigMap', {}, { annotations: { a: 'a'.repeat(2 ** 18) } }), ['metadata.annotations']],
])('size limits, case %#', (after, fields) => {
  expect(created(after)).toEqual(fields);
});

describe('a claim is taken to be bound', () => {
  const claim = (storage, more = {}) =>
    object('v1', 'PersistentVolumeClaim', {
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, ...more },
    });
  test.each([
    ['patch', claim('2Gi'), []],
    ['patch', claim('512Mi'), ['spec.resources.requests.storage']],
    ['patch', claim('1Gi', { storageClassName: 'fast' }), ['spec.storageClassName?']],
    ['replace', claim('1Gi'), ['spec.volumeName?', 'spec.storageClassName?']],
  ])('%s, case %#', (action, after, fields) => {
    expect(fieldsOf({ action, before: claim('1Gi'), after })).toEqual(fields);
  });
});

test('the rules follow the version of Kubernetes', () => {
  const after = deployment([plain('1ST', 'a')]);
  expect(created(after, { kubeVersion: '1.29.4' })).toEqual(['spec.template.spec.containers.0.env.0.name']);
  expect(created(after, { kubeVersion: '1.34.3' })).toEqual([]);
});

test.each([
  [{ kubeVersion: '1.24.3', helmValidates: true }, ['colour']],
  [{ kubeVersion: '1.24.3', helmValidates: false }, []],
  [{ kubeVersion: '1.25.3', helmValidates: true }, []],
])('an unknown field with %j', (settings, fields) => {
  expect(created(object('v1', 'ConfigMap', { colour: 'red' }), settings)).toEqual(fields);
});

describe('a custom resource', () => {
  const check = (schema, value) => {
    const openAPIV3Schema = { type: 'object', properties: { spec: schema } };
    const crd = { spec: { versions: [{ name: 'v1', schema: { openAPIV3Schema } }] } };
    return created(object('example.com/v1', 'Widget', { spec: value }), { crd });
  };
  const rule = text => ({ 'x-kubernetes-validations': [{ rule: text }] });
  test.each([
    ['a pattern that only Go can read is skipped', { type: 'string', pattern: '^[[:alpha:]]+\\z' }, '1', []],
    ['a pattern can ignore case', { type: 'string', pattern: '(?i)^get$' }, 'GET', []],
    ['a pattern that backtracks is cut short', { type: 'string', pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`, ['?']],
    [
      'forms that differ by format',
      { type: 'string', oneOf: [{ format: 'ipv4' }, { format: 'ipv6' }] },
      '10.0.0.1',
      [],
    ],
    ['a forbidden format', { type: 'string', not: { format: 'ipv4' } }, 'example.test', []],
    ['two forms at once', { type: 'string', oneOf: [{ minLength: 1 }, { maxLength: 5 }] }, 'a', ['spec']],
    ['a forbidden form', { type: 'string', not: { enum: ['a'] } }, 'a', ['spec']],
    ['a rule is evaluated', { type: 'integer', ...rule('self % 2 == 0') }, 3, ['spec']],
    ["a rule with Kubernetes's own functions is skipped", { type: 'string', ...rule('isURL(self)') }, 'a', []],
    [
      'a rule about a duration is skipped',
      { type: 'string', format: 'duration', ...rule("self == duration('1s')") },
      '1s',
      [],
    ],
  ])('%s', (_, schema, value, fields) => {
    expect(check(schema, value)).toEqual(fields);
  });

  test('has its labels checked without a CRD, but not its name', () => {
    expect(created(object('example.com/v1', 'Widget', {}, { name: 'A', labels: { a: 'b c' } }))).toEqual([
      'metadata.labels.a',
    ]);
  });
});

test.each([
  ['1.34.3', ''],
  ['1.99.0', '?'],
])('a probe with an unknown handler on %s', (kubeVersion, mark) => {
  const after = deployment([], { livenessProbe: { quic: { port: 80 } } });
  expect(created(after, { kubeVersion })).toEqual([`spec.template.spec.containers.0.livenessProbe${mark}`]);
});

test("a patch of a large CRD is judged without parsing the CRD's schema", () => {
  const parse = jest.fn(() => ({ type: 'object' }));
  const crd = scope => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'backups.example.com' },
    spec: {
      group: 'example.com',
      scope,
      names: { plural: 'backups', kind: 'Backup' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: Object.defineProperty({}, 'openAPIV3Schema', { get: parse, enumerable: true }),
        },
      ],
    },
  });
  const refusals = foreseenRefusals({ action: 'patch', before: crd('Namespaced'), after: crd('Cluster') });
  expect(refusals).toMatchObject([{ kind: 'immutable', path: ['spec', 'scope'] }]);
  expect(parse).not.toHaveBeenCalled();
});
