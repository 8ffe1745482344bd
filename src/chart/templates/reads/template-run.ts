import type { TemplateBranch, TemplateCall, TemplateExpression, TemplateField, TemplateNode } from '../syntax';
import type { Execution } from './execution';
import { callFunction, choice, firstNotEmpty, keyNamesOf } from './functions';
import { Reach } from './key-tree';
import { outputText } from './pure-functions';
import {
  actualOf,
  actualTruth,
  anyOf,
  COMPUTED,
  computedValue,
  elementOf,
  fieldOf,
  fixedEntries,
  fixedTruth,
  literalsIn,
  literalValue,
  NIL,
  union,
  withActual,
  type TemplateValue,
} from './template-value';

/** What a template needs from the rest of its chart. */
export interface TemplateHost {
  readonly execution: Execution;
  include(name: TemplateValue, argument: TemplateValue): TemplateValue;
  tpl(text: TemplateValue, argument: TemplateValue): TemplateValue;
  /** `.Files.Get`. */
  file(files: TemplateValue, path: TemplateValue): TemplateValue;
}

interface TemplateVariable {
  readonly name: string;
  readonly declaredAt: number;
  value: TemplateValue;
}

/** The methods that Helm gives `.Values`. */
const VALUES_METHODS = new Set(['AsMap', 'YAML', 'Encode', 'Table', 'PathValue']);
const HASHES = new Set(['sha1sum', 'sha256sum', 'sha512sum', 'adler32sum']);

/** Runs one template through all its branches, and notes what it does with the keys of `.Values`. */
export class TemplateRun {
  private readonly execution: Execution;
  private readonly variables: TemplateVariable[] = [];
  private readonly startedAt: number;
  /** The texts that the output so far can be, whatever the values. `undefined` once it depends on them. */
  private fixedTexts: readonly string[] | undefined = [''];
  /** The output so far with this release's values, while that is known. */
  private actualText: string | undefined = '';
  /** The template code in the output. */
  private templates: TemplateValue['templates'] = [];

  constructor(
    private readonly host: TemplateHost,
    private dot: TemplateValue,
  ) {
    this.execution = host.execution;
    this.startedAt = this.execution.now();
    this.declare('$', dot);
  }

  output(body: readonly TemplateNode[]): TemplateValue {
    this.run(body);
    if (!this.fixedTexts) return computedValue(this.actualText, this.templates);
    const output = anyOf(this.fixedTexts.map(literalValue));
    return this.fixedTexts.length === 1 ? output : withActual(output, this.actualText);
  }

  /** Whether a condition holds with this release's values, if that is known. */
  truthOf(condition: TemplateExpression, dot: TemplateValue): boolean | undefined {
    this.dot = dot;
    return actualTruth(this.condition(condition));
  }

  private run(nodes: readonly TemplateNode[], dot = this.dot): void {
    const [outerDot, outerVariableCount] = [this.dot, this.variables.length];
    this.dot = dot;
    for (const node of nodes) {
      this.execution.countStep();
      if (node.kind === 'text') this.print([node.text], node.text);
      else if (node.kind === 'action') this.action(node.expression);
      else this.branch(node);
    }
    this.dot = outerDot;
    this.variables.length = outerVariableCount;
  }

  private action(expression: TemplateExpression): void {
    const value = this.evaluate(expression);
    if (expression.kind === 'assignment') return;
    const { actual, templates } = this.execution.readWhole(value);
    this.templates = union(this.templates, templates);
    this.print(this.fixedTexts && literalsIn(value)?.map(outputText), outputText(actual));
  }

  private print(choices: readonly (string | undefined)[] | undefined, actual: string | undefined): void {
    const { reach, branchStartedAt } = this.execution;
    if (this.fixedTexts) {
      const isFixed =
        choices && branchStartedAt < this.startedAt && (choices.length === 1 || this.fixedTexts.length === 1);
      const texts = isFixed ? this.fixedTexts.flatMap(text => choices.map(more => append(text, more))) : undefined;
      this.fixedTexts = texts?.every(text => text !== undefined) ? texts : undefined;
    }
    if (reach !== Reach.switchedOff) {
      this.actualText = reach === Reach.certain ? append(this.actualText, actual) : undefined;
    }
  }

  private branch(node: TemplateBranch): void {
    const outerVariableCount = this.variables.length;
    if (node.kind === 'range') this.range(node);
    else {
      const subject = node.kind === 'if' ? this.condition(node.subject) : this.evaluate(node.subject);
      this.choose(subject, () => this.run(node.body, node.kind === 'with' ? subject : this.dot), node.otherwise);
    }
    this.variables.length = outerVariableCount;
  }

  private choose(subject: TemplateValue, runBody: () => void, otherwise: readonly TemplateNode[]): void {
    this.execution.markTested(subject);
    const fixed = fixedTruth(subject);
    if (fixed === true) runBody();
    else if (fixed === false) this.run(otherwise);
    else {
      const truth = actualTruth(subject);
      this.execution.branch(truth, runBody);
      this.execution.branch(truth === undefined ? undefined : !truth, () => this.run(otherwise));
    }
  }

