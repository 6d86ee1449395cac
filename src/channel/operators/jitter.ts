import { defineOperator } from '../operator-kind.js';
import { immediate } from '../operator.js';
import { numberOption, seedOption } from '../options.js';
import { queueDelaysMs } from '../packet-loss.js';

export const jitter = defineOperator({
  name: 'jitter',
  summary: "Delays and reorders real RTP packets, for the agent's own buffer. For SIP only",
  options: {
    ms: numberOption("A packet's mean delay", { min: 0, max: 1000, default: 20 }),
    reorderPercent: numberOption('The share of packets that the next one overtakes', { min: 0, max: 50, default: 0 }),
    seed: seedOption,
  },
  prepare: ({ ms, reorderPercent }) => ({
    asked: { jitter_ms: ms, reordered_percent: reorderPercent },
    needsPackets: true,
    create: () => immediate((block) => block),
    onWire: {
      open(random, packetMs) {
        const [nextDelayMs, chance] = [queueDelaysMs(ms, packetMs, random('delay')), random('order')];
        let [delayMs, wasHeld] = [nextDelayMs(), false];
        return () => {
          const ownMs = delayMs;
          delayMs = nextDelayMs();
          wasHeld = !wasHeld && chance.next() < reorderPercent / (100 - reorderPercent);
          return { delayMs: wasHeld ? delayMs + 1.5 * packetMs : ownMs };
        };
      },
    },
  }),
});
