// What every benchmark is given: the clips, a scratch folder, and the peers.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'csv-parse/sync';
import { readAudio } from '../dist/index.js';
import { packagePath } from '../dist/support/paths.js';
import { peerPython } from './python.js';

const CLIP_COUNT = 10;

async function readClips() {
  const reference = process.env.VOICELANE_REFERENCE_DIR;
  const [dir, list] = reference
    ? [resolve(reference, 'speech'), 'transcripts.csv']
    : [packagePath('audio-fixtures'), 'manifest.csv'];
  const rows = parse(readFileSync(join(dir, list)), { from_line: 2 }).slice(0, CLIP_COUNT);
  return Promise.all(
    rows.map(async ([file, text]) => ({ path: join(dir, file), text, clip: await readAudio(join(dir, file)) })),
  );
}

export async function createContext({ rounds }) {
  const scratchDir = mkdtempSync(join(tmpdir(), 'voicelane-bench-'));
  process.on('exit', () => rmSync(scratchDir, { recursive: true, force: true }));
  process.on('SIGINT', () => process.exit(130));
  return { clips: await readClips(), scratchDir, peerPython, rounds };
}
