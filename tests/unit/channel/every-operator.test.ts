import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { concatSamples } from '../../../src/audio/clip.js';
import { resample } from '../../../src/audio/resample.js';
import { applyChannel, createOperator } from '../../../src/channel/apply.js';
import { LINE_OPERATORS, OPERATORS, PRESETS, SOUND_OPERATORS } from '../../../src/channel/catalogue.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { InputError } from '../../../src/support/errors.js';
import { packagePath } from '../../../src/support/paths.js';
import { bestLag, firstDifference, fixture, fixturePath, silence } from '../../support/signals.js';

const LOSS = 'lossPercent=15:burstMs=40:jitterMs=20';
const graph = `webAudio:module="${packagePath('examples/web-audio/laptop-microphone.js')}"`;
const recording = `file="${fixturePath('phone-number')}"`;

const seeded = [
  ...['white', 'pink', 'brown', 'hum', 'babble'].map((kind) => `noise:kind=${kind}`),
  `noise:${recording}`,
  'interference',
  `interference:${recording}`,
  'reverb:drrDb=10',
  ...LINE_OPERATORS.map(({ name }) => `${name}:${LOSS}`),
  `opus:fec=true:packetMs=40:${LOSS}`,
  'reverb:drrDb=10,noise,g729:lossPercent=10,g722',
];
const unseeded = ['gain:db=-6', 'clip', 'bandpass', 'resample', 'resample:rateHz=11025', graph];

const whole = await fixture();
const speech = { samples: whole.samples.slice(3200, 20_011), sampleRateHz: whole.sampleRateHz };

async function stream(channel, clip, blockSizes, seed = 1) {
  const operator = await createOperator(channel, { sampleRateHz: clip.sampleRateHz, seed });
  const blocks = [];
  let [taken, given, mostHeld] = [0, 0, 0];
  for (let turn = 0; taken < clip.samples.length; turn++) {
    const block = clip.samples.subarray(taken, taken + blockSizes[turn % blockSizes.length]);
    blocks.push(operator.process(block));
    taken += block.length;
    given += blocks.at(-1).length;
    mostHeld = Math.max(mostHeld, taken - given);
  }
  blocks.push(await operator.flush());
  return { samples: concatSamples(blocks), mostHeld, operator };
}

test('the suite covers every operator', () => {
  const covered = [...seeded, ...unseeded].map((chain) => chain.split(':')[0]);
  expect(SOUND_OPERATORS.map(({ name }) => name).filter((name) => !covered.includes(name))).toEqual([]);
});

describe.each([...seeded, ...unseeded])('%s', async (chain) => {
  const channel = await loadChannel(chain);

  test('gives the same samples for the same seed, and others for another if it draws on chance', async () => {
    const [first, again, other] = await Promise.all([7, 7, 8].map((seed) => applyChannel(speech, channel, { seed })));
    expect(firstDifference(first.clip.samples, again.clip.samples)).toBe(-1);
    expect(firstDifference(first.clip.samples, other.clip.samples) >= 0).toBe(seeded.includes(chain));
    expect(firstDifference(first.clip.samples, speech.samples)).not.toBe(-1);
  });

  test('does not depend on the block size, and leaves its input alone', async () => {
    const before = speech.samples.slice();
    const atOnce = await stream(channel, speech, [Infinity]);
    const blockSizes = fc.array(fc.integer({ min: 0, max: 3000 }), { maxLength: 6 }).map((sizes) => [...sizes, 13]);
    await fc.assert(
      fc.asyncProperty(blockSizes, async (sizes) => {
        expect(firstDifference((await stream(channel, speech, sizes)).samples, atOnce.samples)).toBe(-1);
      }),
      { seed: 1, numRuns: 3 },
    );
    expect(firstDifference(speech.samples, before)).toBe(-1);
  });

  test.each([8000, 44_100])('holds back as much as it declares at %i Hz', async (rateHz) => {
    const clip = resample({ ...speech, samples: speech.samples.subarray(0, 8000) }, rateHz);
    const { samples, mostHeld, operator } = await stream(channel, clip, [7]);
    expect(samples.length).toBe(clip.samples.length);
    expect(mostHeld).toBeLessThanOrEqual(operator.delaySamples);
    // A chain's steps need not all be at their fullest at once.
    if (chain !== graph && !chain.includes(',')) expect(mostHeld).toBeGreaterThanOrEqual(operator.delaySamples - 20);
  });

  test.each([0, 1, 161])('keeps the length of a silent clip of %i samples', async (length) => {
    const { clip } = await applyChannel(silence(length / 16_000), channel);
    expect(clip.samples.length).toBe(length);
    expect(clip.samples.every(Number.isFinite)).toBe(true);
  });
});

describe('output lines up with input', () => {
  const chains = [...new Set([...SOUND_OPERATORS, ...PRESETS].map(({ name }) => name))].filter(
    (name) => name !== 'webAudio' && name !== 'echoing',
  );
  test.each([...chains, 'opus:fec=true', 'opus:packetMs=60', 'g711u:packetMs=30'])('%s', async (chain) => {
    for (const rateHz of [16_000, 22_050]) {
      // The codecs' own high-pass filters bend the phase of the lowest harmonics.
      const { clip } = await applyChannel(resample(speech, rateHz), 'bandpass:lowHz=600');
      const { samples } = (await applyChannel(clip, chain)).clip;
      expect(Math.abs(bestLag(clip.samples, samples, 150) / rateHz) * 1000).toBeLessThanOrEqual(0.13);
    }
  });
});

describe.each(OPERATORS)('a bad option of $name', ({ name, options }) => {
  const checked = Object.entries(options).filter(([, option]) => !option.isFile);

  test.each(checked)('%s is refused with its name and range', async (option, { range }) => {
    for (const value of ['1e10', '-1e10', 'loud', '', 'NaN', '0x10']) {
      const error = await loadChannel(`${name}:${option}=${value}`).catch((error) => error);
      expect(error).toBeInstanceOf(InputError);
      expect(error.message).toContain(`${option} must be ${range}`);
    }
  });

  test('an unknown one is refused with those that exist', async () => {
    await expect(loadChannel(`${name}:volume_knob=3`)).rejects.toThrow(Object.keys(options).join(', '));
  });
});
