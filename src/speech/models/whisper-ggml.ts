import { createReadStream } from 'node:fs';
import { type FileHandle, open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../support/errors.js';
import { unreadable } from '../../support/user-files.js';
import { toFloat16 } from './number-formats.js';
import { ByteReader, readTensorList } from './safetensors.js';

const MAGIC = 0x67676d6c;
const [F32, F16] = [0, 1];
/** The sizes in a ggml header, in order, by their names in config.json. */
const HEADER_FIELDS = [
  'vocab_size',
  'max_source_positions',
  'd_model',
  'encoder_attention_heads',
  'encoder_layers',
  'max_target_positions',
  'd_model',
  'decoder_attention_heads',
  'decoder_layers',
  'num_mel_bins',
] as const;
const SIZE_BY_ENCODER_LAYERS: Record<number, string> = { 4: 'tiny', 6: 'base', 12: 'small', 24: 'medium', 32: 'large' };
const ENGLISH_ONLY_VOCABULARY = 51_864;
/** Well past the header and vocabulary, and well short of the smallest quantised model. */
const MIN_MODEL_BYTES = 5e6;

/** By ggml's number for a type: the bytes that 256 values take. */
const BYTES_OF_256: Partial<Record<number, number>> = {
  [F32]: 1024,
  [F16]: 512,
  ...{ 2: 144, 3: 160, 6: 176, 7: 192, 8: 272 },
  ...{ 10: 84, 11: 110, 12: 144, 13: 176, 14: 210 },
};
/** The largest vocabulary takes 0.6 MB. */
const MAX_VOCABULARY_BYTES = 2e6;

/** From the hub's tensor names to OpenAI's, applied in order. */
const RENAMES: readonly [string, string][] = [
  ['model.', ''],
  ['encoder.layer_norm', 'encoder.ln_post'],
  ['decoder.layer_norm', 'decoder.ln'],
  ['embed_positions.weight', 'positional_embedding'],
  ['embed_tokens', 'token_embedding'],
  ['layers', 'blocks'],
  ['final_layer_norm', 'mlp_ln'],
  ['_layer_norm', '_ln'],
  ['self_attn', 'attn'],
  ['encoder_attn', 'cross_attn'],
  ['q_proj', 'query'],
  ['k_proj', 'key'],
  ['v_proj', 'value'],
  ['out_proj', 'out'],
  ['fc1', 'mlp.0'],
  ['fc2', 'mlp.2'],
];

/** The model's name by its header, such as `whisper-base.en`. Refuses other files. */
export async function ggmlModelName(path: string): Promise<string> {
  // The magic number, the sizes and the type of the weights.
  const header = Buffer.alloc(4 * (2 + HEADER_FIELDS.length));
  let file: FileHandle | undefined;
  let isWhole: boolean;
  try {
    file = await open(path);
    await file.read(header, 0, header.length, 0);
    isWhole = header.readUInt32LE(0) === MAGIC && (await endsWithTensor(file, header.length));
  } catch (error) {
    throw unreadable('the model', path, error);
  } finally {
    await file?.close();
  }
  const field = (name: (typeof HEADER_FIELDS)[number]): number =>
    header.readInt32LE(4 + 4 * HEADER_FIELDS.indexOf(name));
  const size = SIZE_BY_ENCODER_LAYERS[field('encoder_layers')];
  if (header.readUInt32LE(0) !== MAGIC || !size || field('max_source_positions') !== 1500) {
    throw new InputError(
      `${path} is neither a GGUF model nor a Whisper model in ggml format. Name a file such as ggml-base.bin.`,
    );
  }
  if (!isWhole) throw new InputError(`The model ${path} is cut short or damaged. Fetch it again.`);
  return `whisper-${size}${field('vocab_size') === ENGLISH_ONLY_VOCABULARY ? '.en' : ''}`;
}

/** Walks the file from the end of its header. */
async function endsWithTensor(file: FileHandle, start: number): Promise<boolean> {
  const { size } = await file.stat();
  if (size < MIN_MODEL_BYTES) return false;
  const read = async (at: number, bytes: number): Promise<Buffer> =>
    (await file.read(Buffer.alloc(bytes), 0, bytes, at)).buffer;
  const filters = await read(start, 8);
  let at = start + 8 + 4 * filters.readUInt32LE(0) * filters.readUInt32LE(4);
  if (at > size) return false;

  const vocabulary = await read(at, MAX_VOCABULARY_BYTES);
  let offset = 4;
  for (let left = vocabulary.readUInt32LE(0); left > 0; left--) {
    if (offset + 4 > vocabulary.length) return false;
    offset += 4 + vocabulary.readUInt32LE(offset);
  }

  for (at += offset; at < size;) {
    const tensor = await read(at, 28);
    const [rank, nameBytes, type, ...shape] = Array.from({ length: 7 }, (_, i) => tensor.readUInt32LE(4 * i));
    if (rank! < 1 || rank! > 4) return false;
    const bytesOf256 = BYTES_OF_256[type!];
    // A type that is newer than this table is left to the runtime.
    if (!bytesOf256) return true;
    const values = shape.slice(0, rank).reduce((product, length) => product * length);
    at += 12 + 4 * rank! + nameBytes! + Math.ceil((values * bytesOf256) / 256);
  }
  return at === size;
}

/** OpenAI's weights, as the hub keeps them, in whisper.cpp's 16-bit layout. */
export async function* ggmlBlocks(folder: string): AsyncGenerator<Uint8Array> {
  const json = async <T>(name: string): Promise<T> => JSON.parse(await readFile(join(folder, name), 'utf8')) as T;
  const config = await json<Record<string, number>>('config.json');
  yield int32s(MAGIC, ...HEADER_FIELDS.map((name) => config[name]!), F16);

  const { mel_filters: filters } = await json<{ mel_filters?: number[][] }>('preprocessor_config.json');
  if (!filters) throw new Error('preprocessor_config.json has no mel_filters');
  yield int32s(filters.length, filters[0]!.length);
  yield new Uint8Array(Float32Array.from(filters.flat()).buffer);

  yield vocabularyBlock(await json('vocab.json'));
  yield* tensorBlocks(join(folder, 'model.safetensors'));
}

function vocabularyBlock(idByToken: Record<string, number>): Uint8Array {
  // GPT-2's vocabulary spells each unprintable byte with a character from U+0100 on.
  const unprintable = [...Array(256).keys()].filter(
    (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
  );
  const toByte = (code: number): number => (code < 256 ? code : unprintable[code - 256]!);
  const tokens = Object.entries(idByToken)
    .sort(([, a], [, b]) => a - b)
    .map(([token]) => Uint8Array.from(token, (character) => toByte(character.charCodeAt(0))));
  return Buffer.concat([int32s(tokens.length), ...tokens.flatMap((bytes) => [int32s(bytes.length), bytes])]);
}

async function* tensorBlocks(path: string): AsyncGenerator<Uint8Array> {
  const reader = new ByteReader(createReadStream(path, { highWaterMark: 1 << 22 }));
  try {
    for (const tensor of await readTensorList(reader)) {
      if (!tensor.name.startsWith('model.')) continue;
      const name = RENAMES.reduce((renamed, [from, to]) => renamed.replace(from, to), tensor.name);
      const type = tensor.shape.length > 1 && !name.endsWith('positional_embedding') ? F16 : F32;
      const dimensions = /conv\d\.bias/.test(name) ? [1, ...tensor.shape] : tensor.shape.toReversed();
      const values = await reader.valuesOf(tensor);
      yield Buffer.concat([int32s(dimensions.length, name.length, type, ...dimensions), Buffer.from(name)]);
      yield new Uint8Array((type === F32 ? values : toFloat16(values)).buffer);
    }
  } finally {
    await reader.close();
  }
}

function int32s(...values: number[]): Uint8Array {
  return new Uint8Array(Int32Array.from(values).buffer);
}
