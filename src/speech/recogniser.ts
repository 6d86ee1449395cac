import type { Clip } from '../audio/clip.js';
import { RigError } from '../support/errors.js';
import { textExcess } from '../support/text-limit.js';

/** Turns speech into text. */
export interface Recogniser {
  /** Goes into shareable reports: no path, address or key. */
  readonly name: string;
  /** Whatever tells one build from another, such as a model's hash. Goes into shareable reports. */
  readonly version?: string;
  /** How many clips it can usefully hear at once. The default is 1. */
  readonly concurrency?: number;
  /** Hears a clip of any length. Voicelane always passes 16 kHz. No speech gives the empty string. */
  transcribe(clip: Clip): Promise<string>;
  close?(): Promise<void> | void;
}

/** What a server, a module or a command is opened with. */
export interface ExternalOptions {
  /** A tag such as `en` or `pt-BR`, or `auto`. */
  readonly language: string;
  readonly model?: string;
  /** How long one clip may take. */
  readonly timeoutMs: number;
}

/** The transcript in an answer, which is a string or has one as `text`. `label` names who answered. */
export function textOf(answer: unknown, label: string): string {
  const text = typeof answer === 'string' ? answer : (answer as { text?: unknown } | undefined)?.text;
  if (typeof text !== 'string') {
    throw new RigError(`${label} answered with no text. It must give { "text": "..." }, empty for no speech.`);
  }
  const excess = textExcess(text);
  if (excess) throw new RigError(`${label} answered with ${excess}, more than any clip holds. Look for a loop in it.`);
  return text.trim();
}
