import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Clip } from '../audio/clip.js';
import { isSilent } from '../audio/level.js';
import type { Outgoing } from '../connectors/connector.js';
import { factsOf, type NamedPath } from '../connectors/table.js';
import { causeOf } from '../support/errors.js';
import { backwards, type Controls, wordlessSounds } from '../measure/controls.js';
import type { Progress } from '../support/progress.js';
import type { Attempt } from '../run/attempts.js';
import type { EvidenceFolder } from '../run/evidence.js';
import type { Recogniser } from '../speech/recogniser.js';

export interface Rig {
  readonly connector: NamedPath;
  readonly recogniser: Recogniser;
  readonly folder: EvidenceFolder;
  readonly progress: Progress;
  readonly signal?: AbortSignal;
}

export interface ToHear extends Outgoing {
  /** For a clean twin whose transcript will be taken as the truth. */
  readonly needsControls?: boolean;
}

export interface Hearing extends Attempt {
  readonly received?: Clip;
  readonly heard?: string;
  readonly controls?: Controls;
  /** The recogniser's own words, which may name a path or an address and so are private. */
  readonly error?: string;
}

/** Tries again with fewer streams, as a starved machine is the usual cause of a fault. */
const STREAMS_BY_ROUND = [undefined, 4, 2];

const wordlessTranscripts = new WeakMap<Recogniser, Promise<string>>();

/** Asked once of a recogniser, unless it fails. */
function hearWordless(recogniser: Recogniser, hear: (clip: Clip) => Promise<string>): Promise<string> {
  if (!wordlessTranscripts.has(recogniser)) {
    const heard = Promise.all(wordlessSounds().map(hear)).then((texts) => texts.join(' ').trim());
    heard.catch(() => wordlessTranscripts.delete(recogniser));
    wordlessTranscripts.set(recogniser, heard);
  }
  return wordlessTranscripts.get(recogniser)!;
}

/**
 * Sends every clip, and only then recognises them: recognition would starve audio that is still in flight.
 * `onHeard` is called as each clip's result is known.
 */
export async function listenTo(
  outgoing: readonly ToHear[],
  round: number,
  { connector, recogniser, folder, progress, signal }: Rig,
  onHeard: (index: number, hearing: Hearing) => void,
): Promise<void> {
  const again = round > 0 ? ' again' : '';
  const { hasRealClock, description } = factsOf(connector.name);
  const sending = hasRealClock ? progress.begin(`Sending through ${description}${again}`, outgoing.length) : undefined;
  const streams = STREAMS_BY_ROUND[Math.min(round, STREAMS_BY_ROUND.length - 1)];
  const deliveries = await connector
    .carry(outgoing, { streams, onDelivered: () => sending?.advance(1) })
    .finally(() => sending?.end());

  const limit = pLimit(recogniser.concurrency ?? 1);
  const transcripts = new Map<string, Promise<string>>();
  // A user's recogniser gets a copy, as it may change what it is given. One that never waits would hold up Ctrl-C.
  const hear = (clip: Clip): Promise<string> =>
    limit(() =>
      nextTurn(undefined, { signal }).then(() => recogniser.transcribe({ ...clip, samples: clip.samples.slice() })),
    );
  const transcribe = async (clip: Clip, sha256: string, needsControls = false): Promise<Hearing> => {
    if (!transcripts.has(sha256)) transcripts.set(sha256, isSilent(clip) ? Promise.resolve('') : hear(clip));
    const heard = await transcripts.get(sha256)!;
    if (!needsControls) return { heard };
    const wordless = await hearWordless(recogniser, hear);
    return { heard, controls: { wordless, backwards: await hear(backwards(clip)) } };
  };
  const listening = progress.begin(`Listening${again} with ${recogniser.name}`, outgoing.length);
  const hearings = deliveries.map(async (delivery, index) => {
    const { rtc } = delivery;
    let hearing: Hearing = { rtc, fault: delivery.fault };
    if (delivery.fault === undefined) {
      const arrived = { rtc, received: delivery.clip, receivedSha256: folder.saveAudio(delivery.clip) };
      hearing = await transcribe(delivery.clip, arrived.receivedSha256, outgoing[index]!.needsControls).then(
        (words) => ({ ...arrived, ...words }),
        (error) => ({ ...arrived, fault: 'the recogniser failed', error: causeOf(error) }),
      );
    }
    signal?.throwIfAborted();
    listening.advance(1);
    onHeard(index, hearing);
  });
  try {
    await Promise.all(hearings);
  } finally {
    limit.clearQueue();
    listening.end();
  }
}
