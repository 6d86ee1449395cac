/** How long each stage of a call on LiveKit may take. docs/agents.md lists them. */
export const LIMITS = {
  /** From starting a worker's command until it has registered. */
  registerMs: 90_000,
  /** For the caller to join the room and publish its microphone. */
  connectMs: 40_000,
  /** For a worker to take the job, which is offered again and again. */
  acceptMs: 30_000,
  /** From then until the agent is in the room. */
  joinMs: 30_000,
  /** From then until it listens. */
  readyMs: 30_000,
  /** For an agent, or LiveKit's client, that has stopped sending anything at all. */
  stalledMs: 5000,
  /** For the agent's answer to a request on its session's topic. */
  answerMs: 2000,
};

export type Limits = Readonly<typeof LIMITS>;

export function seconds(ms: number): string {
  return `${ms / 1000} s`;
}
