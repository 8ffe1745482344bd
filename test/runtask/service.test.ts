import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_CONFIG } from '../../src/config/config';
import { LIMITS } from '../../src/runtask/limits';
import { startService } from '../../src/runtask/service';
import { folderWith, ROOT } from '../support/cli';
import { KEY, listen, post, sign, startHcp } from '../support/hcp.mjs';
import { planOf, releaseChange } from '../support/plans';
import { archiveOf, UPGRADE } from '../support/runtask';

const CLEAN = JSON.stringify(planOf([releaseChange({ actions: ['no-op'] })]));

let hcp, elsewhere, service, log;

async function start(limits = {}, options = {}) {
  service = await startService({
    key: KEY,
    host: '127.0.0.1',
    port: 0,
    origins: [hcp.origin],
    config: DEFAULT_CONFIG,
    workerScript: join(ROOT, 'dist', 'cli.js'),
    limits: { ...LIMITS, startDelayMs: 0, firstRetryMs: 1, ...limits },
    log: line => log.push(line),
    ...options,
  });
}

async function accepted(options) {
  const run = hcp.addRun({ plan: CLEAN, ...options });
  expect((await post(service.url, run.payload)).status).toBe(200);
  return run;
}

const verdictOn = async options => (await accepted(options)).verdict;
const redirect = location => response => response.writeHead(307, { location }).end();

/** A fault that holds the plan back until `release()`. */
function hold() {
  let release;
  const released = new Promise(resolve => {
    release = () => resolve(undefined);
  });
  return { fault: step => (step === 'plan' ? released : undefined), release };
}

beforeEach(async () => {
  [hcp, elsewhere, log] = [await startHcp(), await listen((_, response) => response.end(CLEAN)), []];
});

afterEach(async () => {
  await service.close();
  hcp.close();
  elsewhere.close();
  expect(hcp.violations).toEqual([]);
  expect(log.join('\n')).not.toMatch(/token-|signed-|canary/);
});

describe('a request', () => {
  beforeEach(() => start({ requestBytes: 5000, requestMs: 1000 }));

  test.each([
    ['an empty signature', () => ''],
    ['a short one', () => 'abc'],
    ['one of the right length that is not ASCII', () => 'é'.repeat(128)],
    ['one made with another key', body => sign(body, 'another')],
    ['that of another body', body => sign(`${body} `)],
  ])('with %s gets 401 and starts nothing', async (_, signature) => {
    const run = hcp.addRun({ plan: CLEAN });
    expect((await post(service.url, run.payload, signature(JSON.stringify(run.payload)))).status).toBe(401);
    await service.close();
    expect(run.steps).toEqual([]);
  });

  test('for verification gets 200 if it is signed, whatever its placeholders', async () => {
    const payload = {
      access_token: 'test-token',
      stage: 'test',
      task_result_callback_url: elsewhere.origin,
      plan_json_api_url: elsewhere.origin,
    };
    expect((await post(service.url, payload)).status).toBe(200);
    expect((await post(service.url, payload, '')).status).toBe(401);
    await service.close();
    expect(elsewhere.seen).toEqual([]);
  });

  test.each(['', '{"access_token": "canary', 'null', '[]', '{"access_token": 1}', '{"access_token": "canary"}'])(
    'with the body %j gets 400',
    async body => {
      expect(await post(service.url, body)).toEqual({
        status: 400,
        text: expect.stringContaining('not a run task request'),
      });
    },
  );

  test('that is too large gets 413', async () => {
    expect((await post(service.url, 'x'.repeat(3e6))).status).toBe(413);
  });

  test('that never ends is cut off', async () => {
    const socket = connect(Number(new URL(service.url).port), '127.0.0.1');
    socket.write('POST / HTTP/1.1\r\nHost: tfhelm\r\nContent-Length: 100\r\n\r\n{');
    expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
  });

  test('for /healthz needs no signature', async () => {
    expect((await fetch(`${service.url}/healthz`)).status).toBe(200);
    expect((await fetch(`${service.url}/other`)).status).toBe(405);
  });
});

