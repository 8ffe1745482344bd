// `path.module`, `path.root`, and the functions that read files.
import { posix, relative } from 'node:path';
import { builtin } from '../../../base/builtin';
import { perObject } from '../../../base/collections';
import { stringOf, type Json } from '../../../base/json';
import { withForwardSlashes } from '../../../base/repository';
import { parseTemplate } from '../../../hcl/parse';
import { referencesIn } from '../../../hcl/references';
import type { NamedFiles } from '../../config/source';
import type { Expression } from '../../../hcl/syntax';
import type { ModuleInstance } from '../modules';
import { holdsSensitive, readsOf } from '../provenance/reads';
import { plannedShape, plannedValue } from '../resolve';
import { bind, type Scope } from '../scope';
import { select } from '../select';
import { derived, FAILS, marksSensitive, MISSING, type Operation, type Outcome, type Value } from '../value';
import { DIGESTS } from './builtins';

const namesIn = perObject((template: Expression) => [...new Set(referencesIn(template).map(([name]) => String(name)))]);

/** `path.module` or `path.root`. Terraform gives both as paths relative to the root module. */
export function pathValue({ tree, definition }: ModuleInstance, name: string): Value {
  return derived([], {
    compute: () => {
      const root = tree.source?.workingDirectory;
      const folder = name === 'module' ? definition.source()?.directory : name === 'root' ? root : undefined;
      return root && folder && (withForwardSlashes(relative(root, folder)) || '.');
    },
  });
}

const FILE_FUNCTIONS: ReadonlyMap<string, (bytes: Buffer) => string> = new Map([
  // Terraform normalizes all text to Unicode NFC.
  ['file', perObject((bytes: Buffer) => bytes.toString().normalize())],
  ['filebase64', perObject((bytes: Buffer) => bytes.toString('base64'))],
  ...DIGESTS.map(
    ([name, algorithm, encoding]) =>
      [`file${name}`, perObject((bytes: Buffer) => builtin('node:crypto').hash(algorithm, bytes, encoding))] as const,
  ),
]);

/** `undefined` for a function that does not read the file system. */
export function fileOperation(name: string, files: NamedFiles | undefined): Operation | undefined {
  const onPath = (compute: (path: string, secondArgument: Json | undefined) => Outcome): Operation => ({
    compute: ([path, secondArgument]) => (typeof path === 'string' ? compute(path, secondArgument) : undefined),
  });
  if (name === 'fileexists') return { ...onPath(path => files?.exists(path)), onlyInspects: true };
  if (name === 'fileset') return onPath((folder, pattern) => files && matchingFiles(files, folder, stringOf(pattern)));
  const computeFromBytes = FILE_FUNCTIONS.get(name);
  return (
    computeFromBytes &&
    onPath(path => {
      const bytes = files?.bytes(path);
      if (bytes) return computeFromBytes(bytes);
      return files?.exists(path) === false ? FAILS : undefined;
    })
  );
}

const GLOB_TOKEN = /(?<=^|\/)\*\*(?:\/|$)|\*+|\{[^{}*?]*\}|[^\w/-]/g;
/**
 * Matches the globs that are not evaluated: those with character classes, escapes, nested braces, `..`, or so many `*`
 * that matching could be slow.
 */
const UNSUPPORTED_GLOB = /[[\\]|\{[^}]*[{*?]|(?:^|\/)\.\.?\/|[^/]\*\*|\*\*[^/]|(?:\*[^*]*){6}/;

function matchingFiles(files: NamedFiles, folder: string, pattern: string | undefined): Json | undefined {
  if (pattern === undefined || UNSUPPORTED_GLOB.test(pattern)) return undefined;
  const escapeRegex = (text: string): string => text.replace(/[$()*+.?[\]^{|}]/g, '\\$&');
  const regexSource = pattern.replace(GLOB_TOKEN, token => {
    if (token.startsWith('{') && token.length > 1) {
      return `(?:${token.slice(1, -1).split(',').map(escapeRegex).join('|')})`;
    }
    return { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' }[token] ?? escapeRegex(token);
  });
  // Only the folder that the pattern starts with is listed, since the whole module may hold a large `.terraform`.
  const [folderPrefix = ''] = /^[\w./-]*\//.exec(pattern) ?? [];
  const glob = new RegExp(`^${regexSource}$`, 'u');
  return files
    .list(posix.join(folder, folderPrefix))
    ?.map(path => folderPrefix + path)
    .filter(path => glob.test(path));
}

/**
 * The template that a call of `templatefile` or `templatestring` renders, with its variables. `undefined` for any other
 * function, and if the template cannot be read or uses a variable that the call lacks.
 */
export function templateOf(
  name: string,
  [template = MISSING, variables = MISSING]: readonly Value[],
  { module, inTemplate }: Scope,
): { readonly expression: Expression; readonly scope: Scope } | undefined {
  // A call inside a template is not followed, since OpenTofu lets a template render itself.
  if (inTemplate || (name !== 'templatefile' && name !== 'templatestring')) return undefined;
  const text = stringOf(plannedValue(template));
  if (text === undefined || isMadeFromSecret(template)) return undefined;
  const expression =
    name === 'templatefile' ? module.tree.source?.files.template(text) : parsedUnlessSecret(template, text);
  if (!expression) return undefined;
  const givenNames = new Set(plannedShape(variables)?.keys);
  if (!namesIn(expression).every(usedName => givenNames.has(usedName))) return undefined;
  const scope = namesIn(expression).reduce<Scope>(
    (outerScope, usedName) => bind(outerScope, usedName, select(variables, usedName)),
    {
      module,
      inTemplate: true,
    },
  );
  return { expression, scope };
}

/** Like `file`, `templatefile` gives a secret for a secret path. A secret that only chooses the path does not count. */
function isMadeFromSecret(path: Value): boolean {
  return readsOf(path).some(
    ({ value, use, nonsensitive }) =>
      value.kind === 'via' && marksSensitive(value.step) && use !== 'decides' && !nonsensitive,
  );
}

/** A template that may be secret is not parsed, since its pieces would lose the sensitive mark. */
function parsedUnlessSecret(template: Value, text: string): Expression | undefined {
  // A resource's attribute may hold a secret that has lost its mark.
  const isLiteral = readsOf(template).every(({ value }) => value.kind === 'known' || value.kind === 'via');
  return isLiteral && !holdsSensitive(template) ? parseTemplate(text) : undefined;
}
