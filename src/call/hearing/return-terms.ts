import type { KeyTermOutcome } from '../../measure/outcomes.js';
import { type CallLog, heardByCaller, LISTENER, transcript } from '../call-log.js';
import { wordsThatLeft } from './hear-call.js';
import { compareInCall } from '../scenario/language.js';

/** The agent's key terms as they reached the caller. Those that the listener loses before the return channel are set aside. */
export function returnedTerms(log: CallLog): { outcomes: KeyTermOutcome[]; setAside: KeyTermOutcome[] } {
  const left = wordsThatLeft(log.agentVoiced);
  const hasWitness = log.events.some(({ type, witness }) => type === 'said' && witness !== LISTENER);
  const said = hasWitness ? transcript(log, 'said') : left;
  const [before, after] = [left, heardByCaller(log)].map((heard) => compareInCall({ said, heard }));
  const outcomes = after!.keyTerms.slice(0, after!.termCount);
  return { outcomes, setAside: outcomes.filter((_, at) => before!.keyTerms[at]!.outcome !== 'kept') };
}

/** Those that the return channel lost or changed. */
export function harmedTerms(log: CallLog): KeyTermOutcome[] {
  if (log.agentVoiced.every(({ left }) => left === undefined)) return [];
  const { outcomes, setAside } = returnedTerms(log);
  return outcomes.filter((term) => term.outcome !== 'kept' && !setAside.includes(term));
}
