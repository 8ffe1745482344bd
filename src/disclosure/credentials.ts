// Recognises credentials that nobody marked sensitive, by their names and their form.
import { childOf, valueAt, type Json, type Path } from '../base/json';
import { UNKNOWN } from '../helm/values/tree';
import { isCommonName } from './secrets/common-words';
import { isPlainSetting, leafText, looksGenerated, readsAsName, wordsOfName } from './secrets/ordinary';
import { replaceSpans, spansOf, spansWithin, type Span } from './secrets/search';
import { HIDDEN } from './shown';

/** A quick test that rules out most names before `CREDENTIAL_ENDING` is tried. */
const MAY_NAME_CREDENTIAL = /pass|pw|psk|dsn|token|cred|secret|key|cookie|docker/i;
const LONGEST_CREDENTIAL_NAME = 100;
const CREDENTIAL_ENDING =
  /(?:pass ?(?:word|wd|phrase)(?: hash)?|token|credential|secret|erlang cookie|docker ?config ?json|(?:admin|api|app|access|account|secret|private|encryption|signing|master|shared|session|licen[sc]e|client|auth|routing|integration|service|write|ingest(?:ion)?|fernet|gossip|hmac) ?key|(?:^| )(?:(?:admin|bind|db|key|require|root|smtp|store|user)?(?:pass|pwd|pw)|psk|dsn))s?$/;
/** A last word that only says how the value is written, as in `passwordB64`, `tokenValue` and `SECRET_KEY_BASE`. */
const FORM_SUFFIX = /(?<=.) (?:b|base|encoded|hex|plain|plaintext|string|text|value)$/;
/** Charts copy the entries of a map with such a name into a Secret, and Grafana encrypts them. */
const SECRET_ENTRIES = /^(?:stringData|secret[-_]?(?:data|envs?|vars)|secure_?(?:JsonData|settings))$/i;
/**
 * `existingSecret` and `imagePullSecrets` name a Secret. `automountServiceAccountToken` and `maxTokens` are settings.
 */
const NOT_A_CREDENTIAL_NAME =
  /(?:^| )(?:existing|use|create|generate|enable|automount|mount|require|allow) |(?:^| )(?:max|min|num) (?:\w+ )?tokens$|(?:pull|tls|cert|certificate|ca|from|external|env|extra) secrets?$|^secrets$|(?:password|token) secret key$|(?:proxy|first|second) pass$/;
/** In a map under a credential's name, these say where the credential is kept or how it is used. */
const DESCRIBES_CREDENTIAL =
  /(?:name|namespace|^key|passwordkey|tokenkey|ref|path|file|type|mode|format|description|method|provider|source|audience|ttl|seconds|enabled|create)$|^existing/i;
