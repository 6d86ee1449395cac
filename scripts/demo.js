// What `npm start` runs: a first replay, or the command that follows it, as in `npm start -- channels`.
import { main } from '../dist/cli/main.js';
import { packagePath } from '../dist/support/paths.js';

const CLIPS = ['transfer-fifteen', 'phone-number', 'appointment-date', 'do-not-cancel'];
const CHANNELS = ['pstn', 'mobile-nb', 'speakerphone', 'cafe'];

const args = process.argv.slice(2);
const demo = [
  'replay',
  ...CLIPS.map((name) => packagePath('audio-fixtures', `${name}.wav`)),
  ...CHANNELS.flatMap((channel) => ['--channel', channel]),
  // Some of these lines are meant to lose words.
  ...['--fail-on', 'never'],
];
const isCommand = args.length > 0 && (!args[0].startsWith('-') || args[0] === '--help');

if (!isCommand)
  console.error(
    `voicelane: Replaying ${CLIPS.length} synthetic clips through ${CHANNELS.length} channels (under a minute).`,
  );
await main(isCommand ? args : [...demo, ...args]);
