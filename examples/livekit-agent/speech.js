// The local models as an STT and a TTS. Any plugin can take the place of either.
import { randomUUID } from 'node:crypto';
import { InferenceRunner, mergeFrames, stt, tokenize, tts } from '@livekit/agents';
import { AudioFrame } from '@livekit/rtc-node';
import { decodePcm, encodePcm } from './models.js';

const METHOD = 'local_speech';
const VOICE_RATE_HZ = 16_000;
const FRAME_SAMPLES = VOICE_RATE_HZ / 10;

/**
 * Has the worker load the models once, before it takes calls. With `prewarm` they would load during every call, when
 * the process for the next one is warmed, and on two cores that starves the call's audio.
 */
export function registerModels() {
  InferenceRunner.registerRunner(METHOD, new URL('./models.js', import.meta.url).href);
}

export const localSTT = (ctx) => new LocalSTT(ctx.inferenceExecutor);

/** The adapter would hand over a reply sentence by sentence. PiperStream needs to see all of it. */
export const localTTS = (ctx) =>
  new tts.StreamAdapter(
    new PiperTTS(ctx.inferenceExecutor),
    new tokenize.basic.SentenceTokenizer({ minSentenceLength: Infinity }),
  );

class LocalSTT extends stt.STT {
  label = 'parakeet';

  constructor(executor) {
    super({ streaming: false, interimResults: false });
    this.executor = executor;
  }

  async _recognize(buffer) {
    const { data, sampleRate } = mergeFrames(buffer);
    const text = await this.executor.doInference(METHOD, { audio: encodePcm(data), sampleRateHz: sampleRate });
    return {
      type: stt.SpeechEventType.FINAL_TRANSCRIPT,
      alternatives: [{ text, language: 'en', startTime: 0, endTime: data.length / sampleRate, confidence: 1 }],
    };
  }
}

class PiperTTS extends tts.TTS {
  label = 'piper';

  constructor(executor) {
    super(VOICE_RATE_HZ, 1, { streaming: false });
    this.executor = executor;
  }

  synthesize(text, connOptions, abortSignal) {
    return new PiperStream(text, this, connOptions, abortSignal);
  }
}

class PiperStream extends tts.ChunkedStream {
  label = 'piper';

  constructor(text, piper, connOptions, abortSignal) {
    super(text, piper, connOptions, abortSignal);
    this.executor = piper.executor;
  }

  async run() {
    const requestId = randomUUID();
    for (const text of gaplessPieces(this.inputText)) {
      const pcm = decodePcm(await this.executor.doInference(METHOD, { text }));
      if (this.abortSignal.aborted) return;
      for (let start = 0; start < pcm.length; start += FRAME_SAMPLES) {
        const data = pcm.slice(start, start + FRAME_SAMPLES);
        const frame = new AudioFrame(data, VOICE_RATE_HZ, 1, data.length);
        this.queue.put({ requestId, segmentId: requestId, frame, final: false });
      }
    }
  }
}

/**
 * Piper is little faster than speech, so a short sentence would be over before a long one after it is ready. The first
 * piece takes as many sentences as make it twice as long as any later one.
 */
function gaplessPieces(text) {
  const rest = text.trim().split(/(?<=[.?!])\s+/);
  let first = rest.shift();
  while (rest.some((sentence) => 2 * sentence.length > first.length)) first += ` ${rest.shift()}`;
  return [first, ...rest];
}
