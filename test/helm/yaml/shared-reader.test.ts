import fc from 'fast-check';
import { readYaml } from '../../../src/helm/yaml/read';
import { sharedYamlReader } from '../../../src/helm/yaml/shared-reader';

test('an unchanged section is parsed once', () => {
  const read = sharedYamlReader();
  const before = read('# top\nimage:\n  tag: a\nreplicas: 1\n').value;
  const after = read('# top\nimage:\n  tag: a\nreplicas: 2\n').value;
  expect(after).toEqual({ image: { tag: 'a' }, replicas: 2 });
  expect(after.image).toBe(before.image);
});

test('any text gives what it gives when it is read whole', () => {
  const line = fc.constantFrom(
    ...['a: 1', 'b:', '"a": x', "'c': 2", '1: x', '__proto__: 1', '  d: 1', '  - 1', '- 1', 'plain', '  text', ''],
    ...['e: |', 'e: |+', 'e: >-', '|', 'f: "open', 'close: 1"', 'g: [', 'g: {', ']', '}', '{a: 1}', '? a', ': 1'],
    ...['h: &x {a: 2}', 'i: *x', '<<: *x', '<<: {a: 3}', 'j: !!str', '!!map', '&x', 'a: .inf', '\t', 'k: \x01'],
    ...['# comment', '---', '--- |', '...', '%YAML 1.1', '\uFEFFa: 1'],
  );
  const lines = fc.array(line, { maxLength: 6 });
  fc.assert(
    fc.property(lines, lines, fc.constantFrom('\n', '\r\n', '\r'), fc.boolean(), (first, more, lineEnd, isEnded) => {
      const read = sharedYamlReader();
      for (const chosen of [first, [...first, ...more]]) {
        const text = chosen.join(lineEnd) + (isEnded ? lineEnd : '');
        expect(JSON.stringify(read(text))).toBe(JSON.stringify(readYaml(text)));
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
