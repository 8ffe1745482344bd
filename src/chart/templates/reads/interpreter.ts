import { cached, perObject } from '../../../base/collections';
import type { ChartContent } from '../../load/chart';
import { parseTemplate } from '../parse';
import type { ParsedTemplate, TemplateNode } from '../syntax';
import { Execution, TooComplex } from './execution';
import { IncludeArguments } from './include-arguments';
import { TemplateRun, type TemplateHost } from './template-run';
import {
  anyOf,
  COMPUTED,
  computedValue,
  dictIn,
  either,
  literalsIn,
  literalValue,
  NOTHING,
  union,
  withActual,
  type TemplateValue,
} from './template-value';

type TemplateBody = readonly TemplateNode[];

interface ActiveTemplate {
  readonly body: TemplateBody;
  readonly argument: TemplateValue;
  readonly key: string;
}

const MAX_INCLUDE_DEPTH = 100;
/** At this depth of recursion, the changing parts of a template's argument become unknown, so that the run ends. */
const MAX_EXACT_RECURSIONS = 2;
/** The files that `.Files` leaves out, and the README. */
const NOT_DATA = /^(?:templates\/|charts\/|(?:Chart|values)\.yaml$|values\.schema\.json$|README)/;

/** Follows `include` and `tpl` across the templates of a release. */
export class TemplateInterpreter implements TemplateHost {
  readonly execution = new Execution();
  private readonly includeArguments = new IncludeArguments(this.execution);
  private readonly definitions = new Map<string, TemplateBody>();
  private readonly parsedTexts = new Map<string, ParsedTemplate | undefined>();
  private readonly outputs = new Map<TemplateBody, Map<string, TemplateValue>>();
  private readonly callStack: ActiveTemplate[] = [];

  /**
   * @param fileBodyAt Gives a file of `templates/` by its path.
   * @param lacksSubcharts Some dependencies are missing from the chart, and their named templates with them.
   */
  constructor(
    private readonly fileBodyAt: (path: string) => TemplateBody | undefined,
    private readonly lacksSubcharts: boolean,
  ) {}

  /** Of two definitions with one name, the later wins unless it is empty. */
  define({ definitions }: ParsedTemplate): void {
    for (const [name, body] of definitions) {
      const isEmpty = body.every(node => node.kind === 'text' && node.text.trim() === '');
      if (!isEmpty || !this.definitions.has(name)) this.definitions.set(name, body);
    }
  }

  include(name: TemplateValue, argument: TemplateValue): TemplateValue {
    const bodies = literalsIn(name)?.map(
      literal => this.definitions.get(String(literal)) ?? this.fileBodyAt(String(literal)),
    );
    if (!bodies || (this.lacksSubcharts && bodies.includes(undefined))) {
      return this.assumeReadWhole(anyOf([name, argument]));
    }
    // A name that nothing defines fails the render.
    const definedBodies = bodies.filter(body => body !== undefined);
    return definedBodies.length > 0
      ? this.forEachChoice(argument, () => this.runAny(definedBodies, argument))
      : COMPUTED;
  }

  tpl(text: TemplateValue, argument: TemplateValue): TemplateValue {
    const { actual, templates } = this.execution.readWhole(text);
    const sources = literalsIn(text) ? templates : union(templates, this.execution.templatesInComputedMaps);
    if (sources.length === 0) return computedValue(actual);
    const parsedTemplates = sources.flatMap(source =>
      // A file that does not parse cannot be the one meant. A string that does not may be a piece of a template.
      typeof source === 'string' ? [this.parse(source)] : dataFileCode(source).flatMap(file => this.parse(file) ?? []),
    );
    if (!parsedTemplates.every(template => template !== undefined)) return this.assumeReadWhole(argument);
    for (const { definitions } of parsedTemplates) {
      for (const [name, body] of definitions) if (!this.definitions.has(name)) this.definitions.set(name, body);
    }
    const bodies = parsedTemplates.map(template => template.body);
    return computedValue(undefined, this.runAny(bodies, argument).templates);
  }

