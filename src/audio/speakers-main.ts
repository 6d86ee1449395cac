// Plays one clip, and ends. ALSA and JACK write straight to standard error, and a fault in them ends the process.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf, RigError } from '../support/errors.js';
import type { Clip } from './clip.js';
import { loadWebAudio } from './web-audio.js';
import { resample } from './resample.js';

export type PlayerReply = { type: 'playing' } | { type: 'played' } | { type: 'failed'; fault: string };

/** The end of a clip is announced when it is rendered, which is before the device has sounded it. */
const DRAIN_MS = 200;

const tell = (reply: PlayerReply): void => void process.send!(reply);

async function play(clip: Clip): Promise<void> {
  const { AudioContext } = await loadWebAudio();
  const context = new AudioContext({ latencyHint: 'playback' });
  // Web Audio's own resampling would add images of the speech that the channel did not make.
  const { samples, sampleRateHz } = resample(clip, context.sampleRate);
  const source = context.createBufferSource();
  const buffer = context.createBuffer(1, samples.length, sampleRateHz);
  buffer.getChannelData(0).set(samples);
  source.buffer = buffer;
  source.connect(context.destination);
  const ended = once(source, 'ended');
  source.start();
  tell({ type: 'playing' });
  await ended;
  await sleep(DRAIN_MS + context.outputLatency * 1000);
  await context.close();
  tell({ type: 'played' });
}

process.on('message', (clip: Clip) => {
  play(clip).catch((error: unknown) => {
    const fault =
      error instanceof RigError
        ? error.message
        : /DeviceNotAvailable|no output device/i.test(causeOf(error))
          ? 'This machine has no sound device.'
          : `The sound device did not open (${causeOf(error)}).`;
    tell({ type: 'failed', fault });
  });
});
