// What the WebSocket and the SIP connector share: starting the agent, waiting until it listens, and naming its faults.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import { causeOf, errorCode, InputError } from '../../support/errors.js';
import { maskSecrets } from '../../support/secrets.js';
import type { CallSetup } from '../../witnesses/witness.js';
import type { Line } from '../connector.js';
import type { ConnectorOptions, OpenPath } from '../kind.js';
import { BotProcess } from './bot-process.js';

export const PHONE_LIMITS = {
  /** From starting the agent's command until it listens. */
  listenMs: 90_000,
  /** For it to pick up. */
  answerMs: 30_000,
};
const POLL_MS = 200;

function isRefusal(error: unknown): boolean {
  const inner =
    error instanceof AggregateError ? (error.errors[0] as unknown) : error instanceof Error ? error.cause : undefined;
  return errorCode(error) === 'ECONNREFUSED' || (inner !== undefined && isRefusal(inner));
}

async function isListening(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port });
  return once(socket, 'connect', { signal: AbortSignal.timeout(1000) })
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

export interface Far {
  readonly command?: string;
  /** Where it listens, if that is by TCP. */
  readonly tcp?: { readonly host: string; readonly port: number };
  /** The signal aborts when the connector closes. */
  dial(setup: CallSetup, signal: AbortSignal): Promise<Line>;
}

export function openPhonePath(
  far: Far,
  { agent, env = process.env }: ConnectorOptions,
): Pick<OpenPath, 'dial' | 'carry' | 'close' | 'versions'> {
  const closing = new AbortController();
  const lines = new Set<Line>();
  let bot: BotProcess | undefined;
  let starting: Promise<void> | undefined;

  async function start(command: string): Promise<void> {
    if (far.tcp && (await isListening(far.tcp.host, far.tcp.port))) {
      throw new InputError(
        `Another program listens on port ${far.tcp.port}, and would get the agent's calls. Stop it, or remove command: to call it.`,
      );
    }
    closing.signal.throwIfAborted();
    bot = new BotProcess(agent!, command, env, far.tcp?.port);
  }

  /** A program that ends in a call has crashed, whatever its line made of that. */
  function explain(error: unknown, isInCall: boolean): CallFault {
    const log = bot?.logTail();
    if (bot?.ending)
      return new (isInCall ? AgentCrash : CallFault)(
        `the agent's program ${bot.ending}`,
        'The end of its log should say why.',
        log,
      );
    if (error instanceof CallFault)
      return new (error instanceof AgentCrash ? AgentCrash : CallFault)(error.message, error.detail, log);
    if (isRefusal(error))
      return new CallFault(
        "nothing listens at the agent's address",
        'Check the port, and start the agent or give its command.',
        log,
      );
    return new CallFault('the agent could not be reached', maskSecrets(causeOf(error), agent!.env), log);
  }

  async function reach(setup: CallSetup): Promise<Line> {
    if (bot?.exit && bot.hasWorked) [bot, starting] = [undefined, undefined];
    if (far.command) await (starting ??= start(far.command));
    for (;;) {
      try {
        return await far.dial(setup, closing.signal);
      } catch (error) {
        const isStarting =
          bot && !bot.exit && !bot.hasWorked && performance.now() - bot.startedAtMs < PHONE_LIMITS.listenMs;
        if (error instanceof InputError) throw error;
        if (!isStarting || !isRefusal(error) || closing.signal.aborted) throw explain(error, false);
        await sleep(POLL_MS);
      }
    }
  }

  return {
    versions: {},
    async dial(setup) {
      const line = await reach(setup);
      if (bot) bot.hasWorked = true;
      lines.add(line);
      return {
        tap: line.tap,
        get hungUpAtMs() {
          return line.hungUpAtMs;
        },
        async step(samples) {
          if (bot?.exit && bot.exit.code !== 0 && line.hungUpAtMs === undefined) throw explain(undefined, true);
          return line.step(samples).catch((error: unknown) => Promise.reject(explain(error, true)));
        },
        sendDtmf: (digit) => line.sendDtmf!(digit),
        async hangUp(speech) {
          lines.delete(line);
          const { fault, ...report } = (await line.hangUp(speech))!;
          return { ...report, fault: fault && explain(fault, fault instanceof AgentCrash), log: bot?.logTail() };
        },
      };
    },
    carry: () => Promise.reject(new InputError("A replay cannot go through an agent's connector.")),
    async close() {
      closing.abort();
      await Promise.all([...lines].map((line) => line.hangUp({ caller: [], agent: [] })));
      await starting?.catch(() => {});
      await bot?.stop();
    },
  };
}
