// A worker thread, because synthesis blocks for seconds and phonemizer installs process-wide exception handlers.
import { readFile } from 'node:fs/promises';
import { parentPort } from 'node:worker_threads';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { phonemize } from 'phonemizer';
import type { Clip } from '../audio/clip.js';
import { causeOf } from '../support/errors.js';
import type { Clause } from './spoken-text.js';

/** One sentence. Requests come one at a time. */
export interface PiperRequest {
  readonly voicePath: string;
  readonly clauses: readonly Clause[];
  readonly speed: number;
}

export type PiperReply = Clip | { readonly error: string };

interface VoiceConfig {
  readonly audio: { readonly sample_rate: number };
  readonly espeak: { readonly voice: string };
  readonly phoneme_id_map: Record<string, number[] | undefined>;
}

interface LoadedVoice {
  readonly config: VoiceConfig;
  readonly session: InferenceSession;
}

// More threads would change the order of sums, and with it the samples.
env.wasm.numThreads = 1;
env.logLevel = 'fatal';

const voices = new Map<string, LoadedVoice>();

async function loadVoice(path: string): Promise<LoadedVoice> {
  const voice = voices.get(path) ?? {
    config: JSON.parse(await readFile(`${path}.json`, 'utf8')) as VoiceConfig,
    session: await InferenceSession.create(await readFile(path), { logSeverityLevel: 4 }),
  };
  voices.set(path, voice);
  return voice;
}

/** Piper's input: a start mark, each symbol followed by padding, and an end mark. */
async function symbolIds(clauses: readonly Clause[], config: VoiceConfig): Promise<bigint[]> {
  const parts = [];
  for (const { words, mark } of clauses) parts.push((await phonemize(words, config.espeak.voice)).join(' ') + mark);
  // eSpeak marks a switch of language with its code in brackets.
  const spelled = parts.join(' ').replace(/\([a-z-]+\)/g, '');
  // It also writes 820's "eight hundred and" as one word, which a voice may swallow.
  const phonemes = spelled.replace(/(?<=\S)hˈʌndɹɪd(ən(?= ))?/g, (_, and) => ` hˈʌndɹɪd${and ? ' and' : ''}`);
  const ids = config.phoneme_id_map;
  // Without a pause before it, the first consonant is swallowed: "please" is heard as "these".
  const known = [...`^, ${phonemes.normalize('NFD')}`].filter((symbol) => ids[symbol]);
  return [...known.flatMap((symbol) => [symbol, '_']), '$'].flatMap((symbol) => ids[symbol]!).map(BigInt);
}

async function speak({ voicePath, clauses, speed }: PiperRequest): Promise<Clip> {
  const { config, session } = await loadVoice(voicePath);
  const ids = await symbolIds(clauses, config);
  const { output } = await session.run({
    input: new Tensor('int64', ids, [1, ids.length]),
    input_lengths: new Tensor('int64', [BigInt(ids.length)]),
    // Noise, length and duration noise. With no noise the samples repeat bit for bit.
    scales: new Tensor('float32', [0, 1 / speed, 0]),
  });
  return { samples: output!.data as Float32Array, sampleRateHz: config.audio.sample_rate };
}

const port = parentPort!;
port.on('message', (request: PiperRequest) => {
  speak(request).then(
    (clip) => port.postMessage(clip),
    (error) => port.postMessage({ error: causeOf(error) }),
  );
});
