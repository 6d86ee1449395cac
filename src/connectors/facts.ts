/** What code outside `connectors/` may ask of a path, in place of its name. */
export interface PathFacts {
  /** Time passes on its own, so a busy machine can spoil a trial. Otherwise the clock waits for the agent. */
  readonly hasRealClock: boolean;
  /** What arrives is what was sent, sample for sample. */
  readonly isExact: boolean;
  /** It has WebRTC's counters, and the versions of a LiveKit server and client. */
  readonly isWebRtc: boolean;
  /** Follows "over" or "through". */
  readonly description: string;
}
