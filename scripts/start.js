// `npm start`: the set-up, then the demo.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

// Another recogniser, or another command, may have no use for the default model's 2.5 GB.
const flags = process.argv.length > 2 ? [] : ['--fetch-ahead'];
const setup = fileURLToPath(new URL('setup.js', import.meta.url));
const { status } = spawnSync(process.execPath, [setup, ...flags], { stdio: 'inherit' });
if (status !== 0) process.exit(status ?? 3);
await import('./demo.js');
