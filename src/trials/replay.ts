import pLimit from 'p-limit';
import { durationMs } from '../audio/clip.js';
import { mostStreams } from '../connectors/livekit/streams.js';
import { ClipTrials, readClean } from '../replay/clip-trials.js';
import type { Hearing } from '../replay/listening.js';
import { type ReplayEvidence, type ReplayTrial, replayTrialSchema } from '../records/replay.js';
import { replayBatch } from '../replay/replay-sources.js';
import { summarise } from '../run/summary.js';
import type { Recogniser } from '../speech/recogniser.js';
import type { Bench, Subject, TrialKind, TrialSource } from './kind.js';
import type { Rig } from './rig.js';

/** A batch's audio is held in memory. Larger batches keep a room's tracks and the recogniser's threads fuller. */
const BATCH_AUDIO_MS = 600_000;
/** A room takes seconds to open, so each stream should carry several clips. */
const CLIPS_PER_STREAM = 8;

/** What a trial's clean twin gave, for the other trials of its source. Nothing if no attempt at it counted. */
export function twinOf({ clean_attempts: attempts }: ReplayTrial, words: ReplayEvidence): Hearing[] | undefined {
  if (!attempts.some(({ outcome }) => outcome === 'counted')) return undefined;
  return attempts.map(({ reason, rtc, received_sha256 }, index) => ({
    fault: reason,
    rtc,
    receivedSha256: received_sha256,
    ...words.clean_attempts[index],
  }));
}

async function open(subject: Subject, rig: Rig): Promise<Bench<ReplayTrial>> {
  const language = subject.language!;
  const opened = await rig.recogniser(language);
  const connector = await rig.connector(subject.transport);
  const { hasRealClock } = connector.facts;
  // Runs that overlap share the recogniser's limit.
  const hearing = pLimit(opened.concurrency ?? 1);
  const recogniser: Recogniser = { ...opened, transcribe: (clip) => hearing(() => opened.transcribe(clip)) };
  // Blocks come source by source, so one clip is all that is worth keeping.
  let last: { source: TrialSource; clean: ReturnType<typeof readClean> } | undefined;
  const cleanOf = (source: TrialSource): ReturnType<typeof readClean> => {
    const { clip, audioPath = clip!.path } = source;
    if (last?.source !== source) last = { source, clean: readClean({ ...clip, path: audioPath }) };
    return last.clean;
  };
  return {
    transport: connector.name,
    // On a virtual clock, the spare block's channel is ready by the time that the recogniser is.
    concurrency: hasRealClock ? CLIPS_PER_STREAM * mostStreams() : hearing.concurrency + 1,
    wantsBatches: hasRealClock,
    recogniser: () => recogniser,
    async run(blocks, to, onTrial) {
      const parts = { ...to, connector, recogniser, signal: rig.signal };
      const batch: ClipTrials[] = [];
      let batchMs = 0;
      for (const { sources, seeds, channels, twin } of blocks) {
        for (const [source, seed] of sources.flatMap((source) => seeds.map((seed) => [source, seed] as const))) {
          rig.signal?.throwIfAborted();
          const clean = await cleanOf(source);
          const clip = { ...source.clip!, copy: source.copy };
          batch.push(await ClipTrials.prepare(clip, { channels, seed, language }, parts, { clean, twin }));
          batchMs += durationMs(clean) * (channels.length + 1);
          if (batchMs < BATCH_AUDIO_MS) continue;
          await replayBatch(batch.splice(0), parts, onTrial);
          batchMs = 0;
        }
      }
      await replayBatch(batch, parts, onTrial);
    },
  };
}

/** A recording goes through a channel to a recogniser. */
export const replayKind: TrialKind<ReplayTrial> = {
  command: 'replay',
  unit: 'clip',
  schema: replayTrialSchema,
  gate: { fail_on: 'verdict' },
  sharesTwin: true,
  open,
  summarise,
  describe: ({ phone_survival: { status, reason } }) => [`${status}: ${reason}`],
  headlines: () => [],
};
