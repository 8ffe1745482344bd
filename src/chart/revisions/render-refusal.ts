// Says why Helm refuses a render, and whether the apply, which has every input, will be refused too.
import { startsWith } from '../../base/json';
import type { Gate } from '../../disclosure/gate';
import { joinShown, listShown, onOneLine, say, type Shown } from '../../disclosure/shown';
import { valuesView } from '../../disclosure/values/view';
import type { MissingInput, RenderRefusal } from '../chart-analysis';
import { schemasOf } from '../load/schema';
import type { RenderError, SchemaViolation } from '../render/render-error';
import { callsIn, stringsIn, type TemplateAction } from '../templates/actions';
import { callGraphOf } from '../templates/call-graph';
import { actionAt, actionsInFile, decidingActions } from '../templates/deciding-actions';
import { FEATURES } from '../templates/features';
import { mayRead, pathsInTemplates, usesContentOf } from '../templates/named-values';
import { templatesOf } from '../templates/templates';
import type { NewRequest } from './new-request';
import { UNKNOWN_TEXT } from './render-inputs';
import type { RevisionContext } from './revision-context';
import { lacksWriteOnlyValues } from './write-only';

/** A literal that is only part of Helm's message must have this many characters to count as its origin. */
const MIN_LITERAL_LENGTH = 8;
/** The resource types that create nothing in a cluster. */
const NEVER_IN_CLUSTER = /^(?:random|time|tls|local)_/;

/** `undefined` if the failure says nothing about the apply, or is only about the placeholders of unknown values. */
export function refusalOf(
  error: RenderError,
  request: NewRequest,
  context: RevisionContext,
): RenderRefusal | undefined {
  const [cause, { unknown }] = [error.refusalCause, request];
  const { cluster, options, gate, renderer } = context;
  if (cause === undefined) return undefined;
  if (cause === 'release-name') {
    const reason = say`Helm takes only names of at most 53 lower-case letters, digits, "-" and "."`;
    return { cause, reason, paths: [], missing: [] };
  }
  if (cause === 'library') {
    return request.mode === 'install'
      ? { cause, reason: say`it is a library chart`, paths: [], missing: [] }
      : undefined;
  }
  if (cause === 'kube-version') {
    const range = joinShown(
      request.chart.kubeVersion.split(/[\s,]+/).map(part => rangePart(part, gate)),
      ' ',
    );
    const reason = say`it requires Kubernetes ${range}, not ${gate.name(request.capabilities.kubeVersion)}`;
    return { cause, reason, paths: [], missing: (cluster ?? options.kubeVersion) ? [] : ['capabilities'] };
  }
  if (unknown.affectingAllFields) return undefined;
  if (cause === 'schema') return schemaRefusal(error.violations, request, context);

  const [outermost, innermost] = [error.places[0], error.places.at(-1)];
  const allActions = outermost ? callGraphOf(request).withIncludedActions(actionsInFile(outermost.template)) : [];
  const message = error.failMessage === undefined ? undefined : messageLiteral(error.failMessage, allActions);
  const failingActions =
    cause === 'fail' ? actionsFailingWith(message, allActions) : [(innermost && actionAt(innermost)) ?? []].flat();
  const deciders = decidingActions(request, outermost, failingActions);
  // A placeholder is plain text, so it does not break YAML.
  if (cause !== 'yaml' && usesContentOf(deciders, pathsInTemplates(unknown.guessedPaths, request.chart))) {
    return undefined;
  }
  const missing: MissingInput[] = [];
  const decidingParts = deciders.flatMap(({ parts }) => parts);
  const unknownPaths = unknown.paths.filter(path => mayRead(decidingParts, pathsInTemplates([path], request.chart)));
  // This path matches `.Release.Namespace`.
  const readsUnknownNamespace = renderer.release.namespace === UNKNOWN_TEXT && mayRead(decidingParts, [['Namespace']]);
  if (unknownPaths.length > 0 || readsUnknownNamespace) missing.push('unknown-values');
  if (lacksWriteOnlyValues(context)) missing.push('write-only-values');
  const lookupMayFindMore = error.misses.length > 0 || (cluster !== undefined && changesOtherResources(context));
  if (lookupMayFindMore && FEATURES.lookup.matches(deciders)) missing.push('lookup');
  const isVersionAssumed = !cluster && options.kubeVersion === undefined;
  if (isVersionAssumed && FEATURES.kubeVersion.matches(deciders)) missing.push('capabilities');

  // Template code in the values is the user's, and may be secret, so only a message in the chart's files is shown.
  const chartCode = templatesOf(request.chart).map(({ text }) => ({ code: text }));
  const reason = templateReason(error, message === undefined ? undefined : gate.templateText(message, chartCode), gate);
  const mayGainApis = (!cluster && options.apiVersions === undefined) || changesOtherResources(context);
  return {
    cause,
    reason,
    paths: [],
    missing,
    unknownPaths,
    asksForApis: mayGainApis && FEATURES.apiVersions.matches(deciders),
  };
}

