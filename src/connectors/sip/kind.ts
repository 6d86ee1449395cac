import type { ConnectorKind } from '../kind.js';

export const sip: ConnectorKind = {
  facts: {
    hasRealClock: true,
    carries: ['sound', 'dtmf'],
    mostCalls: Infinity,
    isExact: false,
    isWebRtc: false,
    packetCodecs: ['g711u', 'g711a', 'g722'],
    description: 'SIP and RTP',
  },
  reaches: ['sip'],
  open: async (options) => (await import('./connector.js')).openSip(sip.facts, options),
};
