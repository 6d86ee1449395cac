import type { ConnectorFacts } from './connector.js';

/** What code outside `connectors/` may ask of a path, in place of its name. */
export interface PathFacts extends ConnectorFacts {
  /** What arrives is what was sent, sample for sample. */
  readonly isExact: boolean;
  /** It has WebRTC's counters, and the versions of a LiveKit server and client. */
  readonly isWebRtc: boolean;
  /** It sends real packets, of any of these codecs. */
  readonly packetCodecs?: readonly string[];
  /** Follows "over" or "through". */
  readonly description: string;
}
