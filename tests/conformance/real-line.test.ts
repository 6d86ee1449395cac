// Is the simulated line true? The same clips and lost packets, simulated and through SIP and RTP into baresip.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { concatSamples } from '../../src/audio/clip.js';
import { resample } from '../../src/audio/resample.js';
import { applyChannel, compareTexts, openRecogniser, readAudio } from '../../src/index.js';
import { judgeReplay } from '../../src/measure/survival.js';
import { Listener } from '../../src/speech/listener.js';
import { packagePath } from '../../src/support/paths.js';
import { openPhone, sipWiring } from '../support/phone/calls.js';
import { startBaresip } from '../support/phone/peers.js';
import { scratchDir } from '../support/scratch.js';
import { silence } from '../support/signals.js';
import { dial } from '../support/targets.js';

const CHAINS = [
  'bandpass,g711u:lossPercent=3:burstMs=40',
  'bandpass,g711a:lossPercent=10:burstMs=60',
  'bandpass,g711u:lossPercent=25:burstMs=100',
];
const AT_ONCE = 5;
const STEP = 320;

async function throughBaresip(baresip, target, { clip, chain, seed }) {
  const { simulated, wire } = await sipWiring(chain, seed);
  const { samples } = (await applyChannel(clip, simulated, { seed })).clip;
  const call = await dial(target, 2, {}, { wire });
  for (let at = 0; at + STEP <= samples.length; at += STEP) await call.step(samples.slice(at, at + STEP));
  await call.wait(300);
  call.spoken.push({ startMs: 0, endMs: call.nowMs });
  expect((await call.hangUp()).fault).toBeUndefined();
  return resample(await baresip.played(), 16_000);
}

test('a simulated line and a real one agree on nine statuses in ten, at up to 10% loss', async (context) => {
  const rows = parse(readFileSync(packagePath('audio-fixtures', 'manifest.csv')), { columns: true });
  const trials = [];
  for (const [index, { file, text }] of rows.entries()) {
    const { samples } = resample(await readAudio(packagePath('audio-fixtures', file)), 16_000);
    const clip = {
      samples: concatSamples([silence(0.4).samples, samples, silence(0.2).samples]),
      sampleRateHz: 16_000,
    };
    trials.push(...CHAINS.map((chain) => ({ clip, text, chain, seed: index + 1 })));
  }

  const [dir, waiting] = [scratchDir(), [...trials]];
  const lane = async (_, at) => {
    const baresip = await startBaresip(join(dir, String(at)));
    context.onTestFinished(baresip.stop);
    const target = await openPhone(context, baresip.agent);
    for (let trial; (trial = waiting.pop());) trial.real = await throughBaresip(baresip, target, trial);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));

  const recogniser = await openRecogniser();
  context.onTestFinished(() => recogniser.close());
  const listener = new Listener(recogniser);
  const statuses = await Promise.all(
    trials.map(async ({ clip, text, chain, seed, real }) => {
      const compared = async (audio) => compareTexts({ said: text, heard: await listener.hear(audio) });
      const statusOf = async (audio) =>
        judgeReplay({ hasSpeech: true, twin: await compared(clip), trial: await compared(audio) }).status;
      const simulated = async (seed) => statusOf((await applyChannel(clip, chain, { seed })).clip);
      return { chain, real: await statusOf(real), same: await simulated(seed), other: await simulated(seed + 100) };
    }),
  );
  const agreeing = (key, among = statuses) => among.filter((it) => it[key] === it.same).length;
  for (const chain of CHAINS) {
    const own = statuses.filter((it) => it.chain === chain);
    const surviving = (key) => own.filter((it) => it[key] === 'survives').length;
    console.log(
      `${chain}: of ${own.length}, the real line agrees in ${agreeing('real', own)} and another seed in ${agreeing('other', own)};`,
      `${surviving('same')} survive simulated and ${surviving('real')} real`,
    );
  }
  // At 25% they do not: see docs/conformance.md.
  const bounded = statuses.filter(({ chain }) => chain !== CHAINS.at(-1));
  expect(new Set(bounded.map(({ same }) => same)).size).toBeGreaterThan(1);
  expect(agreeing('real', bounded) / bounded.length).toBeGreaterThanOrEqual(0.9);
});
