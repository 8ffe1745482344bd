import { posix } from 'node:path';
import type { Analysis } from '../../../analysis/analysis';
import { perObject } from '../../../base/collections';
import { type Json, objectOf, parseJson } from '../../../base/json';
import { decodeText } from '../../../base/text';
import { parseFile } from '../../../hcl/parse';
import { ParseError, tryParse } from '../../../hcl/parse-error';
import type { Expression } from '../../../hcl/syntax';
import { createSourceEvaluator } from '../../../helm/evaluator';
import { isConfiguration } from '../../../terraform/config/files';
import { evaluate } from '../../../terraform/eval/evaluate';
import type { Evaluator } from '../../../terraform/eval/evaluator';
import { plannedValue } from '../../../terraform/eval/resolve';
import { providerBefore } from './modules';

const VARIABLES_FILE = /\.tfvars(?:\.json)?$/;
const AUTO_LOADED_FILE = /^(?:terraform|[^/]*\.auto)\.tfvars(?:\.json)?$/;

/**
 * An evaluator for each set of variables that the module may be planned with. The first has the defaults and the
 * `.tfvars` files that Terraform loads by itself. Each other one adds a `.tfvars` file from the module's folder, or from
 * a folder below that holds no module.
 */
export const environmentsOf = perObject(({ source, evaluator }: Analysis): Evaluator[] => {
  const module = evaluator.modules.root;
  const moduleSource = module.definition.source();
  if (!source || !moduleSource) return [];
  const entry = (name: string, expression: Expression | undefined): [string, Json][] => {
    const json = expression && plannedValue(evaluate(expression, { module }));
    return json === undefined ? [] : [[name, json]];
  };
  const entriesIn = (path: string): [string, Json][] => {
    const text = decodeText(source.files.bytes(path) ?? new Uint8Array());
    if (path.endsWith('.json')) return Object.entries(objectOf(parseJson(text))) as [string, Json][];
    const parsed = tryParse(() => parseFile({ path, text, downloaded: false }));
    return parsed instanceof ParseError
      ? []
      : [...parsed.body.attributes].flatMap(([name, value]) => entry(name, value));
  };

  const paths = moduleSource.names('variable').length > 0 ? (source.files.list('.') ?? []) : [];
  const moduleFolders = new Set(
    paths.filter(path => isConfiguration(posix.basename(path))).map(path => posix.dirname(path)),
  );
  const files = paths.filter(
    path => VARIABLES_FILE.test(path) && (!path.includes('/') || !moduleFolders.has(posix.dirname(path))),
  );
  const commonVariables = [
    ...moduleSource
      .names('variable')
      .flatMap(name => entry(name, moduleSource.variable(name)?.attributes.get('default'))),
    ...['terraform.tfvars', 'terraform.tfvars.json'].flatMap(entriesIn),
    ...files.filter(path => AUTO_LOADED_FILE.test(path) && path.includes('.auto.')).flatMap(entriesIn),
  ];
  return [[], ...files.filter(path => !AUTO_LOADED_FILE.test(path)).map(entriesIn)].map(ownVariables =>
    createSourceEvaluator(source, {
      providerOf: providerBefore(source),
      sensitiveAttributes: () => [],
      variables: new Map([...commonVariables, ...ownVariables]),
    }),
  );
});
