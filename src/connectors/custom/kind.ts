import type { ConnectorKind } from '../kind.js';

/** The connector that an agent's file names. Until it has declared its own facts, the most cautious hold. */
export const custom: ConnectorKind = {
  facts: { hasRealClock: true, carries: [], isExact: false, isWebRtc: false, description: "the agent's own connector" },
  reaches: ['connector'],
  open: async (options) => (await import('./connector.js')).openCustom(options),
};
