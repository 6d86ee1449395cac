import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { fromPcm16, SPEECH_RATE_HZ } from '../../audio/clip.js';
import type { StoredRun } from '../../run/stored-run.js';
import { native } from '../../support/native.js';
import type { Progress } from '../../support/progress.js';
import type { EmbeddedAudio, Stage } from './page-data.js';

/** Evidence is always 16-bit mono at 16 kHz, under the plain header. */
export const WAV_HEADER_BYTES = 44;

const BITS_PER_SECOND = 32_000;
/** With each packet's length, the encoder's swings about its rate, and base64. */
const PAGE_BYTES_PER_MS = 6;
const EXACT_PAGE_BYTES_PER_MS = 43;
/** A run with no more than this is embedded exactly, which takes 4 MB and no time. */
const MOST_EXACT_MS = 90_000;
/** Bounds the time that a page takes to write. */
const MOST_COMPRESSED_MS = 1_800_000;
const LEAST_MS_FOR_PROGRESS = 400_000;

/** A trial's stages are taken all or none, as they are there to be compared. */
function choose(trials: readonly Stage[][], mostMs: number): { chosen: Map<string, number>; totalMs: number } {
  const chosen = new Map<string, number>();
  let totalMs = 0;
  for (const stages of trials) {
    const fresh = stages.filter(({ sha256, durationMs }) => durationMs > 0 && !chosen.has(sha256));
    const durations = new Map(fresh.map(({ sha256, durationMs }) => [sha256, durationMs]));
    const addedMs = [...durations.values()].reduce((sum, ms) => sum + ms, 0);
    if (totalMs + addedMs > mostMs) continue;
    totalMs += addedMs;
    for (const [sha256, ms] of durations) chosen.set(sha256, ms);
  }
  return { chosen, totalMs };
}

function readPcm(run: StoredRun, sha256: string): Buffer | undefined {
  try {
    return readFileSync(run.audioPath(sha256)).subarray(WAV_HEADER_BYTES);
  } catch {
    return undefined;
  }
}

function compressed(pcm: Buffer): EmbeddedAudio {
  const samples = fromPcm16(new Int16Array(new Uint8Array(pcm).buffer, 0, pcm.length >> 1));
  const { packets, skipSamples } = native().compressAudio(samples, SPEECH_RATE_HZ, BITS_PER_SECOND);
  return { coding: 'opus', base64: packets.toString('base64'), skipSamples };
}

/** Embeds the trials' audio by its hash, in their order, while it fits. A stage whose file was changed is marked so. */
export async function embedAudio(
  run: StoredRun,
  trials: readonly Stage[][],
  mostBytes: number,
  progress: Progress,
): Promise<Record<string, EmbeddedAudio>> {
  const { chosen, totalMs } = choose(trials, Math.min(MOST_COMPRESSED_MS, mostBytes / PAGE_BYTES_PER_MS));
  const task = totalMs > LEAST_MS_FOR_PROGRESS ? progress.begin('Writing the page, in clips', chosen.size) : undefined;
  const isExact = totalMs <= Math.min(MOST_EXACT_MS, mostBytes / EXACT_PAGE_BYTES_PER_MS);
  const audio: Record<string, EmbeddedAudio> = {};
  try {
    for (const sha256 of chosen.keys()) {
      const pcm = readPcm(run, sha256);
      if (pcm && !isExact) audio[sha256] = compressed(pcm);
      else if (pcm) audio[sha256] = { coding: 'pcm16', base64: pcm.toString('base64'), skipSamples: 0 };
      task?.advance(1);
      if (task) await setImmediate();
    }
  } finally {
    task?.end();
  }
  for (const stage of trials.flat()) if (chosen.has(stage.sha256) && !audio[stage.sha256]) stage.durationMs = 0;
  return audio;
}
