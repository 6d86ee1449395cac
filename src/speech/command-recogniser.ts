import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encodeWav } from '../audio/wav.js';
import { InputError } from '../support/errors.js';
import { JsonLinesProcess } from '../support/json-lines-process.js';
import { type ExternalOptions, type Recogniser, textOf } from './recogniser.js';

const LABEL = "The recogniser's command";

/** A program in any language that answers JSON lines. docs/own-recogniser.md gives the protocol. */
export function openCommandRecogniser(command: string, { language, model, timeoutMs }: ExternalOptions): Recogniser {
  if (!command) throw new InputError('The recogniser "command:" names no command. Write "command:python my_asr.py".');
  const child = new JsonLinesProcess({ command, label: LABEL, timeoutMs });
  return {
    name: 'command',
    async transcribe(clip) {
      const path = join(tmpdir(), `voicelane-${randomUUID()}.wav`);
      // The file holds someone's voice: only this user may read it, and it goes even if the run exits early.
      const remove = (): void => rmSync(path, { force: true });
      process.once('exit', remove);
      try {
        await writeFile(path, encodeWav(clip), { mode: 0o600 });
        return textOf(await child.request({ path, sample_rate_hz: clip.sampleRateHz, language, model }), LABEL);
      } finally {
        process.off('exit', remove);
        remove();
      }
    },
    close: () => child.close(),
  };
}
