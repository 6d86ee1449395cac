import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { allFinite, concatSamples } from '../../../src/audio/clip.js';
import { readAudio } from '../../../src/audio/files.js';
import { openAudio } from '../../../src/audio/reader.js';
import { InputError } from '../../../src/support/errors.js';
import { firstDifference, rmsDb } from '../../support/signals.js';
import { hasFfmpeg, made, readWarned, saved } from './ffmpeg.js';

const SHORT_PAGES = '-page_duration 200000';
const FILES = {
  'a.wav': '',
  'a.aiff': '',
  'ima.wav': '-c:a adpcm_ima_wav',
  'ms.wav': '-c:a adpcm_ms',
  'gsm.wav': '-c:a libgsm_ms -ar 8000',
  'a.gsm': '-c:a libgsm -ar 8000',
  'a.flac': '-metadata_header_padding 0',
  'a.mp3': '',
  'bare.mp3': '-write_xing 0 -id3v2_version 0',
  'a.aac': '-ar 32000',
  'a.ogg': `-c:a libvorbis ${SHORT_PAGES}`,
  'a.opus': `-compression_level 0 ${SHORT_PAGES}`,
  'a.oga': `-c:a flac ${SHORT_PAGES}`,
};
const pathOf = made({ ...FILES, '8k.mp3': '-ar 8000', '8k.ogg': '-ar 8000', '8k.aac': '-ar 8000' });
const bytesOf = (name) => readFileSync(pathOf(name));
const joined = (...parts) => Buffer.concat(parts);

function oggPages(bytes) {
  const starts = [...bytes.toString('latin1').matchAll(/OggS/g)].map(({ index }) => index);
  return starts.map((start, index) => bytes.subarray(start, starts[index + 1]));
}

const CRC_TABLE = Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = crc < 0 ? (crc << 1) ^ 0x04c1_1db7 : crc << 1;
  return crc;
});

/** Gives each page a right checksum again, so that a change gets past it. */
function resealed(bytes) {
  for (const page of oggPages(bytes).filter(({ length }) => length >= 27)) {
    const checksum = page.fill(0, 22, 26).reduce((crc, byte) => (crc << 8) ^ CRC_TABLE[(crc >>> 24) ^ byte], 0);
    page.writeInt32LE(checksum, 22);
  }
  return bytes;
}

/** The Opus file as a recorder leaves it that had no packets for a while. */
function opusWithGap(seconds) {
  const bytes = bytesOf('a.opus');
  for (const page of oggPages(bytes).slice(5))
    page.writeBigInt64LE(page.readBigInt64LE(6) + BigInt(seconds * 48_000), 6);
  return saved(resealed(bytes), 'gap.opus');
}

