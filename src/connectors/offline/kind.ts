import type { ConnectorKind } from '../kind.js';

export const offline: ConnectorKind = {
  facts: {
    hasRealClock: false,
    carries: ['sound', 'text', 'dtmf'],
    mostCalls: Infinity,
    isExact: true,
    isWebRtc: false,
    description: 'the offline transport (no LiveKit)',
  },
  reaches: ['replay', 'module'],
  open: async (options) => (await import('./connector.js')).openOffline(offline.facts, options),
};