const NAMES_A_HASH = /(?:tag|image|digest|version|revision|commit|ref|sha|checksum)$|^checksum\//i;
/** Whoever knows the URL of a webhook or a heartbeat can post to it, so its path is a credential. */
const NAMES_WEBHOOK = /hook|slack|discord|msteams|notif|ntfy|receivers|heartbeat|hc-ping|snitch|nosnch/i;
/** Matches the text before a URL if it has a webhook's name as a key or a flag, and no other URL after that. */
const WEBHOOK_NAME_IN_TEXT = new RegExp(
  String.raw`(?:${NAMES_WEBHOOK.source})[\w.-]*(?:\\?["']? *[:=](?![^]*:\/\/)| \w+$)`,
  'i',
);
/** A webhook's name may be this many keys above its URL, as in `receivers[0].settings.url`. */
const KEYS_THAT_NAME_A_URL = 3;
/** The path of such a URL, or of one under such a key, is the name of a repository, a bucket, a database or a realm. */
const URL_WITH_NAME_AS_PATH = /^(?:oci|ssh|git|s3|gs|jdbc|postgres(?:ql)?|mysql|mongodb)\b\S*$|^\S*\.git$/;
const KEY_OF_URL_WITH_NAME_AS_PATH = /repo(?!rt)|registry|chart|issuer/i;
const NAMES_ADDRESS = /(?:host|hostname|domain|server|endpoint|address|url|uri)$/i;
const NAMES_STORAGE = /(?:database|db[-_]?name|bucket|region)$/i;
const HOST = /^(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?$/;

/**
 * The `user:password` of a URL. A password may hold a slash or a quote, but `example.com:8080/` is a host and a port.
 */
const URL_USER = /(?![\w-]+(?:\.[\w-]+)+:\d+\/)[^\s/:"]*:(?:[^\s"'`<>]*|[^\s"]{0,200})|[^\s/?#"]*/;
/** A path ends before the next URL of a list. */
const URL_PATH = /[^\s"'`<>?#]*?(?=:\/\/|[\s"'`<>?#]|$)/;
/** The groups are the user, host, path, and query with fragment. The `@` in `@sha256:` starts a digest, not a host. */
const URL_PARTS = new RegExp(
  `://(?:(${URL_USER.source})@(?!sha\\d+:))?([^\\s"'\`<>/?#]*)(${URL_PATH.source})(?:[?#]([^\\s"'\`<>]*))?`,
  'dg',
);
const PATH_SEGMENT = /[^/]+/g;
const BEFORE_PATH_TOKEN = /\/(?:(?:web)?hooks?|tokens?|(?:api)?key|secret|push|ping|heartbeats?|notify)\//i;
const WORD_OR_UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[A-Za-z\d]{8,}/g;
const LONG_WORD_OR_UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[A-Za-z\d]{16,}/g;
const QUERY_PARAMETER = /[^&#]+/g;
const SIGNING_PARAMETER = /(?:sig|signature|key|code|auth|session|jwt)$/i;

/** What stands before an assigned value: `name = `, or a container's `env` entry in YAML or JSON up to its value. */
const ASSIGNMENTS = [
  /(?<![\w.-])([\w.-]{2,100})\\?["']?[ \t]*(?::=|[:=])[ \t]*(?=\S)/g,
  /\bname"?: *["']?([\w.-]{2,100})["']?[,\s]\s*"?value"?: *(?=\S)/g,
];
const ASSIGNED_VALUE = /\\".*?\\"|"(?:[^"\\\n]|\\.)*"|(?:'[^'\n]*')+|[^\r\n]+/y;
const BLOCK_SCALAR_HEADER = /^[|>][-+\d]*(?:\s+#.*|\s*)$/;
/** The start of text that is not the credential itself: `${...}`, `$(...)`, a map, a template action or a mask. */
const REFERENCE = /^\\?["']?(?:\$[({]|\{|\(sensitive)/;
const NOT_A_CREDENTIAL_VALUE = /^\\?["']?(?:\$[A-Z_]+|true|false|null|\[\])?\\?["']?,?\s*$|^#(?:\s|$)/;
/**
 * `--password x` in a command line, `<password>x</password>`, and `password x` as a line of its own. The groups are the
 * name and the value. A flag's value is only looked ahead at, since it may be a command with flags of its own.
 */
const NAME_THEN_VALUE = [
  /(?<![^\s"'=])--?([\w.-]{2,100}) +(?=("[^"\n]*"|'[^'\n]*'|[^\s-]\S*))/g,
  /<([\w.:-]{2,100})>(?=([^<]+)<\/\1>)/g,
  /^[ \t]*([\w.-]{2,100})[ \t]+(?=([^\s:={]\S*)$)/gm,
];
/** The short flags that take a password: `curl -u name:x`, `mysql -px` and `redis-cli -a x`. */
const PASSWORD_FLAG =
  /(?<!\S)(?:-u|--user)[ =]["']?[^\s:]{1,100}:|\b(?:mysql|mariadb)\w{0,6}(?= )[^\n|;&]{0,200}? -p["']?|\bredis-cli[^\n|;&]{0,200}? -a ["']?/;
/** The group is the flag. A variable is no password, and `--user 1000:1000` gives a user and a group. */
const FLAG_WITH_PASSWORD = new RegExp(
  String.raw`(${PASSWORD_FLAG.source})(?!\d{1,5}(?!\S)|\$[({A-Z]|\(sensitive)[^\s"']+`,
  'g',
);
const PRIVATE_KEY = /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)[^]*?(?=-----END|$)/g;
/** Any PEM block in base64. */
const ENCODED_PEM = /LS0tLS1CRUdJTi[\w+/]+=*/g;
/** What follows a scheme such as `Bearer`: any word in a header, and in prose only one with a digit, `=` or `aB`. */
const AUTHORIZATION =
  /(?<=^Bearer |Authorization"?: ?["']?\w{1,20} )[\w+/.=-]+|(?<=\b(?:Bearer|Basic|Token) )(?=[\w+/.=-]*(?:[\d=]|[a-z][A-Z]))[\w+/.=-]{8,}/g;

/**
 * Whether a key, variable or `set` name ends in `password`, `token`, `apiKey` or the like. Names that only say where a
 * credential is kept or how it behaves do not count, such as `existingSecret`, `passwordKey` or `tokenTTL`.
 */
export function isCredentialName(name: string): boolean {
  if (!MAY_NAME_CREDENTIAL.test(name)) return false;
  const words = wordsOfName(name.slice(-LONGEST_CREDENTIAL_NAME))
    .filter(word => !/^\d/.test(word))
    .join(' ')
    .replace(FORM_SUFFIX, '');
  return CREDENTIAL_ENDING.test(words) && (words.endsWith('password') || !NOT_A_CREDENTIAL_NAME.test(words));
}

/** The names of the value at a path: its key or its list's key, the `name` beside its `value`, or the flag before it. */
function namesOfValue(tree: Json | undefined, path: Path): string[] {
  const last = path.at(-1);
  const previous = typeof last === 'number' ? valueAt(tree, [...path.slice(0, -1), last - 1]) : undefined;
  const flag = typeof previous === 'string' && /^--?[\w.-]+$/.test(previous) ? previous : undefined;
  const depth = path.findLastIndex(step => typeof step === 'string');
  const entry = path[depth] === 'value' ? valueAt(tree, path.slice(0, depth)) : undefined;
  return [path[depth], childOf(entry, 'name') ?? childOf(entry, 'key'), flag].filter(name => typeof name === 'string');
}

/** Whether the value at a path has a credential's name, or lies in a map that holds credentials. */
export function isUnderCredentialName(tree: Json | undefined, path: Path): boolean {
  if (namesOfValue(tree, path).some(isCredentialName)) return true;
  const depth = path.findLastIndex(step => typeof step === 'string');
  const key = path[depth];
  if (typeof key !== 'string') return false;
  const parent = path[depth - 1];
  if (parent === 'data' && valueAt(tree, [...path.slice(0, depth - 1), 'kind']) === 'Secret') return true;
  if (typeof parent === 'string' && SECRET_ENTRIES.test(parent)) return true;
  const outerKey = path.slice(0, depth).findLast(step => typeof step === 'string');
  const holdsCredentials = /^secrets$/i.test(String(parent)) || (outerKey !== undefined && isCredentialName(outerKey));
  return holdsCredentials && !DESCRIBES_CREDENTIAL.test(key);
}

/** Whether the names around a scalar say that it is a credential. Such a value is hidden in any input. */
export function isNamedCredential(tree: Json | undefined, path: Path, value: Json): boolean {
  if (typeof value === 'number') {
    // A small number beside a password, such as its `length`, is a setting unless its own key says otherwise.
    return isPlainSetting(value) ? isCredentialName(String(path.at(-1))) : isUnderCredentialName(tree, path);
  }
  if (typeof value !== 'string' || value === '') return false;
  if (isUnderCredentialName(tree, path)) return true;
  if (!hasUncommonUrlPath(value)) return false;
  return NAMES_WEBHOOK.test([...nearestKeys(path, KEYS_THAT_NAME_A_URL), ...namesOfValue(tree, path)].join());
}

function nearestKeys(path: Path, count: number): string[] {
  return path.filter(step => typeof step === 'string').slice(-count);
}

/**
 * Whether a text may be a credential by its form alone: it holds a URL with a user, a query or a path that is not made
 * of common words, or a generated word other than an image's tag or a checksum.
 */
export function looksLikeCredential(text: string, path: Path): boolean {
  const isPathAName =
    URL_WITH_NAME_AS_PATH.test(text) || KEY_OF_URL_WITH_NAME_AS_PATH.test(nearestKeys(path, 2).join());
  if (urlCredentialSpans(text).length > 0 || (!isPathAName && hasUncommonUrlPath(text))) return true;
  return !namesAHash(path) && holdsGeneratedWord(text);
}

export function namesAHash(path: Path): boolean {
  return NAMES_A_HASH.test(String(path.at(-1)));
}

/** Whether a map entry, such as `DB_HOST`, `url` or `bucket`, only says where a server or its data is. */
export function isPlainAddress(key: string, value: Json | undefined): boolean {
  if (typeof value !== 'string' || NAMES_WEBHOOK.test(key)) return false;
  if (!NAMES_ADDRESS.test(key)) return NAMES_STORAGE.test(key) && /^[\w.-]+$/.test(value) && readsAsName(value);
  return HOST.test(value) || (/^[\w:+]+:\/\/\S+$/.test(value) && !looksLikeCredential(value, [key]));
}

/** A wider test than `isNamedCredential`, for sensitive inputs: a password may be written into them as a literal. */
export function mayBeCredential(tree: Json | undefined, path: Path, value: Json): boolean {
  if (typeof value === 'boolean' || value === null || value === '') return false;
  // A name that is known only after the apply may end in `_PASSWORD`.
  if (namesOfValue(tree, path).includes(UNKNOWN)) return true;
  return isUnderCredentialName(tree, path) || looksLikeCredential(leafText(value), path);
}

/** Hides the user, password, query and fragment of every URL in a text, and the tokens in its path. */
export function withoutUrlCredentials(text: string): string {
  return replaceSpans(text, urlCredentialSpans(text), HIDDEN);
}

/**
 * Finds the parts that `withoutUrlCredentials` hides. If `within` is `value`, a query's plain settings stay, and the
 * text before a URL may say that it is a webhook.
 */
export function urlCredentialSpans(text: string, within: 'message' | 'value' = 'message'): Span[] {
  return urlsIn(text).flatMap(({ 2: host = '', index, indices = [] }) => {
    const spansInGroup = (group: number, find: (part: string) => Span[]): Span[] => {
      const [start = 0, end = 0] = indices[group] ?? [];
      return spansWithin(text, { start, end }, find);
    };
    const textBefore = within === 'value' ? text.slice(Math.max(0, index - LONGEST_CREDENTIAL_NAME), index) : '';
    const isWebhook = NAMES_WEBHOOK.test(host) || WEBHOOK_NAME_IN_TEXT.test(textBefore);
    return [
      ...spansInGroup(1, user => (user === 'git' ? [] : spansOf(user, /.+/g))),
      ...spansInGroup(3, path => tokensInPath(path, isWebhook ? 0 : BEFORE_PATH_TOKEN.exec(path)?.index)),
      ...spansInGroup(4, query => (within === 'value' ? credentialsInQuery(query) : spansOf(query, /.+/g))),
    ];
  });
}

function urlsIn(text: string): RegExpExecArray[] {
  return text.includes('://') ? [...text.matchAll(URL_PARTS)] : [];
}

function hasUncommonUrlPath(text: string): boolean {
  return urlsIn(text).some(({ 3: path = '' }) => !path.split('/').every(segment => isCommonName(segment)));
}

/** A URL's path segments that may be tokens: those with a generated word, and uncommon ones past `tokensFrom`. */
function tokensInPath(path: string, tokensFrom = Infinity): Span[] {
  return spansOf(path, PATH_SEGMENT).filter(({ start, end }) => {
    const segment = path.slice(start, end).replace(/@sha\d+:.*/, '');
    if (REFERENCE.test(segment)) return false;
    if (start > tokensFrom) return !isCommonName(segment);
    // A file's name or a version may have the start of a commit's hash in it.
    return holdsGeneratedWord(segment, segment.includes('.') ? LONG_WORD_OR_UUID : WORD_OR_UUID);
  });
}

/** The values in a query, except for settings such as `sslmode=require` and `connectTimeout=5000`. */
function credentialsInQuery(query: string): Span[] {
  return spansOf(query, QUERY_PARAMETER).flatMap(({ start, end }) => {
    const [, name = '', value = ''] = /^(?:([\w.-]+)=(?!=))?(.*)/.exec(query.slice(start, end)) ?? [];
    if (!readsAsName(name)) return { start, end };
    // A password may hold `&` or `#`, so `withoutAssignedCredentials` hides it with the rest of the line.
    if (isCredentialName(name) || value === '' || REFERENCE.test(value)) return [];
    const isSetting = isCommonName(value) || (name.length > 3 && isCommonName(name) && !looksGenerated(value));
    return isSetting && !SIGNING_PARAMETER.test(name) ? [] : { start: end - value.length, end };
  });
}

function holdsGeneratedWord(text: string, words = WORD_OR_UUID): boolean {
  return (text.match(words) ?? []).some(word => /\D/.test(word) && !readsAsName(word));
}

/**
 * Hides the credentials inside a text such as a configuration file or a command line: the value after a credential's
 * name, the credentials in a URL, a private key and an `Authorization` header.
 */
export function withoutCredentials(text: string): string {
  if (!/[\s:=<]|^LS0t/.test(text)) return text;
  const partlyMasked = replaceSpans(text, urlCredentialSpans(text, 'value'), HIDDEN)
    .replace(ENCODED_PEM, pem => (Buffer.from(pem, 'base64').includes('PRIVATE KEY') ? HIDDEN : pem))
    .replace(PRIVATE_KEY, HIDDEN)
    .replace(AUTHORIZATION, HIDDEN)
    .replace(FLAG_WITH_PASSWORD, `$1${HIDDEN}`);
  if (!MAY_NAME_CREDENTIAL.test(partlyMasked)) return partlyMasked;
  const withoutAssignments = ASSIGNMENTS.reduce(withoutAssignedCredentials, partlyMasked);
  const namedValues = NAME_THEN_VALUE.flatMap(form => [...withoutAssignments.matchAll(form)]).flatMap(
    ({ 0: head, 1: name = '', 2: value = '', index }) =>
      isCredentialName(name) && !REFERENCE.test(value) && !NOT_A_CREDENTIAL_VALUE.test(value)
        ? { start: index + head.length, end: index + head.length + value.length }
        : [],
  );
  return replaceSpans(withoutAssignments, namedValues, HIDDEN);
}

function withoutAssignedCredentials(text: string, assignment: RegExp): string {
  let [result, copiedUpTo] = ['', 0];
  for (const { 0: head, 1: name = '', index } of text.matchAll(assignment)) {
    const start = index + head.length;
    if (index < copiedUpTo || !isCredentialName(name) || REFERENCE.test(text.slice(start))) continue;
    ASSIGNED_VALUE.lastIndex = start;
    const value = ASSIGNED_VALUE.exec(text)?.[0] ?? '';
    if (NOT_A_CREDENTIAL_VALUE.test(value)) continue;
    result += text.slice(copiedUpTo, start) + HIDDEN;
    copiedUpTo = BLOCK_SCALAR_HEADER.test(value) ? endOfBlockScalar(text, index, start) : start + value.length;
  }
  return result + text.slice(copiedUpTo);
}

/** The end of the last line that is indented further than the YAML key at an offset. */
function endOfBlockScalar(text: string, keyOffset: number, headerOffset: number): number {
  const column = keyOffset - text.lastIndexOf('\n', keyOffset) - 1;
  const block = new RegExp(String.raw`.*(?:(?:\r?\n *)*\r?\n {${column + 1}}.*)*`, 'y');
  block.lastIndex = headerOffset;
  return headerOffset + (block.exec(text)?.[0].length ?? 0);
}
