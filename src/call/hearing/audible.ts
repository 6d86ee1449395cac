// Whether what left the agent is what it says that it said. Only gross faults count, and none of the listener's.
import { distance } from 'fastest-levenshtein';
import { type Clip, SPEECH_RATE_HZ } from '../../audio/clip.js';
import { resample } from '../../audio/resample.js';
import { hasSpeech } from '../../audio/speech-presence.js';
import { countDropouts, isAtWrongRate } from '../../measure/voice.js';
import type { VoiceFault } from '../../records/call.js';
import { asSpoken } from '../../speech/spoken-text.js';
import { compareInCall } from '../scenario/language.js';

export interface SpokenReply {
  /** By the agent's own account. */
  readonly said?: string;
  readonly clip: Clip;
  readonly voicedMs: number;
  /** By the listener. */
  readonly heard: string;
  /** It was interrupted, or the call ended in it. */
  readonly isCutOff: boolean;
}

export interface SecondOpinions {
  hear(clip: Clip): Promise<string>;
  /** What the listener makes of a text in a voice that is known to be good. Nothing if that cannot speak it. */
  control(text: string): Promise<string | undefined>;
}

/** A listener loses a shorter reply whole too often. */
const FEWEST_WORDS = 4;
const CHOPPY = { dropouts: 3, perSecond: 0.6 };
/** Good voices take 160 to 260 ms for a syllable. */
const SYLLABLE_MS = { short: 160, tooFast: 105 };
const LEAST_KEPT = { words: 0.4, letters: 0.6 };
const LEAST_MISSING = { share: 0.3, words: 3 };
/** A listener's own mistake seldom outlasts a small change of speed. */
const OTHER_SPEEDS = [0.92, 1.08];
const DIGITS_BY_SOUND = new Map(
  Object.entries({ oh: '0', won: '1', to: '2', too: '2', for: '4', fore: '4', ate: '8' }),
);

/** Roughly, with the pauses of its punctuation. A script that is not Latin has none. */
function syllablesIn(text: string): number {
  const letters = asSpoken(text)
    .normalize('NFD')
    .toLowerCase()
    .replace(/(?<=[^aeiouyl\s])e\b|(?<=[^aeiouytd\s])ed\b/g, '');
  const count = (pattern: RegExp): number => letters.match(pattern)?.length ?? 0;
  return /[^\P{L}\p{Script=Latin}]/u.test(letters)
    ? NaN
    : count(/[aeiouy]+/g) + 1.4 * count(/\d/g) + 1.2 * count(/[,.?!] /g);
}

interface Likeness {
  readonly isIntelligible: boolean;
  readonly isWhole: boolean;
  readonly lacksStretch: boolean;
  /** Each number that became another, with that other. */
  readonly wrongNumbers: Map<string, string>;
}

function likeness(said: string, heard: string): Likeness {
  const { words, keyTerms } = compareInCall({ said, heard });
  const [wanted = '', given = ''] = (['said', 'heard'] as const).map((side) =>
    words.map((word) => word[side] ?? '').join(''),
  );
  const marks = words.flatMap(({ kind }) => ({ same: 's', changed: 'c', lost: 'l', added: [] })[kind]).join('');
  const longestLost = Math.max(0, ...marks.split(/[^l]+/).map(({ length }) => length));
  const digitsOf = (text = ''): string => text.replace(/\D/g, '');
  const bySound = words
    .map(({ kind, heard = '' }) => (kind !== 'same' && DIGITS_BY_SOUND.get(heard)) || heard)
    .join('');
  // The same digits in other groups, or as words that sound like them, are the listener's spelling.
  const lacks = (number: string, digits: string): boolean =>
    digits.length === digitsOf(wanted).length ? digits !== digitsOf(wanted) : !digits.includes(number);
  const wrong = keyTerms.filter(
    ({ outcome, said, heard }) =>
      outcome === 'wrong_value' &&
      digitsOf(said) &&
      digitsOf(heard) &&
      [given, bySound].every((reading) => lacks(digitsOf(said), digitsOf(reading))),
  );
  return {
    isIntelligible:
      marks.replace(/[^s]/g, '').length >= LEAST_KEPT.words * marks.length ||
      distance(wanted, given) <= (1 - LEAST_KEPT.letters) * wanted.length,
    isWhole: longestLost <= 1,
    lacksStretch: longestLost >= Math.max(LEAST_MISSING.words, LEAST_MISSING.share * marks.length),
    wrongNumbers: new Map(wrong.map(({ said, heard }) => [said!, heard!])),
  };
}

/** `unchecked`: the listener cannot hear these words from any voice, so only their sound was judged. */
export async function faultOf(
  { said, clip, voicedMs, heard, isCutOff }: SpokenReply,
  second: SecondOpinions,
): Promise<VoiceFault | 'unchecked' | undefined> {
  if (voicedMs === 0) return isCutOff ? undefined : 'silent';
  const isLong = (said ?? heard).split(/\s+/).length >= FEWEST_WORDS;
  if (
    isLong &&
    hasSpeech(clip) &&
    countDropouts(clip) >= Math.max(CHOPPY.dropouts, (CHOPPY.perSecond * voicedMs) / 1000)
  )
    return 'choppy';
  if (said === undefined || isCutOff) return undefined;

  const first = likeness(said, heard);
  const syllableMs = voicedMs / syllablesIn(said);
  if (isLong && !hasSpeech(clip)) return 'unintelligible';
  const isShort = isLong && first.lacksStretch && syllableMs < SYLLABLE_MS.short;
  const isRushed = syllableMs < SYLLABLE_MS.tooFast && first.isWhole;
  if (isLong && !isShort && (isRushed || isAtWrongRate(clip, syllableMs))) return 'wrong_rate';
  if (!isShort && (first.isIntelligible || !isLong) && first.wrongNumbers.size === 0) return undefined;

  const hearings = [first];
  for (const speed of OTHER_SPEEDS) {
    hearings.push(
      likeness(said, await second.hear(resample({ ...clip, sampleRateHz: speed * SPEECH_RATE_HZ }, SPEECH_RATE_HZ))),
    );
  }
  const [number] =
    [...first.wrongNumbers].find(([was, is]) => hearings.every(({ wrongNumbers }) => wrongNumbers.get(was) === is)) ??
    [];
  const fault =
    isShort && hearings.every(({ lacksStretch }) => lacksStretch)
      ? 'short'
      : isLong && !hearings.some(({ isIntelligible }) => isIntelligible)
        ? 'unintelligible'
        : number && 'wrong_number';
  if (!fault) return undefined;
  const control = likeness(said, (await second.control(said)) ?? '');
  if (fault === 'wrong_number') return control.wrongNumbers.has(number!) ? 'unchecked' : fault;
  return control.isIntelligible ? fault : 'unchecked';
}
