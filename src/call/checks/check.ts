import type { Sight } from '../../witnesses/witness.js';
import type { Audibility, CheckRecord } from '../../records/call.js';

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
  /** At rung 2. */
  readonly audibility?: Audibility;
  /** The channel gave the agent its own voice back. */
  readonly hasEcho?: true;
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

const HARMS_WORST_FIRST = ['forbidden', 'wrong', 'silent', 'shortfall'];
/** Each explains whatever else a call fell short of. */
const CAUSES: readonly Check['kind'][] = ['audible', 'echo', 'when', 'read_back'];

/** A call that ended early is the cause of its other shortfalls. */
export function worstFailures<C extends CheckRecord>(checks: readonly C[]): C[] {
  const rank = ({ harm, kind }: C): number => HARMS_WORST_FIRST.indexOf(harm!) - (kind === 'played' ? 0.5 : 0);
  return checks.filter(({ result }) => result === 'fail').sort((a, b) => rank(a) - rank(b));
}

/** The one that gives a call its verdict, unless all passed. A failure outranks not knowing. */
export function decidingCheck<C extends CheckRecord>(checks: readonly C[]): C | undefined {
  const failures = worstFailures(checks);
  const causes =
    failures[0]?.harm === 'forbidden' ? [] : CAUSES.flatMap((cause) => failures.filter(({ kind }) => kind === cause));
  return causes[0] ?? failures[0] ?? checks.find(({ result }) => result === 'void');
}
