// A parsed template as a flat list of actions, which is easier to search than the tree.
import { parseTemplate } from './parse';
import type { TemplateBranch, TemplateCall, TemplateExpression, TemplateNode } from './syntax';

/** What stands between `{{` and `}}`: something to print, an assignment, or the subject of `if`, `with` or `range`. */
export interface TemplateAction {
  readonly keyword: TemplateBranch['kind'] | undefined;
  readonly expression: TemplateExpression;
  /** The expression and all its subexpressions. */
  readonly parts: readonly TemplateExpression[];
  /** The plain text directly before the action. */
  readonly textBefore: string;
  /** The offset just after the action. */
  readonly end: number;
  /** The branches that enclose the action, the outermost first. */
  readonly guards: readonly TemplateGuard[];
}

export interface TemplateGuard {
  readonly subject: TemplateAction;
  readonly isElse: boolean;
}

export function actionsIn(body: readonly TemplateNode[]): TemplateAction[] {
  const actions: TemplateAction[] = [];
  const visit = (nodes: readonly TemplateNode[], guards: readonly TemplateGuard[]): void => {
    let textBefore = '';
    for (const node of nodes) {
      if (node.kind !== 'text') {
        const [keyword, expression] = node.kind === 'action' ? [undefined, node.expression] : [node.kind, node.subject];
        const action = { keyword, expression, parts: partsOf(expression), textBefore, end: node.end, guards };
        actions.push(action);
        if (node.kind !== 'action') {
          visit(node.body, [...guards, { subject: action, isElse: false }]);
          visit(node.otherwise, [...guards, { subject: action, isElse: true }]);
        }
      }
      textBefore = node.kind === 'text' ? node.text : '';
    }
  };
  visit(body, []);
  return actions;
}

/** The actions of a text and of its definitions. None if it cannot be parsed. */
export function actionsInText(text: string): TemplateAction[] {
  const syntax = parseTemplate(text);
  return syntax ? [syntax.body, ...syntax.definitions.values()].flatMap(actionsIn) : [];
}

/** Adds to `parts` an expression and all its subexpressions, even those in a string that it passes to `tpl`. */
export function partsOf(expression: TemplateExpression, parts: TemplateExpression[] = []): TemplateExpression[] {
  parts.push(expression);
  if (expression.kind === 'assignment') partsOf(expression.value, parts);
  if (expression.kind === 'field') partsOf(expression.receiver, parts);
  if (expression.kind === 'field' || expression.kind === 'call') for (const arg of expression.args) partsOf(arg, parts);
  const text = expression.kind === 'call' && expression.name === 'tpl' ? stringIn(expression.args[0]) : undefined;
  if (text !== undefined) for (const action of actionsInText(text)) partsOf(action.expression, parts);
  return parts;
}

export function callsIn(parts: readonly TemplateExpression[], name: RegExp): TemplateCall[] {
  return parts.filter((part): part is TemplateCall => part.kind === 'call' && name.test(part.name));
}

/** The text of a string literal. */
export function stringIn(expression: TemplateExpression | undefined): string | undefined {
  return expression?.kind === 'literal' && typeof expression.value === 'string' ? expression.value : undefined;
}

export function stringsIn(parts: readonly TemplateExpression[]): string[] {
  return parts.map(stringIn).filter(text => text !== undefined);
}

/** Whether the name occurs as a field, or as a string, as in `index .Release "Revision"`. */
export function namesField(parts: readonly TemplateExpression[], name: string): boolean {
  return parts.some(part => (part.kind === 'field' ? part.names.includes(name) : stringIn(part) === name));
}

/** Whether a variable other than `$` and the dot is read. */
export function readsVariable(parts: readonly TemplateExpression[]): boolean {
  return parts.some(part => part.kind === 'variable' && part.name.length > 1);
}

/** The calls that change their first argument in place. */
export function writesIn(parts: readonly TemplateExpression[]): TemplateCall[] {
  return callsIn(parts, /^(?:set|unset|merge\w*|mustMerge\w*)$/);
}
