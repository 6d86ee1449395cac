import { extname, join } from 'node:path';
import { allSteps, type Channel } from '../channel/channel.js';
import { readUserFile } from '../support/user-files.js';
import { EVIDENCE_DIR, writeWhole } from './layout.js';

/** Copies the channels' own files into the evidence, under the names that their chains give them. */
export function keepChannelFiles(runDir: string, channels: readonly Channel[]): void {
  const files = new Map(channels.flatMap(allSteps).flatMap((step) => Object.entries(step.files)));
  for (const [name, path] of files) {
    writeWhole(join(runDir, EVIDENCE_DIR, name + extname(path)), readUserFile("the channel's file", path));
  }
}