function schemaRefusal(
  allViolations: readonly SchemaViolation[],
  { chart, unknown }: NewRequest,
  context: RevisionContext,
): RenderRefusal | undefined {
  const { release, disclosure, gate } = context;
  // An unknown map or list was rendered with its old entries, so what the schema says of those tells nothing either.
  const isAboutUnknown = ({ path, problem }: SchemaViolation): boolean =>
    unknown.paths.some(
      other =>
        (problem === 'value' && path.length > 0 && startsWith(other, path)) ||
        startsWith(problem === 'unknown-key' ? path.slice(0, -1) : path, other),
    );
  const violations = allViolations.filter(violation => !isAboutUnknown(violation));
  if (violations.length === 0 && allViolations.length > 0) return undefined;
  const view = valuesView(disclosure, release);
  const schemas = schemasOf(chart).map(code => ({ code }));
  const pathsWith = (wanted: SchemaViolation['problem']): Shown[] => {
    const paths = violations.filter(({ path, problem }) => problem === wanted && path.length > 0);
    return [...new Set(paths.map(({ path }) => view.path(path)))];
  };
  const requiredKeys = violations.flatMap(({ path, keys }) =>
    keys.flatMap(key => {
      const name = gate.templateText(key, schemas);
      return name === undefined ? [] : [path.length > 0 ? say`${view.path(path)}.${name}` : name];
    }),
  );
  const [unknownKeys, invalidValues] = [pathsWith('unknown-key'), pathsWith('value')];
  const clauses = [
    ...(unknownKeys.length > 0 ? [say`does not allow ${listShown(unknownKeys)}`] : []),
    ...(invalidValues.length > 0 ? [say`refuses the value of ${listShown(invalidValues)}`] : []),
    ...(requiredKeys.length > 0 ? [say`requires ${listShown(requiredKeys)}`] : []),
  ];
  // A value that the render lacked cannot make a forbidden key valid, but it can decide a condition in the schema.
  const isCertain = unknownKeys.length > 0;
  const mayBeConditional = schemas.some(({ code }) => /"(?:if|oneOf|anyOf|dependencies)"\s*:/.test(code));
  return {
    cause: 'schema',
    reason: say`its schema ${clauses.length > 0 ? joinShown(clauses, ' and ') : say`refuses the values`}`,
    paths: violations.map(({ path }) => path).filter(path => path.length > 0),
    missing: [
      ...(!isCertain && lacksWriteOnlyValues(context) ? ['write-only-values' as const] : []),
      ...(!isCertain && unknown.paths.length > 0 && (mayBeConditional || clauses.length === 0)
        ? ['unknown-values' as const]
        : []),
    ],
  };
}

function templateReason(
  { refusalCause, places, isNilPointer }: RenderError,
  message: Shown | undefined,
  gate: Gate,
): Shown {
  const innermost = places.at(-1);
  const file = innermost ? gate.file(innermost.template.path) : say`a template`;
  const place = innermost?.line === undefined ? file : say`${file}:${innermost.line}`;
  if (refusalCause === 'yaml') return say`${file} gives invalid YAML`;
  if (refusalCause === 'fail') {
    return message ? say`${place} says "${onOneLine(message)}"` : say`${place} calls required or fail`;
  }
  if (!isNilPointer) return say`${place} fails`;
  const [field] = ((innermost && actionAt(innermost))?.parts ?? []).flatMap(part =>
    part.kind === 'field' && part.names.includes('Values')
      ? part.names.slice(part.names.indexOf('Values') + 1).join('.')
      : [],
  );
  return say`${place} reads ${field ? say`${gate.name(field)} ` : say``}from a map that is not set`;
}

/** The string literal in the chart from which the message was made. It has `%s` where the message may have a value. */
function messageLiteral(message: string, actions: readonly TemplateAction[]): string | undefined {
  const piecesOf = (text: string): string[] =>
    text
      .split(/%[-+#\d.]*[a-z]/)
      .map(piece => piece.trim())
      .filter(Boolean);
  const fits = (text: string): boolean =>
    text === message ||
    (piecesOf(text).join().length >= MIN_LITERAL_LENGTH &&
      text.includes(' ') &&
      piecesOf(text).every(piece => message.includes(piece)));
  const position = (text: string): number => message.indexOf(piecesOf(text)[0] ?? '');
  return stringsIn(actions.flatMap(({ parts }) => parts))
    .filter(fits)
    .sort((left, right) => position(left) - position(right) || right.length - left.length)[0];
}

/** The actions that pass the message to `required` or `fail`. Empty if the message may also reach them another way. */
function actionsFailingWith(message: string | undefined, actions: readonly TemplateAction[]): TemplateAction[] {
  const candidates = actions.filter(({ parts }) => message !== undefined && stringsIn(parts).includes(message));
  return candidates.every(({ parts }) => callsIn(parts, /^(?:fail|required)$/).length > 0) ? candidates : [];
}

function rangePart(part: string, gate: Gate): Shown {
  const [, operator = '', version = ''] = /^(>=|<=|!=|=|\|\|)?(.*)/s.exec(part) ?? [];
  const operators: Record<string, Shown> = { '>=': say`>=`, '<=': say`<=`, '!=': say`!=`, '=': say`=`, '||': say`||` };
  return say`${operators[operator] ?? say``}${gate.name(version)}`;
}

/** Whether the apply changes other resources, and so may first create what the chart asks the cluster for. */
function changesOtherResources({ release, disclosure }: RevisionContext): boolean {
  return disclosure.plan.resources.some(
    resource =>
      resource !== release.resource &&
      ['create', 'update', 'replace'].includes(resource.action) &&
      !NEVER_IN_CLUSTER.test(resource.type),
  );
}
