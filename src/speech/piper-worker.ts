// A worker thread, because synthesis blocks for seconds and phonemizer installs process-wide exception handlers.
import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { parentPort } from 'node:worker_threads';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { phonemize } from 'phonemizer';
import type { Clip } from '../audio/clip.js';
import { causeOf } from '../support/errors.js';
import type { Clause } from './spoken-text.js';
import type { VoiceFiles } from './voices.js';

/** One sentence. Requests come one at a time. */
export interface PiperRequest {
  readonly files: VoiceFiles;
  readonly speakerId?: number;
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

async function loadVoice({ network, settings }: VoiceFiles): Promise<LoadedVoice> {
  const voice = voices.get(network + settings) ?? {
    config: JSON.parse(await readFile(settings, 'utf8')) as VoiceConfig,
    session: await InferenceSession.create(await readFile(network), { logSeverityLevel: 4 }),
  };
  voices.set(network + settings, voice);
  return voice;
}

/** The phonemiser that is installed with Voicelane knows only English. */
async function phonemesOf(words: string, language: string): Promise<string> {
  if (/^en\b/.test(language)) return (await phonemize(words, language)).join(' ');
  const { stdout, error, status } = spawnSync('espeak-ng', ['-q', '--ipa', `-v${language}`, '--stdin'], {
    input: words,
    encoding: 'utf8',
  });
  if (error ?? status !== 0) throw new Error(`a voice in ${language} needs the program espeak-ng, with that language`);
  return stdout.trim().replace(/\s+/g, ' ');
}

/** Piper's input: a start mark, each symbol followed by padding, and an end mark. */
async function symbolIds(clauses: readonly Clause[], config: VoiceConfig): Promise<bigint[]> {
  const parts = [];
  for (const { words, mark } of clauses) parts.push((await phonemesOf(words, config.espeak.voice)) + mark);
  // eSpeak marks a switch of language with its code in brackets.
  const spelled = parts.join(' ').replace(/\([a-z-]+\)/g, '');
  // It also writes 820's "eight hundred and" as one word, which a voice may swallow.
  const phonemes = spelled.replace(/(?<=\S)hˈʌndɹɪd(ən(?= ))?/g, (_, and) => ` hˈʌndɹɪd${and ? ' and' : ''}`);
  const ids = config.phoneme_id_map;
  // Without a pause before it, the first consonant is swallowed: "please" is heard as "these".
  const known = [...`^, ${phonemes.normalize('NFD')}`].filter((symbol) => ids[symbol]);
  return [...known.flatMap((symbol) => [symbol, '_']), '$'].flatMap((symbol) => ids[symbol]!).map(BigInt);
}

async function speak({ files, speakerId, clauses, speed }: PiperRequest): Promise<Clip> {
  const { config, session } = await loadVoice(files);
  const ids = await symbolIds(clauses, config);
  const { output } = await session.run({
    input: new Tensor('int64', ids, [1, ids.length]),
    input_lengths: new Tensor('int64', [BigInt(ids.length)]),
    ...(session.inputNames.includes('sid') && { sid: new Tensor('int64', [BigInt(speakerId ?? 0)]) }),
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
