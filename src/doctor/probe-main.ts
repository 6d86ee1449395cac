// Loads native code and prints what came of it. A damaged library or model can end the process that loads it.
import { writeSync } from 'node:fs';
import { causeOf } from '../support/errors.js';
import { loadAddon, native } from '../support/native.js';

const PROBES = {
  addon: (folder?: string) => loadAddon(folder).missingCpuFeatures(),
  model: (path?: string) => new (native().SpeechModel)(path!).facts,
  client: async () => void (await import('@livekit/rtc-node')),
};

export type ProbeName = keyof typeof PROBES;

const [name, argument] = process.argv.slice(2);
try {
  writeSync(1, `\n${JSON.stringify({ value: await PROBES[name as ProbeName](argument) })}`);
} catch (error) {
  writeSync(1, `\n${JSON.stringify({ fault: causeOf(error) })}`);
}
process.exit(0);
