import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listAudioFiles, readAudio, writeWav } from '../../../src/audio/files.js';
import { encodeWav } from '../../../src/audio/wav.js';
import { InputError } from '../../../src/support/errors.js';
import { scratchDir } from '../../support/scratch.js';
import { readWarned, saved } from './ffmpeg.js';

/** A WAV file laid out byte by byte. */
function wavOf(data, { coding = 1, bits = 16, channels = 1, rateHz = 8000, extensible = false, sizes } = {}) {
  const format = Buffer.alloc(extensible ? 40 : 16);
  format.writeUInt16LE(extensible ? 0xfffe : coding, 0);
  format.writeUInt16LE(channels, 2);
  format.writeUInt32LE(rateHz, 4);
  format.writeUInt32LE((rateHz * channels * bits) / 8, 8);
  format.writeUInt16LE((channels * bits) / 8, 12);
  format.writeUInt16LE(bits, 14);
  if (extensible)
    Buffer.from([22, 0, bits, 0, 0, 0, 0, 0, coding, 0, 0, 0, 0, 0, 16, 0, 128, 0, 0, 170, 0, 56, 155, 113]).copy(
      format,
      16,
    );
  const chunk = (id, body, size = body.length) =>
    Buffer.concat([Buffer.from(id), Buffer.from(Uint32Array.of(size).buffer), body]);
  const body = [Buffer.from('WAVE'), chunk('fmt ', format), chunk('data', Buffer.from(data.buffer), sizes)];
  return chunk('RIFF', Buffer.concat(body), sizes);
}

const pcm16 = Int16Array.of(0, 16_384, -8192, -32_768);
const floats = [0, 0.5, -0.25, -1];

const plain = wavOf(pcm16);
const [head, data] = [plain.subarray(0, 36), plain.subarray(36)];
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, 'latin1')));
const bigEndian = joined(
  'RIFX\0\0\0\x2cWAVEfmt \0\0\0\x10\0\x01\0\x01\0\0\x1f\x40\0\0\x3e\x80\0\x02\0\x10data\0\0\0\x08',
  Buffer.from(data.subarray(8)).swap16(),
);

test.each([
  ['16 bits', wavOf(pcm16)],
  ['8 bits', wavOf(Uint8Array.of(128, 192, 96, 0), { bits: 8 })],
  ['24 bits', wavOf(Uint8Array.of(0, 0, 0, 0, 0, 0x40, 0, 0, 0xe0, 0, 0, 0x80), { bits: 24, extensible: true })],
  [
    '32 bits',
    wavOf(
      Int32Array.from(pcm16, (sample) => sample * 65_536),
      { bits: 32 },
    ),
  ],
  ['floats', wavOf(Float32Array.from(floats), { coding: 3, bits: 32 })],
  ['floats under an extensible header', wavOf(Float32Array.from(floats), { coding: 3, bits: 32, extensible: true })],
  ['doubles', wavOf(Float64Array.from(floats), { coding: 3, bits: 64, extensible: true })],
  ['stereo', wavOf(Int16Array.of(100, -100, 16_384, 16_384, -16_384, 0, -32_768, -32_768), { channels: 2 })],
  ['sizes never written', wavOf(pcm16, { sizes: 0 })],
  ['the sizes of a stream', wavOf(pcm16, { sizes: 0xffff_ffff })],
  ['the sizes of SoX in a pipe', wavOf(pcm16, { sizes: 0x7fff_f000 })],
  ['an odd chunk', joined(head, 'note\x03\0\0\0abc\0', data)],
  ['an odd chunk with no padding', joined(head, 'note\x03\0\0\0abc', data)],
  ['a chunk after the data', joined(plain, 'note\x04\0\0\0abcd')],
  ['a tag after the data', joined(plain, 'TAG'.padEnd(128))],
  ['the data before the format', joined(head.subarray(0, 12), data, head.subarray(12))],
  ['a wrong frame size', Buffer.from(plain).fill(4, 32, 33)],
  ['RIFX', bigEndian],
])('reads %s', async (_, bytes) => {
  const { samples, sampleRateHz, warnings } = await readWarned(saved(bytes));
  expect([[...samples], sampleRateHz, warnings.filter((kind) => kind !== 'mixed-sides')]).toEqual([floats, 8000, []]);
});

test.each([
  ['claims 4 GB', wavOf(pcm16, { sizes: 4e9 }), 4, 'cut-short'],
  ['was last written early in the recording', joined(plain, Buffer.alloc(100, 1)), 54, 'stale-header'],
  ['is followed by another file', joined(plain, plain), 4, 'stray-bytes'],
])('warns of a header that %s', async (_, bytes, length, kind) => {
  const { samples, warnings } = await readWarned(saved(bytes));
  expect([samples.length, warnings]).toEqual([length, [kind]]);
});

