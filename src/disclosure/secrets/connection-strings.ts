// A connection string is sensitive for the sake of its password. Its host, port, user and database are no secrets.
import { isCredentialName, withoutCredentials } from '../credentials';
import { readsAsName } from './ordinary';

interface ConnectionString {
  readonly passwords: readonly string[];
  readonly openParts: readonly string[];
}

/** The groups are the user, the password, and all that follows. */
const URL_WITH_PASSWORD = /^[\w+:-]+:\/\/([^\s:/]*):(\S+)@([^\s@]+)$/;
/** One setting of a text like `Server=db;Password=x` or `host=db password=x`. The groups are the name and the value. */
const SETTING = /(?<!\w)(\w{1,100})=('[^']*'|"[^"]*"|[^\s;,&]+)/g;
const NAMES_OPEN_SETTING =
  /^(?:server|source|host(?:name)?|endpoint|port|database|catalog|dbname|user(?:name)?|u?id)$/i;

/** The parts of a connection string. `undefined` for any other text, and for one without a password. */
export function parseConnectionString(text: string): ConnectionString | undefined {
  const [url, user = '', password = '', rest = ''] = URL_WITH_PASSWORD.exec(text) ?? [];
  if (url) {
    const address = `${url.slice(0, url.indexOf('//'))}//${rest}`;
    // Some services take a token as the user.
    const openUser = readsAsName(user) ? [user] : [];
    return {
      passwords: [password],
      openParts: [withoutCredentials(address), ...openUser],
    };
  }
  const settings = [...text.matchAll(SETTING)];
  const valuesOf = (isWanted: (name: string) => boolean): string[] =>
    settings.flatMap(([, name = '', value = '']) => (isWanted(name) ? value : []));
  const passwords = valuesOf(isCredentialName);
  return passwords.length > 0 ? { passwords, openParts: valuesOf(name => NAMES_OPEN_SETTING.test(name)) } : undefined;
}
