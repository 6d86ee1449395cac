import { expect, test } from 'vitest';
import { concatSamples } from '../../../src/audio/clip.js';
import { applyChannel, prepareRecording } from '../../../src/channel/apply.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { sha256Hex } from '../../../src/hash.js';
import { fixture } from '../../support/signals.js';

const { samples: speech, sampleRateHz } = await fixture();
const channel = await loadChannel('reverb:rt60Ms=50,clip,interference,bandpass,noise');
const TOO_LONG_SAMPLES = 2 ** 24 + 1;
const hashOf = (samples) => sha256Hex(new Uint8Array(samples.buffer));

async function* stream(blocks) {
  yield* blocks;
}

test.each([
  { kind: 'that is short', repeats: 3, isKept: true },
  { kind: 'whose level is given', repeats: 3, speechLevelDbov: -20, isKept: true },
  { kind: 'that claims to be long', repeats: 3, claimedSamples: TOO_LONG_SAMPLES, isKept: false },
  { kind: 'that turns out long', repeats: Math.ceil(TOO_LONG_SAMPLES / speech.length), isKept: false },
])(
  'a recording $kind comes out as the whole clip does (kept: $isKept)',
  async ({ repeats, claimedSamples, speechLevelDbov, isKept }) => {
    const blocks = Array.from({ length: repeats }, () => speech);
    const options = { sampleRateHz, claimedSamples, speechLevelDbov };
    const { operator, kept } = await prepareRecording(channel, stream(blocks), options);
    const output = concatSamples([...(kept ?? blocks).map((block) => operator.process(block)), await operator.flush()]);
    const whole = await applyChannel({ samples: concatSamples(blocks), sampleRateHz }, channel, options);
    expect(kept !== undefined).toBe(isKept);
    expect(hashOf(output)).toBe(hashOf(whole.clip.samples));
    expect(operator.measured()).toEqual(whole.measured);
  },
  60_000,
);
