import { isAgentTrial } from '../../records/kind.js';
import type { StoredTrial } from '../../run/stored-run.js';
import { isModelName } from '../../speech/models/names.js';
import type { Recogniser } from '../../speech/recogniser.js';
import { InputError } from '../../support/errors.js';
import type { Rig, RigOptions } from '../../trials/rig.js';

/** The default is the run's recogniser, where that is a built-in model. */
export type RecogniserChoice = Pick<RigOptions, 'recogniser' | 'recogniserModel' | 'modelDir'>;

/** Stands in a printed command for a recogniser that cannot be typed, or whose address may hold a key. */
const PLACEHOLDER = 'YOUR_RECOGNISER';

/** A run names its recogniser, and never where it is. An agent that listens for itself leaves the default. */
export function specOf(
  { versions: { recogniser: name } }: StoredTrial,
  choice: RecogniserChoice,
): typeof choice.recogniser {
  if (choice.recogniser !== undefined || name === undefined) return choice.recogniser;
  if (isModelName(name)) return name;
  throw new InputError(`The run listened with "${name}", and does not record where that is. Give it as --recogniser.`);
}

export async function openRecogniserOf(trial: StoredTrial, rig: Rig): Promise<Recogniser> {
  const opened = await rig.recogniser(isAgentTrial(trial) ? undefined : trial.language, specOf(trial, rig.options));
  const { recogniser: name, recogniser_version: version } = trial.versions;
  if (name !== undefined && (name !== opened.name || version !== opened.version)) {
    rig.progress.notice(
      `The run listened with ${name === opened.name ? 'another build of ' : ''}${name}. Results may differ.`,
    );
  }
  return opened;
}

/** The flags that make another command listen in the same way. */
export function recogniserArgs(trial: StoredTrial, choice: RecogniserChoice): string[] {
  const spec = choice.recogniser ?? trial.versions.recogniser;
  const isTypable =
    typeof spec === 'string' && (choice.recogniser ? !/^\s*(https?|command):/i.test(spec) : isModelName(spec));
  const flags = {
    '--recogniser': spec && (isTypable ? spec : PLACEHOLDER),
    '--recogniser-model': choice.recogniserModel,
    '--model-dir': choice.modelDir,
  };
  return Object.entries(flags).flatMap(([flag, value]) => (value ? [flag, value] : []));
}
