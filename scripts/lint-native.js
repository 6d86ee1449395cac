import { spawnSync } from 'node:child_process';
import { hostTarget } from './build-tools.js';
import { nativeEnv } from './native-env.js';

const manifest = ['--manifest-path', 'native/Cargo.toml'];

for (const args of [
  ['fmt', ...manifest, '--check'],
  // With the build's target and environment, clippy finds transcribe.cpp and libopus already compiled.
  ['clippy', ...manifest, '--release', '--locked', '--target', hostTarget(), '--', '-D', 'warnings'],
]) {
  if (spawnSync('cargo', args, { stdio: 'inherit', env: nativeEnv }).status !== 0) process.exit(1);
}