  file(files: TemplateValue, path: TemplateValue): TemplateValue {
    const paths = literalsIn(path);
    if (!paths) return files;
    const templates = files.templates.flatMap(source =>
      typeof source === 'string' ? source : paths.flatMap(name => templateCodeIn(source.files.get(String(name)))),
    );
    return computedValue(undefined, templates);
  }

  private parse(text: string): ParsedTemplate | undefined {
    return cached(this.parsedTexts, text, () => parseTemplate(text));
  }

  /** For code that cannot be followed: it may read all that it is given. */
  private assumeReadWhole(argument: TemplateValue): TemplateValue {
    return withActual(
      this.execution.branch(undefined, () => this.execution.readWhole(argument)),
      undefined,
    );
  }

  /** Calls `run` once for each constant that an entry of the argument can be, to keep paths built from it exact. */
  private forEachChoice(argument: TemplateValue, run: () => TemplateValue): TemplateValue {
    const dict = dictIn(argument);
    const [name, choices] = [...(dict?.entries ?? [])].find(([, value]) => (literalsIn(value)?.length ?? 0) > 1) ?? [];
    if (!dict || name === undefined || !choices || dict.hasChanged) return run();
    const { execution } = this;
    let valueAfterRuns = choices;
    const outputs = choices.literals.map(literal => {
      dict.entries.set(name, literalValue(literal));
      execution.writeCount++;
      const output = execution.branch(choices.actual === undefined ? undefined : choices.actual === literal, run);
      valueAfterRuns = either(valueAfterRuns, dict.entries.get(name) ?? NOTHING);
      return output;
    });
    dict.entries.set(name, valueAfterRuns);
    execution.writeCount++;
    return withActual(
      anyOf(outputs),
      outputs[choices.literals.findIndex(literal => literal === choices.actual)]?.actual,
    );
  }

  private runAny(bodies: readonly TemplateBody[], argument: TemplateValue): TemplateValue {
    const [onlyBody] = bodies;
    if (onlyBody && bodies.length === 1) return this.run(onlyBody, argument);
    return anyOf(bodies.map(body => this.execution.branch(undefined, () => this.run(body, argument))));
  }

  private run(body: TemplateBody, givenArgument: TemplateValue): TemplateValue {
    const { execution, callStack, includeArguments } = this;
    if (callStack.length > MAX_INCLUDE_DEPTH) throw new TooComplex();
    const outerCalls = callStack.filter(template => template.body === body);
    const argument =
      outerCalls.length < MAX_EXACT_RECURSIONS
        ? givenArgument
        : includeArguments.widen(givenArgument, outerCalls.at(-1)?.argument);
    const key = `${execution.reach} ${execution.valuesVersion()} ${includeArguments.fingerprint(argument)}`;
    if (outerCalls.some(template => template.key === key)) return COMPUTED;
    const outputs = cached(this.outputs, body, () => new Map<string, TemplateValue>());
    const cachedOutput = outputs.get(key);
    if (cachedOutput) return cachedOutput;

    const [startedAt, { oldestWrittenDictAt }] = [execution.now(), execution];
    execution.oldestWrittenDictAt = Infinity;
    callStack.push({ body, argument, key });
    const output = new TemplateRun(this, argument).output(body);
    callStack.pop();
    // The output is not cached if the template wrote to a dict made before this call: each call must repeat that write.
    // If it ran on a widened copy of its argument, the write is lost, so all of the argument counts as read.
    if (execution.oldestWrittenDictAt > startedAt) outputs.set(key, output);
    else if (argument !== givenArgument) this.assumeReadWhole(argument);
    execution.oldestWrittenDictAt = Math.min(oldestWrittenDictAt, execution.oldestWrittenDictAt);
    return output;
  }
}

const dataFileCode = perObject(({ files }: ChartContent): string[] =>
  [...files].flatMap(([path, bytes]) => (NOT_DATA.test(path) ? [] : templateCodeIn(bytes))),
);

function templateCodeIn(bytes: Buffer | undefined): string[] {
  return bytes?.includes('{{') ? [bytes.toString()] : [];
}
