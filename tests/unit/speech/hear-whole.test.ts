import { expect, test } from 'vitest';
import { durationMs } from '../../../src/audio/clip.js';
import { hearWhole } from '../../../src/speech/local-recogniser.js';

const clip = { samples: new Float32Array(60 * 16_000).fill(0.1), sampleRateHz: 16_000 };

test.each([
  ['in silence, as Whisper does', (tokens) => ({ tokens })],
  ['and says so', (tokens) => ({ isCutOff: tokens === 256 })],
])('no word is dropped by a decoder that stops at 256 tokens %s', async (_, told) => {
  // Fifty tokens a second.
  const hear = async (piece) => {
    const tokens = Math.min(256, durationMs(piece) / 20);
    return { text: 'x'.repeat(tokens), ...told(tokens) };
  };
  expect((await hearWhole(clip, 27_000, hear)).join('')).toHaveLength(3000);
});

test('a decoder that loops on a short piece is not asked again', async () => {
  expect(
    await hearWhole({ ...clip, samples: clip.samples.subarray(0, 48_000) }, 27_000, async () => ({
      text: 'la la',
      isCutOff: true,
    })),
  ).toEqual(['la la']);
});
