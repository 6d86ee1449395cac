import type { Command } from 'commander';
import type { WorkerOptions } from '../commands/worker.js';
import { exitCodeOf, startLoopGuard, STOP_SIGNALS } from '../support/loop-guard.js';
import { addCallerFlags, examples, toNumber } from './flags.js';
import { progress, say } from './terminal.js';

/** A worker may be meant to outlive its shell, so from then on only a long silence is taken for a loop. */
const LONGEST_SILENCE_MS = 30_000;

export function addWorkerCommand(program: Command): void {
  addCallerFlags(program.command('worker'))
    .description("run campaigns' trials from a Redis queue, until Ctrl-C")
    .option('--queue <url>', 'redis://host:port (default: VOICELANE_QUEUE_URL)')
    .option('--agent <agent>', 'the agent file, for campaigns that call your own agent')
    .option('--recogniser <spec>', 'for campaigns that use your own recogniser')
    .option('--recogniser-model <name>', 'the model that it is asked for')
    .option('--detector <spec>', 'for red-team campaigns that have a detector')
    .option('--model-dir <dir>', 'take models from this folder and download none')
    .option('--remote', 'allow a LIVEKIT_URL that is not on this machine')
    .option('--stall-seconds <n>', 'the silence after which its trials go to another worker (default: 30)', toNumber)
    .addHelpText('after', examples('worker --queue redis://127.0.0.1:6379', 'worker --agent agent.yaml'))
    .action(async (flags: WorkerOptions) => {
      startLoopGuard({ parentPid: process.ppid, laterPatienceMs: LONGEST_SILENCE_MS });
      const worker = await (await import('../commands/worker.js')).worker({ ...flags, progress });
      await new Promise<void>((resolve) => {
        let wasAsked = false;
        for (const signal of STOP_SIGNALS) {
          process.on(signal, () => {
            if (wasAsked) process.exit(exitCodeOf(signal));
            wasAsked = true;
            resolve();
          });
        }
      });
      say('Finishing the trials in hand. Ctrl-C again leaves them to another worker.');
      await worker.stop();
    });
}
