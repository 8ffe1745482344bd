import {
  isCredentialName,
  isNamedCredential,
  isUnderCredentialName,
  withoutCredentials,
  withoutUrlCredentials,
} from '../../src/disclosure/credentials';

const marked = text => text.replaceAll('(sensitive value)', '*');

test.each(
  `password adminPassword DB_PASSWORD auth.rootPassword PGPASSWORD admin-password password2 token GITHUB_TOKEN apiKey
   api_key APIKey apikey apiKeys clientSecret secret secretAccessKey secretKey private_key licenseKey passphrase db_pass
   credentials SENTRY_DSN --password SECRET_KEY_BASE passwordB64 apiKeyBase64 tokenValue requirepass DBPASS
   rootpw maxMindLicenseKey service_key writeKey fernetKey erlangCookie .dockerconfigjson`.split(/\s+/),
)('%s names a credential', name => expect(isCredentialName(name)).toBe(true));

test.each(
  `existingSecret auth.existingSecret existingSecretKey existingSecretPasswordKey passwordKey tokenTTL secretName
   imagePullSecrets tlsSecret passwordFile key topologyKey bypass compass automountServiceAccountToken publicKey
   secretKeyRef existingSecretValue keyValue passthrough maxTokens`.split(/\s+/),
)('%s does not', name => expect(isCredentialName(name)).toBe(false));

test.each([
  [{ tokens: ['x'] }, ['tokens', 0], true],
  [{ passwords: { alice: 'x' } }, ['passwords', 'alice'], true],
  [{ password: { value: 'x' } }, ['password', 'value'], true],
  [{ env: [{ name: 'DB_PASSWORD', value: 'x' }] }, ['env', 0, 'value'], true],
  [{ args: ['--token', 'x'] }, ['args', 1], true],
  [{ secrets: { db: 'x' } }, ['secrets', 'db'], true],
  [{ objects: [{ stringData: { url: 'x' } }] }, ['objects', 0, 'stringData', 'url'], true],
  [{ secretEnv: { DATA_SOURCE_NAME: 'x' } }, ['secretEnv', 'DATA_SOURCE_NAME'], true],
  [{ secureJsonData: { httpHeaderValue1: 'x' } }, ['secureJsonData', 'httpHeaderValue1'], true],
  [{ secrets: { name: 'x' } }, ['secrets', 'name'], false],
  [{ kind: 'Secret', data: { url: 'x' } }, ['data', 'url'], true],
  [{ kind: 'ConfigMap', data: { url: 'x' } }, ['data', 'url'], false],
  [{ secrets: ['x'] }, ['secrets', 0], false],
  [{ secrets: [{ engine: 'x' }] }, ['secrets', 0, 'engine'], false],
  [{ args: ['--token', 'x'] }, ['args', 0], false],
  [{ env: [{ name: 'DB_PASSWORD', value: 'x' }] }, ['env', 0, 'name'], false],
  [{ env: [{ name: 'DB_HOST', value: 'x' }] }, ['env', 0, 'value'], false],
  [{ secret: { secretName: 'x' } }, ['secret', 'secretName'], false],
  [{ password: { secretKeyRef: { key: 'x' } } }, ['password', 'secretKeyRef', 'key'], false],
])('in %j, %j is under such a name: %p', (tree, path, expected) => {
  expect(isUnderCredentialName(tree, path)).toBe(expected);
});

test.each([
  ['https://ci:hunter2@charts.test/stable', 'https://*@charts.test/stable'],
  ['ssh://git@git.test/acme/fleet.git', 'ssh://git@git.test/acme/fleet.git'],
  ['https://git:hunter2@git.test', 'https://*@git.test'],
  ['https://hunter2@charts.test', 'https://*@charts.test'],
  ['https://ci:hun/t@er2@charts.test/a', 'https://*@charts.test/a'],
  ['get "https://charts.test/a.tgz?sig=hunter2": 403', 'get "https://charts.test/a.tgz?*": 403'],
  ['oci://registry.test:5000/app@sha256:0a1b', 'oci://registry.test:5000/app@sha256:0a1b'],
  ["https://ci:hun'ter2@charts.test/a", 'https://*@charts.test/a'],
  ['https://dl.charts.test/zq8Hk2Lm9Xw4Rt7v/acme/helm', 'https://dl.charts.test/*/acme/helm'],
  ['git+https://git.test/org/repo@charts', 'git+https://git.test/org/repo@charts'],
])('the URL in %s', (text, shown) => expect(marked(withoutUrlCredentials(text))).toBe(shown));

