// Reads a safetensors file from front to back, so that it need not lie on a disk.

export interface StoredTensor {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
  /** Of its bytes in the file. */
  readonly start: number;
  readonly end: number;
}

const MAX_HEADER_BYTES = 1e7;
const CUT_SHORT = 'model.safetensors is cut short, or is only a Git LFS pointer';

export class ByteReader {
  readonly #chunks: AsyncIterator<Uint8Array>;
  #chunk: Uint8Array = new Uint8Array();
  /** Where `#chunk` begins in the file. */
  #at: number;

  constructor(chunks: AsyncIterable<Uint8Array>, fromByte = 0) {
    this.#chunks = chunks[Symbol.asyncIterator]();
    this.#at = fromByte;
  }

  /** Whatever lies before `start` is passed over. */
  async read(start: number, end: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(end - start);
    for (;;) {
      const part = this.#chunk.subarray(Math.max(0, start - this.#at), end - this.#at);
      if (part.length > 0) bytes.set(part, Math.max(0, this.#at - start));
      if (this.#at + this.#chunk.length >= end) return bytes;
      const next = await this.#chunks.next();
      if (next.done) throw new Error(CUT_SHORT);
      [this.#at, this.#chunk] = [this.#at + this.#chunk.length, next.value];
    }
  }

  async valuesOf({ dtype, start, end }: StoredTensor): Promise<Float32Array> {
    if (dtype !== 'F32') throw new Error(`model.safetensors holds ${dtype} weights, not F32`);
    return new Float32Array((await this.read(start, end)).buffer);
  }

  /** Lets the source come to its end, where it may check itself. */
  async finish(): Promise<void> {
    while (!(await this.#chunks.next()).done);
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}

/** The tensors, in the order of their bytes. */
export async function readTensorList(reader: ByteReader): Promise<StoredTensor[]> {
  const dataStart = 8 + Number(Buffer.from(await reader.read(0, 8)).readBigUInt64LE());
  if (dataStart > MAX_HEADER_BYTES) throw new Error(CUT_SHORT);
  type Header = Record<string, { dtype: string; shape: number[]; data_offsets?: [number, number] }>;
  const header = JSON.parse(Buffer.from(await reader.read(8, dataStart)).toString()) as Header;
  return Object.entries(header)
    .flatMap(([name, { dtype, shape, data_offsets: at }]) =>
      at ? { name, dtype, shape, start: dataStart + at[0], end: dataStart + at[1] } : [],
    )
    .sort((a, b) => a.start - b.start);
}
