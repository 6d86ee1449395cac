import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The Python that has the peers of `peers/NAME.txt`, which are installed on first use. */
export function peerPython(name = 'requirements') {
  const dir = here(`.peers/${name}`);
  const [python, list, stamp] = [join(dir, 'bin', 'python'), here(`peers/${name}.txt`), join(dir, 'installed.txt')];
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== readFileSync(list, 'utf8')) {
    console.error(`Installing peers into benchmarks/.peers/${name}, once.`);
    execFileSync('python3', ['-m', 'venv', '--clear', dir], { stdio: ['ignore', 2, 2] });
    execFileSync(python, ['-m', 'pip', 'install', '--quiet', '--requirement', list], { stdio: ['ignore', 2, 2] });
    writeFileSync(stamp, readFileSync(list));
  }
  return python;
}

/** Parakeet on one thread of Python: `runtime` with a GGUF file, or `transformers` with the hub's name for it. */
export function pythonListener(peer, model) {
  const child = spawn(peerPython(peer), [here('peers/listen.py'), peer, model], { stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    /** Gives `{ heard, cpuS }`. */
    async hear(path) {
      child.stdin.write(`${path}\n`);
      const { value, done } = await answers.next();
      if (done) throw new Error(`${peer} failed, as Python says above.`);
      return JSON.parse(value);
    },
    close: () => child.stdin.end(),
  };
}
