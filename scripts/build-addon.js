// Builds the addon for this machine. It needs no npm package, so it works in an installed Voicelane too.
import { spawnSync } from 'node:child_process';
import { copyFileSync, renameSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { hostTarget, requireBuildTools } from './build-tools.js';
import { nativeEnv } from './native-env.js';

const inNative = (name) => fileURLToPath(new URL(`../native/${name}`, import.meta.url));

function compile() {
  const target = hostTarget();
  // On musl, Rust links statically by default, and then cannot make a shared library.
  const musl = target.includes('musl') && { RUSTFLAGS: `${nativeEnv.RUSTFLAGS ?? ''} -C target-feature=-crt-static` };
  const args = ['build', '--release', '--locked', '--target', target, '--manifest-path', inNative('Cargo.toml')];
  const { status, stdout } = spawnSync('cargo', [...args, '--message-format', 'json-render-diagnostics'], {
    env: { ...nativeEnv, ...musl },
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) throw new Error('The addon did not build. Fix what cargo printed above, then run this again.');
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .findLast((message) => message.target?.name === 'voicelane_native')
    .filenames.find((name) => /\.(so|dylib|dll)$/.test(name));
}

try {
  requireBuildTools();
  console.error('voicelane: Building the codecs and the recogniser (some minutes the first time).');
  const addon = inNative('voicelane.node');
  // Writing over a library would crash whatever has it loaded.
  copyFileSync(compile(), `${addon}.part`);
  renameSync(`${addon}.part`, addon);
  console.error(`voicelane: Built ${addon}.`);
} catch (error) {
  console.error(`voicelane: ${error.message}`);
  process.exit(3);
}
