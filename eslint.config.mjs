import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Each folder of src imports only from those before it. */
const LAYERS = [
  'base',
  'hcl',
  'terraform',
  'helm',
  'kube',
  'disclosure',
  'chart',
  'analysis',
  'rules',
  'config',
  'output',
  'redact',
  'commands',
  'runtask',
  'cli',
];

/** How deep a file may lie in its layer. The number of `../` tells `src/config` from `src/terraform/config`. */
const DEPTHS = [1, 2, 3, 4];

/** The CLI and the run task use the library in src/commands, and of what is behind it only the types. */
const FRONT_ENDS = ['runtask', 'cli'];
const BEHIND_THE_LIBRARY = [...LAYERS.slice(LAYERS.indexOf('hcl'), LAYERS.indexOf('config')), 'redact'];

/** These have no text but that of a plan, its source, a chart or a cluster, so they may not use `userText`. */
const READ_THE_PLAN = ['chart', 'analysis', 'rules', 'redact'];

const importsOf = (folders, depth) => `^(\\.\\./){${depth}}(${folders.join('|')})(/|$)`;

const oneWayImports = LAYERS.flatMap((layer, position) =>
  DEPTHS.map(depth => ({
    files: [`src/${layer}/${'*/'.repeat(depth - 1)}*.ts`],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: importsOf([...LAYERS.slice(position + 1), 'index'], depth),
              message: `src/${layer} may import only from the folders before it in LAYERS.`,
            },
            ...(READ_THE_PLAN.includes(layer)
              ? [{ regex: '/disclosure/outside-plan$', message: 'Text from a plan goes through the gate.' }]
              : []),
            ...(FRONT_ENDS.includes(layer)
              ? [
                  {
                    regex: importsOf(BEHIND_THE_LIBRARY, depth),
                    allowTypeImports: true,
                    message: 'Go through src/commands.',
                  },
                ]
              : []),
          ],
        },
      ],
    },
  })),
);

export default defineConfig(
  { ignores: ['build', 'dist', 'coverage', 'fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { curly: ['error', 'multi-line'] } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      'max-lines': ['error', 320],
      eqeqeq: ['error', 'smart'],
    },
  },
  ...oneWayImports,
  {
    files: ['src/**/*.ts'],
    ignores: ['src/cli/**'],
    rules: {
      'no-restricted-globals': ['error', { name: 'process', message: 'Only src/cli touches the process.' }],
      'no-console': 'error',
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/disclosure/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'TSAsExpression TSTypeReference.typeAnnotation[typeName.name=/^Shown/]',
          message: 'Only src/disclosure decides what may be shown. Go through the gate.',
        },
        {
          selector: 'ImportSpecifier[imported.name="masked"]',
          message: 'masked() takes any text, so it is only for the views in src/disclosure.',
        },
      ],
    },
  },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended], languageOptions: { globals: globals.jest } },
);