test('does not take µ-law for MP3, whose mark it may begin with', async () => {
  const { samples } = await readAudio(saved(Uint8Array.of(0xff, 0xfb, 0x80), 'a.ulaw'));
  expect([...samples].map((sample) => sample * 32_768)).toEqual([0, 32, 32_124]);
});

test.each([
  ['µ-law', 7, [0xff, 0x80, 0x00], [0, 32_124, -32_124]],
  ['A-law', 6, [0xd5, 0xaa, 0x2a], [8, 32_256, -32_256]],
])('reads %s', async (_, coding, bytes, expected) => {
  const { samples } = await readAudio(saved(wavOf(Uint8Array.from([...bytes, bytes[0]]), { coding, bits: 8 })));
  expect([...samples.slice(0, 3)].map((sample) => sample * 32_768)).toEqual(expected);
});

test('writes plain 16-bit mono, clipped at full scale', async () => {
  const path = join(scratchDir(), 'new folder', 'out.wav');
  await writeWav(path, { samples: Float32Array.of(0, 0.5, -0.25, -3), sampleRateHz: 8000 });
  expect(readFileSync(path)).toEqual(wavOf(pcm16));
});

test.each([
  ['', 'it is empty'],
  ['not audio at all', 'it is damaged'],
  [wavOf(pcm16).subarray(0, 30), 'it is damaged'],
  [wavOf(new Int16Array(0)), 'holds no samples'],
  [wavOf(pcm16, { rateHz: 100 }), 'rate of 100 Hz'],
  [wavOf(pcm16, { channels: 0 }), 'Cannot read'],
  [wavOf(Float32Array.of(0, NaN), { coding: 3, bits: 32 }), 'not numbers'],
  [wavOf(Float32Array.of(0, 12_000), { coding: 3, bits: 32 }), 'full scale is 1'],
  [wavOf(new Int16Array(65), { channels: 65 }), '65 channels'],
  [wavOf(new Int32Array(3), { bits: 32 }).fill(16, 34, 35), '16 bits in frames of 4 bytes'],
  [wavOf(Int32Array.of(0x4000_0001, 0x4080_0001), { bits: 32 }).fill(24, 34, 35), '24 bits in frames of 4 bytes'],
  ['#!AMR\n<', 'it is AMR.*ffmpeg -i'],
  ['version https://git-lfs.github.com/spec/v1', 'git lfs pull'],
])('refuses a bad file (%#) by name', async (bytes, message) => {
  const error = await readAudio(saved(bytes, 'bad.wav')).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(new RegExp(`^(?=.*bad\\.wav)(?=.*${message}).*$`));
});

test('lists audio files in any letter case, and not hidden ones', () => {
  const dir = scratchDir();
  const bytes = encodeWav({ samples: new Float32Array(8), sampleRateHz: 8000 });
  for (const name of ['b.WAV', 'a.flac', '._a.wav', 'a.txt']) writeFileSync(join(dir, name), bytes);
  expect(listAudioFiles(dir)).toEqual([join(dir, 'a.flac'), join(dir, 'b.WAV')]);
});

const wave = Array.from({ length: 4000 }, (_, i) => (i < 2000 ? 0 : Math.round(Math.sin(i / 9) * 3e6)));
const quietWave = wave.map((sample) => sample >> 12);

test.each([
  ['low, with the sign carried into the top byte', wave, (sample) => sample],
  ['low and quiet', quietWave, (sample) => sample],
  ['low, from a 16-bit source', wave.map((sample) => sample & ~0xff), (sample) => sample],
  ['low, with a top byte of zero', wave, (sample) => sample & 0xff_ffff],
  ['low, with anything in the top byte', wave, (sample, i) => (sample & 0xff_ffff) | ((i * i * 97) << 24)],
  ['high', wave, (sample) => sample << 8],
])('reads 24 bits in four bytes: %s', async (_, samples, pack) => {
  for (const channels of [1, 2]) {
    const words = Int32Array.from(samples.flatMap((sample, i) => Array(channels).fill(pack(sample, i))));
    const clip = await readAudio(saved(wavOf(words, { bits: 32, channels }).fill(24, 34, 35)));
    expect(clip.samples).toEqual(Float32Array.from(samples, (sample) => sample / 2 ** 23));
  }
});

test('24 valid bits of an extensible 32 are the high ones, however quiet', async () => {
  const words = Int32Array.from(quietWave, (sample) => sample << 8);
  const clip = await readAudio(saved(wavOf(words, { bits: 32, extensible: true }).fill(24, 38, 39)));
  expect(clip.samples).toEqual(Float32Array.from(quietWave, (sample) => sample / 2 ** 23));
});
