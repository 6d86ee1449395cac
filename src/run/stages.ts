import { type Clip, concatSamples } from '../audio/clip.js';
import type { Channel } from '../channel/channel.js';
import type { AudioRecord } from '../records/run.js';
import { Random } from '../support/random.js';
import type { EvidenceFolder } from './evidence.js';

/** One seed gives each source its own noise and losses, or every clip would lose its words at the same moment. */
export function channelSeed(seed: number, source: string): number {
  return new Random(seed, source).below(2 ** 32);
}

/** Collects what each step of a channel gives, to keep as evidence. */
export class StageRecorder {
  readonly #blocks: Float32Array[][];

  constructor(readonly channel: Channel) {
    this.#blocks = channel.steps.map(() => []);
  }

  readonly tap = (stepIndex: number, block: Float32Array): void => void this.#blocks[stepIndex]!.push(block);

  /** Each stage is cut to the length of the channel's `output`. */
  save(folder: EvidenceFolder, output: Clip): AudioRecord[] {
    return this.channel.steps.map(({ operator }, index) => ({
      stage: operator,
      sha256: folder.saveAudio({
        ...output,
        samples: concatSamples(this.#blocks[index]!).subarray(0, output.samples.length),
      }),
    }));
  }
}
