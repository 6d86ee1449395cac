import { InputError } from '../support/errors.js';
import type { Random } from '../support/random.js';
import { readUserFile } from '../support/user-files.js';
import type { Conditions } from './conditions.js';
import type { Fate, Passage, StreamContext } from './operator-kind.js';
import { numberOption, type Option, seedOption, type ValuesOf } from './options.js';

/** ITU-T G.192 marks each frame with one 16-bit word: 0x6B21 arrived, 0x6B20 lost. */
const G192_LITTLE_ENDIAN = /^(?:[ !]k)+$/;

const isInlineTrace = (text: string): boolean => /^[01]+$/.test(text);

const lossTrace: Option<string | undefined> = {
  help: 'Which packets are lost (1) and which arrive (0), repeated',
  range: 'zeros and ones, or a file of them or of G.192 words',
  default: undefined,
  isFile: (text) => !isInlineTrace(text),
  parse: (text) => text || undefined,
};

export const lossOptions = {
  lossPercent: numberOption('The mean share of packets lost', { min: 0, max: 100, default: 0 }),
  burstMs: numberOption('The mean length of a run of losses; independent if not given', { min: 10, max: 10_000 }),
  lossTrace,
  jitterMs: numberOption("A packet's mean delay in queues", { min: 0, max: 1000, default: 0 }),
  jitterBufferMs: numberOption('A packet delayed more than this is too late', { min: 0, max: 2000, default: 60 }),
  seed: seedOption,
};

export const lossExcludes = { lossTrace: ['lossPercent', 'burstMs'] };

/** Flags stand one by one or in one unbroken run. Anything else, such as "10 11 101", may be packet numbers. */
function flagsOf(text: string): string {
  const words = text
    .replace(/#.*/g, '')
    .split(/[\s,;]+/)
    .filter(Boolean);
  return words.length === 1 || words.every((word) => word.length === 1) ? words.join('') : '';
}

function readTrace(operator: string, trace: string): boolean[] {
  let flags = trace;
  if (!isInlineTrace(trace)) {
    const bytes = readUserFile('the loss trace', trace);
    const text = new TextDecoder().decode(bytes);
    flags = G192_LITTLE_ENDIAN.test(text) ? text.replaceAll('!k', '0').replaceAll(' k', '1') : flagsOf(text);
  }
  if (isInlineTrace(flags)) return Array.from(flags, (flag) => flag === '1');
  throw new InputError(
    `${operator}: the loss trace ${trace} must hold only 0 (arrived) and 1 (lost), one by one or in one run, or G.192 words.`,
  );
}

/** The two-state Gilbert-Elliott model, in which the bad state loses every packet and the good state none. */
function burstyLoss(share: number, burstPackets: number | undefined, random: Random): () => boolean {
  const lostAfterLost = burstPackets === undefined || share === 1 ? share : 1 - 1 / burstPackets;
  const lostAfterArrived = share === 1 ? 1 : (share * (1 - lostAfterLost)) / (1 - share);
  let chance = share;
  return () => {
    const isLost = random.next() < chance;
    chance = isLost ? lostAfterLost : lostAfterArrived;
    return isLost;
  };
}

/** Exponential delays in a queue that keeps its order, so that one long delay makes the next packets late too. */
export function queueDelaysMs(meanMs: number, packetMs: number, random: Random): () => number {
  let delayMs = 0;
  return () => (delayMs = Math.max(delayMs - packetMs, -meanMs * Math.log(1 - random.next())));
}

export interface Network {
  /** The mean share that it was asked to lose, late packets aside. */
  readonly lossPercent: number;
  /** Gives the fate of each packet of one stream in turn. */
  open(context: StreamContext): () => Fate;
  /** The same losses and delays, before any buffer has judged them. */
  passages(this: void, random: StreamContext['random']): () => Passage;
}

export function prepareNetwork(operator: string, values: ValuesOf<typeof lossOptions>, packetMs: number): Network {
  const { lossPercent, burstMs, lossTrace, jitterMs, jitterBufferMs } = values;
  const trace = lossTrace === undefined ? undefined : readTrace(operator, lossTrace);
  // Runs of losses are at least a packet long, and at least one packet arrives between them.
  const shortestBurstMs = Math.ceil(packetMs * Math.max(1, lossPercent < 100 ? lossPercent / (100 - lossPercent) : 1));
  if (burstMs !== undefined && burstMs < shortestBurstMs) {
    throw new InputError(
      `${operator}: burstMs must be at least ${shortestBurstMs} for ${lossPercent}% loss of ${packetMs} ms packets, not ${burstMs}.`,
    );
  }
  const passages: Network['passages'] = (random) => {
    let packet = 0;
    const nextIsLost = trace
      ? () => trace[packet++ % trace.length]!
      : burstyLoss(lossPercent / 100, burstMs && burstMs / packetMs, random('loss'));
    const nextDelayMs = queueDelaysMs(jitterMs, packetMs, random('jitter'));
    return () => ({ isLost: nextIsLost(), delayMs: nextDelayMs() });
  };
  return {
    lossPercent: trace ? (100 * trace.filter(Boolean).length) / trace.length : lossPercent,
    passages,
    open({ random, onPacket = (fate) => fate }) {
      const next = passages(random);
      return () => {
        const { isLost, delayMs } = next();
        return onPacket(isLost ? 'lost' : delayMs > jitterBufferMs ? 'late' : 'arrived');
      };
    },
  };
}

export function measureLoss(fates: readonly Fate[], packetMs: number): Conditions {
  const missing = fates.filter((fate) => fate !== 'arrived').length;
  const late = fates.filter((fate) => fate === 'late').length;
  const bursts = fates.filter((fate, index) => fate !== 'arrived' && (fates[index - 1] ?? 'arrived') === 'arrived');
  return {
    loss_percent: (100 * missing) / fates.length,
    ...(late > 0 && { late_percent: (100 * late) / fates.length }),
    ...(missing > 0 && { burst_ms: (missing * packetMs) / bursts.length }),
  };
}
