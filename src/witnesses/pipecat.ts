// The rig's end of assets/python/voicelane_observer.py, which Pipecat loads through its set-up files.
import { randomBytes } from 'node:crypto';
import { delimiter } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { CallFault } from '../support/call-fault.js';
import { readBody, sendJson, serve } from '../support/loopback-server.js';
import { packagePath } from '../support/paths.js';
import type { ServingWitness, Untimed, WitnessedCall } from './witness.js';

/** For the pipeline's last events, after the hang-up. */
const LAST_WORDS_MS = 1500;
const POLL_MS = 50;

/** With no `call`, a pipeline has begun, and asks whose it is. */
const message = z.object({
  call: z.string().optional(),
  event: z.looseObject({ type: z.string(), id: z.string().optional() }).optional(),
});

interface Watched {
  readonly call: WitnessedCall;
  readonly running: Map<string | undefined, object>;
  pipelines: number;
  ended: number;
  isDamaged?: boolean;
}

function take(watched: Watched, event: NonNullable<z.infer<typeof message>['event']>): void {
  if (event.type === 'ended') watched.ended++;
  else if (event.type === 'started') watched.running.set(event.id, event);
  else {
    if (event.type === 'tool') watched.running.delete(event.id);
    watched.call.report(event as Untimed);
  }
}

/** `otherFiles` are set-up files of the bot's own. */
export async function openPipecatWitness(otherFiles?: string): Promise<ServingWitness> {
  const path = `/${randomBytes(16).toString('hex')}`;
  let watched: Watched | undefined;
  const server = await serve(async (request, response) => {
    if (request.url !== path) return sendJson(response, 404, {});
    const body = await readBody(request);
    if (!body && watched) watched.isDamaged = true;
    const { call, event } = message.parse(JSON.parse(String(body)));
    if (watched && call === undefined) watched.pipelines++;
    else if (watched && watched.call.id === call && event) take(watched, event);
    sendJson(response, 200, { call: watched?.call.id ?? '' });
  });
  return {
    name: 'pipecat',
    sees: ['state', 'heard', 'said', 'tool', 'stages'],
    variables: {
      VOICELANE_WITNESS_URL: `http://127.0.0.1:${server.port}${path}`,
      PIPECAT_SETUP_FILES: [otherFiles, packagePath('assets', 'python', 'voicelane_observer.py')]
        .filter(Boolean)
        .join(delimiter),
    },
    watch(call) {
      const own: Watched = (watched = { call, running: new Map(), pipelines: 0, ended: 0 });
      // A bot loads its models once it has picked up.
      call.report({ type: 'state', state: 'initializing' });
      return {
        async end({ hasAgentSpoken }) {
          for (let waitedMs = 0; own.ended < own.pipelines && waitedMs < LAST_WORDS_MS; waitedMs += POLL_MS)
            await sleep(POLL_MS);
          if (watched === own) watched = undefined;
          for (const tool of own.running.values())
            call.report({ ...tool, type: 'tool', isError: true, mayHaveActed: true } as Untimed);
          if (own.pipelines === 0 && hasAgentSpoken) {
            throw new CallFault(
              'the bot did not load the Pipecat witness',
              'It must run a Pipecat that loads set-up files, on this machine, and keep PIPECAT_SETUP_FILES.',
            );
          }
          return { showsTools: own.pipelines > 0 && !own.isDamaged };
        },
      };
    },
    close: () => server.close(),
  };
}
