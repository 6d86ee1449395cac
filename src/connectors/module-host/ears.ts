import { type Clip, concatSamples, SPEECH_RATE_HZ } from '../../audio/clip.js';
import { energy, NOMINAL_SPEECH_DBOV, powerToDb } from '../../audio/level.js';
import { hasSpeech } from '../../audio/speech-presence.js';
import type { AgentCall } from './agent-module.js';
import { hasSteadyPitch, isVoiced } from './voicing.js';
import { afterEcho } from './own-echo.js';

export interface ListenOptions {
  /** The quiet that ends a turn. Noise hides the weak edges of words, which makes a pause seem longer. */
  readonly endpointMs?: number;
  /** Whether the words so far call for more. If so, only `unfinishedEndpointMs` of quiet ends the turn. */
  readonly isUnfinished?: (text: string) => boolean;
  readonly unfinishedEndpointMs?: number;
  /** A sound with less speech than this is ignored. */
  readonly minSpeechMs?: number;
  /** This much speech stops the agent's own. Less may be a backchannel. */
  readonly bargeInMs?: number;
  /** A turn ends at this length, whatever follows. */
  readonly maxTurnMs?: number;
  /** Tells speech from other loud sounds, which start no turn. */
  readonly isSpeech?: (clip: Clip) => boolean;
  /** May correct the recogniser's words, given the sound that they came from. */
  readonly revise?: (text: string, clip: Clip) => string | Promise<string>;
  /** What the agent has just said. With it, the agent's own echo neither starts a turn nor, once it is known, stops it. */
  readonly ownWords?: () => string;
  /** Called for speech in which the recogniser found no words. */
  readonly onUnheard?: () => unknown;
}

const DEFAULTS: Required<ListenOptions> = {
  endpointMs: 1000,
  isUnfinished: () => false,
  unfinishedEndpointMs: 2500,
  minSpeechMs: 120,
  bargeInMs: 700,
  maxTurnMs: 25_000,
  isSpeech: (clip) => isVoiced(clip) && hasSpeech(clip),
  revise: (text) => text,
  ownWords: () => '',
  onUnheard: () => {},
};

const FRAME_MS = 20;
const LEVEL_FRAMES = 100 / FRAME_MS;
const FLOOR_FRAMES = 3000 / FRAME_MS;
/** The gaps between words reach down to the floor, so speech hardly raises it. */
const FLOOR_QUANTILE = 0.1;
/** The peaks of a crowd stand 10 dB over its floor, and a caller's vowels in that crowd 18 dB. */
const START_OVER_FLOOR_DB = 12;
const CONTINUE_OVER_FLOOR_DB = 9;
const QUIETEST_SPEECH_DBOV = -50;
/** Only a voice near the phone interrupts, and not a room whose floor is still being learnt. */
const QUIETEST_BARGE_IN_DBOV = NOMINAL_SPEECH_DBOV - 8;
/** A sound that stays this near to the level of a known echo is that echo again. */
const OVER_ECHO_DB = 5;
/** Kept on either side of the loud part, for the weak consonants that noise hides. */
const MARGIN_FRAMES = 400 / FRAME_MS;
/** Only the latest sound is tested for a voice, or a long roar would cost more at every step. */
const BARGE_IN_TEST_FRAMES = 500 / FRAME_MS;

const HUM = /^(m+|h+m+|m+h+m*|u+[hm]+|huh|ah|oh)$/;
const ASSENT = /^(yes|yeah|yep|okay|ok|all|right|sure|i|see)$/;
const OBJECTION = /^(no|stop|wait)$/;

interface Frame {
  readonly samples: Float32Array;
  readonly power: number;
  /** Over the last 100 ms. */
  readonly levelDbov: number;
}

interface Sound {
  readonly frames: Frame[];
  /** It began over the agent's speech, and has not stopped it. */
  isOverlap: boolean;
  quietFrames: number;
  /** Its loudest level while the agent spoke. */
  overlapPeakDbov: number;
  /** Set while the words so far are unfinished, and nothing has followed them. */
  text?: string;
}

/**
 * Finds the caller's turns in the audio, hears them, reports them, and hands them on.
 * Gives an `onAudio` handler, which takes 20 ms at a time.
 */
export function listen(
  call: AgentCall,
  onTurn: (text: string) => unknown,
  options: ListenOptions = {},
): (samples: Float32Array) => Promise<void> {
  const ears = new Ears(call, onTurn, { ...DEFAULTS, ...options });
  return (samples) => ears.hear(samples);
}

class Ears {
  readonly #recent: Frame[] = [];
  #floorDbov = -Infinity;
  #echoPeakDbov = -Infinity;
  #sound?: Sound;

  constructor(
    readonly call: AgentCall,
    readonly onTurn: (text: string) => unknown,
    readonly options: Required<ListenOptions>,
  ) {}

