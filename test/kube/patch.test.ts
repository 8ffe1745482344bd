// test/live/kube compares patches with Helm's own. These are the outcomes that the rules rely on.
import { requestOf } from '../../src/analysis/upgrade/request';
import { objectsIn } from '../../src/kube/objects';
import { applyPatch, helmPatch } from '../../src/kube/patch/helm-patch';
import { deployment, plain } from '../support/charts';

const patched = (before, after, live = before) => applyPatch(live, helmPatch(before, after, live));
const envAfter = (...lists) => patched(...lists.map(env => deployment(env))).spec.template.spec.containers[0].env;
const [a, b, c] = ['A', 'B', 'C'].map(name => plain(name, name));

test.each([
  ['takes the new order', [a, b], [b, a], [a, b], [b, a]],
  ['deletes what the old manifest had', [a, b], [a], [a, b], [a]],
  ['keeps what someone added, in its place', [a], [a, b], [c, a], [c, a, b]],
  ['restores what someone removed', [a, b], [a, b], [a], [a, b]],
  ['deletes every entry of a name', [a, a, b], [a, b], [a, a, b], [b]],
])('a merged list %s', (_, before, after, live, result) => {
  expect(envAfter(before, after, live)).toEqual(result);
});

test('nothing is sent when the live object only has more fields', () => {
  expect(
    helmPatch(deployment([a]), deployment([a]), { ...deployment([a], { tty: true }), status: {} }),
  ).toBeUndefined();
});

test('a custom resource is patched from the two manifests, unless an install takes ownership of it', () => {
  const widget = spec => ({ apiVersion: 'example.com/v1', kind: 'Widget', spec });
  const sides = [widget({ size: 1, old: 1 }), widget({ size: 1 }), widget({ size: 9, old: 1, other: 1 })];
  expect(patched(...sides).spec).toEqual({ size: 9, other: 1 });

  const takenOverBy = (helmCommand, action) => {
    const release = { resource: { action, after: { take_ownership: true } } };
    const operation = { action: 'adopt', stage: 'objects', object: objectsIn(sides[1], 'platform')[0], live: sides[2] };
    const { before, after, live } = requestOf({ helmCommand, release }, operation);
    return before && patched(before, after, live).spec;
  };
  expect(takenOverBy('install', 'create')).toEqual({ size: 1, old: 1, other: 1 });
  expect(takenOverBy('upgrade', 'update')).toBeUndefined();
});

test('a key named __proto__ stays a key', () => {
  const configMap = data => ({ apiVersion: 'v1', kind: 'ConfigMap', data: JSON.parse(data) });
  const { data } = patched(configMap('{"a":"1"}'), configMap('{"__proto__":"2"}'));
  expect(Object.entries(data)).toEqual([['__proto__', '2']]);
});

test.each([
  ['an item without its merge key', deployment([a]), deployment([{ value: 'a' }]), 'name'],
  [
    'a change inside an unknown field',
    deployment([], { extra: { a: 1 } }),
    deployment([], { extra: { a: 2 } }),
    'extra',
  ],
])('Helm cannot make a patch for %s', (_, before, after, field) => {
  const { kind, path } = helmPatch(before, after, before);
  expect([kind, path.at(-1)]).toEqual(['patch', field]);
});
