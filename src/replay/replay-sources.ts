import { durationMs } from '../audio/clip.js';
import type { PlannedSource } from '../run/configuration.js';
import { saltOf } from '../run/run-folder.js';
import { ClipTrials, type FinishedTrial, type ReplayPlan, sourceName } from './clip-trials.js';
import { listenTo, type Rig } from './listening.js';
import type { ReplayDefinition } from './records.js';
import { readSource } from './source-audio.js';
import type { Source } from './sources.js';

/** A batch's audio is held in memory. Larger batches keep a room's tracks and the recogniser's threads fuller. */
const BATCH_AUDIO_MS = 600_000;

function numberCopies(sources: readonly Source[]): (Source & { copy?: number })[] {
  const copies = new Map<string, number>();
  return sources.map((source) => {
    const copy = (copies.get(sourceName(source)) ?? 0) + 1;
    copies.set(sourceName(source), copy);
    return { ...source, copy: copy > 1 ? copy : undefined };
  });
}

/** Reads every file, as a text's salt comes from its recording. */
export async function plannedSources(sources: readonly Source[]): Promise<PlannedSource[]> {
  const planned: PlannedSource[] = [];
  for (const source of numberCopies(sources)) {
    const salt = saltOf((await readSource(source)).samples);
    const definition: ReplayDefinition = { text: source.text, key_terms: source.keyTerms, salt };
    planned.push({ source: sourceName(source), copy: source.copy, definition });
  }
  return planned;
}

export async function replayBatch(
  batch: readonly ClipTrials[],
  rig: Rig,
  onFinished: (finished: FinishedTrial) => void,
): Promise<void> {
  for (let round = 0; ; round++) {
    const due = batch.flatMap((clip) => clip.due().map((leg) => ({ clip, leg })));
    if (due.length === 0) return;
    const waiting = new Set(due);
    await listenTo(
      due.map(({ leg }) => leg),
      round,
      rig,
      (index, hearing) => {
        const { clip, leg } = due[index]!;
        leg.attempts.push(hearing);
        waiting.delete(due[index]!);
        if (![...waiting].some((other) => other.clip === clip)) clip.takeFinished().forEach(onFinished);
      },
    );
  }
}

/** Replays every source through every channel. Each trial is on disk when it ends; the result is in the plan's order. */
export async function replaySources(sources: readonly Source[], plan: ReplayPlan, rig: Rig): Promise<FinishedTrial[]> {
  const finished: FinishedTrial[] = [];
  const record = ({ trial, evidence }: FinishedTrial): void =>
    void finished.push({ trial: rig.folder.appendTrial(trial), evidence });
  let batch: ClipTrials[] = [];
  let batchMs = 0;
  for (const [index, source] of numberCopies(sources).entries()) {
    const clip = await ClipTrials.prepare(source, plan, rig);
    batch.push(clip);
    batchMs += durationMs(clip.twin.clip) * (plan.channels.length + 1);
    if (batchMs < BATCH_AUDIO_MS && index < sources.length - 1) continue;
    await replayBatch(batch, rig, record);
    [batch, batchMs] = [[], 0];
  }
  const sourceOrder = new Map(numberCopies(sources).map((it, index) => [`${sourceName(it)} ${it.copy}`, index]));
  const position = ({ trial }: FinishedTrial): number =>
    sourceOrder.get(`${trial.source} ${trial.copy}`)! * plan.channels.length +
    plan.channels.findIndex(({ name }) => name === trial.channel);
  return finished.sort((a, b) => position(a) - position(b));
}
