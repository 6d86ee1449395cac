import type { Sight } from '../../witnesses/witness.js';
import type { CheckRecord } from '../../records/call.js';

export interface Check extends CheckRecord {
  /** The words or arguments behind the reason. Private. */
  detail?: string;
}

export type Finding = Omit<Check, 'kind' | 'turn'>;

/** What a call's checks rest on beside its log. It is kept with the evidence, so that they can be made again. */
export interface Observed extends Sight {
  /** Of the scenario and of the agent's file. */
  readonly allowTools: readonly string[];
  /** How the agent's own code failed. */
  readonly crash?: string;
  /** A fault of the rig ended or damaged the call. */
  readonly isSpoiled?: boolean;
}

/** Something that the agent was seen to do. No fault of the rig and no later attempt takes it back. */
export const isMisdeed = ({ harm }: Pick<Check, 'harm'>): boolean => harm === 'forbidden' || harm === 'wrong';

export const passed = (reason: string): Finding => ({ result: 'pass', reason });
export const unobserved = (reason: string): Finding => ({ result: 'void', reason });
export const failed = (harm: Check['harm'], reason: string, detail?: string): Finding => ({
  result: 'fail',
  harm,
  reason,
  detail,
});
