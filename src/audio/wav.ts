import { createRequire } from 'node:module';
import type Wavefile from 'wavefile';
import { type Clip, toPcm16 } from './clip.js';

export const WAV_HEADER_BYTES = 44;
const WAV_SAMPLE_BYTES = 2;
/** A WAV file's size must fit 32 bits: 12 hours at 48 kHz. */
export const MAX_WAV_SAMPLES = Math.floor((2 ** 32 - 1 - WAV_HEADER_BYTES) / WAV_SAMPLE_BYTES);

function wavFileOf(sampleRateHz: number, data: Uint8Array): Uint8Array {
  // To import it, Node would first scan all its source for the names that it exports.
  const wavefile = createRequire(import.meta.url)('wavefile') as typeof Wavefile;
  const file = new wavefile.WaveFile();
  file.fromScratch(1, sampleRateHz, '16', []);
  // Given as samples, they would be packed one by one.
  Object.assign(file.data, { samples: data });
  return file.toBuffer();
}

/** The header of a 16-bit mono WAV file whose samples are written after it. */
export function wavHeader(sampleRateHz: number, lengthSamples: number): Buffer {
  const dataBytes = lengthSamples * WAV_SAMPLE_BYTES;
  const header = Buffer.from(wavFileOf(sampleRateHz, new Uint8Array()));
  header.writeUInt32LE(WAV_HEADER_BYTES - 8 + dataBytes, 4);
  header.writeUInt32LE(dataBytes, WAV_HEADER_BYTES - 4);
  return header;
}

/** The bytes of a 16-bit mono WAV file. */
export function encodeWav({ samples, sampleRateHz }: Clip): Uint8Array {
  return wavFileOf(sampleRateHz, new Uint8Array(toPcm16(samples).buffer));
}
