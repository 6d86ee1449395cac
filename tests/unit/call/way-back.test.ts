// The return channel and echo, with tones in place of speech.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  applyChannel,
  call,
  campaign,
  compare,
  createOperator,
  margin,
  readAudio,
  verify,
} from '../../../src/index.js';
import { beepingAgent } from '../../support/beeping-agent.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath, rmsDb, silence, tone } from '../../support/signals.js';
import { run, scripted, TRANSFER, transfer } from './scripted.js';

const YES = { id: 'yes', turns: [{ play: fixturePath('yes-confirm'), text: 'Yes, that is correct.' }] };
const offline = (module, options) => ({
  agent: { module, tools: 'sandboxed' },
  transport: 'offline',
  out: scratchDir(),
  page: false,
  ...options,
});

async function place(scenario, module, options) {
  const { report, dir } = await call(scenario, offline(module, options));
  expect((await verify(dir)).problems).toEqual([]);
  const [trial] = report.trials;
  const audio = async (name) =>
    (await readAudio(join(dir, 'evidence', `${trial.audio_hashes.find(({ stage }) => stage === name).sha256}.wav`)))
      .samples;
  return { trial, audio, dir };
}

test("the way back is the channel's line half, with losses of its own", async () => {
  const { trial } = await place(YES, beepingAgent(), { channels: ['gain:db=-3,bandpass,g711u:lossPercent=20:seed=7'] });
  expect(trial.return_chain.split(',').map((step) => step.split(':')[0])).toEqual(['bandpass', 'g711u']);
  expect(trial.return_measured.loss_percent).toBeGreaterThan(10);
  expect(trial.return_measured.loss_percent).not.toBe(trial.measured.loss_percent);
});

test('one that is given takes its place, and changes only what the caller gets', async () => {
  const { trial, audio } = await place(YES, beepingAgent(), { channels: ['pstn'], returnChannel: 'gain:db=-20' });
  expect([trial.channel, trial.return_chain]).toEqual(['pstn', 'gain:db=-20']);
  expect(rmsDb(await audio('agent')) - rmsDb(await audio('returned'))).toBeCloseTo(20, 1);
  expect(
    (await place(YES, beepingAgent(), { channels: ['pstn'], returnChannel: 'clean' })).trial.return_chain,
  ).toBeUndefined();
});

test('a margin searches it, and a campaign sweeps it', async () => {
  const searched = await margin(
    YES,
    offline(beepingAgent(), { channel: 'clean', returnChannel: 'g711u:lossPercent=?', trials: 8 }),
  );
  expect(new Set(searched.report.trials.map(({ return_chain }) => return_chain)).size).toBeGreaterThan(1);
  expect((await verify(searched.dir)).problems).toEqual([]);
  const file = { agent: 'reference', scenarios: 'transfer', channels: 'pstn', returnChannel: 'gain:db=-3|-6' };
  expect((await campaign(file, { dryRun: true })).channels).toEqual([
    'pstn,return,gain:db=-3',
    'pstn,return,gain:db=-6',
  ]);
});

const LISTENS = { id: 'listens', turns: [{ silenceMs: 8000 }] };
const greeting = (more) => (agent) => {
  agent.play(tone(440, { seconds: 2 }), 'Beep.');
  return { onAudio() {}, ...more?.(agent) };
};

test('an echo comes as late and as quiet as was asked', async () => {
  const { trial, audio } = await place(LISTENS, greeting(), { channels: ['echo:delayMs=120:lossDb=12'] });
  const [agent, sent] = [await audio('agent'), await audio('sent')];
  const onsetMs = (samples) => samples.findIndex((sample) => Math.abs(sample) > 0.001) / 16;
  expect(onsetMs(sent) - onsetMs(agent)).toBeCloseTo(120, 0);
  expect(rmsDb(agent) - rmsDb(sent)).toBeCloseTo(12, 1);
  expect([trial.verdict, trial.asked, trial.measured]).toEqual([
    'pass',
    ...Array(2).fill({ echo_delay_ms: 120, echo_loss_db: 12 }),
  ]);
});

test('a delay that cannot be had is measured as it came', async () => {
  const { trial, audio } = await place(LISTENS, greeting(), { channels: ['echo:delayMs=0'] });
  const onsetMs = async (stage) => (await audio(stage)).findIndex((sample) => Math.abs(sample) > 0.001) / 16;
  expect(trial.measured.echo_delay_ms).toBeCloseTo((await onsetMs('sent')) - (await onsetMs('agent')), 0);
  expect(trial.measured.echo_delay_ms).toBeGreaterThan(0);
});

test.each([
  ['stopped for', greeting((agent) => ({ onAudio: (samples) => rmsDb(samples) > -50 && agent.stopSpeaking() }))],
  ['answered', greeting(beepingAgent({ delayMs: 800, seconds: 0.4 }))],
])('an agent that %s its own echo is told so', async (did, module) => {
  const { trial } = await place({ ...LISTENS, caller: { patienceMs: 1000 } }, module, { channels: ['echo'] });
  expect([trial.clean_verdict, trial.why]).toEqual([
    'pass',
    expect.stringContaining(`but the agent ${did} its own echo`),
  ]);
});

test.each(['echo', 'echoing', 'pstn,return,gsm'])('%s is for calls only', async (channel) => {
  await expect(applyChannel(silence(1), channel)).rejects.toThrow(/calls only/);
  await expect(createOperator(channel, { sampleRateHz: 16_000 })).rejects.toThrow(/calls only/);
});

test("compare gives each stage's time in both runs", async () => {
  const witness = (ms) => () => ({
    name: 'meter',
    sees: ['stages'],
    watch: (watched) => void (tell = () => watched.report({ type: 'stages', ms })),
  });
  let tell;
  const timed = (delayMs) => {
    const module = beepingAgent({ delayMs, onTurn: () => tell() });
    return place(YES, module, {
      agent: { module, tools: 'sandboxed', witness: witness({ language_model: delayMs - 500 }) },
    });
  };
  const [old, next] = [await timed(800), await timed(1400)];
  const { timing } = compare(old.dir, next.dir);
  expect([timing.old, timing.new].map(({ stages }) => stages.language_model.p50_ms)).toEqual([300, 900]);
  expect(Math.abs(timing.new.stages.unexplained.p50_ms - 500)).toBeLessThanOrEqual(40);
});

test.each([
  [
    'mishearing',
    [[{ name: 'transfer', args: { amount: 50 } }, 'Sent.']],
    { channels: ['mishear:numbersPercent=100'] },
    'Expected a call of transfer as the scenario gives it in turn 1, but transfer was called with other arguments: amount; it first went wrong in turn 1, when the agent misheard the caller.',
  ],
  [
    'a wrong tool',
    [[TRANSFER, { name: 'close_account' }, 'Done.']],
    {},
    'Expected no forbidden tool, but close_account was called, which is forbidden; it first went wrong in turn 1, when the agent made a wrong tool call, of close_account.',
  ],
  [
    'silence',
    [],
    {},
    'Expected an answer to every turn, but the agent never answered, and nothing went wrong before that.',
  ],
  ['nothing', [[TRANSFER, 'Sent.']], {}, undefined],
])('a call says why it failed: %s', async (_, moves, options, why) => {
  expect((await run(transfer(), scripted(...moves), options)).trial.why).toBe(why);
});
