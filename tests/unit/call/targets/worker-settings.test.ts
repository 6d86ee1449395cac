import { describe, expect, test } from 'vitest';
import { faultInAgent } from '../../../../src/connectors/livekit/causes.js';
import { readableTail } from '../../../../src/livekit/log-lines.js';
import { workerEnv } from '../../../../src/connectors/livekit/worker-env.js';
import { InputError } from '../../../../src/support/errors.js';
import { secretMasker } from '../../../../src/support/secrets.js';
import { moduleSpec, open, specOf } from '../../../support/targets.js';

const server = { url: 'ws://127.0.0.1:1', apiKey: 'local-key', apiSecret: 'local-secret' };
const keys = (whose) => ({ LIVEKIT_API_KEY: `${whose}-key`, LIVEKIT_API_SECRET: `${whose}-secret` });

describe("a worker's environment", () => {
  test("has our server, and the user's keys for hosted inference", () => {
    expect(
      workerEnv(server, 'ours', keys('shell'), { ...keys('file'), LIVEKIT_URL: 'wss://example.invalid' }),
    ).toMatchObject({
      ...keys('local'),
      LIVEKIT_URL: server.url,
      LIVEKIT_AGENT_NAME_OVERRIDE: 'ours',
      LIVEKIT_INFERENCE_API_KEY: 'file-key',
      LIVEKIT_INFERENCE_API_SECRET: 'file-secret',
    });
    expect(workerEnv(server, 'ours', keys('shell'), {}).LIVEKIT_INFERENCE_API_SECRET).toBe('shell-secret');
    expect(
      workerEnv(server, 'ours', keys('shell'), { LIVEKIT_INFERENCE_API_KEY: 'set' }).LIVEKIT_INFERENCE_API_KEY,
    ).toBe('set');
    expect(workerEnv(server, 'ours', {}, {})).not.toHaveProperty('LIVEKIT_INFERENCE_API_KEY');
  });

  test.each([
    ['a "pass\\"word" and pass%22word', 'a "***" and ***'],
    ['id 0a1b2c3d4e5f6a7b8c9d0e1f2a', 'id ***'],
    ['Authorization: Bearer abcdefgh123', 'Authorization: Bearer ***'],
    ['postgres://me:mine@db/x?api_key=abcdefgh&a=1', 'postgres://***@db/x?api_key=***&a=1'],
    ['eyJhbGciOi.eyJzdWIi.c2ln, sk-abcdefghijklmnop', '***, ***'],
    ['4096 tokens in eu-west', '4096 tokens in eu-west'],
  ])('is masked in %s', (line, masked) => {
    const env = {
      DB_PASSWORD: 'pass"word',
      ACCOUNT: '0a1b2c3d4e5f6a7b8c9d0e1f2a',
      MAX_TOKENS: '4096',
      REGION: 'eu-west',
    };
    expect(secretMasker(env)(line)).toBe(masked);
  });
});

test.each([
  [["type='llm_error' error=APIStatusError('no', status_code=401) recoverable=False"], [], /refused its key/],
  [[], ['{"error":{"type":"APIStatusError","statusCode":429}}'], /rate limit/],
  [['openai.LLM'], [], /provider failed/],
  [["type='stt_error' error=APIConnectionError('reset') recoverable=True"], [], /^none/],
  [[], ['the bank said status 403', 'user said: rate limit 429'], /^none/],
])("a provider's fault in %j and %j is %s", (errors, log, message) => {
  expect(faultInAgent(errors, log)?.message ?? 'none').toMatch(message);
});

test('JSON logs are shown as their level, message and error', () => {
  const python = {
    level: 'ERROR',
    message: 'job failed\nTraceback (most recent call last):\n  File "a.py"\nKeyError: 1',
  };
  const pino = { level: 40, pid: 1, msg: 'retrying', error: { message: 'refused', stack: 'long' } };
  expect(readableTail([JSON.stringify(python), JSON.stringify(pino), '{ plain'])).toBe(
    'error: job failed: KeyError: 1\nwarn: retrying: refused\n{ plain',
  );
});

describe('opening an agent', () => {
  const named = specOf({ kind: 'name', name: 'support' });

  test.each([
    [
      specOf({ kind: 'command', command: 'true' }),
      { transport: 'offline' },
      /cannot be called through the offline.*--transport livekit/,
    ],
    [named, { transport: 'offline' }, /cannot be called through the offline.*--transport livekit/],
    [named, { env: {} }, /LIVEKIT_URL, which is not set/],
    [named, { env: { LIVEKIT_URL: 'wss://example.invalid' } }, /add --remote/],
    [named, { transport: 'phone' }, /Unknown transport/],
  ])('refuses what cannot be called (%#)', async (spec, options, message) => {
    const opened = open(spec, options);
    await expect(opened).rejects.toThrow(InputError);
    await expect(opened).rejects.toThrow(message);
  });

  test('keeps a module offline at rung 1', async () => {
    const target = await open(
      moduleSpec(() => ({ onText() {} })),
      { transport: 'auto', rung: 1 },
    );
    expect(target.connector.name).toBe('offline');
  });
});
