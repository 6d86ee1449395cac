import { mapRecordings } from '../../call/planned.js';
import type { Scenario } from '../../call/scenario/scenario.js';
import { namesFile, runsModule } from '../../channel/names-file.js';
import { modelNamed } from '../../speech/models/names.js';
import { InputError } from '../../support/errors.js';
import type { PackContents } from '../jobs.js';

const BUNDLED_AGENT = /^reference(-naive)?$/;
const PACKED_FILE = /^sha256:[0-9a-f]{64}$/;

const notItsOwn = (what: string): InputError =>
  new InputError(`The campaign names ${what} that is neither bundled nor in its pack. Check who can reach Redis.`);

function requirePacked(name: string): string {
  if (!PACKED_FILE.test(name)) throw notItsOwn('a file');
  return name;
}

/** A pack may bring no code, and name no program or file of the worker's machine. */
export function requireSelfContained({ bundled, channels, sources }: PackContents): void {
  if (bundled.agent !== undefined && !BUNDLED_AGENT.test(bundled.agent)) throw notItsOwn('an agent');
  if (bundled.recogniser !== undefined && !modelNamed(String(bundled.recogniser))) throw notItsOwn('a recogniser');
  for (const step of channels.flatMap(({ steps }) => steps)) {
    if (runsModule(step)) {
      throw new InputError('A webAudio step is a module, and a worker runs no code from a queue. Use shards instead.');
    }
    for (const [option, value] of Object.entries(step.options)) {
      if (namesFile(option, String(value))) requirePacked(String(value));
    }
  }
  for (const { clip, definition } of sources) if (!clip) mapRecordings(definition as Scenario, requirePacked);
}
