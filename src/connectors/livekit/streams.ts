import { availableParallelism } from 'node:os';
import type { Progress } from '../../support/progress.js';
import type { Carrier, Delivery } from '../connector.js';

const STREAMS_PER_CORE = 4;
/** One peer connection does its work on a few threads, however many cores there are. */
const MOST_STREAMS = 12;
const MOST_VOID_SHARE = 1 / 10;
const MOST_DISTURBED_SHARE = 1 / 4;
/** A quiet machine disturbs a clip now and then too. */
const QUIET_DISTURBED_SHARE = 1 / 8;
const STREAMS_REGAINED = 2;

/** How many clips this machine sends at once while it is not busy. */
export const mostStreams = (): number => Math.min(MOST_STREAMS, STREAMS_PER_CORE * availableParallelism());

/** Halves the streams when the receiver's counters show a starved machine, and wins them back after quiet carries. */
export function withAdaptiveStreams(carrier: Carrier, progress: Progress, most = mostStreams()): Carrier {
  let streams = most;
  return {
    async carry(outgoing, options = {}) {
      const used = Math.min(streams, options.streams ?? streams);
      const deliveries = await carrier.carry(outgoing, { ...options, streams: used });
      // A small carry, a second try or a server that died says nothing of what the machine can bear.
      const measured = deliveries.filter(({ rtc }) => rtc !== undefined);
      if (options.streams !== undefined || measured.length < streams) return deliveries;
      const voids = measured.filter(isVoid).length;
      const disturbed = measured.filter((delivery) => isVoid(delivery) || isMarred(delivery)).length;
      const isStarved = voids > MOST_VOID_SHARE * measured.length || disturbed > MOST_DISTURBED_SHARE * measured.length;
      if (isStarved && streams > 1) {
        streams = Math.ceil(streams / 2);
        progress.notice(`The rig disturbed ${disturbed} of ${measured.length} clips. Now sending ${streams} at once.`);
      } else if (voids === 0 && disturbed <= QUIET_DISTURBED_SHARE * measured.length) {
        streams = Math.min(most, streams + STREAMS_REGAINED);
      }
      return deliveries;
    },
  };
}

const isVoid = ({ fault }: Delivery): boolean => fault !== undefined;
const isMarred = ({ rtc }: Delivery): boolean => rtc!.speech_concealed_ms + rtc!.speech_stretched_ms > 0;
