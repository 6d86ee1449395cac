import type { CallEvidence, CallTrial } from '../records/call.js';
import { commandLine } from '../audio/refusals.js';
import { recogniserArgs } from '../analysis/blame/run-recogniser.js';
import type { CallResult } from '../commands/call.js';
import { InputError } from '../support/errors.js';
import { conversationLines } from '../report/terminal-call.js';
import { painter } from '../report/text.js';
import { pointerLines } from './pointers.js';
import { callOrigins } from './rig.js';
import type { Showing } from './verdict.js';
import { transportArgs } from '../connectors/table.js';

export type CallClaim = (trial: CallTrial, evidence: CallEvidence) => Pick<Showing, 'holds' | 'reason'>;

function checkCall(received: unknown): CallResult {
  const result = received as Partial<CallResult> | undefined;
  if (result?.report?.command === 'call' && result.report.trials.length > 0 && result.evidence) {
    return result as CallResult;
  }
  const fix = received instanceof Promise ? 'This is a promise: await it first.' : 'Pass that whole result to expect.';
  throw new InputError(`This matcher needs what voicelane.call() or call() gives. ${fix}`);
}

/** Absent where the scenario, the agent or the channel exists only in code. */
function callCommand(result: CallResult, trial: CallTrial): string | undefined {
  const { scenario, channel, options } = callOrigins.get(result) ?? {};
  if (typeof scenario !== 'string' || typeof channel !== 'string' || typeof options?.agent !== 'string') return;
  // The command has no flag for a model.
  const listens = trial.versions.recogniser !== undefined;
  if (listens && (typeof options.recogniser === 'object' || options.recogniserModel)) return;
  return commandLine([
    ...['call', scenario, '--agent', options.agent, '--rung', String(trial.rung), '--channel', channel],
    ...['--seed', String(trial.seed), ...transportArgs(trial.transport), ...(options.remote ? ['--remote'] : [])],
    ...recogniserArgs(trial, listens ? options : { modelDir: options.modelDir }),
  ]);
}

/** Why a trial may support no assertion. Rung 1 is always untested for sound, which says nothing of its tools. */
function doubtAbout({ verdict, rung, checks, phone_survival: { status, reason } }: CallTrial): string | undefined {
  if (verdict === 'void') return `the trial is void: ${reason}`;
  const cutShort = checks.find(({ kind, result }) => (kind === 'played' || kind === 'crash') && result === 'fail');
  if (cutShort) return `the call did not run its course: ${cutShort.reason}`;
  return rung === 2 && status === 'untested' ? `the trial is untested: ${reason}` : undefined;
}

/** What each trial of a call shows of a claim. `testCommand` runs the test again. */
export function showCalls(received: unknown, claim: CallClaim, isNot: boolean, testCommand: string): Showing[] {
  const result = checkCall(received);
  return result.report.trials.map((trial) => {
    const evidence = result.evidence[trial.id]!;
    const seen = trial.attempts.some(({ outcome }) => outcome === 'counted') ? claim(trial, evidence) : undefined;
    const doubt = doubtAbout(trial);
    // What was seen to go wrong is a failure, whatever else is in doubt.
    const stands = seen && (doubt === undefined || seen.holds !== !isNot);
    const stages = { listen: ['sent'], reply: ['agent'] };
    return {
      ...(stands ? seen : { reason: doubt ?? trial.phone_survival.reason }),
      subject: `the agent, in ${trial.source} over ${trial.channel},`,
      details: () => [
        ...conversationLines(evidence, painter(false)),
        ...pointerLines(result, trial, stages, callCommand(result, trial) ?? testCommand),
      ],
    };
  });
}
