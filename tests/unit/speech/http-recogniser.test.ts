import { buffer } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RigError } from '../../../src/support/errors.js';
import { apiKeyFor, defaultModelFor, transcriptionUrl } from '../../../src/speech/http-recogniser.js';
import { openRecogniser } from '../../../src/speech/open-recogniser.js';
import { localProxy, useProxyEnv } from '../../support/proxy.js';
import { localServer } from './local-server.js';

const clip = { samples: new Float32Array(1600).fill(0.5), sampleRateHz: 16_000 };

beforeEach(() => vi.stubEnv('VOICELANE_RECOGNISER_API_KEY', '').stubEnv('OPENAI_API_KEY', 'openai-test-key'));
afterEach(() => vi.unstubAllEnvs());

/** Gives each `[status, body]` in turn, and then the last one for ever. */
async function mockServer(...answers) {
  const requests = [];
  const url = await localServer(async (request, response) => {
    const { url: path, headers } = request;
    const form = await new Response(await buffer(request), { headers }).formData();
    requests.push({ path, headers, key: headers.authorization, form });
    const [status, body] = answers[requests.length - 1] ?? answers.at(-1);
    response.writeHead(status, { 'retry-after': '0', location: '/elsewhere' }).end(JSON.stringify(body));
  });
  return { url, requests };
}

test('posts a WAV file, the model and the language', async () => {
  const { url, requests } = await mockServer([200, { text: ' Hallo. ' }]);
  const recogniser = await openRecogniser(`${url}/v1`, { model: '/models/large', language: 'de-AT' });
  expect(await recogniser.transcribe(clip)).toBe('Hallo.');
  expect(recogniser).toMatchObject({ name: 'openai-compatible', version: 'large' });
  const [{ path, key, form }] = requests;
  expect([path, key]).toEqual(['/v1/audio/transcriptions', undefined]);
  expect([form.get('model'), form.get('language')]).toEqual(['/models/large', 'de']);
  const wav = Buffer.from(await form.get('file').arrayBuffer());
  expect([wav.toString('latin1', 0, 4), wav.readUInt32LE(24), wav.readInt16LE(44)]).toEqual(['RIFF', 16_000, 16_384]);
});

test.each([
  ['http://localhost:8000', '/v1/audio/transcriptions'],
  ['http://localhost:8000/openai/v1/', '/openai/v1/audio/transcriptions'],
  ['http://localhost:8000/a/audio/transcriptions?api-version=1', '/a/audio/transcriptions?api-version=1'],
])('finds the endpoint of %s', (spec, path) => {
  expect(transcriptionUrl(spec).href).toBe(`http://localhost:8000${path}`);
});

test("chooses OpenAI's key for OpenAI's origin alone", () => {
  expect(apiKeyFor(new URL('https://api.openai.com/v1'))).toBe('openai-test-key');
  expect(apiKeyFor(new URL('http://api.openai.com/v1'))).toBeUndefined();
  expect(apiKeyFor(new URL('https://api.openai.com.example/v1'))).toBeUndefined();
});

test("asks OpenAI for whisper-1's successor, and other servers for the name that they know", () => {
  const hosts = ['api.openai.com', 'eu.api.openai.com', 'localhost:8000', 'api.openai.com.example'];
  const models = hosts.map((host) => defaultModelFor(new URL(`https://${host}`)));
  expect(models).toEqual(['gpt-transcribe', 'gpt-transcribe', 'whisper-1', 'whisper-1']);
});

test.each([
  ['gpt-transcribe', 'pt-BR', { 'languages[]': 'pt' }],
  ['openai/gpt-transcribe', 'auto', {}],
  ['whisper-1', 'pt-BR', { language: 'pt', temperature: '0' }],
  ['whisper-1', 'auto', { temperature: '0' }],
])('%s is given its own parameters for %s', async (model, language, fields) => {
  const { url, requests } = await mockServer([200, { text: '' }]);
  await (await openRecogniser(url, { model, language })).transcribe(clip);
  const file = expect.anything();
  expect(Object.fromEntries(requests[0].form)).toEqual({ file, model, response_format: 'json', ...fields });
});

