import { quantise } from '../../audio/clip.js';
import type { Transport } from '../transport.js';

/** Hands each clip over in process, as the 16-bit samples that a track would be given. */
export function openOfflineTransport(): Transport {
  return {
    kind: 'offline',
    versions: {},
    carry: (outgoing, options) =>
      Promise.resolve(
        outgoing.map(({ clip }) => {
          options?.onDelivered?.();
          return { clip: quantise(clip) };
        }),
      ),
    close: async () => {},
  };
}
