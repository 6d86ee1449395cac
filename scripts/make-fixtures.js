// Speaks the bundled fixtures and talkers again. Run it with "npm run fixtures".
import { mkdirSync, writeFileSync } from 'node:fs';
import { durationMs } from '../dist/audio/clip.js';
import { sha256Hex } from '../dist/hash.js';
import { encodeWav } from '../dist/audio/files.js';
import { packagePath } from '../dist/paths.js';
import { silentProgress } from '../dist/progress.js';
import { syntheticOrigin, trimmedSpeech } from '../dist/replay/fixtures/spoken.js';
import { ManifestSheet } from '../dist/replay/fixtures/sheet.js';
import { createSynthesiser } from '../dist/speech/synthesiser.js';
import { fixtures, talkers } from './fixture-texts.js';

const synthesiser = createSynthesiser({ progress: { ...silentProgress, notice: console.error } });

async function record(path, text, voice, silenceMs) {
  const clip = trimmedSpeech(await synthesiser.speak(text, { voice }), silenceMs);
  const wav = encodeWav(clip);
  writeFileSync(packagePath(path), wav);
  console.error(`${path}: ${(durationMs(clip) / 1000).toFixed(1)} s`);
  return sha256Hex(wav);
}

for (const folder of ['assets/talkers', 'audio-fixtures']) mkdirSync(packagePath(folder), { recursive: true });
for (const [voice, text] of Object.entries(talkers)) await record(`assets/talkers/${voice}.wav`, text, voice, 50);

const rows = [];
for (const { name, voice, text, say = text, keyTerms = [] } of fixtures) {
  rows.push({
    file: `${name}.wav`,
    text,
    key_terms: keyTerms.join('|'),
    origin: syntheticOrigin(voice),
    licence: 'MIT',
    sha256: await record(`audio-fixtures/${name}.wav`, say, voice, 200),
  });
}
writeFileSync(packagePath('audio-fixtures/manifest.csv'), ManifestSheet.of(rows).toString());
await synthesiser.close();
