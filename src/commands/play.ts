import { durationMs, quantise } from '../audio/clip.js';
import { readAudio, type ReadAudioOptions } from '../audio/files.js';
import { commandLine } from '../audio/refusals.js';
import { playOnSpeakers } from '../audio/speakers.js';
import { applyChannel } from '../channel/apply.js';
import { type ChannelSpec, loadChannel } from '../channel/channel.js';
import type { Conditions } from '../channel/conditions.js';
import { warnOfSounds } from '../channel/sounds.js';
import { type Abortable, abortable } from '../run/abort.js';
import { causeOf, RigError } from '../support/errors.js';
import { checkSeed, DEFAULT_SEED } from '../support/random.js';

export interface PlayOptions extends ReadAudioOptions, Abortable {
  /** The default is `clean`. */
  channel?: ChannelSpec;
  /** The default is 1. */
  seed?: number;
}

export interface PlayReport {
  channel: string;
  chain: string;
  seed: number;
  duration_ms: number;
  asked: Conditions;
  measured: Conditions;
}

/** Plays what `degrade` would write, on the default sound device, and resolves when it ends. No device is a RigError. */
export async function play(path: string, options: PlayOptions = {}): Promise<PlayReport> {
  return abortable(options.signal, async () => {
    const { channel: spec = 'clean', side, progress, signal } = options;
    const seed = checkSeed(options.seed ?? DEFAULT_SEED);
    const channel = await loadChannel(spec);
    await warnOfSounds([channel], progress);
    const { clip, measured } = await applyChannel(await readAudio(path, options), channel, { seed });
    const lengthMs = Math.round(durationMs(clip));
    signal?.throwIfAborted();
    try {
      await playOnSpeakers(
        quantise(clip),
        () => progress?.notice(`Playing ${(lengthMs / 1000).toFixed(1)} s.`),
        signal,
      );
    } catch (error) {
      const flags = ['--channel', typeof spec === 'string' ? spec : channel.chain || 'clean', '--seed', String(seed)];
      const fix = commandLine(['degrade', path, 'heard.wav', ...(side ? ['--side', side] : []), ...flags]);
      throw new RigError(`${causeOf(error)} To listen elsewhere, write a file: ${fix}`, { cause: error });
    }
    signal?.throwIfAborted();
    const { name, chain, asked } = channel;
    return { channel: name, chain, seed, duration_ms: lengthMs, asked, measured };
  });
}
