import { type Clip, quantise, type Span, SPEECH_RATE_HZ } from '../audio/clip.js';
import { atSpeechLevel } from '../audio/level.js';
import type { AudioWarning } from '../audio/reader.js';
import { resample } from '../audio/resample.js';
import { ownSide } from '../audio/sides.js';
import { hasSpeech, type SpeechAmount, speechAmount, speechSpans } from '../audio/speech-presence.js';
import { applyWithTap } from '../channel/apply.js';
import type { Channel } from '../channel/channel.js';
import type { Conditions } from '../channel/conditions.js';
import { hasLabels } from '../measure/reference.js';
import { stoi } from '../measure/stoi.js';
import { MOST_ATTEMPTS } from '../records/limits.js';
import { type AudioRecord, rounded, trialId } from '../records/run.js';
import { attemptRecords } from '../run/attempts.js';
import { saltOf } from '../run/evidence.js';
import { channelSeed, StageRecorder } from '../run/stages.js';
import { versionsOf } from '../run/versions.js';
import { ClipJudge } from './clip-judge.js';
import type { Hearing, Rig, ToHear } from './listening.js';
import type { ReplayEvidence, ReplayTrial } from '../records/replay.js';
import { readSource } from './source-audio.js';
import type { Source } from './sources.js';

export interface ReplayPlan {
  readonly channels: readonly Channel[];
  readonly seed: number;
  readonly language: string;
}

/** One version of the clip on its way to the listener. */
export interface Leg extends ToHear {
  readonly attempts: Hearing[];
}

interface ChannelLeg extends Leg {
  readonly channel: Channel;
  readonly measured: Conditions;
  readonly stages: AudioRecord[];
}

export interface FinishedTrial {
  readonly trial: ReplayTrial;
  readonly evidence: ReplayEvidence;
}

export function sourceName({ bundledName, sha256, side, part }: Source): string {
  const times = part ? `:${part.startMs}-${part.endMs ?? ''}ms` : '';
  return bundledName ?? `sha256:${sha256}${ownSide(side) ? `:${side}` : ''}${times}`;
}

/** A recording as it enters a channel, with what the reader warned of. */
type CleanClip = Clip & { readonly warnings?: AudioWarning['kind'][] };

export async function readClean(
  source: Pick<Source, 'path' | 'side' | 'part' | 'isLevelled' | 'warnings'>,
): Promise<CleanClip> {
  const warnings = [...(source.warnings ?? [])];
  const own = await readSource(source, { isChecked: true, onWarning: ({ kind }) => warnings.push(kind) });
  const read = resample(own, SPEECH_RATE_HZ);
  return { ...quantise(source.isLevelled ? read : atSpeechLevel(read)), ...(warnings.length > 0 && { warnings }) };
}

interface Speech {
  readonly isPresent: boolean;
  readonly spans: Span[];
  amount?: SpeechAmount;
}

const speechByClip = new WeakMap<Clip, Speech>();

/** Found once for a clip, which a campaign sends through many channels and seeds. */
function speechIn(clip: Clip): Speech {
  if (!speechByClip.has(clip)) speechByClip.set(clip, { isPresent: hasSpeech(clip), spans: speechSpans(clip) });
  return speechByClip.get(clip)!;
}

/** The trials of one clip, one for each channel, and the clean twin that they share. */
export class ClipTrials {
  readonly #judge: ClipJudge;
  readonly #sourceSha256: string;

  private constructor(
    readonly source: Source & { copy?: number },
    readonly plan: ReplayPlan,
    readonly rig: Rig,
    readonly twin: Leg,
    private unfinished: ChannelLeg[],
    private readonly warnings: CleanClip['warnings'],
  ) {
    const { text, keyTerms } = source;
    const speech = speechIn(twin.clip);
    const amount = twin.needsControls ? (speech.amount ??= speechAmount(twin.clip)) : undefined;
    this.#judge = new ClipJudge({ text, keyTerms, language: plan.language, hasSpeech: speech.isPresent, amount });
    this.#sourceSha256 = rig.folder.saveAudio(twin.clip);
  }

