// Makes what a package holds and the repository does not: dist/, the addon under its platform's name, and the notices.
// With --without-addon, the addons are those already in native/prebuilt.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(...args) {
  const { status } = spawnSync(process.execPath, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 3);
}

run('scripts/setup.js', ...process.argv.slice(2));
run('scripts/third-party-notices.js');

if (!process.argv.includes('--without-addon')) {
  const { platformName } = await import('../dist/support/native.js');
  // Another platform's addon, left by an earlier pack, would be of other sources.
  rmSync('native/prebuilt', { recursive: true, force: true });
  mkdirSync('native/prebuilt');
  copyFileSync('native/voicelane.node', `native/prebuilt/${platformName()}.node`);
}
