// The fragments of template code that a release has. A file is parsed only once a search needs it.
import { once, perObject } from '../../base/collections';
import type { JsonObject } from '../../base/json';
import type { ChartContent } from '../load/chart';
import { dataEntryTest } from '../load/files';
import { actionsIn, actionsInText, type TemplateAction } from './actions';
import { isPartial, mayDefineTemplates, syntaxOf, templatesOf, templateTextsIn, type Template } from './templates';

/** The body of a template file, a `define`, or a text that `tpl` may be given. */
export interface CodeFragment {
  readonly kind: 'file' | 'definition' | 'text';
  /** The strings by which `include` can name it. */
  readonly names: readonly string[];
  readonly file: Template | undefined;
  /** Empty if the fragment cannot be parsed, since Helm cannot run it then. */
  readonly actions: () => readonly TemplateAction[];
}

/** A file, or a tree of values, that holds template code. */
export interface CodeHolder {
  readonly file: Template | undefined;
  /** The text, without most of what lies outside `{{ }}`. A word that is absent here occurs in none of the actions. */
  readonly code: string;
  readonly fragments: () => readonly CodeFragment[];
}

/** The templates, the defaults and the data files of a chart and of its subcharts. */
export const codeInChart = perObject((chart: ChartContent): readonly CodeHolder[] => [
  ...templatesOf(chart).map(file => ({ file, code: codeIn(file.text), fragments: () => fragmentsIn(file) })),
  ...codeInDataFiles(chart),
]);

export const codeInValues = perObject((values: JsonObject): CodeHolder => {
  const texts = templateTextsIn(values);
  return holderOfTexts(texts.join('\n'), () => texts);
});

export const fragmentsIn = perObject((file: Template): readonly CodeFragment[] => {
  const relativePath = file.path.slice(file.path.lastIndexOf('/templates/') + '/templates/'.length);
  // The last two are how `print` and `printf` append the path to `.Template.BasePath`.
  const names = [relativePath, file.path, `/${relativePath}`, `%s/${relativePath}`];
  const definitions = mayDefineTemplates(file) ? [...(syntaxOf(file)?.definitions ?? [])] : [];
  const fragments = definitions.map(([name, body]): CodeFragment => ({
    kind: 'definition',
    names: [name],
    file,
    actions: once(() => actionsIn(body)),
  }));
  if (isPartial(file)) return fragments;
  return [{ kind: 'file', names, file, actions: once(() => actionsIn(syntaxOf(file)?.body ?? [])) }, ...fragments];
});

function codeInDataFiles(chart: ChartContent): CodeHolder[] {
  const isData = dataEntryTest(chart.files);
  const ownHolders = [...chart.files]
    .filter(([path, bytes]) => (path === 'values.yaml' || isData(path.split('/')[0] ?? '')) && bytes.includes('{{'))
    .map(([path, bytes]) => {
      const text = bytes.toString();
      return holderOfTexts(text, () => (path === 'values.yaml' ? templateTextsIn(chart.values) : [text]));
    });
  return [...ownHolders, ...chart.subcharts.flatMap(subchart => codeInDataFiles(subchart.chart))];
}

function holderOfTexts(wholeText: string, texts: () => readonly string[]): CodeHolder {
  const fragment = {
    kind: 'text',
    names: [],
    file: undefined,
    actions: once(() => texts().flatMap(actionsInText)),
  } as const;
  return { file: undefined, code: codeIn(wholeText), fragments: () => [fragment] };
}

/** Keeps the text from each `{{` to the last `}}` before the next `{{`, since a string in an action may hold `}}`. */
function codeIn(text: string): string {
  const [, ...pieces] = text.split('{{');
  return pieces.map(piece => (piece.includes('}}') ? piece.slice(0, piece.lastIndexOf('}}')) : piece)).join('\n');
}
