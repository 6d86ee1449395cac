import { commandLine } from '../audio/refusals.js';
import { recogniserArgs } from '../analysis/blame/run-recogniser.js';
import type { ReplayResult } from '../commands/replay.js';
import type { ReplayEvidence, ReplayTrial } from '../records/replay.js';
import { referenceName } from '../replay/reference-name.js';
import { printable, shortened } from '../report/text.js';
import { line, pointerLines } from './pointers.js';
import type { RigOptions } from './rig.js';
import type { Showing } from './verdict.js';

const LONGEST_TEXT = 1000;
const OUTCOMES = { survives: 'it survived', partial: 'it survived only in part', dies: 'it died' };

function wordLines(trial: ReplayTrial, evidence: ReplayEvidence): string[] {
  const { said, heard, clean_heard, key_terms, attempts, clean_attempts } = evidence;
  const faults = key_terms
    .filter(({ outcome, set_aside }) => outcome !== 'kept' && !set_aside)
    .map(
      (term) =>
        `${term.outcome.replace('_', ' ')}: ${[term.said ?? term.clean, term.heard].filter(Boolean).join(' -> ')}`,
    );
  const texts = {
    [referenceName(trial, evidence) === 'draft' ? 'draft' : 'said']: said,
    heard,
    clean: clean_heard,
    key: faults.join('; ') || null,
    aside: key_terms.flatMap((term) => (term.set_aside && term.said) ?? []).join('; ') || null,
    cause: attempts.at(-1)?.error ?? clean_attempts.at(-1)?.error ?? null,
  };
  return Object.entries(texts).flatMap(([name, text]) =>
    text === null ? [] : line(name, shortened(printable(text), LONGEST_TEXT) || '(nothing)'),
  );
}

/** Whether each clip of a replay survived. A test that passes says nothing, so a key term may be set aside only if it allows that. */
export function showSurvival(
  { report, evidence, dir, page }: ReplayResult,
  options: RigOptions,
  allowSetAside = false,
): Showing[] {
  return report.trials.map((trial) => {
    const { status, reason } = trial.phone_survival;
    const words = evidence[trial.id]!;
    // What reached the listener, or after a fault of the rig, what left the channel.
    const stages = { listen: ['received', trial.audio_hashes.findLast(({ stage }) => stage !== 'clean_twin')?.stage] };
    const again = commandLine(['replay', '--from', dir, '--trial', trial.id, ...recogniserArgs(trial, options)]);
    const isShort = status === 'survives' && trial.key_terms.set_aside !== undefined && !allowSetAside;
    const fix = isShort ? '. To judge it on the rest, pass allowSetAside: true' : '';
    return {
      holds: status === 'untested' || isShort ? undefined : status === 'survives',
      subject: printable(words.label),
      reason: status === 'untested' || isShort ? reason + fix : `${OUTCOMES[status]}: ${reason}`,
      details: () => [...wordLines(trial, words), ...pointerLines({ dir, page }, trial, stages, again)],
    };
  });
}
