import { describeExit, startChild } from '../support/child-process.js';
import { RigError } from '../support/errors.js';
import { packagePath } from '../support/paths.js';
import { type Clip, durationMs } from './clip.js';
import type { PlayerReply } from './speakers-main.js';

/** For the device to open, and to finish. */
const SPARE_MS = 20_000;

/** Resolves when the clip has sounded on the default device. Every failure is a RigError. */
export async function playOnSpeakers(clip: Clip, onPlaying: () => void, signal?: AbortSignal): Promise<void> {
  const child = startChild(process.execPath, [packagePath('dist', 'audio', 'speakers-main.js')], { ipc: true });
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => void child.stop();
  signal?.addEventListener('abort', stop);
  try {
    await new Promise<void>((resolve, reject) => {
      const fail = (fault: string): void => reject(new RigError(fault));
      timer = setTimeout(fail, durationMs(clip) + SPARE_MS, 'The sound device does not take audio.');
      void child.exited.then((exit) => fail(`The sound device failed: its player ${describeExit(exit)}.`));
      child.process.on('message', (reply: PlayerReply) => {
        if (reply.type === 'playing') onPlaying();
        else if (reply.type === 'played') resolve();
        else fail(reply.fault);
      });
      child.process.send(clip, () => {});
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    await child.stop();
  }
}
