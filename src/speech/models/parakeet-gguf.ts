// Converts NVIDIA's Parakeet TDT, as the hub keeps it, to the GGUF file that transcribe.cpp loads.
import type { Source } from '../../support/download.js';
import { ggufHeader, type GgufTensor, type GgufValue, padded, tensorBytes } from './gguf.js';
import { toQ8 } from './number-formats.js';
import { ByteReader, readTensorList, type StoredTensor } from './safetensors.js';

export const PARAKEET_VARIANT = 'tdt-0.6b-v3';
export const PARAKEET_LANGUAGES = 'bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk'.split(
  ' ',
);

export interface ParakeetFiles {
  readonly config: {
    encoder_config: Record<string, number | boolean>;
    durations: number[];
    blank_token_id: number;
    decoder_hidden_size: number;
    num_decoder_layers: number;
    max_symbols_per_step: number;
  };
  readonly tokenizer: { model: { vocab: Record<string, number> } };
}

/** Applied in order. The two biases of an LSTM layer get one name, and are added. */
const RENAMES: readonly [string | RegExp, string][] = [
  ['encoder.subsampling.layers', 'enc.pre_encode.conv'],
  ['encoder.subsampling.linear', 'enc.pre_encode.out'],
  ['encoder.layers', 'enc.blocks'],
  ['feed_forward', 'ff'],
  ['norm_self_att', 'norm_attn'],
  ['self_attn', 'attn'],
  ['relative_k_proj', 'linear_pos'],
  ['o_proj', 'linear_out'],
  [/\b([qkv])_proj/, 'linear_$1'],
  [/bias_([uv])$/, 'pos_bias_$1'],
  [/wise_conv/, 'wise'],
  ['conv.norm', 'conv.bn'],
  ['decoder.embedding', 'pred.embed'],
  [/decoder\.lstm\.weight_ih_l(\d)/, 'pred.lstm.$1.Wx'],
  [/decoder\.lstm\.weight_hh_l(\d)/, 'pred.lstm.$1.Wh'],
  [/decoder\.lstm\.bias_.h_l(\d)/, 'pred.lstm.$1.bias'],
  ['encoder_projector', 'joint.enc'],
  ['decoder.decoder_projector', 'joint.pred'],
  ['joint.head', 'joint.out'],
];
/** In the runtime's list of token types. */
const [NORMAL, UNKNOWN, CONTROL] = [1, 2, 3];

interface Planned extends GgufTensor {
  readonly parts: StoredTensor[];
}

/**
 * The encoder's matrices are quantised. Its pointwise convolutions stay F32: the runtime would copy F16 ones into
 * each process's own memory, and maps these from the file, so that all processes share them.
 */
function plan(stored: readonly StoredTensor[]): Planned[] {
  const tensors = new Map<string, Planned>();
  for (const part of stored.filter(({ name }) => !name.endsWith('num_batches_tracked'))) {
    const name = RENAMES.reduce((renamed, [from, to]) => renamed.replace(from, to), part.name);
    const type = part.shape.length === 2 && /^enc\..*weight$/.test(name) ? 'Q8_0' : 'F32';
    const parts = [...(tensors.get(name)?.parts ?? []), part];
    // A sum takes the place of its last part.
    tensors.delete(name);
    tensors.set(name, { name, shape: part.shape, type, parts });
  }
  return [...tensors.values()];
}

function metadataOf({ config, tokenizer }: ParakeetFiles): Record<string, GgufValue> {
  const { encoder_config: encoder, decoder_hidden_size: hidden, durations } = config;
  const { vocab } = tokenizer.model;
  const tokens = [...Object.keys(vocab).sort((a, b) => vocab[a]! - vocab[b]!), '<blank>'];
  const groups: Record<string, Record<string, GgufValue | undefined>> = {
    general: { architecture: 'parakeet', license: 'cc-by-4.0', author: 'NVIDIA', languages: PARAKEET_LANGUAGES },
    stt: { variant: PARAKEET_VARIANT, 'capability.lang_detect': true, 'parakeet.head_kind': 'tdt' },
    'tokenizer.ggml': {
      model: 'bpe',
      tokens,
      token_type: tokens.map((token) => (token === '<unk>' ? UNKNOWN : /^<.+>$/.test(token) ? CONTROL : NORMAL)),
      unknown_token_id: tokens.indexOf('<unk>'),
      blank_token_id: config.blank_token_id,
    },
    'stt.parakeet.encoder': {
      n_layers: encoder.num_hidden_layers,
      d_model: encoder.hidden_size,
      n_heads: encoder.num_attention_heads,
      d_ff: encoder.intermediate_size,
      conv_kernel: encoder.conv_kernel_size,
      subsampling_factor: encoder.subsampling_factor,
      subsampling_channels: encoder.subsampling_conv_channels,
      pos_emb_max_len: encoder.max_position_embeddings,
      use_bias: encoder.attention_bias,
      xscaling: encoder.scale_input,
    },
    'stt.parakeet.predictor': { hidden, n_layers: config.num_decoder_layers, vocab: tokens.length },
    'stt.parakeet.joint': { hidden, num_extra_outputs: durations.length, activation: 'relu' },
    'stt.parakeet.tdt': { durations, max_symbols: config.max_symbols_per_step },
    'stt.frontend': {
      type: 'mel',
      num_mels: encoder.num_mel_bins,
      sample_rate: 16_000,
      n_fft: 512,
      win_length: 400,
      hop_length: 160,
      window: 'hann',
      normalize: 'per_feature',
      dither: { f32: 0 },
      pre_emphasis: { f32: 0.97 },
      f_min: { f32: 0 },
      f_max: { f32: 8000 },
    },
  };
  const entries = Object.entries(groups).flatMap(([group, values]) =>
    Object.entries(values).map(([key, value]) => {
      if (value === undefined) throw new Error(`config.json does not give ${key}`);
      return [`${group}.${key}`, value] as const;
    }),
  );
  return Object.fromEntries(entries);
}

/** The GGUF file from `fromByte` on. It holds one tensor at a time, and skips the weights that lie before. */
export async function* parakeetBlocks(files: ParakeetFiles, weights: Source, fromByte = 0): AsyncGenerator<Uint8Array> {
  let reader = new ByteReader(weights(0));
  try {
    const tensors = plan(await readTensorList(reader));
    const header = ggufHeader(metadataOf(files), tensors);
    yield header.subarray(fromByte);
    let at = header.length;
    while (tensors.length > 0 && at + tensorBytes(tensors[0]!) <= fromByte) at += tensorBytes(tensors.shift()!);
    if (tensors.length === 0) return;

    const parts = tensors.flatMap((tensor) => tensor.parts.map((part) => ({ part, tensor })));
    parts.sort((a, b) => a.part.start - b.part.start);
    if (at > header.length) {
      await reader.close();
      reader = new ByteReader(weights(parts[0]!.part.start), parts[0]!.part.start);
    }
    const sums = new Map<Planned, Float32Array>();
    for (const { part, tensor } of parts) {
      const values = await reader.valuesOf(part);
      sums.get(tensor)?.forEach((value, i) => (values[i]! += value));
      if (part !== tensor.parts.at(-1)) {
        sums.set(tensor, values);
        continue;
      }
      const bytes = padded(tensor.type === 'F32' ? new Uint8Array(values.buffer) : toQ8(values));
      yield bytes.subarray(Math.max(0, fromByte - at));
      at += bytes.length;
    }
    await reader.finish();
  } finally {
    await reader.close();
  }
}
