import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { RunnerTestCase } from 'vitest';
import { commandLine } from '../audio/refusals.js';
import type { RunOutput } from '../commands/outputs.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import type { TrialRecord } from '../records/run.js';

/** Lines up with the lines of a conversation. It is never wrapped, so that a path or a command can be copied. */
export const line = (name: string, text: string): string => `      ${name.padEnd(7)}${text}`;

/** The seed, the audio, the page and the command. `stages` gives each line's name, and the stages that may fill it. */
export function pointerLines(
  { dir, page }: RunOutput,
  trial: TrialRecord,
  stages: Record<string, readonly (string | undefined)[]>,
  again: string,
): string[] {
  const audio = Object.entries(stages).flatMap(([name, choices]) => {
    const [found] = choices.flatMap((choice) => trial.audio_hashes.filter(({ stage }) => stage === choice));
    return found ? line(name, join(dir, EVIDENCE_DIR, `${found.sha256}.wav`)) : [];
  });
  return [
    line('seed', `${trial.seed} (rung ${trial.rung}, ${trial.transport})`),
    ...audio,
    line(
      'page',
      page ? `${pathToFileURL(page).href}#trial=${trial.id}` : `none: ${commandLine(['report', dir])} builds it`,
    ),
    line('again', again),
  ];
}

/** For a call that exists only in code. */
export function vitestCommand(test: RunnerTestCase | undefined, testPath: string | undefined): string {
  const file = testPath ? [relative('.', testPath)] : [];
  const name = test ? ['-t', test.name.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')] : [];
  return commandLine(['run', ...file, ...name]).replace(/^voicelane/, 'npx vitest');
}
