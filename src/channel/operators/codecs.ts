import type { CodecSettings } from '../../../native/index.js';
import { concatSamples } from '../../audio/clip.js';
import { native } from '../../support/native.js';
import { atRate } from '../filtering.js';
import {
  defineOperator,
  type Fate,
  type OperatorKind,
  type PreparedStep,
  type StreamContext,
} from '../operator-kind.js';
import { lineUp, type Operator } from '../operator.js';
import { choiceOption, flagOption, numberOption, type ValuesOf } from '../options.js';
import { lossExcludes, lossOptions, measureLoss, type Network, prepareNetwork } from '../packet-loss.js';

const RVOIP = 'rvoip-codec-core 0.4.0';
const OPUS_RATES_HZ = [8000, 12_000, 16_000, 24_000, 48_000];
/** libopus spends no bits on correction unless it expects loss, and late packets are not in the asked figure. */
const LEAST_FEC_LOSS_PERCENT = 10;

/** `settings.frameMs` is the length of a packet, which may hold several of the codec's frames. */
function line(settings: CodecSettings, network: Network, context: StreamContext): Operator {
  const codec = new (native().Codec)(settings);
  const packetMs = settings.frameMs;
  const packetSamples = (settings.sampleRateHz * packetMs) / 1000;
  const framesPerPacket = packetSamples / codec.frameSamples;
  const nextFate = network.open(context);
  const fates: Fate[] = [];
  let pending: Float32Array = new Float32Array(0);
  const atOwnRate = lineUp({
    push(block) {
      const samples = concatSamples([pending, block]);
      const packets = Math.floor(samples.length / packetSamples);
      const lost = new Uint8Array(packets * framesPerPacket);
      for (let frame = 0; frame < lost.length; frame += framesPerPacket) {
        fates.push(nextFate());
        if (fates.at(-1) !== 'arrived') lost.fill(1, frame, frame + framesPerPacket);
      }
      pending = samples.slice(packets * packetSamples);
      return codec.transmit(samples.subarray(0, packets * packetSamples), lost);
    },
    lagSamples: codec.delaySamples,
    waitSamples: packetSamples - 1,
  });
  const operator = atRate(atOwnRate, settings.sampleRateHz, context.sampleRateHz);
  let inputSamples = 0;
  return {
    ...operator,
    process(block) {
      inputSamples += block.length;
      return operator.process(block);
    },
    // The packets that only pushed the end of the clip out are not counted.
    measured: () => ({
      ...measureLoss(fates.slice(0, Math.ceil((inputSamples * 1000) / context.sampleRateHz / packetMs)), packetMs),
      ...(settings.fecLossPercent && { fec_percent: (100 * codec.fecFrames) / fates.length }),
    }),
  };
}

function prepareLine(
  name: CodecSettings['name'],
  version: string,
  values: ValuesOf<typeof lossOptions> & { bitrateKbps: number; packetMs: number },
  settings: (context: StreamContext, network: Network) => Pick<CodecSettings, 'sampleRateHz' | 'fecLossPercent'>,
): PreparedStep {
  const network = prepareNetwork(name, values, values.packetMs);
  const fixed = { name, bitsPerSecond: Math.round(values.bitrateKbps * 1000), frameMs: values.packetMs };
  return {
    asked: { loss_percent: network.lossPercent, burst_ms: values.burstMs },
    version,
    onWire: values.bitrateKbps === 64 ? { packetMs: values.packetMs, open: network.passages } : undefined,
    create: (context) => line({ ...fixed, ...settings(context, network) }, network, context),
  };
}

interface TelephoneCodec {
  name: CodecSettings['name'];
  summary: string;
  version: string;
  sampleRateHz: number;
  frameMs: 10 | 20;
  /** Lowest first. The highest is the default, unless `usualKbps` is given. */
  bitratesKbps: number[];
  usualKbps?: number;
}

// prettier-ignore
const TELEPHONE_CODECS: TelephoneCodec[] = [
  { name: 'g711u', summary: 'G.711 µ-law, the landlines of North America and Japan', version: RVOIP, sampleRateHz: 8000, frameMs: 10, bitratesKbps: [64] },
  { name: 'g711a', summary: 'G.711 A-law, the landlines of everywhere else', version: RVOIP, sampleRateHz: 8000, frameMs: 10, bitratesKbps: [64] },
  { name: 'g722', summary: 'G.722, wideband desk phones', version: 'nanoaudio-g722 0.1.1', sampleRateHz: 16_000, frameMs: 10, bitratesKbps: [48, 56, 64] },
  { name: 'g729', summary: 'G.729A, cheap VoIP trunks', version: RVOIP, sampleRateHz: 8000, frameMs: 10, bitratesKbps: [8] },
  { name: 'gsm', summary: 'GSM 06.10 full rate, 2G phones and old PBXs', version: 'oxideav-gsm 0.0.10', sampleRateHz: 8000, frameMs: 20, bitratesKbps: [13] },
  { name: 'amr-nb', summary: 'AMR narrowband, 2G and 3G phones', version: RVOIP, sampleRateHz: 8000, frameMs: 20, bitratesKbps: [4.75, 5.15, 5.9, 6.7, 7.4, 7.95, 10.2, 12.2] },
  { name: 'amr-wb', summary: 'AMR wideband, VoLTE phones', version: RVOIP, sampleRateHz: 16_000, frameMs: 20, bitratesKbps: [6.6, 8.85, 12.65, 14.25, 15.85, 18.25, 19.85, 23.05, 23.85], usualKbps: 12.65 },
];

const PACKET_HELP = 'The audio in one packet';

const telephoneCodecs = TELEPHONE_CODECS.map(
  ({ name, summary, version, sampleRateHz, frameMs, bitratesKbps, usualKbps }) =>
    defineOperator({
      name,
      summary,
      options: {
        bitrateKbps: choiceOption('The bit rate', bitratesKbps, usualKbps ?? bitratesKbps.at(-1)!),
        packetMs: choiceOption(PACKET_HELP, frameMs === 10 ? [10, 20, 30, 40, 60] : [20, 40, 60], 20),
        ...lossOptions,
      },
      excludes: lossExcludes,
      prepare: (values) => prepareLine(name, version, values, () => ({ sampleRateHz })),
    }),
);

const opus = defineOperator({
  name: 'opus',
  summary: 'Opus, browsers and apps',
  options: {
    bitrateKbps: numberOption('The bit rate', { min: 6, max: 256, default: 24 }),
    packetMs: choiceOption(PACKET_HELP, [10, 20, 40, 60], 20),
    fec: flagOption(
      'Rebuild a lost packet from the next, by forward error correction. Opus sends none at low bit rates',
      false,
    ),
    ...lossOptions,
  },
  excludes: lossExcludes,
  prepare: (values) =>
    prepareLine('opus', native().opusVersion(), values, (context, network) => ({
      sampleRateHz: OPUS_RATES_HZ.find((rateHz) => rateHz >= context.sampleRateHz) ?? 48_000,
      fecLossPercent: values.fec ? Math.max(LEAST_FEC_LOSS_PERCENT, Math.round(network.lossPercent)) : undefined,
    })),
});

export const codecs: readonly OperatorKind[] = [...telephoneCodecs, opus];
