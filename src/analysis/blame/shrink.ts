import type { Clip } from '../../audio/clip.js';
import { applyChannel } from '../../channel/apply.js';
import { OPERATORS } from '../../channel/catalogue.js';
import type { TypedStep } from '../../channel/chain-syntax.js';
import type { Options } from '../../channel/options.js';
import { compareWith, type Reference } from '../../measure/reference.js';
import { judgeReplay } from '../../measure/survival.js';
import { faultsOf, mainFaults } from './faults.js';
import { hashOf, type Listener } from '../../speech/listener.js';
import { canLosePackets, type Packets, packetsOf, withoutLoss, withTrace } from './packets.js';
import type { Shrunk } from '../../records/blame.js';
import { channelOf } from '../../run/stored-run.js';

/** The value at which each option does least harm to 16 kHz speech, and the steps in which it moves there. */
const MILDEST: Record<string, [value: number, step: number]> = {
  snrDb: [60, 1],
  ratioDb: [60, 1],
  rt60Ms: [20, 20],
  drrDb: [40, 1],
  db: [0, 1],
  thresholdDb: [0, 1],
  lowHz: [0, 50],
  highHz: [8000, 100],
  rateHz: [16_000, 1000],
  bitrateKbps: [64, 2],
};
/** Opus with FEC is told to expect the share that its trace loses, and at least this. */
const LEAST_FEC_PERCENT = 10;

const optionsOf = (step: TypedStep): Options => OPERATORS.find(({ name }) => name === step.name)!.options;

/** The values that are milder than the present one, nearest first. */
function milderValues(step: TypedStep, option: string): number[] {
  if (!(option in MILDEST)) return [];
  const [present, [mildest, stride]] = [Number(step.options[option]), MILDEST[option]!];
  const { choices } = optionsOf(step)[option]!;
  if (choices) return choices.map(Number).filter((choice) => choice > present);
  const direction = Math.sign(mildest - present);
  const isPastMildest = direction < 0 && mildest > 0 && option !== 'rt60Ms';
  const length = isPastMildest ? 0 : Math.ceil(Math.abs(mildest - present) / stride);
  return Array.from({ length }, (_, index) => mildest - direction * stride * (length - 1 - index));
}

/** Zeller's delta debugging. `keeps` says whether a smaller set will do; no one item can be taken from the result. */
export async function fewest<T>(items: readonly T[], keeps: (subset: T[]) => Promise<boolean>): Promise<T[]> {
  let kept = [...items];
  for (let parts = 2; kept.length > 1;) {
    const partOf = (index: number): number => Math.floor((index * parts) / kept.length);
    let smaller: T[] | undefined;
    for (let attempt = 0; attempt < (parts === 2 ? 2 : 2 * parts) && !smaller; attempt++) {
      const isAlone = attempt < parts;
      const subset = kept.filter((_, index) => (partOf(index) === attempt % parts) === isAlone);
      if (await keeps(subset)) [smaller, parts] = [subset, isAlone ? 2 : Math.max(2, parts - 1)];
    }
    if (smaller) kept = smaller;
    else if (parts >= kept.length) break;
    else parts = Math.min(kept.length, 2 * parts);
  }
  return kept;
}

/** Holds the mildest chain that is known to fail. */
class Search {
  isComplete = true;

  constructor(
    public steps: readonly TypedStep[],
    readonly clip: Clip,
    /** Gives `undefined` when no hearing is left. */
    readonly fails: (steps: readonly TypedStep[]) => Promise<boolean | undefined>,
  ) {}

  async adopt(steps: readonly TypedStep[]): Promise<boolean> {
    const fails = this.isComplete ? await this.fails(steps) : undefined;
    if (fails) this.steps = steps;
    this.isComplete = fails !== undefined;
    return fails === true;
  }

  async dropSteps(): Promise<void> {
    for (let index = this.steps.length - 1; index >= 0; index--) await this.adopt(this.steps.toSpliced(index, 1));
  }

