import { type Clip, msToSamples } from '../../audio/clip.js';
import { understand } from './understanding.js';

/** "To account" and four digits, with the quiet after them. */
const ENDING_MS = 2300;

/**
 * Once a recogniser such as Whisper has written a sum of money, it takes the next number for one too, and bends the digits to fit:
 * "account four one five five" becomes "account $415" or "account for $15.45". Heard without the sum, they come out right.
 */
export async function hearAccountAgain(
  text: string,
  clip: Clip,
  transcribe: (clip: Clip) => Promise<string>,
): Promise<string> {
  const [, opening, number] = /^(.*?\$.*?\baccount\b)(.*\d.*)$/is.exec(text) ?? [];
  if (!number || (!number.includes('$') && understand(text).account)) return text;

  const ending = await transcribe({
    ...clip,
    samples: clip.samples.subarray(-msToSamples(ENDING_MS, clip.sampleRateHz)),
  });
  const [, again] = /count\b([^$]+)$/i.exec(ending) ?? [];
  return again && understand(`account${again}`).account ? opening + again : text;
}
