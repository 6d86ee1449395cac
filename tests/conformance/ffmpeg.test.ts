import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { fromPcm16 } from '../../src/audio/clip.js';
import { readAudio } from '../../src/audio/files.js';
import { resample } from '../../src/audio/resample.js';
import { stoi } from '../../src/measure/stoi.js';
import { native } from '../../src/support/native.js';
import { referencePath } from '../support/reference.js';
import { bestLag, correlation, rmsDb } from '../support/signals.js';

/** One Ogg page for each packet (RFC 3533), after the two headers of an Opus stream (RFC 7845). */
function oggOpus(packets) {
  const head = Buffer.concat([Buffer.from('OpusHead'), Buffer.from([1, 1, 0, 0, 0x80, 0xbb, 0, 0, 0, 0, 0])]);
  const tags = Buffer.concat([Buffer.from('OpusTags'), Buffer.alloc(8)]);
  const pages = [head, tags, ...packets].map((packet, index, all) => {
    const lacing = [...Array(Math.floor(packet.length / 255)).fill(255), packet.length % 255];
    const page = Buffer.concat([
      Buffer.from('OggS'),
      Buffer.alloc(22),
      Buffer.from([lacing.length, ...lacing]),
      packet,
    ]);
    page[5] = index === 0 ? 2 : index === all.length - 1 ? 4 : 0;
    page.writeUInt32LE(Math.max(0, index - 1) * 960, 6);
    page.writeUInt32LE(index, 18);
    let checksum = 0;
    for (const byte of page) {
      checksum ^= byte << 24;
      for (let bit = 0; bit < 8; bit++) checksum = (checksum << 1) ^ (checksum < 0 ? 0x04c11db7 : 0);
    }
    page.writeInt32LE(checksum, 22);
    return page;
  });
  return Buffer.concat(pages);
}

const headed = (magic) => (frames) => Buffer.concat([Buffer.from(magic), ...frames]);

// FFmpeg's decoders are not the standards' fixed-point ones, so the samples are close and not equal.
test.each([
  ['g729', 8000, 8000, 'g729', headed('')],
  ['gsm', 13_000, 8000, 'gsm', headed('')],
  ['amr-nb', 4750, 8000, 'amr', headed('#!AMR\n')],
  ['amr-nb', 12_200, 8000, 'amr', headed('#!AMR\n')],
  ['amr-wb', 6600, 16_000, 'amr', headed('#!AMR-WB\n')],
  ['amr-wb', 12_650, 16_000, 'amr', headed('#!AMR-WB\n')],
  ['amr-wb', 23_850, 16_000, 'amr', headed('#!AMR-WB\n')],
  ['opus', 24_000, 48_000, 'ogg', oggOpus],
])(
  'FFmpeg decodes our %s stream at %i bit/s to the same speech',
  async (name, bitsPerSecond, sampleRateHz, format, wrap) => {
    const clip = resample(await readAudio(referencePath('speech', 'librivox-0870.wav')), sampleRateHz);
    const samples = clip.samples.slice(0, 5 * sampleRateHz);
    const open = () => new (native().Codec)({ name, bitsPerSecond, sampleRateHz, frameMs: 20 });
    const frames = open().encode(samples);
    const ours = open().transmit(samples, new Uint8Array(frames.length));

    const args = ['-v', 'error', '-f', format, '-i', '-', '-f', 's16le', '-'];
    const decoded = fromPcm16(
      new Int16Array(new Uint8Array(execFileSync('ffmpeg', args, { input: wrap(frames) })).buffer),
    );
    const lag = bestLag(ours, decoded, 20);
    const lined = { samples: ours.map((_, i) => decoded[i + lag] ?? 0), sampleRateHz };
    const score = stoi({ samples: ours, sampleRateHz }, lined);
    console.log(
      `${name} ${bitsPerSecond}: correlation ${correlation(ours, lined.samples).toFixed(3)}, STOI ${score.toFixed(3)}`,
    );

    expect(decoded.length).toBe(ours.length);
    expect(correlation(ours, lined.samples)).toBeGreaterThan(0.99);
    expect(score).toBeGreaterThan(0.99);
    expect(Math.abs(rmsDb(decoded) - rmsDb(samples))).toBeLessThan(3);
    // The header byte of an AMR frame adds 400 bit/s, and Opus varies its rate.
    expect((8 * Buffer.concat(frames).length) / 5 / bitsPerSecond).toBeCloseTo(1, 0.5);
  },
);