test.each([
  ['postgres://app:hunter2@db/shop?sslmode=off', 'postgres://*@db/shop?sslmode=off'],
  ['https://blob.test/a.tgz?sv=2024-11-04&sig=sesame&ref=main', 'https://blob.test/a.tgz?sv=*&sig=*&ref=main'],
  ['jdbc:mysql://db/a?user=app&password=hun&t#er', 'jdbc:mysql://db/a?user=app&password=*'],
  ['https://maps.test/?key=admin#sesame', 'https://maps.test/?key=*#*'],
  ['https://hooks.chat.test/services/sesame/open', 'https://hooks.chat.test/services/*/*'],
  ['https://chat.test/acme/webhooks/sesame', 'https://chat.test/acme/webhooks/*'],
  ['https://ping.test/8c1b2f30-b378-43a4-a56c-dbf57f6aa664', 'https://ping.test/*'],
  ['https://ping.test/c2354d53d2', 'https://ping.test/*'],
  ['https://status.test/api/push/sesame', 'https://status.test/api/push/*'],
  ['https://ntfy.test/sesame', 'https://ntfy.test/*'],
  ['--notify-url=https://chat.test/in/sesame', '--notify-url=https://chat.test/in/*'],
  ['run --webhook https://chat.test/sesame', 'run --webhook https://chat.test/*'],
  [
    'webhook_configs:\n- url: https://chat.test/sesame\n  docs: https://wiki.test/acme',
    'webhook_configs:\n- url: https://chat.test/*\n  docs: https://wiki.test/acme',
  ],
  ['# webhooks are explained at https://wiki.test/acme', undefined],
  ['https://charts.test/acme/shop-1.2.3-9f2c41d7.tgz', undefined],
  [btoa('-----BEGIN EC PRIVATE KEY-----\nhunter2'), '*'],
  [btoa('-----BEGIN CERTIFICATE-----\npublic'), undefined],
  ['mysqladmin ping -uroot -phunter2 -h db', 'mysqladmin ping -uroot -p* -h db'],
  ['redis-cli -h cache -a hunter2 ping', 'redis-cli -h cache -a * ping'],
  ['mysql -p"$PASSWORD" -h db; mkdir -pv /data; mysql -p shop', undefined],
  ['Bearer sesame', 'Bearer *'],
  ['Basic dXNlcjpwYXNz', 'Basic *'],
  ['curl -H "Authorization: GenieKey sesame" x', 'curl -H "Authorization: GenieKey *" x'],
  ['Authorization: Token hunter2hunter2', 'Authorization: Token *'],
  ['https://git.test/acme/webhook-operator?connectTimeout=5000&sig=${SIG}', undefined],
  [`oci://registry.test/app@sha256:${'0a1b'.repeat(16)}`, undefined],
  ['https://(sensitive value)@db/(sensitive value)?(sensitive value)', 'https://*@db/*?*'],
  ['--admin-password=hunter2', '--admin-password=*'],
  ['user = app\npassword = hunter two\nport = 1', 'user = app\npassword = *\nport = 1'],
  ['{"token":"hun\\"ter2","ttl":5}', '{"token":*,"ttl":5}'],
  ['a:\n  privateKey: |\n    hun\n\n    ter2\n  b: 1\n', 'a:\n  privateKey: *\n  b: 1\n'],
  ['- name: API_KEY\n  value: hunter2\n', '- name: API_KEY\n  value: *\n'],
  ['- name: API_KEY\n  value: |\n    hunter2\n- name: B\n', '- name: API_KEY\n  value: *\n- name: B\n'],
  ["- name: 'API_KEY'\n  value: 'hunter2'\n", "- name: 'API_KEY'\n  value: *\n"],
  [
    '[{"name":"HOST","value":"db"},{"name":"API_KEY","value":"hunter2"}]',
    '[{"name":"HOST","value":"db"},{"name":"API_KEY","value":*}]',
  ],
  ['privateKey: |\r\n  hun\r\n\r\n  ter2\r\nb: 1\r\n', 'privateKey: *\r\nb: 1\r\n'],
  ['password: >- # rotate yearly\n  hunter2\nb: 1', 'password: *\nb: 1'],
  ['password: "#hunter2"\ntoken=#hunter2', 'password: *\ntoken=*'],
  ['password: # set by hand\ntoken: #', undefined],
  ["password: 'hun''ter2'", 'password: *'],
  ['sh -ec "mysql --password hunter2 -h db"', 'sh -ec "mysql --password * -h db"'],
  ['OPTS="--token hunter2 -v"', 'OPTS="--token * -v"'],
  ['https://proxy.test/go,https://ci:hunter2@go.test/', 'https://proxy.test/go,https://*@go.test/'],
  ['-----BEGIN PGP PRIVATE KEY BLOCK-----\nhunter2\n-----END', '-----BEGIN PGP PRIVATE KEY BLOCK-----*-----END'],
  ['Authorization: Bearer hunter2hunter2', 'Authorization: Bearer *'],
  ['-----BEGIN EC PRIVATE KEY-----\nhunter2\n-----END', '-----BEGIN EC PRIVATE KEY-----*-----END'],
  ['password: ${DB_PASSWORD}\ntoken: ""\nsecret:\n  name: db', undefined],
  ['mysql --password hunter2 -h db', 'mysql --password * -h db'],
  ['login -v --token "hunter two" x', 'login -v --token * x'],
  ['curl -u admin:hunter2 http://db', 'curl -u admin:* http://db'],
  ['<user>app</user><password>hunter2</password>', '<user>app</user><password>*</password>'],
  ['port 6379\nrequirepass hunter2\n', 'port 6379\nrequirepass *\n'],
  ['run --user 1000:1000 --password $(PW) --token -v --token-ttl 5m', undefined],
  ['the password is in a Secret\nsecret {', undefined],
  ['existingSecret: db\nBasic authentication', undefined],
])('the credentials in %j', (text, shown = text) => expect(marked(withoutCredentials(text))).toBe(shown));

const URL = 'https://chat.test/in/sesame';

test.each([
  [{ webhook_configs: [{ url: URL }] }, ['webhook_configs', 0, 'url'], true],
  [{ receivers: [{ settings: { url: URL } }] }, ['receivers', 0, 'settings', 'url'], true],
  [{ env: [{ name: 'NOTIFY_URL', value: URL }] }, ['env', 0, 'value'], true],
  [{ args: ['--webhook-url', URL] }, ['args', 1], true],
  [{ env: [{ name: 'API_URL', value: URL }] }, ['env', 0, 'value'], false],
])("in %j, %j is a webhook's URL: %p", (tree, path, expected) => {
  expect(isNamedCredential(tree, path, URL)).toBe(expected);
});
