import wavefile from 'wavefile';
import { concatSamples, toPcm16 } from '../../../src/audio/clip.js';
import { silentProgress } from '../../../src/support/progress.js';
import { fixture } from '../../support/signals.js';

/** Bundled clips with `gapMs` around each, and where each one's speech starts and ends. A breath is not speech. */
export async function joined(names, gapMs = 800) {
  const gap = new Float32Array(gapMs * 16);
  const blocks = [gap];
  const sounds = [];
  const isSound = (sample) => Math.abs(sample) > 0.02;
  for (const name of names) {
    const { samples } = await fixture(name);
    const atMs = blocks.reduce((sum, block) => sum + block.length, 0) / 16;
    sounds.push({ startMs: atMs + samples.findIndex(isSound) / 16, endMs: atMs + samples.findLastIndex(isSound) / 16 });
    blocks.push(samples, gap);
  }
  return { clip: { samples: concatSamples(blocks), sampleRateHz: 16_000 }, sounds };
}

export function stereoWav(left, right) {
  const length = Math.max(left.samples.length, right.samples.length);
  const padded = ({ samples }) => toPcm16(concatSamples([samples, new Float32Array(length - samples.length)]));
  const wav = new wavefile.WaveFile();
  wav.fromScratch(2, left.sampleRateHz, '16', [padded(left), padded(right)]);
  return wav.toBuffer();
}

/** A Progress that keeps its notices. */
export function noting() {
  const notices = [];
  return { ...silentProgress, notices, notice: (message) => void notices.push(message) };
}