  private range({ subject, body, otherwise, exitsEarly }: TemplateBranch): void {
    const { execution } = this;
    const assignment = subject.kind === 'assignment' ? subject : undefined;
    const collection = this.evaluate(assignment?.value ?? subject);
    const [itemName, keyName] = assignment?.names.toReversed() ?? [];
    const runBody = (key: TemplateValue, item: TemplateValue): void => {
      const outerVariableCount = this.variables.length;
      if (itemName) this.bind(itemName, item, assignment?.declares);
      if (keyName) this.bind(keyName, key, assignment?.declares);
      this.run(body, item);
      this.variables.length = outerVariableCount;
    };
    const runItems = (): void => {
      const entries = exitsEarly ? undefined : fixedEntries(collection);
      if (entries) {
        for (const [key, item] of entries) runBody(literalValue(key), item);
        return;
      }
      // How often the body prints is not known.
      this.print(undefined, undefined);
      execution.loop(() => {
        const [key, element] = [keyNamesOf(collection, execution), elementOf(collection)];
        // Constants are taken one by one, so that paths built from them stay exact.
        const items = literalsIn(element)?.map(literalValue) ?? [element];
        for (const item of items) {
          execution.branch(exitsEarly || items.length > 1 ? undefined : true, () => runBody(key, item));
        }
      });
    };
    this.choose(collection, runItems, otherwise);
  }

  /** Evaluates for truth alone, so that what `and` and `or` skip does not count as used. */
  private condition(expression: TemplateExpression): TemplateValue {
    const { name: operator, args: operands = [] } = expression.kind === 'call' ? expression : {};
    const value =
      operator === 'and' || operator === 'or'
        ? // Whether one operand decides the result depends on the others.
          this.execution.branch(undefined, () => this.logical(operator, operands, operand => this.condition(operand)))
        : this.evaluate(expression);
    this.execution.markTested(value);
    const fixed = fixedTruth(value);
    return fixed === undefined ? computedValue(actualTruth(value)) : literalValue(fixed);
  }

  private logical(
    operator: 'and' | 'or',
    [first, ...others]: readonly TemplateExpression[],
    evaluate: (operand: TemplateExpression) => TemplateValue,
  ): TemplateValue {
    const left = first ? evaluate(first) : NIL;
    const decidingTruth = operator === 'or';
    if (others.length === 0 || fixedTruth(left) === decidingTruth) return left;
    this.execution.markTested(left);
    const truth = actualTruth(left);
    const right = this.execution.branch(truth === undefined ? undefined : truth !== decidingTruth, () =>
      this.logical(operator, others, evaluate),
    );
    const result = decidingTruth ? firstNotEmpty([left, right], this.execution) : choice(left, right, left);
    // `and x false` is false, whatever x is.
    const isDecided = truth === undefined && left === COMPUTED && actualOf(right) === decidingTruth;
    return isDecided ? withActual(result, decidingTruth) : result;
  }

  private evaluate(expression: TemplateExpression): TemplateValue {
    switch (expression.kind) {
      case 'literal':
        return literalValue(expression.value);
      case 'variable':
        return expression.name === '.' ? this.dot : (this.variable(expression.name)?.value ?? COMPUTED);
      case 'field':
        return this.field(expression);
      case 'call':
        return this.call(expression);
      case 'assignment': {
        const value = this.evaluate(expression.value);
        for (const name of expression.names) this.bind(name, value, expression.declares);
        return value;
      }
    }
  }

  private field({ receiver, names, args }: TemplateField): TemplateValue {
    let value = this.evaluate(receiver);
    for (const name of names) {
      value = VALUES_METHODS.has(name) ? withActual(this.execution.readWhole(value), undefined) : fieldOf(value, name);
    }
    if (args.length === 0) return value;
    const values = args.map(arg => this.evaluate(arg));
    const { templates } = this.execution.readWhole(anyOf([value, ...values]));
    const result = computedValue(undefined, templates);
    return names.at(-1) === 'Get' ? this.host.file(result, values[0] ?? NIL) : result;
  }

  private call({ name, args }: TemplateCall): TemplateValue {
    if (name === 'and' || name === 'or') return this.logical(name, args, operand => this.evaluate(operand));
    // A checksum of all values reads every key, but is no sign that the chart still acts on one.
    const values =
      HASHES.has(name) && args.some(isCallOnAllValues)
        ? this.execution.branch(false, () => args.map(arg => this.evaluate(arg)))
        : args.map(arg => this.evaluate(arg));
    if (name === 'include' || name === 'tpl') return this.host[name](values[0] ?? NIL, values[1] ?? NIL);
    return callFunction(name, values, this.execution);
  }

  private bind(name: string, value: TemplateValue, declares = true): void {
    const variable = declares ? undefined : this.variable(name);
    if (variable) variable.value = this.execution.valueAfterAssignment(variable.value, value, variable.declaredAt);
    else this.declare(name, value);
  }

  private declare(name: string, value: TemplateValue): void {
    this.variables.push({ name, value, declaredAt: this.execution.now() });
  }

  private variable(name: string): TemplateVariable | undefined {
    return this.variables.findLast(variable => variable.name === name);
  }
}

function append(text: string | undefined, more: string | undefined): string | undefined {
  return text === undefined || more === undefined ? undefined : outputText(text + more);
}

function isCallOnAllValues(expression: TemplateExpression): boolean {
  const subject = expression.kind === 'call' ? expression.args[0] : undefined;
  return subject?.kind === 'field' && subject.names.at(-1) === 'Values';
}
