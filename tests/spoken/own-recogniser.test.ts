import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { concatSamples } from '../../src/audio/clip.js';
import { readAudio } from '../../src/audio/files.js';
import { InputError, RigError } from '../../src/support/errors.js';
import { packagePath } from '../../src/support/paths.js';
import { openRecogniser } from '../../src/speech/open-recogniser.js';
import { installOpenAiPlugin } from '../support/examples.js';
import { openAiServer, soundMs } from '../support/openai-server.js';
import { processes } from '../unit/transport/helpers.js';

const KEY = 'key-for-this-test';
const tone = (ms) => Float32Array.from({ length: 16 * ms }, (_, i) => 0.3 * Math.sin(i / 5));
/** Two utterances, of which the second ends with the clip. */
const twoTones = { samples: concatSamples([tone(300), new Float32Array(12_800), tone(600)]), sampleRateHz: 16_000 };
/** To the nearest tenth of a second. */
const lengthsIn = (text) => text.split(' ').map((word) => Math.round(JSON.parse(word)[0] / 100) * 100);

let server, project, python;
let modules = 0;

beforeAll(async () => {
  const [dir] = await Promise.all([installOpenAiPlugin('js'), installOpenAiPlugin('python')]);
  python = join(dir, '.venv', 'bin', 'python');
  project = mkdtempSync(join(tmpdir(), 'voicelane-test-'));
  symlinkSync(join(dir, 'node_modules'), join(project, 'node_modules'));
  server = await openAiServer();
});

afterAll(() => {
  server.close();
  rmSync(project, { recursive: true });
});

/** In `source`, `make()` gives the plugin's STT. */
function jsModule(options, path = 'ok', source = 'export default make();', extension = 'mjs') {
  const file = join(project, `stt-${++modules}.${extension}`);
  const all = JSON.stringify({ apiKey: KEY, baseURL: `${server.origin}/${path}/v1`, ...options });
  const head =
    extension === 'cjs'
      ? "const { STT } = require('@livekit/agents-plugin-openai');"
      : "import * as agents from '@livekit/agents'; import { STT } from '@livekit/agents-plugin-openai';";
  writeFileSync(
    file,
    `${head} const options = ${all}; const make = (more) => new STT({ ...options, ...more }); ${source}`,
  );
  return file;
}

function pythonCommand({ model, useRealtime }, path = 'ok') {
  const realtime = useRealtime ? 'True' : 'False';
  const stt = `STT(model="${model}", use_realtime=${realtime}, api_key="${KEY}", base_url="${server.origin}/${path}/v1")`;
  return `command:"${python}" "${packagePath('examples', 'recognisers', 'livekit_stt.py')}" 'livekit.plugins.openai:${stt}'`;
}

/** The transcript of each clip, or its error. */
async function hear(spec, clips = [twoTones], options = {}) {
  const recogniser = await openRecogniser(spec, options);
  try {
    return await Promise.all(clips.map((clip) => recogniser.transcribe(clip).catch((error) => error)));
  } finally {
    await recogniser.close();
  }
}

const FILES = { model: 'gpt-transcribe', useRealtime: false };
const REALTIME = { model: 'gpt-transcribe', useRealtime: true };
const LIVE = { model: 'gpt-live-transcribe', useRealtime: true };

async function speech() {
  const clip = await readAudio(packagePath('audio-fixtures', 'speak-to-person.wav'));
  return { clip, lengthMs: soundMs(clip.samples, clip.sampleRateHz, 500 / 32_768) };
}

