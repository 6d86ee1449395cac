import { createHash } from 'node:crypto';
import { existsSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { CampaignKeys } from '../../../src/campaign/queue/campaign-keys.js';
import { openQueueExecutor } from '../../../src/campaign/queue/executor.js';
import { decodeResult, encodeResult } from '../../../src/campaign/queue/messages.js';
import { requireSelfContained } from '../../../src/campaign/queue/self-contained.js';
import { worker } from '../../../src/commands/worker.js';
import { InputError, RigError } from '../../../src/support/errors.js';
import { packRelease } from '../../../src/campaign/pack.js';
import { packageVersion } from '../../../src/support/paths.js';
import { silentProgress } from '../../../src/support/progress.js';
import { hasRedis, startRedis } from '../../support/redis.js';
import { scratchDir } from '../../support/scratch.js';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const packOf = (changes, files = {}) => ({
  id: sha256('pack'),
  files,
  contents: {
    voicelane: packRelease(),
    kind: 'replay',
    transport: 'offline',
    language: 'en',
    recogniser: { name: 'scripted', version: '1' },
    sources: [],
    channels: [],
    bundled: {},
    ...changes,
  },
});
const withStep = (name, options) => ({ channels: [{ name: 'one', steps: [{ name, options }] }] });
const job = (id) => ({ id, source: 0, channels: [0], seed: 1 });
const scripted = (version) => ({ name: 'scripted', version, transcribe: async () => '' });
const listening = (notices) => ({ ...silentProgress, notice: (message) => notices.push(message) });
const soon = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

async function executorOn(redis, options) {
  const executor = await openQueueExecutor(redis.url, options);
  onTestFinished(() => executor.close());
  return executor;
}

async function workerOn(redis, options) {
  const notices = [];
  const running = await worker({ queue: redis.url, progress: listening(notices), ...options });
  onTestFinished(() => running.stop());
  return notices;
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  [{}, /needs a queue/],
  [{ queue: 'secret' }, /not an address like redis:/],
  [{ queue: 'redis://:secret%@/' }, /not an address like redis:/],
  [{ queue: 'secret', stallSeconds: 0 }, /from 1 to 3600 seconds/],
])('a worker refuses %j', async (options, message) => {
  vi.stubEnv('VOICELANE_QUEUE_URL', '');
  const error = await worker(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('secret');
});

describe('a result', () => {
  const [audio, words] = [Buffer.from('RIFF'), Buffer.from('{}')];
  const part = (files, id = 'abc') => ({ ticket: 't', trials: [{ evidence_sha256: sha256(words), id }], files });
  const whole = { [`${sha256(audio)}.wav`]: audio, 'abc.json': words };

  test('arrives as it left', () => {
    expect(JSON.stringify(decodeResult(encodeResult(part(whole))))).toBe(JSON.stringify(part(whole)));
  });

  test.each([
    ['audio of another hash', part({ ...whole, [`${sha256(audio)}.wav`]: words })],
    ['words of another hash', part({ ...whole, 'abc.json': audio })],
    ['a file of no trial', part({ ...whole, 'report.json': words })],
    ['a name with a folder', part({ '../abc.json': words }, '../abc')],
    ['no words', part({})],
  ])('is refused with %s', (_, damaged) => {
    expect(() => decodeResult(encodeResult(damaged))).toThrow(/A result from the queue .* was not kept/);
  });

  test('has a limit', () => {
    expect(() => encodeResult(part({ big: new Uint8Array(101e6) }))).toThrow(/101 MB of evidence/);
  });
});

test.each([
  [{ bundled: { agent: 'agent.yaml' } }, /an agent that is neither/],
  [{ bundled: { recogniser: 'ears.mjs' } }, /a recogniser that is neither/],
  [withStep('WEBAUDIO', { module: `sha256:${sha256('')}.mjs` }), /runs no code from a queue/],
  [withStep('cafe', { FILE: 'mine.wav' }), /a file that is neither/],
  [
    { kind: 'call', sources: [{ definition: { turns: [{ action: { kind: 'play', path: 'a.wav' } }], answers: [] } }] },
    /a file that is neither/,
  ],
])('a pack may not hold %j', (changes, message) => {
  expect(() => requireSelfContained(packOf(changes).contents)).toThrow(message);
});

describe.skipIf(!hasRedis)('with Redis', () => {
  test('a wrong password, a missing one, a wrong database and a stopped server each give one line', async () => {
    const redis = await startRedis({ password: 'right' });
    const at = `127.0.0.1:${redis.port}`;
    const failure = (url) => openQueueExecutor(url).then(expect.unreachable, (error) => `${error}`);
    expect(await failure(`redis://:guess@${at}`)).toMatch(/^InputError: Redis at [\d.:]+ refused the password\. .*$/);
    expect(await failure(`redis://${at}`)).toMatch(/^InputError: Redis at [\d.:]+ needs a password\. .*$/);
    expect(await failure(`${redis.url}/99`)).toMatch(/DB index is out of range/);
    vi.stubEnv('VOICELANE_QUEUE_URL', redis.url);
    await (await openQueueExecutor(`redis://${at}`)).close();
    await redis.kill();
    expect(await failure(redis.url)).toBe(
      `RigError: Cannot reach Redis at ${at} (ECONNREFUSED). Start it, or check the address.`,
    );
  });

  test('a campaign with no worker says so once, gives up, and never had more than four jobs out', async () => {
    const redis = await startRedis();
    const notices = [];
    const executor = await executorOn(redis, {
      progress: listening(notices),
      patience: { noticeMs: 0, giveUpMs: 1000 },
    });
    const jobs = Array.from({ length: 50 }, (_, index) => job(`a${index}`));
    await expect(executor.run(packOf(), jobs, expect.unreachable)).rejects.toThrow(/No worker .* run this again/);
    expect(notices).toEqual([expect.stringMatching(/^No worker has taken the campaign/)]);
    expect(await redis.client.keys('*:run1-*')).toHaveLength(4);
    await executor.close();
    expect(await redis.client.keys('*')).toEqual([]);
  });

  test('a pack past the limit is refused before any of it is sent', async () => {
    const redis = await startRedis();
    const path = join(scratchDir(), 'long.wav');
    writeFileSync(path, '');
    truncateSync(path, 600e6);
    const running = (await executorOn(redis)).run(packOf({}, { [sha256('')]: path }), [job('a')], expect.unreachable);
    await expect(running).rejects.toThrow(/a queue carries 500 MB/);
    expect(await redis.client.keys('*')).toEqual([]);
  });

  test("campaigns hear why a worker refuses them, and a trial's failure ends one that it takes", async () => {
    const redis = await startRedis();
    await workerOn(redis, { recogniser: scripted('1') });
    const notices = [];
    const start = async (changes) =>
      (await executorOn(redis, { progress: listening(notices) })).run(packOf(changes), [job('a')], expect.unreachable);
    for (const changes of [
      { voicelane: '0.0.1' },
      { voicelane: packageVersion() },
      { recogniser: { name: 'scripted', version: '2' } },
    ]) {
      start(changes).catch(() => {});
    }
    await soon(() => {
      expect(notices.join('\n')).toMatch(/A worker refused the campaign: The campaign is of Voicelane 0\.0\.1/);
      // The same release, from before its rules had a version.
      expect(notices.join('\n')).toContain(`of Voicelane ${packageVersion()}, and the worker of ${packRelease()}`);
      expect(notices.join('\n')).toMatch(/A worker refused the campaign: The campaign's recogniser is .*"2"/);
    });
    // The job names a channel that the pack lacks.
    const error = await start({}).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(RigError);
    expect(error.message).toMatch(/^A trial broke off on the workers again and again: /);
  });

  test('a worker runs no command from a pack, and clears up after a campaign that was killed', async () => {
    const redis = await startRedis();
    const marker = join(scratchDir(), 'ran');
    const keys = new CampaignKeys(redis.client, 'abc');
    await keys.keepOpen(packOf({ bundled: { recogniser: `command:touch ${marker}` } }));
    await redis.client.rpush('voicelane:abc:wait', 'run1-a');
    const notices = await workerOn(redis);
    await soon(() => expect(notices.at(-1)).toMatch(/^Refused campaign abc: .* neither bundled/));
    expect(existsSync(marker)).toBe(false);
    expect(await redis.client.pttl('voicelane:abc:pack')).toBeGreaterThan(0);
    await redis.client.pexpire('voicelane:abc:pack', 1);
    await soon(async () => expect(await redis.client.keys('*')).toEqual([]));
  });

  test('a job whose first part was lost is not taken as done', async () => {
    const redis = await startRedis();
    const stored = [];
    const running = (await executorOn(redis)).run(packOf(), [job('a')], ({ trials }) => stored.push(trials[0].id));
    await soon(async () => expect(await redis.client.keys('*:run1-a')).toHaveLength(1));
    const [keys] = await CampaignKeys.list(redis.client);
    const send = (ticket, id, allTrialIds) =>
      keys.sendResult(encodeResult({ ticket, trials: [{ id }], files: {}, allTrialIds }));
    await send('run0-a', 'stale', ['stale']);
    await send('run1-a', 'second', ['first', 'second']);
    await send('run1-a', 'first');
    await send('run1-a', 'second', ['first', 'second']);
    await running;
    expect(stored).toEqual(['second', 'first']);
  });
});
