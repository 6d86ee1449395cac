// npm run bench [-- PART... --rounds N]. It exits 1 if a goal is missed.
//
// A part's default export takes the context and gives rows: { work, beside, values, unit, atLeast or atMost, note }.
// `values` has one figure for each round, and the goal, if there is one, is held against their median.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { createContext } from './context.js';

const PARTS = ['recognition', 'signal', 'cores', 'livekit', 'concurrency', 'start-up', 'long-file', 'memory'];
/** These take long, and run only by name. */
const EXTRAS = ['listeners', 'transformers'];

const { values: flags, positionals } = parseArgs({ options: { rounds: { type: 'string' } }, allowPositionals: true });
const rounds = flags.rounds === undefined ? undefined : Number(flags.rounds);
if (
  !positionals.every((name) => [...PARTS, ...EXTRAS].includes(name)) ||
  !(Number.isInteger(rounds ?? 1) && (rounds ?? 1) > 0)
) {
  console.error(`Name any of ${[...PARTS, ...EXTRAS].join(', ')}, and give --rounds a whole number.`);
  process.exit(2);
}

const shown = (value) => String(Number(value.toPrecision(3)));

function tableRow({ work, beside, values, unit, atLeast, atMost }) {
  const sorted = values.toSorted((a, b) => a - b);
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const spread = sorted.length > 1 ? ` (${shown(sorted[0])} to ${shown(sorted.at(-1))}, ${sorted.length} rounds)` : '';
  const goal = atLeast !== undefined ? `at least ${atLeast}` : atMost !== undefined ? `at most ${atMost}` : '';
  const isMet = median >= (atLeast ?? -Infinity) && median <= (atMost ?? Infinity);
  if (!isMet) process.exitCode = 1;
  return `| ${work} | ${beside} | ${shown(median)} ${unit}${spread} | ${goal}${isMet ? '' : ': MISSED'} |`;
}

const context = await createContext({ rounds });
const speech = process.env.VOICELANE_REFERENCE_DIR ? 'reference clips' : 'bundled synthetic clips';
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}`);
console.log(`Node ${process.version}, ${context.clips.length} ${speech}\n`);
console.log('| Work | Beside | Median (range) | Goal |\n| --- | --- | --- | --- |');
const notes = [];
for (const name of positionals.length > 0 ? positionals : PARTS) {
  const { default: measurePart } = await import(`./${name}.js`);
  for (const row of await measurePart(context)) {
    console.log(tableRow(row));
    if (row.note) notes.push(`- ${row.work}: ${row.note}`);
  }
}
console.log(`\n${notes.join('\n')}`);