describe.concurrent.each([
  ['JavaScript', jsModule],
  ['Python', pythonCommand],
])("LiveKit's OpenAI plugin in %s", (_, specOf) => {
  test('hears a whole clip', async () => {
    expect((await hear(specOf(FILES))).map(lengthsIn)).toEqual([[1700]]);
  });

  test('gives each streamed clip all of its own finals', async () => {
    const texts = await hear(specOf(REALTIME), [twoTones, { ...twoTones, samples: tone(400) }]);
    expect(texts.map(lengthsIn)).toEqual([[300, 600], [400]]);
  });

  test('waits for finals that come late', async () => {
    expect((await hear(specOf(REALTIME, 'slow'))).map(lengthsIn)).toEqual([[300, 600]]);
  });

  test("commits real speech by the plugin's own voice detector, and hears no words in silence", async () => {
    const { clip, lengthMs } = await speech();
    const texts = await hear(specOf(LIVE), [clip, { ...clip, samples: new Float32Array(1600) }]);
    expect(texts).toEqual([expect.stringMatching(/^\[\d+\]$/), '']);
    expect(JSON.parse(texts[0])[0] / lengthMs).toBeCloseTo(1, 1);
  });

  test.each([
    ['refuses', FILES, /no credit for Bearer \*{3}/],
    ['refuses', REALTIME, /no credit/],
    ['hangs-up', REALTIME, /ended before the clip did|closed unexpectedly/],
    ['interim', REALTIME, /an interim transcript and no final/],
  ])('a server that %s is a fault of the rig, with %o', async (fault, options, message) => {
    const [error] = await hear(specOf(options, fault));
    expect(error).toBeInstanceOf(RigError);
    expect(error.message).toMatch(message);
  });
});

describe.concurrent('a module', () => {
  test.each([
    ['a named export', 'export const stt = make();'],
    ['a class', 'export default class extends STT { constructor() { super(options); } }'],
    ['a default function', 'export default async () => make();'],
    ['createSTT', 'export const createSTT = ({ language }) => make({ language });'],
    ['one that logs as it is made', 'agents.log().warn("made"); export default make();'],
    ['CommonJS', 'module.exports = make();', 'cjs'],
  ])('may give its STT as %s', async (_, source, extension) => {
    expect((await hear(jsModule(FILES, 'ok', source, extension))).map(lengthsIn)).toEqual([[1700]]);
  });

  test.each([
    ['export const a = make(), b = make();', {}, /several STTs/],
    ['export default make();', { model: 'other' }, /names its own model/],
  ])('%s is refused with %o', async (source, options, message) => {
    const error = await openRecogniser(jsModule(FILES, 'ok', source), options).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });

  test("an error that the framework's adapter only logs is a fault of the rig", async () => {
    const source = 'export default new agents.stt.StreamAdapter(make(), new agents.inference.VAD());';
    const { clip, lengthMs } = await speech();
    const [[text], [error]] = await Promise.all(
      ['ok', 'refuses'].map((path) => hear(jsModule(FILES, path, source), [clip])),
    );
    expect(JSON.parse(text)[0] / lengthMs).toBeGreaterThan(0.95);
    expect(error.message).toMatch(/announced speech and gave no transcript/);
  });

  test('an STT that crashes is started again for the next clip', async () => {
    const source = `const stt = make(), recognize = stt.recognize.bind(stt);
      stt.recognize = (frame) => frame.samplesPerChannel > 1600 ? recognize(frame)
        : new Promise(() => setImmediate(() => { throw new Error('too short'); }));
      export default stt;`;
    const recogniser = await openRecogniser(jsModule(FILES, 'ok', source));
    const short = { ...twoTones, samples: tone(100) };
    await expect(recogniser.transcribe(short)).rejects.toThrow(/exited with code 1, after printing "too short"/);
    expect(lengthsIn(await recogniser.transcribe(twoTones))).toEqual([1700]);
    await recogniser.close();
  });

  test('a replay names the STT, prints only its JSON, ends, and leaves nothing running', async () => {
    const module = jsModule(REALTIME);
    const args = [
      'replay',
      packagePath('audio-fixtures', 'speak-to-person.wav'),
      '--channel',
      'pstn',
      '--transport',
      'offline',
    ];
    const flags = ['--recogniser', module, '--out', `${module}.run`, '--json'];
    const run = promisify(execFile)(process.execPath, [packagePath('bin', 'voicelane.js'), ...args, ...flags]);
    const { stdout, stderr } = await run.catch((error) => error);
    expect(JSON.stringify(JSON.parse(stdout)), stderr).toMatch(/openai\.STT.*gpt-transcribe sha256:/);
    expect(processes().filter(({ command }) => command.includes(module))).toEqual([]);
  });
});
