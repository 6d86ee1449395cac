// Writes the layout of a GGUF file, version 3.
import { open } from 'node:fs/promises';
import { unreadable } from '../../support/user-files.js';
import { Q8_BLOCK } from './number-formats.js';

const MAGIC = 'GGUF';
const ALIGNMENT_BYTES = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPES = { F32: 0, Q8_0: 8 };

/** A bare number is a `u32`, and a list of numbers holds `i32`s. */
export type GgufValue = string | boolean | number | { f32: number } | readonly string[] | readonly number[];

export interface GgufTensor {
  readonly name: string;
  /** The slowest dimension first, as PyTorch gives it. */
  readonly shape: readonly number[];
  readonly type: keyof typeof TENSOR_TYPES;
}

const bytesOf = ({ buffer }: ArrayBufferView): Uint8Array => new Uint8Array(buffer);
const u32 = (value: number): Uint8Array => bytesOf(Uint32Array.of(value));
const u64 = (value: number): Uint8Array => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (text: string): Uint8Array => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const aligned = (bytes: number): number => Math.ceil(bytes / ALIGNMENT_BYTES) * ALIGNMENT_BYTES;

export const padded = (bytes: Uint8Array): Uint8Array =>
  aligned(bytes.length) === bytes.length ? bytes : Buffer.concat([bytes], aligned(bytes.length));

/** With its padding. */
export function tensorBytes({ shape, type }: GgufTensor): number {
  const values = shape.reduce((product, length) => product * length, 1);
  return aligned(type === 'F32' ? 4 * values : (values / Q8_BLOCK.values) * Q8_BLOCK.bytes);
}

function encoded(value: GgufValue): Uint8Array[] {
  if (typeof value === 'string') return [u32(VALUE_TYPES.string), string(value)];
  if (typeof value === 'boolean') return [u32(VALUE_TYPES.bool), Uint8Array.of(Number(value))];
  if (typeof value === 'number') return [u32(VALUE_TYPES.u32), u32(value)];
  if ('f32' in value) return [u32(VALUE_TYPES.f32), bytesOf(Float32Array.of(value.f32))];
  const type = typeof value[0] === 'string' ? VALUE_TYPES.string : VALUE_TYPES.i32;
  const items = value.map((item) => (typeof item === 'string' ? string(item) : u32(item)));
  return [u32(VALUE_TYPES.array), u32(type), u64(value.length), ...items];
}

/** All that comes before the tensors' values, which follow in this order, each `padded`. */
export function ggufHeader(metadata: Readonly<Record<string, GgufValue>>, tensors: readonly GgufTensor[]): Uint8Array {
  const entries = Object.entries(metadata);
  const parts = [Buffer.from(MAGIC), u32(3), u64(tensors.length), u64(entries.length)];
  parts.push(...entries.map(([key, value]) => Buffer.concat([string(key), ...encoded(value)])));
  let offset = 0;
  for (const tensor of tensors) {
    const { name, shape, type } = tensor;
    parts.push(string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(TENSOR_TYPES[type]), u64(offset));
    offset += tensorBytes(tensor);
  }
  return padded(Buffer.concat(parts));
}

export async function isGguf(path: string): Promise<boolean> {
  try {
    const file = await open(path);
    const { buffer } = await file.read(Buffer.alloc(MAGIC.length)).finally(() => file.close());
    return buffer.toString() === MAGIC;
  } catch (error) {
    throw unreadable('the model', path, error);
  }
}
