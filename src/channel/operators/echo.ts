import { concatSamples, msToSamples } from '../../audio/clip.js';
import { dbToGain, energy, powerToDb } from '../../audio/level.js';
import { defineOperator } from '../operator-kind.js';
import { immediate } from '../operator.js';
import { numberOption } from '../options.js';

export const echo = defineOperator({
  name: 'echo',
  summary: "Feeds the agent's own voice back to it, as a speakerphone or a hybrid does",
  options: {
    delayMs: numberOption('How much later', { min: 0, max: 2000, default: 120 }),
    lossDb: numberOption('How much quieter', { min: 0, max: 80, default: 12 }),
  },
  prepare: ({ delayMs, lossDb }) => ({
    asked: { echo_delay_ms: delayMs, echo_loss_db: lossDb },
    needsCall: true,
    create({ sampleRateHz, onFarEnd }) {
      const gain = dbToGain(-lossDb);
      let lagSamples = msToSamples(delayMs, sampleRateHz);
      let waiting: Float32Array = new Float32Array(lagSamples);
      let [farEnergy, echoEnergy, weightedLag] = [0, 0, 0];
      onFarEnd!((block) => {
        waiting = concatSamples([waiting, block]);
        farEnergy += energy(block);
      });
      return immediate(
        (block) => {
          // The caller runs ahead of what it has heard. Where that is by more than the delay, the delay grows.
          const due = waiting.subarray(0, block.length).map((sample) => sample * gain);
          waiting = waiting.subarray(due.length);
          lagSamples += block.length - due.length;
          echoEnergy += energy(due);
          weightedLag += energy(due) * lagSamples;
          return block.map((sample, at) => sample + (due[at] ?? 0));
        },
        () => ({
          echo_delay_ms: (1000 * weightedLag) / echoEnergy / sampleRateHz,
          echo_loss_db: powerToDb((farEnergy - energy(waiting)) / echoEnergy),
        }),
      );
    },
  }),
});
