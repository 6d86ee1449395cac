// Callers in sound: a model's, any voice, and a recorded one.
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { call, campaign, createSynthesiser, openRecogniser, scenario, verify, voices } from '../../src/index.js';
import { findVoice, voiceIndex } from '../../src/speech/voice-index.js';
import { VOICE_MODELS, voiceFile } from '../../src/speech/voices.js';
import { BOOKING, restaurant, scriptedModel } from '../support/restaurant.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath, tone } from '../support/signals.js';

let recogniser;
beforeAll(async () => void (recogniser = await openRecogniser()));
afterAll(() => recogniser.close());

const options = () => ({ transport: 'offline', recogniser, out: scratchDir(), page: false });

test("a model's call that fails on a bad line is frozen, and the same sound fails again with no model", async () => {
  const line = { agent: restaurant(), channels: ['noise:kind=babble:snrDb=-3,pstn'] };
  const definition = { ...BOOKING, goal: 'Book a table.', maxTurns: 6, caller: { checksReadBack: false } };
  const first = await call(definition, { ...options(), ...line, ...(await scriptedModel()).options });
  const [trial] = first.report.trials;
  expect([trial.verdict, trial.clean_verdict, (await verify(first.dir)).problems]).toEqual(['fail', 'pass', []]);

  const { file } = await scenario(first.dir, { trial: trial.id, out: join(scratchDir(), 'frozen.yaml') });
  const again = await call(file, { ...options(), ...line });
  const heard = ({ evidence }) =>
    evidence[trial.id].timeline.flatMap(({ type, text, at_ms }) => (type === 'heard' ? [[at_ms, text]] : []));
  expect(heard(again)).toEqual(heard(first).slice(0, heard(again).length));
  const failures = ({ checks }) =>
    checks.flatMap(({ kind, result, reason }) => (result === 'fail' ? [[kind, reason]] : []));
  expect(failures(again.report.trials[0])).toEqual(failures(trial));
});

test('a stereo recording becomes turns, with its pause and its interruption', async () => {
  const dir = scratchDir();
  const inputs = ['speak-to-person', 'transfer-fifty', 'card-number', 'no-decline'].flatMap((name) => [
    '-i',
    fixturePath(name),
  ]);
  const mix =
    '[1]adelay=5000[b];[2]adelay=9000[c];[3]adelay=10500[d];[b][d]amix=normalize=0,apad[l];[0][c]amix=normalize=0,apad[r];[l][r]join';
  execFileSync('ffmpeg', ['-v', 'error', ...inputs, '-filter_complex', mix, '-t', '18', join(dir, 'call.wav')]);
  const out = join(dir, 'real.yaml');
  await expect(scenario(join(dir, 'call.wav'), { out, recogniser })).rejects.toThrow(/--side left/);
  await scenario(join(dir, 'call.wav'), { out, recogniser, side: 'left' });
  expect(parse(readFileSync(out, 'utf8')).turns).toEqual([
    { play: 'real/turn-1.wav', text: expect.stringMatching(/savings account/), pauseMs: expect.closeTo(4900, -3) },
    { play: 'real/turn-2.wav', text: expect.stringMatching(/^No/), cutInMs: expect.closeTo(1200, -3) },
  ]);
  expect(readFileSync(out, 'utf8')).toContain('machine-made draft');
});

test('the index gives voices by name and by language, and speakers by name', async () => {
  const index = await voiceIndex({});
  expect(['thorsten', 'EN_gb-CORI-high', 'pt-BR'].map((name) => findVoice(index, name).key)).toEqual([
    'de_DE-thorsten-medium',
    'en_GB-cori-high',
    expect.stringMatching(/^pt_BR-.*-medium$/),
  ]);
  const voice = createSynthesiser();
  await expect(voice.speak('Hi.', { voice: 'thorstn' })).rejects.toThrow(/Did you mean "thorsten"/);
  await expect(voice.speak('Hi.', { voice: 'aru#13' })).rejects.toThrow(/no speaker "13"/);
  const modelDir = join(await voiceFile(VOICE_MODELS.john, {}), '..');
  expect(await voices({ language: 'en-GB', modelDir })).toContainEqual(
    expect.objectContaining({ name: 'en_GB-cori-high', region: 'Great Britain', licence: 'public domain' }),
  );
});

test("a voice's file speaks its own language, and a campaign's results break down by voice", async () => {
  const [dir, network] = [scratchDir(), await voiceFile(VOICE_MODELS.john, {})];
  // An English network with Spanish phonemes, as no Spanish voice need be at hand.
  symlinkSync(network, join(dir, 'mine.onnx'));
  writeFileSync(
    join(dir, 'mine.onnx.json'),
    JSON.stringify({ ...JSON.parse(readFileSync(`${network}.json`, 'utf8')), espeak: { voice: 'es' } }),
  );
  writeFileSync(
    join(dir, 'a.yaml'),
    'caller: { language: es }\nturns: [{ say: "Buenos días, quiero una mesa para 4 personas." }]',
  );
  writeFileSync(join(dir, 'agent.yaml'), 'module: agent.mjs\ntools: sandboxed');
  const beep = `{ sampleRateHz: 16000, samples: Float32Array.of(${tone(400, { seconds: 0.3 }).samples}) }`;
  writeFileSync(join(dir, 'agent.mjs'), `export default (call) => ({ onText: () => call.play(${beep}) })`);
  writeFileSync(
    join(dir, 'c.yaml'),
    'scenarios: a.yaml\nagent: agent.yaml\nchannels: clean\nvoices: [mine.onnx, john]',
  );
  const { report, dir: run } = await campaign(join(dir, 'c.yaml'), options());
  const [mine, john] = report.summary.by_voice;
  expect([mine.voice, john.voice, mine.failure.high > 0]).toEqual(['mine.onnx', 'john', true]);
  expect(new Set(report.trials.map(({ audio_hashes: [source] }) => source.sha256)).size).toBe(2);
  expect([JSON.stringify(report).includes(dir), (await verify(run)).problems]).toEqual([false, []]);
});
