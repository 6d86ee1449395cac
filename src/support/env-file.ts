import dotenv from 'dotenv';
import { readUserText } from './user-files.js';

const MAX_ENV_BYTES = 2 ** 20;

/** Node's own parser joins a line of spaces, or one with no "=", to the name below it. */
export function readEnvFile(path: string): Record<string, string> {
  return dotenv.parse(readUserText('the file', path, MAX_ENV_BYTES));
}
