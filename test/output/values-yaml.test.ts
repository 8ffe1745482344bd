import { sameValue } from '../../src/base/json';
import fc from 'fast-check';
import { readYaml } from '../../src/helm/yaml/read';
import { valuesYaml } from '../../src/output/values-yaml';

test('keys are sorted, and what Helm would retype is quoted', () => {
  expect(valuesYaml({ b: ['on', '0o7', 'text', 'x\ny\n'], a: { y: null } })).toBe(
    'a:\n  "y": null\nb:\n  - "on"\n  - "0o7"\n  - text\n  - |\n    x\n    y\n',
  );
});

test('any values read back the same in Helm, and hold nothing that a log acts on', () => {
  const text = fc.oneof(
    fc.constantFrom('y', 'No', '<<', '1_0', '1e3', '~', '', '__proto__', '---', '.inf', '::error::x', '##[x]'),
    fc.string({ unit: fc.constantFrom(...'a1 \n\r\t:#-?"\'\\/|>[{,&*!\u001b\u007f\u0085\u2028\u202e\ufeff😀') }),
  );
  const { map } = fc.letrec(tie => ({
    map: fc.dictionary(text, tie('value'), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 2 },
      text,
      fc.constantFrom(null, true, 0, -1.5, 1e21, 1e-7),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('map'),
    ),
  }));
  fc.assert(
    fc.property(map, values => {
      const yaml = valuesYaml(values);
      expect(yaml).not.toMatch(/(?!\n)[\p{Cc}\u2028\u202e]|^\s*::|##\[/mu);
      return sameValue(readYaml(yaml).value, values);
    }),
    { seed: 6, numRuns: 1000 },
  );
});
