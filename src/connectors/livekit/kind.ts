import type { ConnectorKind } from '../kind.js';

export const livekit: ConnectorKind = {
  facts: {
    hasRealClock: true,
    carries: ['sound', 'text', 'dtmf'],
    wireCodec: 'opus',
    mostCalls: Infinity,
    isExact: false,
    isWebRtc: true,
    description: 'a real LiveKit room',
  },
  reaches: ['replay', 'module', 'command', 'name'],
  open: async (options) => (await import('./connector.js')).openLiveKit(livekit.facts, options),
};
