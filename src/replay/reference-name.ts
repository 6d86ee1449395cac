import type { ReplayEvidence, ReplayTrial } from '../records/replay.js';

export type ReferenceName = 'said' | 'draft' | 'clean';

/** What to call the words that a trial was held against. A recogniser's guess is never called what was said. */
export function referenceName({ text_origin }: ReplayTrial, { clean_attempts }: ReplayEvidence): ReferenceName {
  if (text_origin === 'clean_twin') return 'clean';
  // A draft is known by the controls that were heard for it.
  return clean_attempts.some(({ controls }) => controls) ? 'draft' : 'said';
}