test("nothing of OpenAI's variables reaches another host", async () => {
  const { url, requests } = await mockServer([200, { text: 'hello' }]);
  const other = await mockServer([200, { text: 'elsewhere' }]);
  for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'private');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-team: private').stubEnv('OPENAI_BASE_URL', other.url);
  expect(await (await openRecogniser(`${url}/v1?api-version=1`)).transcribe(clip)).toBe('hello');
  expect(requests.map(({ path }) => path)).toEqual(['/v1/audio/transcriptions?api-version=1']);
  expect(JSON.stringify(requests[0].headers)).not.toMatch(/private|authorization/);
});

test.each([
  ['whisper-1', 800, 500],
  ['gpt-transcribe', 170, 100],
])('for %s, %i s are cut at the pause and heard whole', async (model, seconds, pauseAtSeconds) => {
  const samples = new Float32Array(seconds * 16_000).fill(0.5);
  samples.fill(0, pauseAtSeconds * 16_000, (pauseAtSeconds + 1) * 16_000);
  const { url, requests } = await mockServer([200, { text: 'one' }], [200, { text: 'two' }]);
  expect(await (await openRecogniser(url, { model })).transcribe({ ...clip, samples })).toBe('one two');
  const [first, second] = requests.map(({ form }) => (form.get('file').size - 44) / 32_000);
  expect(Math.floor(first)).toBe(pauseAtSeconds);
  expect(first + second).toBeCloseTo(seconds, 5);
});

test('posts through the proxy', async () => {
  const [{ url, requests }, proxy] = [await mockServer([200, { text: 'far' }]), await localProxy()];
  useProxyEnv({ HTTP_PROXY: proxy.host });
  expect(await (await openRecogniser(url.replace('127.0.0.1', 'asr.test'))).transcribe(clip)).toBe('far');
  expect([proxy.seen.length, requests[0].form.get('file').size]).toEqual([1, 3244]);
});

test('tries again when the connection breaks', async () => {
  let attempts = 0;
  const url = await localServer((request, response) =>
    ++attempts === 1 ? request.destroy() : response.end('{"text":"again"}'),
  );
  expect(await (await openRecogniser(url)).transcribe(clip)).toBe('again');
});

test('tries again when the server is busy', async () => {
  const { url } = await mockServer([429, {}], [503, {}], [200, { text: 'at last' }]);
  expect(await (await openRecogniser(url)).transcribe(clip)).toBe('at last');
});

test.each([
  [500, { error: { message: 'out of memory' } }, 4, /answered 500 \(out of memory\)/],
  [400, { error: 'no model for my-secret' }, 1, /answered 400 \(no model for \*{3}\)/],
  [401, { error: 'wrong key my-sec***' }, 1, /401. Check VOICELANE_RECOGNISER_API_KEY/],
  [307, {}, 1, /answered 307/],
  [200, { transcript: 'hello' }, 1, /no text/],
])('status %i fails without showing the key', async (status, body, attempts, message) => {
  vi.stubEnv('VOICELANE_RECOGNISER_API_KEY', 'my-secret');
  const { url, requests } = await mockServer([status, body]);
  const error = await (await openRecogniser(url)).transcribe(clip).catch((error) => error);
  expect(error).toBeInstanceOf(RigError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('my-sec');
  expect(requests.map(({ key }) => key)).toEqual(Array(attempts).fill('Bearer my-secret'));
});

test('gives up on a server that never answers', async () => {
  const recogniser = await openRecogniser(await localServer(() => {}), { timeoutMs: 200 });
  await expect(recogniser.transcribe(clip)).rejects.toThrow(/no answer in 0.2 s/);
});
