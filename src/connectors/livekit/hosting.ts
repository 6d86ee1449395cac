import type { Sight } from '../../witnesses/witness.js';

// On LiveKit Cloud the frameworks take turns with two hosted models that a local `start` leaves off: one tells an
// interruption from a backchannel, and a larger turn detector finds the end of the caller's turn.

/** What a call showed of how the agent takes turns. */
export interface TurnTaking {
  /** The session's interruption options, as Python or JavaScript prints them. Absent if it did not give them. */
  readonly interruption?: string;
  readonly usesTurnDetector: boolean;
}

const NOT_BY_MODEL = /["']mode["']: ?["']vad["']|["']enabled["']: ?false/i;
const FIX = 'call the hosted agent with name: and --remote';
const INTERRUPTIONS = `on LiveKit Cloud another model decides what interrupts the agent: ${FIX}`;
const TURN_ENDS = `on LiveKit Cloud another model decides when the caller has finished: ${FIX}`;

/** The checks that a local worker cannot stand in for. */
export function unjudgeableOffCloud({ interruption, usesTurnDetector }: TurnTaking): Sight['unjudgeable'] {
  return {
    keeps_talking: INTERRUPTIONS,
    ...(!NOT_BY_MODEL.test(interruption ?? '') && { yields: INTERRUPTIONS }),
    ...((usesTurnDetector || interruption === undefined) && { waits: TURN_ENDS, deadline: TURN_ENDS }),
  };
}
