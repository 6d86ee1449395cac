import {
  type AudioFlaw,
  type BlockFormat,
  type ByteRange,
  type Coding,
  type FileBytes,
  type FixedCoding,
  fixedBlocks,
  type Layout,
} from './layout.js';
import { paddedCoding } from './padded-samples.js';
import { damaged, refusal, unsupported } from './refusals.js';

const CHUNK_HEADER_BYTES = 8;
const MAX_CHUNKS = 10_000;
const USUAL_CHUNK = /^(fmt |data|fact|LIST|JUNK|bext|iXML|cue |id3 |ID3 |smpl|PEAK)/;
const CHUNK_ID = /^[\w ]{4}/;

const PCM = 1;
const MS_ADPCM = 2;
const FLOAT = 3;
const IMA_ADPCM = 0x11;
const MP3 = 0x55;
const EXTENSIBLE = 0xfffe;
const LINEAR: Record<number, Record<number, FixedCoding>> = {
  [PCM]: { 1: 'u8', 2: 's16', 3: 's24', 4: 's32' },
  [FLOAT]: { 4: 'f32', 8: 'f64' },
  6: { 1: 'alaw' },
  7: { 1: 'ulaw' },
};
const MONO_ONLY: Record<number, FixedCoding> = { 0x31: 'gsm-ms', 0x65: 'g722', 0x28f: 'g722' };
const G722_RATE_HZ = 16_000;

export function isWav(head: string): boolean {
  return /^(RIFF|RIFX|RF64|BW64).{4}WAVE/s.test(head);
}

/** What FFmpeg, SoX, arecord and GStreamer write when they cannot come back to give the size. */
const isPlaceholder = (size: number): boolean =>
  (size >= 0x7fff_0000 && size <= 0x8000_0000) || (size >= 0xffff_0000 && size <= 0xffff_ffff);

interface Chunk {
  start: number;
  size: number;
}

class Riff {
  readonly isBigEndian: boolean;

  constructor(readonly file: FileBytes) {
    this.isBigEndian = this.text(0) === 'RIFX';
  }

  text(position: number): string {
    return this.file.at(position, 4).toString('latin1');
  }

  number(position: number, width: 2 | 4 | 6): number {
    const bytes = this.file.at(position, width);
    if (bytes.length < width) throw damaged(this.file.path, 'in its header');
    return this.isBigEndian ? bytes.readUIntBE(0, width) : bytes.readUIntLE(0, width);
  }

  /** A chunk of odd size should be followed by a byte of padding, which some writers leave out. */
  after({ start, size }: Chunk): number {
    return start + size + (size % 2 === 1 && !USUAL_CHUNK.test(this.text(start + size)) ? 1 : 0);
  }

  /** Whether the file ends here, or goes on with a chunk or a tag. */
  isBoundary(position: number): boolean {
    const left = this.file.sizeBytes - position - CHUNK_HEADER_BYTES;
    const id = this.text(position);
    if (left < 0 || USUAL_CHUNK.test(id) || /^(ID3|TAG)/.test(id)) return true;
    return id !== 'RIFF' && CHUNK_ID.test(id) && this.number(position + 4, 4) <= left;
  }

  /** The chunks up to the format and the data, whichever comes later. */
  chunks(): Map<string, Chunk> {
    const chunks = new Map<string, Chunk>();
    for (let position = 12, count = 0; !(chunks.has('fmt ') && chunks.has('data')); count++) {
      if (count === MAX_CHUNKS) throw damaged(this.file.path, 'in its header');
      const id = this.text(position);
      const chunk = { start: position + CHUNK_HEADER_BYTES, size: this.number(position + 4, 4) };
      const longSizes = chunks.get('ds64');
      if (id === 'data' && longSizes) chunk.size = this.number(longSizes.start + 8, 6);
      chunks.set(id, chunk);
      position = this.after(chunk);
    }
    return chunks;
  }
}

/** ADPCM begins each block with whole samples, and goes on with two to a byte. */
function adpcmFrames(coding: Coding, bytes: number, channels: number): number {
  const perChannel = Math.floor(bytes / channels);
  if (coding === 'adpcm-ms') return perChannel < 7 ? 0 : 2 * (perChannel - 7) + 2;
  // Two channels of IMA take turns, four bytes at a time.
  return perChannel < 4 ? 0 : 2 * (perChannel - 4 - (channels > 1 ? perChannel % 4 : 0)) + 1;
}