describe.skipIf(!hasFfmpeg)('a flawed file', () => {
  test.each(Object.keys(FILES))('%s cut short gives what it holds, and warns', async (name) => {
    const [whole, bytes] = [await readAudio(pathOf(name)), bytesOf(name)];
    const { samples, warnings } = await readWarned(saved(bytes.subarray(0, Math.floor(bytes.length * 0.8) | 1), name));
    expect(warnings).toEqual(['cut-short']);
    expect(samples.length / whole.samples.length).toBeGreaterThan(0.5);
    expect(firstDifference(samples, whole.samples.subarray(0, samples.length))).toBe(-1);
  });

  test.each(['a.flac', 'a.mp3', 'bare.mp3', 'a.ogg', 'a.opus', 'a.oga', 'a.gsm', 'a.aac'])(
    '%s is refused if its middle is wiped or missing',
    async (name) => {
      const bytes = bytesOf(name);
      const middle = Math.floor(bytes.length * 0.6);
      const holed = joined(bytes.subarray(0, middle), bytes.subarray(middle + 500));
      for (const broken of [holed, bytes.fill(0, middle, middle + 500)]) {
        await expect(readAudio(saved(broken, name))).rejects.toThrow(/it is damaged after 0:0\d.*ffmpeg -i/);
      }
    },
  );

  test('Ogg is refused if a whole page is missing', async () => {
    const pages = oggPages(bytesOf('a.opus'));
    await expect(readAudio(saved(joined(...pages.toSpliced(-2, 1))))).rejects.toThrow('damaged');
  });

  test.each(['a.mp3', 'a.ogg', 'a.opus'])('%s joined to itself is read twice over', async (name) => {
    const { samples } = await readAudio(pathOf(name));
    const twice = await readWarned(saved(joined(bytesOf(name), bytesOf(name)), name));
    expect([firstDifference(twice.samples, concatSamples([samples, samples])), twice.warnings]).toEqual([-1, []]);
  });

  test.each(['a.wav', 'a.flac'])('%s joined to itself is not taken for one', async (name) => {
    const read = await readWarned(saved(joined(bytesOf(name), bytesOf(name)), name)).catch((error) => error);
    expect(read.message ?? read.warnings.join()).toMatch(/damaged|stray-bytes|cut-short/);
  });

  test.each(['mp3', 'ogg', 'aac'])('%s whose rate changes is refused', async (extension) => {
    const bytes = joined(bytesOf(`a.${extension}`), bytesOf(`8k.${extension}`));
    await expect(readAudio(saved(bytes))).rejects.toThrow('its rate or its channels change after');
  });

  test.each(['a.flac', 'bare.mp3', 'a.ogg', 'a.aac'])('%s is the same between ID3 tags', async (name) => {
    const tags = [joined(Buffer.from('ID3\x03\0\0\0\0\x01\x02'), Buffer.alloc(130)), Buffer.from('TAG'.padEnd(128))];
    const tagged = await readWarned(saved(joined(tags[0], bytesOf(name), tags[1]), name));
    expect([firstDifference(tagged.samples, (await readAudio(pathOf(name))).samples), tagged.warnings]).toEqual([
      -1,
      [],
    ]);
  });

  test('Opus takes the gain in its header', async () => {
    const bytes = bytesOf('a.opus');
    bytes.writeInt16LE(-6 * 256, bytes.indexOf('OpusHead') + 16);
    const [quiet, plain] = await Promise.all([saved(resealed(bytes)), pathOf('a.opus')].map((path) => readAudio(path)));
    expect(rmsDb(quiet.samples) - rmsDb(plain.samples)).toBeCloseTo(-6, 1);
  });

  test('a gap in the clock of Ogg is kept as silence', async () => {
    const [{ samples, warnings }, plain] = [await readWarned(opusWithGap(2)), await readAudio(pathOf('a.opus'))];
    expect([samples.length - plain.samples.length, warnings]).toEqual([32_000, ['gaps']]);
    expect(firstDifference(samples.subarray(-8000), plain.samples.subarray(-8000))).toBe(-1);
  });

  test('a few kilobytes that stand for days are refused at the limit', async () => {
    const blocks = openAudio(opusWithGap(3 * 86_400)).blocks({ limit: { samples: 16_000 * 65, reason: 'a limit' } });
    const drain = async () => {
      while (!(await blocks.next()).done);
    };
    await expect(drain()).rejects.toThrow('longer than 1:05 at 16000 Hz, a limit');
  });

  test('a clip too long for one pass is read whole', async () => {
    const [{ samples }, plain] = [await readAudio(opusWithGap(1100)), await readAudio(pathOf('a.opus'))];
    expect(samples.length - plain.samples.length).toBe(1100 * 16_000);
    expect(firstDifference(samples.subarray(-8000), plain.samples.subarray(-8000))).toBe(-1);
  });

  test('FLAC that claims days is refused from its header', async () => {
    const bytes = bytesOf('a.flac').fill(0xff, 22, 26);
    await expect(readAudio(saved(bytes))).rejects.toThrow('longer than 6:00:00 at 16000 Hz');
  });

  const position = fc.oneof(fc.nat(120), fc.nat(4000), fc.nat(200_000));
  const byte = fc.oneof(fc.constantFrom(0, 0xff), fc.nat(255));
  const changes = fc.array(fc.tuple(position, byte), { minLength: 1, maxLength: 4 });

  test.each(Object.keys(FILES))('%s with bytes changed gives audio or a refusal', async (name) => {
    const [path, limit] = [saved('', name), { samples: 1e6, reason: 'the limit' }];
    const property = fc.asyncProperty(changes, fc.option(position), async (changes, length) => {
      const bytes = bytesOf(name).subarray(0, length ?? undefined);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      writeFileSync(path, resealed(bytes));
      try {
        for await (const block of openAudio(path).blocks({ limit })) expect(allFinite(block)).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).toMatch(/: (it |its |some of|a sample)/);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test.each(['a.flac', 'a.ogg', 'a.opus'])('%s with a bit flipped never gives other audio unsaid', async (name) => {
    const [path, whole] = [saved('', name), await readAudio(pathOf(name))];
    // FLAC's description of itself has no checksum.
    const property = fc.asyncProperty(fc.integer({ min: 42, max: bytesOf(name).length - 1 }), async (at) => {
      const bytes = bytesOf(name);
      bytes[at] ^= 16;
      writeFileSync(path, bytes);
      const read = await readWarned(path).catch((error) => void expect(error).toBeInstanceOf(InputError));
      if (read?.warnings.length === 0) expect(firstDifference(read.samples, whole.samples)).toBe(-1);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});
