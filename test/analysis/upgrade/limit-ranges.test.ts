import { claim, findingsWith, hook, object, otherResource, releaseWith, severities } from '../../support/apply';

const limitRange = (limit, metadata) => object('v1', 'LimitRange', 'sizes', { spec: { limits: [limit] } }, metadata);
const claims = (max, metadata) => limitRange({ type: 'PersistentVolumeClaim', max: { storage: max } }, metadata);
const pod = (...resources) =>
  object('v1', 'Pod', 'web', {
    spec: { containers: resources.map((one, index) => ({ name: `c${index}`, image: 'web', resources: one })) },
  });
const cpu = (request, limit) => ({ requests: { cpu: request }, limits: limit && { cpu: limit } });
const containers = bounds => limitRange({ type: 'Container', ...bounds });
const pods = limitRange({ type: 'Pod', max: { cpu: '300m' } });
const install = (...objects) => [releaseWith('app', undefined, objects)];
const afterBase = needs => [
  releaseWith('base', undefined, [claims('500Mi')]),
  releaseWith('app', undefined, [claim()], { needs }),
];
const afterResource = storage => [
  otherResource('kubernetes_limit_range_v1.sizes', 'create', {
    metadata: [{ name: 'sizes', namespace: 'platform' }],
    spec: [{ limit: [{ type: 'PersistentVolumeClaim', max: { storage }, min: null, default: null }] }],
  }),
  releaseWith('app', undefined, [claim()], { needs: ['kubernetes_limit_range_v1.sizes'] }),
];

test.each([
  ['a claim that is too large', install(claim(), claims('500Mi')), ['error']],
  ['one that is just as large', install(claim(), claims('1024Mi')), []],
  ['one in another namespace', install(claim(), claims('500Mi', { namespace: 'other' })), []],
  ['one that is a hook, and comes first', install(claim(hook('pre-install')), claims('500Mi')), []],
  ['one that stays as it is', [releaseWith('app', [claim()], [claim(), claims('500Mi')])], []],
  ['one that grows', [releaseWith('app', [claim()], [claim({}, '2Gi'), claims('1Gi')])], ['error']],
  ['one of a later release', afterBase(['helm_release.base']), ['error']],
  ['one of a release that may come first', afterBase([]), []],
  ['one over the maximum of a kubernetes_limit_range', afterResource('500Mi'), ['error']],
  ['one within it', afterResource('5Gi'), []],
  ['a limit over the maximum', install(containers({ max: { cpu: 1 } }), pod(cpu('1', '2'))), ['error']],
  ['a request under the minimum', install(containers({ min: { cpu: '200m' } }), pod(cpu('100m', '1'))), ['error']],
  ['a request over the default limit', install(containers({ default: { cpu: '200m' } }), pod(cpu('1'))), ['error']],
  ['the same with its own limit', install(containers({ default: { cpu: '200m' } }), pod(cpu('1', '1'))), []],
  ['containers that are too large together', install(pods, pod(cpu('1m', '200m'), cpu('1m', '200m'))), ['error']],
  ['containers that just fit', install(pods, pod(cpu('1m', '100m'), cpu('1m', '200m'))), []],
])('%s', async (_, resources, expected) => {
  expect(severities(await findingsWith('invalid-object', ...resources))).toEqual(expected);
});
