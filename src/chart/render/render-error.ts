// Helm's messages can quote values, so they are never shown. They only select a fixed wording, or text from the chart.
import { childrenOf, type Json, type Path } from '../../base/json';
import { say } from '../../disclosure/shown';
import type { ChartWithValues } from '../load/chart';
import { NotCheckedError } from '../not-checked';
import type { TemplatePlace } from '../templates/deciding-actions';
import { templatesOf } from '../templates/templates';
import type { MissedLookup } from './lookup-api';

/** One of the things that a schema refuses. */
export interface SchemaViolation {
  /** The path of the value, or for `missing`, of the map that lacks a key. Empty if the user did not set the value. */
  readonly path: Path;
  readonly problem: 'unknown-key' | 'missing' | 'value';
  /** The keys that are missing. Their names come from the schema. */
  readonly keys: readonly string[];
}

const MAX_MESSAGE_LENGTH = 16_384;

const SEE_HELM_MESSAGE = say`to see Helm's message, pipe "tfhelm values PLAN ADDRESS --show-sensitive" into "helm template NAME CHART -f -"`;

/** `fail` covers `required` too. `template` is any other error in a template, such as a nil pointer. */
export type RefusalCause = 'fail' | 'schema' | 'kube-version' | 'template' | 'yaml' | 'release-name' | 'library';

/** The first match decides. Each pattern looks only at the start of a message, since the rest may quote the values. */
const CAUSES: readonly (readonly [RegExp, RefusalCause])[] = [
  [/^Error: (?:INSTALLATION FAILED: )?execution error at /, 'fail'],
  [/^Error: .{0,60}values don't meet the specifications of the schema/, 'schema'],
  [/^Error: .{0,60}chart requires kubeVersion/, 'kube-version'],
  [/^Error: .{0,60}YAML parse error/, 'yaml'],
  [/^Error: .{0,60}release name/, 'release-name'],
  [/^Error: .{0,60}library charts are not installable/, 'library'],
  [/^Error: (?:.{0,60}(?:template: |parse error at )|\S+:\d+:\d+$)/m, 'template'],
];

/** `helm template` failed. Nothing here is masked. */
export class RenderError extends NotCheckedError {
  /** Why Helm refuses the chart. `undefined` if the failure says nothing about the apply. */
  readonly refusalCause: RefusalCause | undefined;
  /** The places that Helm names, the outermost first. */
  readonly places: readonly TemplatePlace[];
  /** What `required` or `fail` said. */
  readonly failMessage: string | undefined;
  readonly isNilPointer: boolean;
  readonly violations: readonly SchemaViolation[];

  constructor(
    stderr: string,
    input: ChartWithValues,
    readonly misses: readonly MissedLookup[],
  ) {
    // Helm first logs a line for each symbolic link.
    const message = stderr.slice(Math.max(0, stderr.search(/^Error: /m))).slice(0, MAX_MESSAGE_LENGTH);
    const unrelatedReason = unrelatedFailure(message);
    super(...(unrelatedReason ?? [say`helm could not render its chart`, SEE_HELM_MESSAGE]));
    this.refusalCause = unrelatedReason ? undefined : CAUSES.find(([pattern]) => pattern.test(message))?.[1];
    this.failMessage = /^Error: .*?execution error at \(.*?\): (.*?)(?:\s*Use --debug flag.*)?$/s
      .exec(message)?.[1]
      ?.trimEnd();
    this.isNilPointer = message.includes('nil pointer evaluating');
    this.violations = this.refusalCause === 'schema' ? violationsIn(message, input) : [];
    const templates = new Map(templatesOf(input.chart).map(template => [template.path, template]));
    const textWithPlaces = this.refusalCause === 'fail' ? message.slice(0, message.indexOf('): ')) : message;
    this.places = [...textWithPlaces.matchAll(/(?<!")\b([^\s(:"]+)(?::(\d+))?(?::(\d+))?/g)].flatMap(
      ([, path = '', line, column]) => {
        const template = templates.get(path);
        return template
          ? [{ template, ...(line && { line: Number(line) }), ...(column && { column: Number(column) }) }]
          : [];
      },
    );
  }
}

/** The reason and remedy for a failure that says nothing about the apply. `undefined` for any other failure. */
function unrelatedFailure(message: string): ConstructorParameters<typeof NotCheckedError> | undefined {
  if (message.includes('execution error at')) return undefined;
  // The provider downloads missing dependencies, or has already refused to plan without them.
  if (message.includes('missing in charts/')) {
    return [say`its chart's dependencies are not in its charts folder`, say`run helm dependency build on the chart`];
  }
  if (message.includes('error calling lookup')) {
    return [say`a lookup in its chart failed`, say`use an account that may read what the chart looks up`];
  }
  // Helm 3.18.5 changed its validator, and the provider may have the other one.
  if (/not valid against metaschema|failing loading/.test(message)) {
    return [say`the helm on PATH cannot use its chart's schema`, say`run helm lint on the chart`];
  }
  // The functions that Helm gained after the oldest version that tfhelm runs.
  if (/function "(?:toYamlPretty|fromToml|sha512sum|mustToYaml)" not defined/.test(message)) {
    return [say`its chart calls a function that the helm on PATH does not have`, say`install a later Helm`];
  }
  return undefined;
}

/**
 * Reads both `- at '/a': additional properties 'b' not allowed` and, before Helm 3.18, `- a: Additional property b is
 * not allowed`. Each list follows the name of its chart, and its paths start at that chart's values.
 */
function violationsIn(message: string, { chart, values }: ChartWithValues): SchemaViolation[] {
  const scopes = templatesOf(chart).map(({ scope }) => scope);
  let scope: readonly string[] = [];
  return message.split('\n').flatMap((line): SchemaViolation[] => {
    const heading = /^([\w.-]+):$/.exec(line)?.[1];
    if (heading !== undefined) {
      scope = heading === chart.name ? [] : (scopes.find(one => one.at(-1) === heading) ?? [heading]);
    }
    const [, pointer, dotted = '', complaint] = /^\s*- (?:at '([^']*)'|(\S+)): (.*)/.exec(line) ?? [];
    if (complaint === undefined) return [];
    const steps = pointer
      ?.split('/')
      .slice(1)
      .map(step => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    const parent = [...scope, ...(steps ?? (dotted === '(root)' ? [] : dotted.split('.')))];
    const keysMatching = (pattern: RegExp): string[] | undefined =>
      pattern.exec(complaint)?.slice(1).find(Boolean)?.replaceAll("'", '').split(', ');
    const unknownKeys = keysMatching(/^additional propert(?:ies|y) (.*?)(?: is)? not allowed/i);
    if (unknownKeys) {
      return unknownKeys.map(key => ({
        path: pathIn(values, [...parent, key]) ?? [],
        problem: 'unknown-key',
        keys: [],
      }));
    }
    const missingKeys = keysMatching(/^missing propert(?:ies|y) (.*)|^(\S+) is required$/);
    if (missingKeys) return [{ path: pathIn(values, parent) ?? parent, problem: 'missing', keys: missingKeys }];
    return [{ path: pathIn(values, parent) ?? [], problem: 'value', keys: [] }];
  });
}

/** The path with these steps, if the values have it. */
function pathIn(value: Json | undefined, [name, ...rest]: readonly string[]): Path | undefined {
  if (name === undefined) return [];
  const found = childrenOf(value).find(([step]) => String(step) === name);
  const inner = found && pathIn(found[1], rest);
  return inner && [found[0], ...inner];
}
