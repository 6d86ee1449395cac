import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, RigError } from '../../support/errors.js';
import { type ExternalOptions, type Recogniser, textOf } from '../recogniser.js';
import { SttProcess } from './stt-process.js';

const LABEL = "The recogniser's STT";

/** The LiveKit Agents STT of a module. `sourceVersion` stands for the options that the module gives it. */
export async function openSttRecogniser(
  path: string,
  sourceVersion: string,
  options: ExternalOptions,
): Promise<Recogniser> {
  const url = pathToFileURL(resolve(path)).href;
  let child = new SttProcess(url, options);
  let isClosed = false;
  const { about, error } = await child.ready;
  if (!about) throw new InputError(`The recogniser's module ${path} did not load (${error}).`);

  // A model may be a path, and a report names no path.
  const model = about.model === 'unknown' ? undefined : about.model?.split(/[\\/]/).at(-1);
  return {
    name: about.name ?? 'livekit-stt',
    version: about.version ?? [model, sourceVersion].filter(Boolean).join(' '),
    concurrency: about.concurrency ?? 4,
    async transcribe(clip) {
      if (isClosed) throw new RigError(`${LABEL} is closed. Open it again.`);
      if (child.isEnded) child = new SttProcess(url, options);
      const reply = await child.hear(clip);
      if (reply.error === undefined) return textOf(reply, LABEL);
      throw new RigError(`${LABEL} failed: ${reply.error}. Check its key, its model and its server.`);
    },
    close() {
      isClosed = true;
      return child.stop();
    },
  };
}