  async hear(samples: Float32Array): Promise<void> {
    const frame = this.#measure(samples);
    const sound = this.#sound;
    if (!sound) {
      if (frame.levelDbov < this.#threshold(START_OVER_FLOOR_DB)) return;
      this.#sound = {
        frames: this.#recent.slice(-MARGIN_FRAMES),
        isOverlap: this.call.isSpeaking,
        quietFrames: 0,
        overlapPeakDbov: -Infinity,
      };
      return;
    }

    sound.frames.push(frame);
    if (this.call.isSpeaking) sound.overlapPeakDbov = Math.max(sound.overlapPeakDbov, frame.levelDbov);
    const isWaiting = sound.text !== undefined;
    if (frame.levelDbov >= this.#threshold(isWaiting ? START_OVER_FLOOR_DB : CONTINUE_OVER_FLOOR_DB)) {
      sound.quietFrames = 0;
      sound.text = undefined;
      if (this.call.isSpeaking) this.#yieldTo(sound);
    } else sound.quietFrames++;

    const { endpointMs, unfinishedEndpointMs, maxTurnMs } = this.options;
    const quietMs = sound.quietFrames * FRAME_MS;
    const mustEnd =
      sound.frames.length * FRAME_MS >= maxTurnMs || quietMs >= Math.max(endpointMs, unfinishedEndpointMs);
    if (mustEnd || (quietMs >= endpointMs && !isWaiting)) await this.#end(sound, mustEnd);
  }

  #measure(samples: Float32Array): Frame {
    const power = energy(samples) / samples.length;
    const sum = this.#recent.slice(1 - LEVEL_FRAMES).reduce((total, frame) => total + frame.power, power);
    const frame = { samples, power, levelDbov: powerToDb(sum / Math.min(LEVEL_FRAMES, this.#recent.length + 1)) };
    if (this.#recent.push(frame) > FLOOR_FRAMES) this.#recent.shift();
    const levels = Float64Array.from(this.#recent, ({ levelDbov }) => levelDbov).sort();
    this.#floorDbov = levels[Math.floor(levels.length * FLOOR_QUANTILE)]!;
    return frame;
  }

  #threshold(overFloorDb: number): number {
    return Math.max(QUIETEST_SPEECH_DBOV, this.#floorDbov + overFloorDb);
  }

  #yieldTo(sound: Sound): void {
    const thresholdDbov = Math.max(QUIETEST_BARGE_IN_DBOV, this.#echoPeakDbov, this.#threshold(CONTINUE_OVER_FLOOR_DB));
    if (msAbove(sound, thresholdDbov) < this.options.bargeInMs) return;
    if (!hasSteadyPitch(clipOf(sound.frames.slice(-BARGE_IN_TEST_FRAMES)))) return;
    sound.isOverlap = false;
    this.call.stopSpeaking();
  }

  async #end(sound: Sound, mustEnd: boolean): Promise<void> {
    this.#sound = undefined;
    if (sound.isOverlap && sound.frames.every(({ levelDbov }) => levelDbov < this.#echoPeakDbov + OVER_ECHO_DB)) return;
    const text = sound.text ?? this.#withoutEcho(sound, await this.#wordsOf(sound));
    if (text === undefined || (sound.isOverlap && isBackchannel(text, this.call.isSpeaking))) return;
    if (text === '') return void (await this.options.onUnheard());
    if (!mustEnd && this.options.isUnfinished(text)) {
      this.#sound = { ...sound, text };
      return;
    }
    if (this.call.isSpeaking) this.call.stopSpeaking();
    this.call.reportHeard(text);
    await this.onTurn(text);
  }

  /** Nothing, if the words were all the agent's own. */
  #withoutEcho(sound: Sound, text: string | undefined): string | undefined {
    const rest = text && sound.isOverlap ? afterEcho(text, this.options.ownWords()) : undefined;
    if (rest === undefined) return text;
    this.#echoPeakDbov = sound.overlapPeakDbov;
    sound.isOverlap = false;
    return rest || undefined;
  }

  /** Nothing, if the sound was not speech. By now the floor has caught up with a noise that began and stayed. */
  async #wordsOf(sound: Sound): Promise<string | undefined> {
    if (msAbove(sound, this.#threshold(START_OVER_FLOOR_DB)) < this.options.minSpeechMs) return undefined;
    const frames = sound.frames.slice(0, sound.frames.length - sound.quietFrames + MARGIN_FRAMES);
    const clip = clipOf(frames);
    if (!this.options.isSpeech(clip)) return undefined;
    const text = await this.options.revise(await this.call.transcribe(clip), clip);
    // Whisper takes a lone word in a crowd for more of the crowd, and less often with less of the crowd before it.
    return text || sound.isOverlap ? text : this.call.transcribe(clipOf(frames.slice(MARGIN_FRAMES / 2)));
  }
}

function msAbove({ frames }: Sound, thresholdDbov: number): number {
  return frames.filter(({ levelDbov }) => levelDbov >= thresholdDbov).length * FRAME_MS;
}

function clipOf(frames: readonly Frame[]): Clip {
  return { samples: concatSamples(frames.map(({ samples }) => samples)), sampleRateHz: SPEECH_RATE_HZ };
}

/** For a short sound over the agent's speech. A "yes" over the very end of a question is its answer. */
function isBackchannel(text: string, isStillSpeaking: boolean): boolean {
  const words = (text.toLowerCase().match(/[\p{L}\p{N}']+/gu) ?? []).filter((word) => !HUM.test(word));
  if (!isStillSpeaking) return words.length === 0;
  // A recogniser makes a stray word of a hum, so one word is not enough.
  return !words.some((word) => OBJECTION.test(word)) && words.filter((word) => !ASSENT.test(word)).length < 2;
}
