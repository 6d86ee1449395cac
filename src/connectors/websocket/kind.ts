import type { ConnectorKind } from '../kind.js';

export const websocket: ConnectorKind = {
  facts: {
    hasRealClock: true,
    carries: ['sound', 'dtmf'],
    mostCalls: Infinity,
    isExact: false,
    isWebRtc: false,
    description: "a carrier's media WebSocket",
  },
  reaches: ['websocket'],
  open: async (options) => (await import('./connector.js')).openWebSocket(websocket.facts, options),
};
