// Eight calls through LiveKit at once, beside the same one by one, to an agent that costs no processor.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { call } from '../dist/index.js';
import { packagePath } from '../dist/support/paths.js';

const CALLS = 8;
const BEEP = { samples: Float32Array.from({ length: 32_000 }, (_, i) => 0.1 * Math.sin(i / 6)), sampleRateHz: 16_000 };

/** Beeps for 2 s when the caller has been quiet for 0.7 s. */
function beeper(agent) {
  let cancel;
  return {
    onAudio(samples) {
      if (!samples.some((sample) => Math.abs(sample) > 0.02)) return;
      cancel?.();
      cancel = agent.after(700, () => agent.play(BEEP));
    },
  };
}

export default async function concurrency({ scratchDir, rounds = 1 }) {
  const turns = ['transfer-fifteen', 'yes-confirm'].map((name) => ({
    play: packagePath('audio-fixtures', `${name}.wav`),
  }));
  async function place(concurrency) {
    const out = join(mkdtempSync(join(scratchDir, 'calls-')), 'run');
    const options = { agent: { module: beeper, tools: 'sandboxed' }, transport: 'livekit', page: false };
    const startedMs = performance.now();
    const { report } = await call({ turns }, { ...options, repeat: CALLS, concurrency, out });
    if (!report.passed) throw new Error(`The calls did not pass: see ${out}.`);
    return {
      seconds: (performance.now() - startedMs) / 1000,
      attempts: report.trials.flatMap(({ attempts }) => attempts).length,
    };
  }
  const pairs = [];
  while (pairs.length < rounds) pairs.push([await place(CALLS), await place(1)]);
  const [together, apart] = pairs[0].map(({ seconds, attempts }) => `${seconds.toFixed(0)} s in ${attempts} attempts`);
  return [
    {
      work: `${CALLS} calls at once`,
      beside: 'one by one',
      values: pairs.map(([a, b]) => a.seconds / b.seconds),
      unit: 'of the time',
      atMost: 0.25,
      note: `${together}, against ${apart}.`,
    },
  ];
}
