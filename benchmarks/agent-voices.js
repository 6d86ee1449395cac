// Every synthetic voice that can be had here, as an agent might use it. Needs espeak-ng and flite.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { concatSamples } from '../dist/audio/clip.js';
import { resample } from '../dist/audio/resample.js';
import { readAudio, writeWav } from '../dist/index.js';
import { toSentences } from '../dist/speech/spoken-text.js';
import { locateVoice } from '../dist/speech/voices.js';
import { sha256Hex } from '../dist/support/hash.js';
import { cachePath, packagePath } from '../dist/support/paths.js';

const program = (command, argsOf) => (text, path) => void execFileSync(command, argsOf(text, path));

let worker;
const piper = (voice) => async (text, path) => {
  worker ??= new Worker(packagePath('dist', 'speech', 'piper-worker.js'));
  const clips = [];
  for (const clauses of toSentences(text)) {
    worker.postMessage({ files: await (await locateVoice(voice, {})).files(), clauses, speed: 1 });
    clips.push((await once(worker, 'message'))[0]);
  }
  await writeWav(path, { ...clips[0], samples: concatSamples(clips.map(({ samples }) => samples)) });
};

export const VOICES = {
  ...Object.fromEntries(['ljspeech', 'john', 'cori'].map((name) => [`piper ${name}`, piper(name)])),
  ...Object.fromEntries(
    ['en-us', 'en-gb', 'en-us+f3'].map((name) => [
      `espeak ${name}`,
      program('espeak-ng', (text, path) => ['-v', name, '-w', path, text]),
    ]),
  ),
  ...Object.fromEntries(
    ['slt', 'rms', 'awb', 'kal16'].map((name) => [
      `flite ${name}`,
      program('flite', (text, path) => ['-voice', name, '-t', text, '-o', path]),
    ]),
  ),
};

export async function speak(voice, text) {
  const path = cachePath('speech', `${sha256Hex(voice + text)}.wav`);
  mkdirSync(cachePath('speech'), { recursive: true });
  if (!existsSync(path)) await VOICES[voice](text, path);
  return resample(await readAudio(path), 16_000);
}

export const closeVoices = () => worker?.terminate();