describe('the verdict', () => {
  beforeEach(() => start());

  test.each(['post_plan', 'pre_apply', 'post-plan'])('at %s has an outcome per finding and no secret', async stage => {
    const verdict = await verdictOn({ plan: UPGRADE.plan, stage });
    expect(verdict).toMatchObject({ status: 'failed', message: expect.stringContaining('8 errors') });
    const errors = verdict.outcomes.filter(({ tags }) => tags.Severity?.[0].level === 'error');
    expect(errors.map(outcome => outcome['outcome-id']).sort()).toEqual(UPGRADE.labels.map(label => label.rule).sort());
    expect(JSON.stringify(verdict)).not.toContain('canary');
  });

  test('on a clean plan is passed, and is logged in one line', async () => {
    expect(await verdictOn({ workspace_name: 'web' })).toEqual({
      status: 'passed',
      message: 'No findings in the plan. No release changes. Checked the plan.',
      outcomes: [],
    });
    await service.close();
    expect(log).toEqual([
      expect.stringMatching(/^example\/web\/run-1 post_plan passed in \d+ ms: No findings in the plan\..*$/),
    ]);
  });

  test.each(['pre_plan', 'post_apply', 'a_later_stage'])('at %s is passed, with no download', async stage => {
    const run = await accepted({ plan: UPGRADE.plan, stage });
    expect(await run.verdict).toMatchObject({
      status: 'passed',
      message: expect.stringContaining('Nothing was checked'),
    });
    expect(run.steps).toEqual(['callback']);
  });

  test('has no outcomes for a server that takes none', async () => {
    expect(await verdictOn({ plan: UPGRADE.plan, capabilities: undefined })).toMatchObject({
      status: 'failed',
      outcomes: [],
    });
  });

  test('goes without its outcomes if the server refuses them', async () => {
    const fault = (step, count) => step === 'callback' && count === 1 && 422;
    expect(await verdictOn({ plan: UPGRADE.plan, fault })).toMatchObject({ status: 'failed', outcomes: [] });
  });

  test.each([
    ['is cut', { plan: UPGRADE.plan.slice(0, UPGRADE.plan.indexOf('canary') + 12) }, /cut/],
    ['is empty', { plan: '' }, /empty/],
    ['has no URL', { plan_json_api_url: null }, /no plan_json_api_url/],
    ['is not found', { fault: step => step === 'plan' && 404 }, /HTTP 404/],
    ['never becomes ready', { fault: step => step === 'plan' && 204 }, /not ready/],
    [
      'is too large',
      {
        fault: step =>
          step === 'plan blob' && (response => response.writeHead(200, { 'content-length': 6e8 }).write('{')),
      },
      /larger than 500 MB/,
    ],
    ['redirects for ever', { fault: step => step === 'plan' && redirect('plan') }, /more than 5 times/],
    ['redirects to a data URL', { fault: step => step === 'plan' && redirect('data:,{}') }, /not HTTPS/],
  ])('is failed when the plan %s', async (_, options, reason) => {
    const verdict = await verdictOn(options);
    expect(verdict).toMatchObject({ status: 'failed', message: expect.stringMatching(reason) });
    expect(verdict.message).not.toMatch(/canary|127\.0\.0\.1/);
  });
});

