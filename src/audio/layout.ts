import type { AudioBlocks, AudioFileDecoder, AudioLayout } from '../../native/index.js';

export type Coding = AudioLayout['coding'];

/** An open file. */
export interface FileBytes {
  readonly path: string;
  readonly sizeBytes: number;
  /** Gives fewer at the end of the file. */
  at(position: number, length: number): Buffer;
}

/** Something about a file that the user should know, though it can be read. */
export type AudioFlaw = 'cut-short' | 'stray-bytes' | 'gaps' | 'stale-header';

/** Where a file's audio lies, and how it is coded. */
export interface Layout extends AudioLayout {
  flaw?: AudioFlaw;
}

export type ByteRange = Pick<AudioLayout, 'startByte' | 'endByte'>;

export type Decoder = Pick<AudioFileDecoder, 'shape' | 'bytesRead' | 'read' | 'close'>;

export type BlockFormat = Omit<AudioBlocks, 'frames'>;

/** The bytes and the frames in a block of one channel, for the codings in which those are fixed. */
const FIXED_BLOCKS = {
  u8: [1, 1],
  s16: [2, 1],
  s24: [3, 1],
  's24-low': [4, 1],
  s32: [4, 1],
  f32: [4, 1],
  f64: [8, 1],
  ulaw: [1, 1],
  alaw: [1, 1],
  g722: [1, 2],
  gsm: [33, 160],
  'gsm-ms': [65, 320],
} as const;

export type FixedCoding = keyof typeof FIXED_BLOCKS;

export function fixedBlocks(coding: FixedCoding, sampleRateHz: number, channels = 1): BlockFormat {
  const [bytes, blockFrames] = FIXED_BLOCKS[coding];
  return { sampleRateHz, channels, blockBytes: bytes * channels, blockFrames };
}
