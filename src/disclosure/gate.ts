import { once } from '../base/collections';
import { valueAt, type Path } from '../base/json';
import { type Address, formatPath } from '../terraform/plan/address';
import { hasMark } from '../terraform/plan/marks';
import type { Plan, Resource } from '../terraform/plan/plan';
import type { Range } from '../hcl/syntax';
import type { Evaluator } from '../terraform/eval/evaluator';
import { attributeOrigin, type AttributeOrigin, type Origin } from '../terraform/eval/provenance/origin';
import { unmaskedAt } from './unmasked';
import { excerptOf, type ShownLine, expressionOf, type Code } from './source/excerpt';
import { knownSecrets, type KnownSecrets } from './secrets/known';
import { createOriginSearch } from './reach';
import { type Shown, HIDDEN } from './shown';
import type { NotChecked } from '../base/not-checked';
import { withoutUrlCredentials, isNamedCredential, withoutCredentials } from './credentials';
import { openArguments } from './source/open-arguments';
import { createLineTest, type LineVerdict } from './source/source-lines';
import type { SetEntry } from '../helm/inputs';
import { isOpenEntryName } from './values/entry-names';
import type { Side } from '../helm/release';

// The forms that `name()`, `file()` and `url()` let through. A file's path may not look like a URL or like JSON.
const NAME = /^[\w\xa0-\uffff.:/+*~<>^-]{0,253}$/;
const FILE = /^(?!.*(?::\/\/|":))[^\r\n]{0,1024}$/;
const URL_OR_PATH = /^[^\s"]{0,2048}$/;
/** Literals that name a release's attribute and so may be shown, as in `lookup(release.metadata, "namespace")`. */
const RELEASE_FIELD = /^(?:name|namespace|chart|version|app_version|revision|metadata)$/;

/** Decides what may be printed of a plan and its source. */
export interface Gate {
  /** `--show-sensitive` is given, so nothing is masked or withheld. */
  readonly showSensitive: boolean;
  readonly secrets: KnownSecrets;
  /** An address, with known secrets in its instance keys masked. */
  address(address: Address): Shown;
  /** What `address` has returned so far. `assertNoSecrets` allows a secret that happens to be a name in one. */
  readonly shownAddresses: ReadonlySet<string>;
  /** An expression, without its comments and without the literals that may be secrets. */
  code(code: Code): Shown;
  /** A path of attributes or keys, as Terraform writes it. */
  path(path: Path): Shown;
  /** The steps of a path, with known secrets masked. */
  steps(path: Path): (Shown | number)[];
  /** One word, such as a kind, a chart's name or a version. Text of any other form is hidden. */
  name(text: string): Shown;
  /** The path of a file or folder. Text of any other form is hidden. */
  file(path: string): Shown;
  /** A URL or a chart reference, without its user, password, query and fragment. Other text is hidden. */
  url(url: string): Shown;
  /** The text, if it is a quoted string in one of a chart's templates. Otherwise `undefined`. */
  templateText(text: string, templates: readonly { readonly code: string }[]): Shown | undefined;
  /** tfhelm's own message about a file or module that could not be read, with secrets and URL credentials masked. */
  notChecked(entry: NotChecked): NotChecked<Shown>;
  /**
   * A scalar as text, if Terraform shows it, it holds no known secret or credential, and it is not read from a
   * release's values or notes.
   */
  attribute(resource: Resource, side: Side, path: Path): Shown | undefined;
  /** The first line of a range. Its literals are left out, unless the plan shows them in the arguments of `owner`. */
  excerpt(range: Range, owner?: Resource): ShownLine;
  /** Whether a patch may quote a whole line of source as it is. */
  sourceLine(line: Range): LineVerdict;
  /** Whether the name of a `set` entry may be shown. */
  showsEntryName(entry: SetEntry): boolean;
  holdsSecret(text: string): boolean;
  /** The unmasked attributes that the origins are, or that they read through other resources. */
  unmaskedBehind(origins: readonly Origin[]): AttributeOrigin[];
  /**
   * Whether an attribute is, or reads, a release's stored values, notes or manifest. It may then hold a secret that is
   * neither marked nor among the known secrets.
   */
  readsUnmasked(resource: Resource, path: Path): boolean;
}

export function createGate(
  plan: Plan,
  evaluator: Evaluator,
  { showSensitive = false }: { readonly showSensitive?: boolean | undefined } = {},
): Gate {
  const secrets = knownSecrets(evaluator);
  const findUnmasked = createOriginSearch(
    evaluator,
    origin => origin.kind === 'attribute' && unmaskedAt(origin.resource, origin.path).length > 0,
  );
  const unmaskedBehind = (origins: readonly Origin[]): AttributeOrigin[] =>
    findUnmasked(origins).filter(origin => origin.kind === 'attribute');
  const readsUnmasked = (resource: Resource, path: Path): boolean =>
    !showSensitive && unmaskedBehind([attributeOrigin(resource, path)]).length > 0;
  const holdsSecret = (text: string): boolean => !showSensitive && secrets.spans(text).length > 0;
  const mask = (text: string): Shown => withSecretsMasked({ showSensitive, secrets }, text);
  const maskOrHide = (form: RegExp, text: string): Shown => (showSensitive || form.test(text) ? mask(text) : HIDDEN);
  const shownAddresses = new Set<string>();
  const address = (text: Address): Shown => {
    const shown = text.includes('"') ? text.replace(/"(?:[^"\\]|\\.)*"/gs, mask) : text;
    shownAddresses.add(shown);
    return shown as Shown;
  };
  const steps = (path: Path): (Shown | number)[] => path.map(step => (typeof step === 'number' ? step : mask(step)));
  const maskWithUrls = (text: string): Shown => mask(showSensitive ? text : withoutUrlCredentials(text));

  const attribute = (resource: Resource, side: Side, path: Path): Shown | undefined => {
    const value = valueAt(resource[side], path);
    if (value === undefined || typeof value === 'object') return undefined;
    const text = String(value);
    const textWithUrlsMasked = withoutUrlCredentials(text);
    // A mark on either side hides both in Terraform's own plan.
    const isHidden =
      hasMark(resource.beforeSensitive, path) ||
      hasMark(resource.afterSensitive, path) ||
      unmaskedAt(resource, path).length > 0 ||
      holdsSecret(text) ||
      isNamedCredential(resource[side], path, value) ||
      withoutCredentials(textWithUrlsMasked) !== textWithUrlsMasked ||
      (!secrets.identifiesRelease(text) && readsUnmasked(resource, path));
    return isHidden && !showSensitive ? undefined : maskWithUrls(text);
  };

  const lineTest = once(() => createLineTest(plan, secrets));

  return {
    showSensitive,
    sourceLine: line => lineTest()(line),
    secrets,
    address,
    shownAddresses,
    steps,
    url: text => (showSensitive || URL_OR_PATH.test(text) ? maskWithUrls(text) : HIDDEN),
    code: code =>
      typeof code === 'string' ? address(code) : expressionOf(code, secrets, literal => RELEASE_FIELD.test(literal)),
    path: path => formatPath(steps(path)) as Shown,
    name: text => maskOrHide(NAME, text),
    file: path => maskOrHide(FILE, path),
    templateText: (text, templates) =>
      templates.some(({ code }) => code.includes(JSON.stringify(text))) ? mask(text) : undefined,
    notChecked: ({ subject, reason, remedy }) => ({
      subject: maskWithUrls(subject),
      reason: maskWithUrls(reason),
      remedy: maskWithUrls(remedy),
    }),
    attribute,
    showsEntryName: entry => showSensitive || isOpenEntryName(entry, plan, secrets),
    holdsSecret,
    unmaskedBehind,
    readsUnmasked,
    excerpt: (range, owner) =>
      excerptOf(
        range,
        secrets,
        literal => owner !== undefined && openArguments(owner).some(text => text.includes(literal)),
      ),
  };
}

/** Only for use in this folder, and only on text that the caller has decided may be shown. */
export function withSecretsMasked(
  { showSensitive, secrets }: Pick<Gate, 'showSensitive' | 'secrets'>,
  text: string,
): Shown {
  return (showSensitive ? text : secrets.mask(text)) as Shown;
}
