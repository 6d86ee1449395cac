import { RigError } from './errors.js';

/** A fault that voids a call. `message` is safe to share; `detail` and `log` are for the user's eyes only. */
export class CallFault extends RigError {
  constructor(
    message: string,
    /** The likely cause and its fix, in one line. */
    readonly detail?: string,
    /** The last lines of the agent's log, with keys masked. */
    readonly log?: string,
  ) {
    super(message);
  }
}

/** The agent's own code threw or hung. That fails the call, where any other fault voids it. */
export class AgentCrash extends CallFault {}
