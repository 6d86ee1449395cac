import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allFinite } from '../../../src/audio/clip.js';
import { LINE_OPERATORS, PRESETS, SOUND_OPERATORS } from '../../../src/channel/catalogue.js';
import { formatChain, parseChain } from '../../../src/channel/chain-syntax.js';
import {
  applyChannel,
  InputError,
  loadChannel,
  openRecogniser,
  speechLevelDbov,
  stoi,
  writeWav,
} from '../../../src/index.js';
import { scratchDir } from '../../support/scratch.js';
import { tone } from '../../support/signals.js';

const OPERATORS = [...new Set([...SOUND_OPERATORS, ...LINE_OPERATORS])].filter(({ name }) => name !== 'webAudio');
const refused = (error) => void expect(error).toBeInstanceOf(InputError);

/** An option's choices, or the two ends of its range. */
const extremes = ({ choices, range }) => choices ?? /from (\S+) to (\S+)/.exec(range)?.slice(1) ?? [];

test.each(OPERATORS)(
  '$name, at the ends of its ranges, keeps the length and gives finite samples',
  async (operator) => {
    const options = Object.entries(operator.options).filter(([, option]) => extremes(option).length > 0);
    const given = fc.record(
      Object.fromEntries(options.map(([name, option]) => [name, fc.constantFrom(...extremes(option))])),
      { requiredKeys: [] },
    );
    const clips = fc.record({
      sampleRateHz: fc.constantFrom(8000, 11_025, 48_000),
      samples: fc
        .tuple(fc.nat(1500), fc.array(fc.constantFrom(0, 1, -1, 1e-40, 0.01), { minLength: 1, maxLength: 5 }))
        .map(([length, pattern]) => Float32Array.from({ length }, (_, index) => pattern[index % pattern.length])),
    });
    let applied = 0;
    const property = fc.asyncProperty(given, clips, async (values, clip) => {
      // Two options can rule each other out.
      const result = await applyChannel(clip, formatChain([{ name: operator.name, options: values }])).catch(refused);
      if (!result) return;
      applied++;
      expect([result.clip.samples.length, allFinite(result.clip.samples)]).toEqual([clip.samples.length, true]);
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
    expect(applied).toBeGreaterThan(0);
  },
);

test('any text is refused as input, or is a channel whose chain reads back the same', async () => {
  const names = [...OPERATORS, ...PRESETS].map(({ name }) => name);
  const pieces = [
    ...':=,"\' \\',
    ...':db= :seed= :snrDb= :lossPercent= -3 5 1e999 NaN __proto__ constructor'.split(' '),
  ];
  const soup = fc.tuple(fc.constantFrom(...names), fc.array(fc.constantFrom(...pieces, ',gain'), { maxLength: 4 }));
  const texts = fc.oneof(
    fc.string({ unit: 'binary' }),
    soup.map((parts) => parts.flat().join('')),
  );
  const counts = { refused: 0, readBack: 0 };
  const property = fc.asyncProperty(texts, async (text) => {
    const channel = await loadChannel(text).catch(refused);
    if (!channel) counts.refused++;
    if (!channel?.chain) return;
    counts.readBack++;
    expect(parseChain((await loadChannel(channel.chain)).chain)).toEqual(parseChain(channel.chain));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect(counts.refused).toBeGreaterThan(100);
  expect(counts.readBack).toBeGreaterThan(40);
});

test.each([NaN, Infinity, -Infinity])(
  'a clip with %d in it is refused wherever the package takes one',
  async (value) => {
    const [good, bad] = [tone(440, { seconds: 0.5 }), tone(440, { seconds: 0.5 })];
    bad.samples[4000] = value;
    const recogniser = await openRecogniser({ name: 'any', transcribe: async () => '' });
    const uses = [
      () => applyChannel(bad, 'pstn'),
      () => stoi(good, bad),
      () => stoi(bad, good),
      () => speechLevelDbov(bad),
      () => writeWav(join(scratchDir(), 'bad.wav'), bad),
      () => recogniser.transcribe(bad),
    ];
    for (const use of uses) await expect(Promise.resolve().then(use)).rejects.toThrow(InputError);
  },
);
