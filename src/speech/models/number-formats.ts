/** The bits of the nearest IEEE half-precision values, with ties to even. Node 20 has no Float16Array. */
export function toFloat16(values: Float32Array): Uint16Array {
  const words = new Int32Array(values.buffer, values.byteOffset, values.length);
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < halves.length; i++) {
    const magnitude = words[i]! & 0x7fffffff;
    const isSubnormal = magnitude < 0x38800000;
    // Adding and taking away 2^52 makes the processor round to a whole number.
    const bits = isSubnormal
      ? Math.abs(values[i]!) * 2 ** 24 + 2 ** 52 - 2 ** 52
      : Math.min(0x7c00, (magnitude - 0x38000000 + 0xfff + ((magnitude >> 13) & 1)) >> 13);
    halves[i] = ((words[i]! >> 16) & 0x8000) | bits;
  }
  return halves;
}

export const Q8_BLOCK = { values: 32, bytes: 34 };

/** ggml's Q8_0: each 32 values become a half-precision scale and 32 signed bytes. */
export function toQ8(values: Float32Array): Uint8Array {
  const scales = new Float32Array(values.length / Q8_BLOCK.values);
  const bytes = new Int8Array(scales.length * Q8_BLOCK.bytes);
  for (let block = 0; block < scales.length; block++) {
    const [from, to] = [block * Q8_BLOCK.values, block * Q8_BLOCK.bytes + 2];
    let largest = 0;
    for (let i = 0; i < Q8_BLOCK.values; i++) largest = Math.max(largest, Math.abs(values[from + i]!));
    scales[block] = largest / 127;
    const factor = scales[block] ? Math.fround(1 / scales[block]!) : 0;
    for (let i = 0; i < Q8_BLOCK.values; i++) {
      // Halves go away from zero. The sum is positive, so `| 0` rounds it down without a branch.
      const scaled = Math.fround(values[from + i]! * factor);
      bytes[to + i] = ((scaled + 128.5 + scaled * 2 ** -40) | 0) - 128;
    }
  }
  const halves = new Uint16Array(bytes.buffer);
  toFloat16(scales).forEach((half, block) => (halves[(block * Q8_BLOCK.bytes) / 2] = half));
  return new Uint8Array(bytes.buffer);
}
