import type { ByteRange, FileBytes, FixedCoding } from './layout.js';

const WORD_BYTES = 4;
const PROBES = 256;
const PROBE_FRAMES = 256;

/**
 * Where 24 bits lie in four bytes, which a plain header does not say. ALSA puts them in the low three, and leaves the
 * top byte to the driver. The WAV standard puts them in the high three. Undefined if the samples fit neither.
 */
export function paddedCoding(
  file: FileBytes,
  { startByte, endByte }: ByteRange,
  channels: number,
  isBigEndian: boolean,
): FixedCoding | undefined {
  const frameBytes = WORD_BYTES * channels;
  const stepBytes = frameBytes * Math.max(PROBE_FRAMES, Math.floor((endByte - startByte) / frameBytes / PROBES));
  let [isTopSpare, isBottomSpare] = [true, true];
  let [lowRoughness, highRoughness] = [0, 0];
  for (let position = startByte; position < endByte; position += stepBytes) {
    // A header is not yet known to be sane, so its count of channels does not size a read.
    const bytes = file.at(position, Math.min(PROBE_FRAMES * Math.min(frameBytes, 32), endByte - position));
    const wordAt = (offset: number): number => (isBigEndian ? bytes.readInt32BE(offset) : bytes.readInt32LE(offset));
    for (let offset = 0; offset + WORD_BYTES <= bytes.length; offset += WORD_BYTES) {
      const [word, earlier] = [wordAt(offset), wordAt(offset < frameBytes ? offset : offset - frameBytes)];
      isTopSpare &&= word >> 24 === 0 || word === (word << 8) >> 8;
      isBottomSpare &&= (word & 0xff) === 0;
      lowRoughness += Math.abs((word << 8) - (earlier << 8));
      highRoughness += Math.abs(word - earlier);
    }
  }
  // The wrong three bytes are loud noise.
  if (isTopSpare || lowRoughness < highRoughness) return 's24-low';
  return isBottomSpare ? 's32' : undefined;
}
