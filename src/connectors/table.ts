import type { PathFacts } from './facts.js';

const FACTS: Record<string, PathFacts> = {
  livekit: { hasRealClock: true, isExact: false, isWebRtc: true, description: 'a real LiveKit room' },
  offline: { hasRealClock: false, isExact: true, isWebRtc: false, description: 'the offline transport (no LiveKit)' },
  custom: { hasRealClock: true, isExact: false, isWebRtc: false, description: "the user's own connector" },
};

/** What a record may give as its `transport`. */
export const CONNECTOR_NAMES = Object.keys(FACTS);

export const factsOf = (transport: string): PathFacts => FACTS[transport]!;
