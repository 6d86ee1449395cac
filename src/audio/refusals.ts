import { extname, isAbsolute } from 'node:path';
import { InputError } from '../support/errors.js';

/** Quotes an argument for a POSIX shell, where it needs that. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** One of our own commands, as a POSIX shell takes it. */
export const commandLine = (args: readonly string[]): string => ['voicelane', ...args].map(shellWord).join(' ');

/** FFmpeg takes a leading dash for an option, and what comes before a colon for a protocol. */
const fileArgument = (path: string): string => shellWord(!isAbsolute(path) && /^-|:/.test(path) ? `./${path}` : path);

/** The command that makes a WAV file beside `path`. */
export function ffmpegCommand(path: string, { input = '', output = '' } = {}): string {
  const stem = path.slice(0, path.length - extname(path).length);
  const converted = /\.wav$/i.test(path) ? `${stem}-converted.wav` : `${stem}.wav`;
  return ['ffmpeg', input, '-i', fileArgument(path), output, fileArgument(converted)].filter(Boolean).join(' ');
}

export function refusal(path: string, problem: string): InputError {
  return new InputError(`Cannot read the audio file ${path}: ${problem}`);
}

/** `what` is a format, as in "it is WebM". */
export function unsupported(path: string, what: string, flags?: { input?: string; output?: string }): InputError {
  return refusal(path, `it is ${what}, which Voicelane does not decode. Convert it: ${ffmpegCommand(path, flags)}`);
}

export function damaged(path: string, where: string): InputError {
  return refusal(path, `it is damaged ${where}. Copy it again, or save what is left: ${ffmpegCommand(path)}`);
}

/** As 1:05, or 2:01:05. */
export function clockTime(seconds: number): string {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) => String(Math.floor(part)));
  return parts
    .slice(seconds < 3600 ? 1 : 0)
    .map((part, index) => (index > 0 ? part.padStart(2, '0') : part))
    .join(':');
}
