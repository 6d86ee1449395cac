import { MAX_RATE_HZ } from '../../audio/clip.js';
import { dbToGain, scaled } from '../../audio/level.js';
import { InputError } from '../../support/errors.js';
import { native } from '../../support/native.js';
import { atRate, convolution } from '../filtering.js';
import { TELEPHONE_BAND } from '../meter.js';
import { defineOperator } from '../operator-kind.js';
import { immediate } from '../operator.js';
import { numberOption } from '../options.js';
import { onceForEachRate } from '../sounds.js';

/** A telephone fades below its band, by about 11 dB at 200 Hz and 30 dB at 100 Hz. A cliff would overstate the harm. */
const LOWER_WIDTH_PER_HZ = 1.7;
const LOWER_WIDTH_HZ = { min: 30, max: 500 };
const UPPER_WIDTH_HZ = 300;
/** From an edge's centre to its 3 dB point, as a share of its width. */
const HALF_POWER_OFFSET = 0.09;

export const gain = defineOperator({
  name: 'gain',
  summary: 'Makes everything louder or quieter',
  options: { db: numberOption('The change of level', { min: -120, max: 60, default: 0 }) },
  prepare: ({ db }) => ({ gainDb: db, create: () => immediate((block) => scaled(block, dbToGain(db))) }),
});

export const clip = defineOperator({
  name: 'clip',
  summary: 'Cuts off the peaks, as an overdriven microphone does',
  options: { thresholdDb: numberOption('The highest peak, against full scale', { min: -80, max: 0, default: -20 }) },
  prepare: ({ thresholdDb }) => ({
    create() {
      const peak = dbToGain(thresholdDb);
      let samples = 0;
      let clipped = 0;
      return immediate(
        (block) => {
          const output = block.slice();
          for (let i = 0; i < output.length; i++) {
            if (Math.abs(output[i]!) <= peak) continue;
            output[i] = Math.sign(output[i]!) * peak;
            clipped++;
          }
          samples += output.length;
          return output;
        },
        () => ({ clipped_percent: (100 * clipped) / samples }),
      );
    },
  }),
});

export const bandpass = defineOperator({
  name: 'bandpass',
  summary: 'Keeps one band, as a telephone does',
  options: {
    lowHz: numberOption('The lower 3 dB point', { min: 0, max: MAX_RATE_HZ / 2, default: TELEPHONE_BAND.lowHz }),
    highHz: numberOption('The upper 3 dB point', { min: 100, max: MAX_RATE_HZ / 2, default: TELEPHONE_BAND.highHz }),
  },
  prepare({ lowHz, highHz }) {
    if (lowHz >= highHz) throw new InputError(`bandpass: lowHz (${lowHz}) must be below highHz (${highHz}).`);
    const widthHz = Math.max(LOWER_WIDTH_HZ.min, Math.min(LOWER_WIDTH_HZ.max, lowHz * LOWER_WIDTH_PER_HZ));
    const lower = { centreHz: lowHz - HALF_POWER_OFFSET * widthHz, widthHz };
    const upper = { centreHz: highHz + HALF_POWER_OFFSET * UPPER_WIDTH_HZ, widthHz: UPPER_WIDTH_HZ };
    const tapsAt = onceForEachRate((sampleRateHz) => native().bandpassTaps(sampleRateHz, lower, upper));
    return {
      create({ sampleRateHz }) {
        const taps = tapsAt(sampleRateHz);
        return convolution(taps, (taps.length - 1) / 2, sampleRateHz);
      },
    };
  },
});

export const resample = defineOperator({
  name: 'resample',
  summary: 'Goes down to a lower sample rate and back',
  options: { rateHz: numberOption('The lower rate', { min: 2000, max: MAX_RATE_HZ, whole: true, default: 8000 }) },
  prepare: ({ rateHz }) => ({
    create: ({ sampleRateHz }) =>
      atRate(
        immediate((block) => block),
        Math.min(rateHz, sampleRateHz),
        sampleRateHz,
      ),
  }),
});