describe('the configuration', () => {
  test('gives lines under the working directory, and its .tfhelm.yaml is not obeyed', async () => {
    await start();
    const lenient = 'fail-on: never\n';
    const configuration = archiveOf({
      ...UPGRADE.files('./infra/'),
      '.tfhelm.yaml': lenient,
      'infra/.tfhelm.yaml': lenient,
    });
    const verdict = await verdictOn({ plan: UPGRADE.plan, configuration, workspace_working_directory: '/infra' });
    expect(verdict.status).toBe('failed');
    expect(verdict.outcomes.map(({ body }) => body)).toContainEqual(expect.stringContaining('`infra/main.tf:13`'));
    expect(JSON.stringify(verdict)).not.toContain('canary');
  });

  test('is not followed to a module that lies outside it', async () => {
    await start();
    const fixture = join(ROOT, 'fixtures', 'module-count');
    const main = readFileSync(join(fixture, 'main.tf'), 'utf8').replaceAll('"./', `"${'../'.repeat(20)}${fixture}/`);
    const { outcomes } = await verdictOn({
      plan: readFileSync(join(fixture, 'plan.json'), 'utf8'),
      configuration: archiveOf({ 'main.tf': main }),
    });
    expect(outcomes.at(-1).body).toContain('it lies outside the configuration');
  });

  test.each([
    ['is not found', { configuration: 'x', fault: step => step === 'configuration' && 404 }, 'HTTP 404'],
    ['is no archive', { configuration: 'canary '.repeat(200) }, 'not a valid'],
    [
      'is too large',
      {
        configuration: 'x',
        fault: step => step === 'configuration blob' && (response => response.write('x'.repeat(9000))),
      },
      'larger than',
    ],
    [
      'lacks the working directory',
      { configuration: archiveOf(UPGRADE.files()), workspace_working_directory: 'infra' },
      'no Terraform files',
    ],
  ])('is done without when it %s', async (_, options, reason) => {
    await start({ archiveBytes: 8000 });
    const { status, message } = await verdictOn({ plan: UPGRADE.plan, ...options });
    expect(status).toBe('failed');
    expect(message).toMatch(new RegExp(`8 errors.* without the configuration, since .*${reason}`));
  });

  test.each([
    [false, 'passed'],
    [true, 'failed'],
  ])('that is unusable, where strict is %j, leaves a clean plan %s', async (strict, status) => {
    await start({}, { config: { ...DEFAULT_CONFIG, strict } });
    expect(await verdictOn({ configuration: 'canary '.repeat(200) })).toMatchObject({ status });
  });
});

describe('the token', () => {
  test('is not sent to a callback on another origin', async () => {
    await start();
    const run = hcp.addRun({ plan: CLEAN, task_result_callback_url: `${elsewhere.origin}/callback` });
    expect(await post(service.url, run.payload)).toEqual({ status: 400, text: expect.stringContaining('--origin') });
    await service.close();
    expect([...run.steps, ...elsewhere.seen]).toEqual([]);
  });

  test.each([
    ['plan_json_api_url', 'failed'],
    ['configuration_version_download_url', 'passed'],
  ])('is not sent to a %s on another origin', async (field, status) => {
    await start();
    expect(await verdictOn({ [field]: `${elsewhere.origin}/download` })).toMatchObject({
      status,
      message: expect.stringContaining('--origin'),
    });
    expect(elsewhere.seen).toEqual([]);
  });

  test('follows a redirect within its origin, and none to another, even an allowed one', async () => {
    await start({}, { origins: [hcp.origin, elsewhere.origin] });
    const fault = (step, count) => step === 'plan' && redirect(count === 1 ? 'plan' : elsewhere.origin);
    expect((await verdictOn({ fault })).status).toBe('passed');
    expect(elsewhere.seen.map(headers => headers.authorization)).toEqual([undefined]);
  });

  test('and the verdict stay behind when the callback redirects to another origin', async () => {
    await start();
    await accepted({ stage: 'pre_plan', fault: () => redirect(elsewhere.origin) });
    await service.close();
    expect(elsewhere.seen).toEqual([]);
    expect(log).toEqual([expect.stringContaining('NOT DELIVERED')]);
  });
});

describe('a failing server', () => {
  test.each([
    ['plan', '204', 204],
    ['plan', '429', 429],
    ['plan', '503', 503],
    ['plan blob', '500', 500],
    ['callback', '429', 429],
    ['callback', '502', 502],
    ['callback', 'a reset', response => response.destroy()],
    ['plan', 'silence', () => undefined],
    [
      'plan blob',
      'half a body',
      response => response.writeHead(200, { 'content-length': 1e5 }).write('x'.repeat(9000), () => response.destroy()),
    ],
    ['plan blob', 'a body that stalls', response => response.write('{')],
  ])('is asked again for the %s after %s', async (failing, _, reply) => {
    await start({ silenceMs: 1000 });
    const run = await accepted({ fault: (step, count) => step === failing && count === 1 && reply });
    expect((await run.verdict).status).toBe('passed');
    expect(run.steps.filter(step => step === failing).length).toBeGreaterThanOrEqual(2);
  });

  test('is given up when a download only trickles', async () => {
    await start({ downloadMs: 300 });
    const trickle = response => {
      const timer = setInterval(() => response.write(' '), 20);
      response.on('close', () => clearInterval(timer));
    };
    expect(await verdictOn({ fault: step => step === 'plan blob' && trickle })).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('it took longer than 0.3 s'),
    });
  });

  test('is left alone for as long as Retry-After says', async () => {
    await start();
    const moments = [];
    const fault = () =>
      moments.push(performance.now()) === 1 && (response => response.writeHead(429, { 'retry-after': '0.3' }).end());
    await verdictOn({ stage: 'pre_plan', fault });
    expect(moments[1] - moments[0]).toBeGreaterThan(280);
  });

  test('is not asked again after 401', async () => {
    await start();
    const run = await accepted({ fault: () => 401 });
    await service.close();
    expect(run.steps).toEqual(['plan', 'callback']);
    expect(log).toEqual([expect.stringMatching(/failed in .*NOT DELIVERED \(the server answered HTTP 401\)/)]);
  });
});

