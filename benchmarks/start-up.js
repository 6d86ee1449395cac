// How much longer than an empty Node the light commands take.
import { execFileSync } from 'node:child_process';
import { packagePath } from '../dist/support/paths.js';

const COMMANDS = ['--help', 'channels', 'redteam smoke'];

export default function startUp({ scratchDir, rounds = 15 }) {
  const seconds = (args) => {
    const startMs = performance.now();
    execFileSync(process.execPath, args, { cwd: scratchDir });
    return (performance.now() - startMs) / 1000;
  };
  return COMMANDS.map((command) => {
    const args = [packagePath('bin', 'voicelane.js'), ...command.split(' ')];
    seconds(args);
    const values = Array.from({ length: rounds }, () => seconds(args) - seconds(['-e', '0']));
    return { work: `\`${command}\``, beside: '`node -e 0`', values, unit: 's more', atMost: 0.25 };
  });
}
