import { join, posix } from 'node:path';
import type { Analysis } from '../../../analysis/analysis';
import { perObject } from '../../../base/collections';
import { filesUnder } from '../../../base/files-under';
import { isObject, type Json, type JsonObject, parseJson } from '../../../base/json';
import type { NotChecked } from '../../../base/not-checked';
import { decodeText } from '../../../base/text';
import { parseFile } from '../../../hcl/parse';
import { ParseError, tryParse } from '../../../hcl/parse-error';
import type { Body, Expression } from '../../../hcl/syntax';
import { createSourceEvaluator } from '../../../helm/evaluator';
import { isConfiguration } from '../../../terraform/config/files';
import { readFile } from '../../../terraform/config/read-file';
import type { Source } from '../../../terraform/config/source';
import { evaluate } from '../../../terraform/eval/evaluate';
import type { Evaluator } from '../../../terraform/eval/evaluator';
import { plannedValue } from '../../../terraform/eval/resolve';
import { providerBefore } from './modules';

const VARIABLES_FILE = /\.tfvars(?:\.json)?$/;
const AUTO_LOADED_FILE = /^(?:terraform|[^/]*\.auto)\.tfvars(?:\.json)?$/;

type VariablesFile = { readonly body: Body } | { readonly json: JsonObject } | NotChecked;

/** The `.tfvars` files in a module's folder, and in the folders below it that hold no module, by their path from it. */
const variablesFilesOf = perObject((source: Source): ReadonlyMap<string, VariablesFile> => {
  if (!source.module([])?.names('variable').length) return new Map();
  const paths = filesUnder(source.root, name => VARIABLES_FILE.test(name) || isConfiguration(name));
  const moduleFolders = new Set(paths.filter(path => !VARIABLES_FILE.test(path)).map(path => posix.dirname(path)));
  return new Map(
    paths
      .filter(path => VARIABLES_FILE.test(path) && (!path.includes('/') || !moduleFolders.has(posix.dirname(path))))
      .map(path => [path, readVariablesFile(join(source.root, path))]),
  );
});

function readVariablesFile(path: string): VariablesFile {
  const content = readFile(path);
  if ('reason' in content) return content;
  const file = { path, text: decodeText(content.bytes), downloaded: false };
  const problem = (reason: string): NotChecked => ({ subject: path, reason, remedy: 'correct or decrypt it' });
  if (path.endsWith('.json')) {
    const json = parseJson(file.text);
    return isObject(json) ? { json } : problem('the file is not a JSON object');
  }
  const parsed = tryParse(() => parseFile(file));
  return parsed instanceof ParseError ? problem(parsed.describe(file)) : parsed;
}

/** The `.tfvars` files that cannot be read or parsed. They do not stop a migration, since they may be encrypted. */
export function unreadVariablesFiles(source: Source): NotChecked[] {
  return [...variablesFilesOf(source).values()].filter(file => 'reason' in file);
}

/**
 * An evaluator for each set of variables that the module may be planned with. The first has the defaults and the
 * `.tfvars` files that Terraform loads by itself. Each other one adds one of the other `.tfvars` files.
 */
export const environmentsOf = perObject(({ source, evaluator }: Analysis): Evaluator[] => {
  const module = evaluator.modules.root;
  const moduleSource = module.definition.source();
  if (!source || !moduleSource) return [];
  const entry = (name: string, expression: Expression | undefined): [string, Json][] => {
    const json = expression && plannedValue(evaluate(expression, { module }));
    return json === undefined ? [] : [[name, json]];
  };
  const files = variablesFilesOf(source);
  const entriesIn = (path: string): [string, Json][] => {
    const file = files.get(path);
    if (!file || 'reason' in file) return [];
    return 'json' in file
      ? (Object.entries(file.json) as [string, Json][])
      : [...file.body.attributes].flatMap(([name, value]) => entry(name, value));
  };

  const paths = [...files.keys()];
  const commonVariables = [
    ...moduleSource
      .names('variable')
      .flatMap(name => entry(name, moduleSource.variable(name)?.attributes.get('default'))),
    ...['terraform.tfvars', 'terraform.tfvars.json'].flatMap(entriesIn),
    ...paths.filter(path => AUTO_LOADED_FILE.test(path) && path.includes('.auto.')).flatMap(entriesIn),
  ];
  return [[], ...paths.filter(path => !AUTO_LOADED_FILE.test(path)).map(entriesIn)].map(ownVariables =>
    createSourceEvaluator(source, {
      providerOf: providerBefore(source),
      sensitiveAttributes: () => [],
      maxInstances: Infinity,
      variables: new Map([...commonVariables, ...ownVariables]),
    }),
  );
});
