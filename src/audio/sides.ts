/** `mix` asks for the average of all channels, whatever they hold. */
export const SIDES = ['left', 'right', 'mix'] as const;
export type Side = (typeof SIDES)[number];

/** The side as it names a source. The mix is the whole recording, asked for or not. */
export const ownSide = (side: Side | undefined): Side | undefined => (side === 'mix' ? undefined : side);

/** Two microphones on one talker agree better than this. Two parties, or a party and its echo, do not. */
const LEAST_ALIKE = 0.7;
/** A side this far under the other (40 dB) is an unused input, and mixing it in changes only the level. */
const UNUSED_SHARE = 1e-4;

/** Makes mono of a stream of interleaved blocks: one side of it, or the average of all its channels. */
export class Mixer {
  private leftEnergy = 0;
  private rightEnergy = 0;
  private shared = 0;

  constructor(
    private readonly channels: number,
    private readonly side?: Side,
  ) {}

  mono(block: Float32Array): Float32Array {
    const { channels, side } = this;
    if (channels === 1) return block;
    const mono = new Float32Array(block.length / channels);
    if (side && side !== 'mix') {
      for (let i = 0, at = SIDES.indexOf(side); i < mono.length; i++, at += channels) mono[i] = block[at]!;
      return mono;
    }
    let { leftEnergy, rightEnergy, shared } = this;
    for (let i = 0, at = 0; i < mono.length; i++, at += channels) {
      const left = block[at]!;
      const right = block[at + 1]!;
      leftEnergy += left * left;
      rightEnergy += right * right;
      shared += left * right;
      let sum = left + right;
      for (let channel = 2; channel < channels; channel++) sum += block[at + channel]!;
      mono[i] = sum / channels;
    }
    Object.assign(this, { leftEnergy, rightEnergy, shared });
    return mono;
  }

  hasMixedDifferentSides(): boolean {
    const { leftEnergy, rightEnergy, shared } = this;
    if (this.side) return false;
    if (Math.min(leftEnergy, rightEnergy) <= UNUSED_SHARE * Math.max(leftEnergy, rightEnergy)) return false;
    return shared < LEAST_ALIKE * Math.sqrt(leftEnergy * rightEnergy);
  }
}
