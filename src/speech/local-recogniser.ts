import type { Hearing, ModelFacts } from '../../native/index.js';
import { type Clip, durationMs, SPEECH_RATE_HZ } from '../audio/clip.js';
import { resample } from '../audio/resample.js';
import { hasSpeech, speechAmount } from '../audio/speech-presence.js';
import { causeOf, RigError } from '../support/errors.js';
import { buildFix, native } from '../support/native.js';
import { checkHeard } from './language.js';
import { ModelProcesses } from './model-processes.js';
import type { Weights } from './models/converted.js';
import { PARAKEET_VARIANT } from './models/parakeet-gguf.js';
import { cutAtPauses, withoutLongSilences } from './pauses.js';
import type { Recogniser } from './recogniser.js';

/** Whisper takes as long for any piece that fits its window. Other models' memory grows with a piece's length. */
const MAX_PIECE_MS = { whisper: 27_000, other: 18_000 };
/** Whisper's decoder stops at 256 tokens and does not say so. The same text may be spelled in fewer. */
const NEARLY_FULL_TOKENS = 200;
/** No speech fills a decoder so fast: it has looped, and the transcript shows that. */
const SHORTEST_FULL_MS = 4000;
/** Whisper often hears nothing in a lone word with no silence before it. */
const LONE_WORD_MS = 600;
const LONE_WORD_MARGIN_SAMPLES = SPEECH_RATE_HZ / 5;
const SHORTEST_WORD_MS = 50;
/** What Whisper writes for a tone or music, as the videos that it learnt from end so. */
const STOCK_PHRASE = /^\W*(you|bye|thank you|thanks?( you)? for watching)\W*$/i;
const LONGEST_STOCK_PHRASE_MS = 2500;
const NOTHING: Hearing = { text: '', isCutOff: false };

/** Checks the processor before `findWeights`, which may download for minutes. `language` is a code, or `auto`. */
export async function openLocalRecogniser(findWeights: () => Promise<Weights>, language: string): Promise<Recogniser> {
  const missing = native().missingCpuFeatures();
  if (missing.length > 0) {
    const fix = missing.includes('AVX2') ? 'Use a server, a module or a command.' : buildFix();
    throw new RigError(`The built-in recogniser needs ${missing.join(', ')}, which this processor lacks. ${fix}`);
  }
  const weights = await findWeights();
  const processes = new ModelProcesses(weights.path);
  try {
    const facts = await processes.load();
    const name = weights.name ?? nameOf(facts);
    checkHeard(language, facts.languages, name);
    const hint = language === 'auto' || facts.languages.length === 0 ? undefined : language;
    const maxPieceMs = MAX_PIECE_MS[facts.family === 'whisper' ? 'whisper' : 'other'];
    const hear = async (piece: Clip): Promise<Hearing> => {
      if (durationMs(piece) < SHORTEST_WORD_MS) return NOTHING;
      const hearing = await processes.hear({ samples: withMargins(piece, facts), language: hint });
      return facts.family === 'whisper' && isInvented(hearing.text, piece) ? NOTHING : hearing;
    };
    return {
      name,
      version: `sha256:${weights.sha256.slice(0, 16)}`,
      concurrency: processes.concurrency,
      async transcribe(clip) {
        try {
          const texts = await hearWhole(withoutLongSilences(resample(clip, SPEECH_RATE_HZ)), maxPieceMs, hear);
          return texts.map(withoutCaptions).join(' ').replace(/\s+/g, ' ').trim();
        } catch (error) {
          throw new RigError(`${name} could not hear a clip: ${causeOf(error)}.`, { cause: error });
        }
      },
      close: () => processes.close(),
    };
  } catch (error) {
    await processes.close();
    throw error;
  }
}

/** The words of a clip's pieces. A piece that fills the decoder is heard again in shorter ones, so that none is dropped. */
export async function hearWhole(clip: Clip, maxMs: number, hear: (piece: Clip) => Promise<Hearing>): Promise<string[]> {
  const texts = cutAtPauses(clip, maxMs).map(async (piece) => {
    const { text, isCutOff, tokens = 0 } = await hear(piece);
    const isFull = (isCutOff || tokens >= NEARLY_FULL_TOKENS) && durationMs(piece) > SHORTEST_FULL_MS;
    return isFull ? hearWhole(piece, 0.6 * durationMs(piece), hear) : text;
  });
  return (await Promise.all(texts)).flat();
}

const isInvented = (text: string, piece: Clip): boolean =>
  STOCK_PHRASE.test(text) && (!hasSpeech(piece) || speechAmount(piece).syllablesMs > LONGEST_STOCK_PHRASE_MS);

function withMargins(piece: Clip, { family }: ModelFacts): Float32Array {
  const marginSamples = family === 'whisper' && durationMs(piece) <= LONE_WORD_MS ? LONE_WORD_MARGIN_SAMPLES : 0;
  const samples = new Float32Array(piece.samples.length + 2 * marginSamples);
  samples.set(piece.samples, marginSamples);
  return samples;
}

/** It goes into shareable reports, and the file's maker wrote it. */
function nameOf({ family, variant }: ModelFacts): string {
  if (family === 'parakeet' && variant === PARAKEET_VARIANT) return family;
  const name = variant.startsWith(family) ? variant : [family, variant].filter(Boolean).join('-');
  return name.replace(/[^\w.-]/g, '-').slice(0, 64);
}

/** Whisper learnt from subtitles, and so describes other sounds: [BLANK_AUDIO], (beep), ♪. Nobody said those. */
function withoutCaptions(text: string): string {
  const words = text.replace(/\[[^\]]*(\]|$)|\([^)\d]*(\)|$)|\*[^*\d]*\*|[♪♫]|>>|<unk>/g, ' ');
  return /[\p{L}\p{N}]/u.test(words) ? words : '';
}