function formatOf(riff: Riff, { start, size }: Chunk, data: ByteRange): { coding: Coding; format?: BlockFormat } {
  const { path } = riff.file;
  const short = (offset: number): number => riff.number(start + offset, 2);
  const [channels, blockBytes, bits] = [short(2), short(12), short(14)];
  const [sampleRateHz, bytesPerSecond] = [riff.number(start + 4, 4), riff.number(start + 8, 4)];
  const isExtensible = short(0) === EXTENSIBLE;
  if (size < (isExtensible ? 26 : 16) || channels === 0) throw damaged(path, 'in its header');
  const tag = isExtensible ? riff.number(start + 24, 4) : short(0);
  if (tag === MP3) return { coding: 'mp3' };

  const stated = LINEAR[tag]?.[Math.ceil(bits / 8)];
  if (stated) {
    const isPadded = stated === 's24' && blockBytes === 4 * channels && bytesPerSecond === blockBytes * sampleRateHz;
    const linear = (isPadded && paddedCoding(riff.file, data, channels, riff.isBigEndian)) || stated;
    const format = { ...fixedBlocks(linear, sampleRateHz, channels), isBigEndian: riff.isBigEndian };
    // Headers written by hand often have one of these wrong. With both wrong, the width of a sample is in doubt.
    if (blockBytes === format.blockBytes || bytesPerSecond === format.blockBytes * sampleRateHz) {
      return { coding: linear, format };
    }
    const claim = `${channels} × ${bits} bits in frames of ${blockBytes} bytes`;
    throw damaged(path, `in its header, which claims ${claim}`);
  }
  const mono = MONO_ONLY[tag];
  if (mono && channels === 1) {
    // Signalling calls G.722 8 kHz by an old mistake, which some recorders copy.
    return { coding: mono, format: fixedBlocks(mono, mono === 'g722' ? G722_RATE_HZ : sampleRateHz) };
  }
  if ((tag === MS_ADPCM || tag === IMA_ADPCM) && bits === 4 && channels <= 2) {
    const coding = tag === MS_ADPCM ? 'adpcm-ms' : 'adpcm-ima';
    const blockFrames = adpcmFrames(coding, blockBytes, channels);
    if (blockFrames === 0) throw damaged(path, 'in its header');
    return { coding, format: { sampleRateHz, channels, blockBytes, blockFrames } };
  }
  throw unsupported(path, `WAV in coding 0x${tag.toString(16)} (${channels} × ${bits} bits)`);
}

/** The size in the header is believed only as far as the file bears it out. */
function endOfData(riff: Riff, data: Chunk): { endByte: number; flaw?: AudioFlaw } {
  const { sizeBytes } = riff.file;
  const endByte = data.start + data.size;
  if (endByte > sizeBytes) return { endByte: sizeBytes, flaw: isPlaceholder(data.size) ? undefined : 'cut-short' };
  const next = riff.after(data);
  if (riff.isBoundary(next)) return { endByte };
  if (data.size === 0 || isPlaceholder(data.size)) return { endByte: sizeBytes };
  const wasFinished = riff.number(4, 4) + CHUNK_HEADER_BYTES === sizeBytes;
  if (wasFinished || riff.text(next) === 'RIFF') return { endByte, flaw: 'stray-bytes' };
  return { endByte: sizeBytes, flaw: 'stale-header' };
}

export function wavLayout(file: FileBytes): Layout {
  const riff = new Riff(file);
  const chunks = riff.chunks();
  const data = chunks.get('data')!;
  const range = { startByte: data.start, ...endOfData(riff, data) };
  const { coding, format } = formatOf(riff, chunks.get('fmt ')!, range);
  const place = { coding, ...range };
  const dataBytes = place.endByte - data.start;
  if (dataBytes === 0) throw refusal(file.path, 'it holds no samples. Record or export it again.');
  if (!format) return place;

  const { blockBytes, blockFrames, channels } = format;
  let frames = Math.floor(dataBytes / blockBytes) * blockFrames;
  if (coding.startsWith('adpcm')) frames += adpcmFrames(coding, dataBytes % blockBytes, channels);
  // The fact chunk says how much of the last block is padding.
  const fact = chunks.get('fact');
  const trueFrames = fact && fact.size >= 4 ? riff.number(fact.start, 4) : 0;
  if (trueFrames > 0 && trueFrames < frames && trueFrames > frames - blockFrames) frames = trueFrames;
  return { ...place, blocks: { ...format, frames } };
}