describe('the queue', () => {
  const logged = async lines => {
    while (log.length < lines) await sleep(5);
  };

  test('drops a second delivery, during the run and after it', async () => {
    await start();
    const { fault, release } = hold();
    const run = await accepted({ fault });
    expect(await post(service.url, run.payload)).toEqual({ status: 200, text: 'duplicate\n' });
    release();
    await logged(1);
    expect(await post(service.url, run.payload)).toEqual({ status: 200, text: 'duplicate\n' });
    await service.close();
    expect(run.steps).toEqual(['plan', 'plan blob', 'callback']);
  });

  test('takes a second delivery of a run whose verdict was lost', async () => {
    await start({ verdictAttempts: 2 });
    const run = await accepted({ stage: 'pre_plan', fault: (_, count) => count <= 2 && 500 });
    await logged(1);
    await post(service.url, run.payload);
    expect((await run.verdict).status).toBe('passed');
  });

  test('bounds the active runs, answers 503 when full, and keeps waiting runs alive', async () => {
    await start({ activeRuns: 1, acceptedRuns: 2, heartbeatMs: 50 });
    const { fault, release } = hold();
    const [active, waiting] = [await accepted({ fault }), await accepted()];
    const third = hcp.addRun({ plan: CLEAN });
    expect((await post(service.url, third.payload)).status).toBe(503);
    while (waiting.results.length < 2) await sleep(5);
    expect(waiting.steps).not.toContain('plan');
    release();
    await logged(2);
    expect((await post(service.url, third.payload)).status).toBe(200);
    for (const run of [active, waiting, third]) expect((await run.verdict).status).toBe('passed');
  });
});

describe('a worker', () => {
  /** A worker that obeys the workspace's name, and tells where its files are. */
  const workerScript = () =>
    join(
      folderWith({
        'worker.js': `process.on('message', ({ workspace, plan }) => {
      while (workspace === 'spin');
      process.send({ status: 'passed', message: require('path').dirname(plan), outcomes: [] });
    });`,
      }),
      'worker.js',
    );

  test('that spins holds up neither the service nor other runs, and is stopped', async () => {
    await start({ analysisMs: 3000 }, { workerScript: workerScript() });
    const spinning = await accepted({ workspace_name: 'spin' });
    expect((await verdictOn()).status).toBe('passed');
    expect((await fetch(`${service.url}/healthz`)).status).toBe(200);
    expect(spinning.results).toEqual([]);
    expect(await spinning.verdict).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('longer than 3 s'),
    });
  });

  test('that runs out of memory fails its own run only', async () => {
    await start({ workers: 1, workerHeapMegabytes: 32 });
    const plan = CLEAN.replace('"planned_values":{}', `"planned_values":[${'{"a":[]},'.repeat(2e6)}0]`);
    expect(await verdictOn({ plan })).toMatchObject({ status: 'failed', message: expect.stringContaining('memory') });
    expect((await verdictOn()).status).toBe('passed');
  });

  test('leaves no files behind', async () => {
    await start({}, { workerScript: workerScript() });
    const { message: folder } = await verdictOn();
    expect(folder).toContain('tfhelm-');
    expect(() => readdirSync(folder)).toThrow('ENOENT');
  });
});
