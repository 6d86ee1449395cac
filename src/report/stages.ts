import type { Stage } from '../records/call.js';

/** In the order in which they come. */
export const STAGE_NAMES: Record<Stage, string> = {
  end_of_speech: 'end of speech',
  recognition: 'recognition',
  language_model: 'language model',
  tools: 'tools',
  synthesis: 'speech synthesis',
  path: 'path',
  unexplained: 'unexplained',
};

/** Those that `byStage` has, in order. */
export function namedStages<T>(byStage: Partial<Record<Stage, T>> = {}): { stage: Stage; name: string; value: T }[] {
  return Object.entries(STAGE_NAMES).flatMap(([stage, name]) => {
    const value = byStage[stage as Stage];
    return value === undefined ? [] : { stage: stage as Stage, name, value };
  });
}
