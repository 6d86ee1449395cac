import { type Clip, durationMs } from '../audio/clip.js';
import { cutAtPauses } from './pauses.js';

/** Of 16-bit samples. OpenAI takes 25 MB, with the form around the file. */
const MAX_UPLOAD_BYTES = 24_000_000;
/**
 * The gpt-4o models stop at 2,000 tokens and do not say so, and OpenAI states no limit for their successor.
 * This leaves 16 tokens a second, for scripts that take many.
 */
const MAX_GPT_MS = 120_000;

/** The clip, cut at pauses where it is too long for one request to `model`. */
export function piecesFor(model: string, clip: Clip): Clip[] {
  const uploadMs = (1000 * MAX_UPLOAD_BYTES) / 2 / clip.sampleRateHz;
  const maxMs = Math.min(uploadMs, /gpt-.*transcribe/.test(model) ? MAX_GPT_MS : Infinity);
  return durationMs(clip) > maxMs ? cutAtPauses(clip, maxMs) : [clip];
}
