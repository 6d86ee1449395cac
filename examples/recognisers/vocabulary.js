// A recogniser as a module: Parakeet, followed by the corrections that a production system might make.
//
//   voicelane replay audio-fixtures --channel pstn --recogniser examples/recognisers/vocabulary.js
//
// To test your own recogniser, call its SDK in `transcribe`.
import { openRecogniser } from 'voicelane';

const corrections = [
  [/\bcouncil my\b/gi, 'cancel my'],
  [/\bcar number\b/gi, 'card number'],
];

let parakeet;

export const name = 'parakeet-with-vocabulary';

/** `clip.samples` is a Float32Array from -1 to 1, at `clip.sampleRateHz`. */
export async function transcribe(clip, { language }) {
  parakeet ??= openRecogniser('parakeet', { language });
  const heard = await (await parakeet).transcribe(clip);
  return corrections.reduce((text, [wrong, right]) => text.replace(wrong, right), heard);
}

export async function close() {
  await (await parakeet)?.close();
}
