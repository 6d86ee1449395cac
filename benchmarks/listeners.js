// How many real people's orders each listener hears whole: clean, and through three presets.
import { mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { replay } from '../dist/index.js';
import { keyTermsMissingFrom } from '../dist/measure/compare.js';
import { findSources } from '../dist/replay/sources.js';

const LISTENERS = process.env.VOICELANE_LISTENERS?.split(',') ?? ['parakeet', 'whisper-tiny', 'whisper-base'];
const CHANNELS = ['pstn', 'mobile-nb', 'cafe'];

export default async function listeners({ scratchDir }) {
  if (!process.env.VOICELANE_REFERENCE_DIR) throw new Error('The listeners need VOICELANE_REFERENCE_DIR.');
  const orders = resolve(process.env.VOICELANE_REFERENCE_DIR, 'orders');
  const slots = findSources([orders], {}).map(({ keyTerms }) => keyTerms);
  const rows = [];
  for (const recogniser of LISTENERS) {
    const out = join(mkdtempSync(join(scratchDir, 'listeners-')), 'run');
    const options = { recogniser, channels: CHANNELS, transport: 'offline', failOn: 'never', page: false, out };
    const { report, evidence } = await replay(orders, options);
    for (const line of ['clean', ...CHANNELS]) {
      const trials = report.trials.filter(({ channel }) => channel === (line === 'clean' ? CHANNELS[0] : line));
      const whole = trials.filter(({ id }, clip) => {
        const text = evidence[id][line === 'clean' ? 'clean_heard' : 'heard'];
        return keyTermsMissingFrom(text, slots[clip]).length === 0;
      });
      rows.push({
        work: `Every slot heard by ${recogniser}`,
        beside: line,
        values: [whole.length],
        unit: `of ${trials.length}`,
      });
    }
  }
  return rows;
}
