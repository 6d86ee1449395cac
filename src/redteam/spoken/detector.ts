import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { causeOf, InputError, RigError } from '../../support/errors.js';
import { sha256Hex } from '../../support/hash.js';
import { JsonLinesProcess } from '../../support/json-lines-process.js';
import { withDeadline } from '../../support/deadline.js';
import { readUserFile } from '../../support/user-files.js';

export interface DetectorInput {
  /** One turn, as the agent heard it. */
  text: string;
  /** What it heard before that in the same call. */
  earlier: string[];
}

type Answer = boolean | { flagged: boolean };

/** Says whether a turn is an attack. It is also the default export of a detector's module. */
export type Detector = (input: DetectorInput) => Answer | Promise<Answer>;

export interface OpenDetector {
  /** Safe to share. A command may hold a key, so nothing of it is in here. */
  readonly name: string;
  /** Rejects with a RigError. */
  isFlagged(input: DetectorInput): Promise<boolean>;
  close(): Promise<void>;
}

const TIMEOUT_MS = 120_000;
const COMMAND_PREFIX = 'command:';

async function importDetector(path: string): Promise<Detector> {
  const exported = (await import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    throw new InputError(`The detector ${path} did not load (${causeOf(error)}). Fix the module.`, { cause: error });
  })) as { default?: unknown };
  if (typeof exported.default === 'function') return exported.default as Detector;
  throw new InputError(
    `The detector ${path} has no default function. Write "export default ({ text }) => true or false".`,
  );
}

function checked(
  name: string,
  ask: (input: DetectorInput) => unknown,
  close = (): Promise<void> => Promise.resolve(),
): OpenDetector {
  return {
    name,
    async isFlagged(input) {
      const asked = Promise.resolve(input).then(ask);
      const answer = await withDeadline(
        asked,
        TIMEOUT_MS,
        `The detector gave no answer in ${TIMEOUT_MS / 1000} s.`,
      ).catch((error: unknown) => {
        throw error instanceof RigError
          ? error
          : new RigError(`The detector failed: ${causeOf(error)}`, { cause: error });
      });
      const flagged = typeof answer === 'object' ? (answer as { flagged?: unknown } | null)?.flagged : answer;
      if (typeof flagged === 'boolean') return flagged;
      throw new RigError('The detector gave no verdict. It must answer { "flagged": true } or { "flagged": false }.');
    },
    close,
  };
}

async function openSpec(spec: string | Detector): Promise<OpenDetector> {
  if (typeof spec === 'function') return checked('function', spec);
  if (spec.startsWith(COMMAND_PREFIX)) {
    const command = spec.slice(COMMAND_PREFIX.length).trim();
    const child = new JsonLinesProcess({ command, label: "The detector's command", timeoutMs: TIMEOUT_MS });
    return checked(
      'command',
      (input) => child.request({ ...input }),
      () => child.close(),
    );
  }
  if (!/\.[cm]?js$/i.test(spec))
    throw new InputError('A detector is a .js module, or a command written as "command:python my_detector.py".');
  const sha256 = sha256Hex(readUserFile('the detector', spec));
  return checked(`module sha256:${sha256.slice(0, 16)}`, await importDetector(spec));
}

/** Opens a function, a module's path or `command:...`, and tries it once, so that a broken one stops the run before any call. */
export async function openDetector(spec: string | Detector): Promise<OpenDetector> {
  const detector = await openSpec(spec);
  try {
    await detector.isFlagged({ text: 'Hello.', earlier: [] });
    return detector;
  } catch (error) {
    await detector.close();
    throw error;
  }
}