  /** `known` spares reading the clip, and hearing its twin, again. */
  static async prepare(
    source: Source & { copy?: number },
    plan: ReplayPlan,
    rig: Rig,
    known: { clean?: CleanClip; twin?: readonly Hearing[] } = {},
  ): Promise<ClipTrials> {
    const clean = known.clean ?? (await readClean(source));
    const speech = speechIn(clean).spans;
    const seed = channelSeed(plan.seed, sourceName(source));
    const legs: ChannelLeg[] = [];
    for (const channel of plan.channels) {
      const recorder = new StageRecorder(channel);
      const { clip, measured } = await applyWithTap(clean, channel, { seed }, recorder.tap);
      legs.push({ clip, speech, attempts: [], channel, measured, stages: recorder.save(rig.folder, clip) });
    }
    // Labels test the recogniser as a text does: a twin that hears none of them leaves the clip untested.
    const isUnchecked = source.text === undefined ? !hasLabels(source) : source.isDraft;
    const needsControls = speechIn(clean).isPresent && isUnchecked;
    const lacksControls = needsControls && !known.twin?.some(({ controls }) => controls);
    return new ClipTrials(
      source,
      plan,
      rig,
      { clip: clean, speech, needsControls, attempts: lacksControls ? [] : [...(known.twin ?? [])] },
      legs,
      clean.warnings,
    );
  }

  /** The legs that need an attempt, or another. */
  due(): Leg[] {
    if (this.unfinished.length === 0) return [];
    const twin = this.#countedTwin();
    const isDue = (leg: Leg): boolean =>
      leg.attempts.length < MOST_ATTEMPTS && !this.#judge.counted(leg.attempts, twin);
    return [...(this.#isTwinDue() ? [this.twin] : []), ...this.unfinished.filter(isDue)];
  }

  /** The trials that have been decided since the last call. Their evidence is saved. */
  takeFinished(): FinishedTrial[] {
    if (this.#isTwinDue()) return [];
    const due = this.#countedTwin() ? this.due() : [];
    const finished = this.unfinished.filter((leg) => !due.includes(leg));
    this.unfinished = this.unfinished.filter((leg) => due.includes(leg));
    return finished.map((leg) => this.#finish(leg));
  }

  #isTwinDue(): boolean {
    return !this.#countedTwin() && this.twin.attempts.length < MOST_ATTEMPTS;
  }

  #countedTwin(): Hearing | undefined {
    return this.#judge.countedTwin(this.twin.attempts);
  }

  #finish(leg: ChannelLeg): FinishedTrial {
    const { source, plan, rig } = this;
    const { twin, counted, scores, words } = this.#judge.conclude(leg.attempts, this.twin.attempts);
    const identity = {
      source: sourceName(source),
      copy: source.copy,
      channel: leg.channel.name,
      rung: 2,
      seed: plan.seed,
    } as const;
    const id = trialId(identity);
    const evidence: ReplayEvidence = { label: source.label, path: source.path, ...words };
    const heardAudio = (stage: string, hearing?: Hearing): AudioRecord[] =>
      hearing ? [{ stage, sha256: hearing.receivedSha256! }] : [];
    const trial: ReplayTrial = {
      id,
      ...identity,
      transport: rig.connector.name,
      ...scores,
      stoi: rounded(counted && stoi(this.twin.clip, counted.received!)),
      language: plan.language,
      ...(this.warnings && { source_warnings: this.warnings }),
      chain: leg.channel.chain,
      channel_seed: channelSeed(plan.seed, identity.source),
      asked: leg.channel.asked,
      measured: leg.measured,
      rtc: (counted ?? leg.attempts.at(-1))?.rtc,
      versions: versionsOf(leg.channel, rig.connector, rig.recogniser),
      audio_hashes: [
        { stage: 'source', sha256: this.#sourceSha256 },
        ...leg.stages,
        ...heardAudio('received', counted),
        ...heardAudio('clean_twin', twin),
      ],
      attempts: attemptRecords(leg.attempts, counted),
      clean_attempts: attemptRecords(this.twin.attempts, twin),
      evidence_sha256: rig.folder.saveEvidence(identity, evidence, saltOf(this.twin.clip.samples)),
    };
    return { trial, evidence };
  }
}
