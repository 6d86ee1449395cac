import type { PlannedSource } from '../run/configuration.js';
import { saltOf } from '../run/evidence.js';
import { ClipTrials, type FinishedTrial, sourceName } from './clip-trials.js';
import { listenTo, type Rig } from './listening.js';
import type { ReplayDefinition } from '../records/replay.js';
import { readSource } from './source-audio.js';
import type { Source } from './sources.js';

type PlannedClip = PlannedSource & { clip: Source };

/** Reads every file, as a text's salt comes from its recording. */
export async function plannedSources(sources: readonly Source[], signal?: AbortSignal): Promise<PlannedClip[]> {
  const planned: PlannedClip[] = [];
  const copies = new Map<string, number>();
  for (const source of sources) {
    signal?.throwIfAborted();
    const copy = (copies.get(sourceName(source)) ?? 0) + 1;
    copies.set(sourceName(source), copy);
    const salt = saltOf((await readSource(source)).samples);
    const definition: ReplayDefinition = { text: source.text, key_terms: source.keyTerms, salt };
    planned.push({ source: sourceName(source), copy: copy > 1 ? copy : undefined, definition, clip: source });
  }
  return planned;
}

export async function replayBatch(
  batch: readonly ClipTrials[],
  rig: Rig,
  onFinished: (finished: FinishedTrial) => void,
): Promise<void> {
  for (let round = 0; ; round++) {
    rig.signal?.throwIfAborted();
    const due = batch.flatMap((clip) => clip.due().map((leg) => ({ clip, leg })));
    if (due.length === 0) return;
    const waiting = new Set(due);
    await listenTo(
      due.map(({ leg }) => leg),
      round,
      rig,
      (index, hearing) => {
        // A hearing that an abort cut short is no attempt.
        if (rig.signal?.aborted) return;
        const { clip, leg } = due[index]!;
        leg.attempts.push(hearing);
        waiting.delete(due[index]!);
        if (![...waiting].some((other) => other.clip === clip)) clip.takeFinished().forEach(onFinished);
      },
    );
  }
}
