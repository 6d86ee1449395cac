import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { toFloat16, toQ8 } from '../../../src/speech/models/number-formats.js';
import { parakeetBlocks } from '../../../src/speech/models/parakeet-gguf.js';

// Encodings of IEEE 754 binary16.
test.each([
  [0, 0x0000],
  [1, 0x3c00],
  [-2, 0xc000],
  [1 / 3, 0x3555],
  [65_504, 0x7bff],
  [1e6, 0x7c00],
  [2 ** -14, 0x0400],
  [-(2 ** -24), 0x8001],
  [2 ** -25, 0x0000],
  [3 * 2 ** -25, 0x0002],
  [1 + 2 ** -11, 0x3c00],
  [1 + 3 * 2 ** -11, 0x3c02],
])('rounds %d to the nearest half-precision value', (value, bits) => {
  expect(toFloat16(Float32Array.of(value))[0]).toBe(bits);
});

test("quantises as ggml's Python package does, ties and silence too", () => {
  const ties = [...Array.from({ length: 31 }, (_, i) => (i - 16) / 2), 127];
  const tenths = Array.from({ length: 32 }, (_, i) => (((i * i) % 17) - 8) / 10);
  expect(Buffer.from(toQ8(Float32Array.from([...ties, ...tenths, ...Array(32).fill(0)]))).toString('hex')).toBe(
    '003cf8f8f9f9fafafbfbfcfcfdfdfefeffff0001010202030304040505060607077f' +
      '731e8191c0107f00a16f4f4f6fa1007f10c0918191c0107f00a16f4f4f6fa1007f10' +
      '00'.repeat(34),
  );
});

describe("Parakeet's conversion", () => {
  const shapes = {
    'decoder.embedding.weight': [3, 5],
    'decoder.lstm.bias_hh_l0': [4],
    'decoder.lstm.bias_hh_l1': [4],
    'decoder.lstm.bias_ih_l0': [4],
    'decoder.lstm.bias_ih_l1': [4],
    'encoder.layers.0.feed_forward1.linear1.weight': [2, 32],
    'joint.head.bias': [9],
  };
  let values = 0;
  const tensors = Object.entries(shapes).map(([name, shape]) => {
    const data_offsets = [4 * values, 4 * (values += shape.reduce((a, b) => a * b))];
    return [name, { dtype: 'F32', shape, data_offsets }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(tensors)));
  const data = Float32Array.from({ length: values }, (_, i) => i);
  const stored = Buffer.concat(
    [BigUint64Array.of(BigInt(header.length)), header, data].map((it) =>
      Buffer.from(it.buffer, it.byteOffset, it.byteLength),
    ),
  );
  const files = {
    config: {
      encoder_config: new Proxy({}, { get: () => 1 }),
      durations: [0],
      blank_token_id: 1,
      decoder_hidden_size: 1,
      num_decoder_layers: 2,
      max_symbols_per_step: 1,
    },
    tokenizer: { model: { vocab: { '<unk>': 0 } } },
  };
  const converted = (fromByte, asked = [], bytes = stored) =>
    buffer(
      parakeetBlocks(
        files,
        async function* (start) {
          asked.push(start);
          for (let at = start; at < bytes.length; at += 7) yield bytes.subarray(at, at + 7);
        },
        fromByte,
      ),
    );

  test("adds a layer's two biases", async () => {
    expect((await converted(0)).includes(Buffer.from(Float32Array.of(15 + 23, 16 + 24, 17 + 25, 18 + 26).buffer))).toBe(
      true,
    );
  });

  test('goes on from any byte, and does not fetch the weights before it again', async () => {
    const whole = await converted(0);
    for (let at = whole.length - 400; at <= whole.length; at++) expect(await converted(at)).toEqual(whole.subarray(at));
    const asked = [];
    await converted(whole.length - 1, asked);
    expect(asked).toEqual([0, stored.length - 4 * 9]);
  });

  test('refuses weights that are cut short', async () => {
    await expect(converted(0, [], stored.subarray(0, -1))).rejects.toThrow(/cut short/);
  });
});