  async cutPackets(): Promise<void> {
    for (const [index, step] of this.steps.entries()) {
      if (!canLosePackets(step) || (await this.adopt(this.steps.with(index, withoutLoss(step))))) continue;
      const { count, missing } = (await packetsOf(this.clip, this.steps))[index]!;
      const traced = String(step.options.lossTrace ?? '');
      // Further zeros change nothing but the share, which keeps the encoder as it was.
      const percent = Math.max(LEAST_FEC_PERCENT, Number(step.options.lossPercent ?? 100));
      const padded = step.options.fec === 'true' ? Math.ceil((100 * missing.length) / percent) : 0;
      const length = Math.max(count, padded, /^[01]+$/.test(traced) ? traced.length : 0);
      const keeps = (subset: number[]): Promise<boolean> =>
        this.adopt(this.steps.with(index, withTrace(step, subset, length)));
      if (await keeps(missing)) await fewest(missing, keeps);
    }
  }

  async weaken(): Promise<void> {
    for (const [index, original] of this.steps.entries()) {
      for (const option of Object.keys(original.options)) {
        const step = this.steps[index]!;
        const values = milderValues(step, option);
        for (let [failing, passing] = [-1, values.length]; passing - failing > 1;) {
          const middle = Math.floor((failing + passing) / 2);
          const milder = { ...step, options: { ...step.options, [option]: values[middle]! } };
          if (await this.adopt(this.steps.with(index, milder))) failing = middle;
          else passing = middle;
        }
      }
    }
  }

  /** Dropping a step can free a packet, and the reverse. Each change takes something away, so this ends. */
  async removeAll(): Promise<void> {
    for (let before = ''; before !== JSON.stringify(this.steps);) {
      before = JSON.stringify(this.steps);
      await this.dropSteps();
      await this.cutPackets();
    }
  }
}

/** A replay draws a seed from the clip's name, so the fixture's steps carry their own. */
function withSeed(step: TypedStep, seed: number): TypedStep {
  const options = optionsOf(step);
  const isRandom = 'seed' in options && (!('lossPercent' in options) || canLosePackets(step));
  return isRandom ? { ...step, options: { seed, ...step.options } } : step;
}

const countMissing = (packets: readonly Packets[]): number => packets.flatMap(({ missing }) => missing).length;

/** The least channel that still kills the same word offline, or why there is none. */
export async function shrink(
  { clip, steps, seed }: { clip: Clip; steps: readonly TypedStep[]; seed: number },
  spoken: Reference,
  listener: Listener,
  maxHearings: number,
  onHearing: () => void,
): Promise<{ steps: readonly TypedStep[]; shrunk: Shrunk; heard: string } | string> {
  const through = async (chain: readonly TypedStep[]): Promise<Clip> =>
    (await applyChannel(clip, await channelOf(chain))).clip;
  const seeded = steps.map((step) => withSeed(step, seed));
  const twin = compareWith(spoken, await listener.hear(clip));
  const fatalFaults = async (audio: Clip): Promise<ReturnType<typeof faultsOf>> => {
    const trial = compareWith(spoken, await listener.hear(audio));
    if (judgeReplay({ hasSpeech: true, twin, trial }).status !== 'dies') return [];
    return faultsOf(trial, twin).filter(({ key }) => !faultsOf(twin, twin).some((clean) => clean.key === key));
  };
  if (judgeReplay({ hasSpeech: true, twin, trial: twin }).status === 'untested') return 'the clean speech is misheard';
  const faults = mainFaults(await fatalFaults(await through(seeded)));
  const target = faults.find(({ fault }) => fault === 'wrong_value') ?? faults[0];
  if (!target) return 'it does not die offline';

  let hearings = 0;
  const search = new Search(seeded, clip, async (chain) => {
    const audio = await through(chain);
    if (!listener.hasHeard(audio)) {
      if (hearings >= maxHearings) return undefined;
      hearings++;
      onHearing();
    }
    return (await fatalFaults(audio)).some(({ key }) => key === target.key);
  });
  // Options are weakened after the packets are cut: at the edge of failing, every packet would be needed.
  await search.removeAll();
  await search.weaken();
  await search.removeAll();

  const [before, after] = [await packetsOf(clip, seeded), await packetsOf(clip, search.steps)];
  const audio = await through(search.steps);
  const shrunk: Shrunk = {
    key_term: target.key_term,
    chain: (await channelOf(search.steps)).chain,
    steps: { before: steps.length, after: search.steps.length },
    missing_packets: { before: countMissing(before), after: countMissing(after) },
    missing_at_ms: after.flatMap(({ missing }, index) =>
      missing.map((packet) => packet * Number(search.steps[index]!.options.packetMs)),
    ),
    hearings,
    is_complete: search.isComplete,
    received_sha256: hashOf(audio),
  };
  return { steps: search.steps, shrunk, heard: await listener.hear(audio) };
}
