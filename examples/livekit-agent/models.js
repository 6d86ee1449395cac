// Parakeet and Piper, in the inference process that all calls share. Audio crosses to it as base64 of 16-bit samples.
import { InferenceRunner } from '@livekit/agents';
import { createSynthesiser, openRecogniser } from 'voicelane';
import { createBank } from 'voicelane/reference-bank';

const FULL_SCALE = 32_768;
const AUDIBLE_LEVEL = 0.015;
/** 250 ms at 16 kHz. */
const MAX_PAUSE_SAMPLES = 4000;

export const encodePcm = (pcm) => Buffer.from(pcm.buffer, pcm.byteOffset, pcm.byteLength).toString('base64');
export const decodePcm = (base64) => new Int16Array(new Uint8Array(Buffer.from(base64, 'base64')).buffer);

/** Piper may pause for over half a second inside a number, and a caller takes that for the end of the reply. */
function withShortPauses(samples) {
  let quietSamples = 0;
  return samples.filter((sample) => {
    quietSamples = Math.abs(sample) < AUDIBLE_LEVEL ? quietSamples + 1 : 0;
    return quietSamples <= MAX_PAUSE_SAMPLES;
  });
}

export default class Models extends InferenceRunner {
  #synthesiser = createSynthesiser();
  #recogniser;

  async initialize() {
    [this.#recogniser] = await Promise.all([openRecogniser(), this.#synthesiser.load()]);
    await this.#synthesiser.speak(createBank({ careful: true }).greeting);
  }

  /** Text gives audio at 16 kHz, and audio gives text. */
  async run({ text, audio, sampleRateHz }) {
    if (text) {
      const { samples } = await this.#synthesiser.speak(text);
      return encodePcm(Int16Array.from(withShortPauses(samples), (sample) => sample * FULL_SCALE));
    }
    const samples = Float32Array.from(decodePcm(audio), (sample) => sample / FULL_SCALE);
    return this.#recogniser.transcribe({ samples, sampleRateHz });
  }

  async close() {
    await Promise.all([this.#synthesiser.close(), this.#recogniser.close()]);
  }
}
