// What the two frameworks' logs and error events mean. The patterns fit their JSON and their plain logs alike.
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import type { ChildExit } from '../../support/child-process.js';
import { exceptionFault, loggedExceptions, sessionException } from './exceptions.js';

export const REGISTERED = /\bregistered worker\b/;
export const CANNOT_CONNECT = /failed to connect to livekit/i;
export const AT_CAPACITY = /at full capacity/;
export const JOB_CRASHED =
  /error in entry function|unhandled exception while running the job task|process exited (with non-zero|unexpectedly)|job is unresponsive|process is unresponsive|exceeded memory limit/;
export const OTHER_SERVER_FIX =
  'Its code puts another LIVEKIT_URL or other keys over those that it is given: load .env without override, and pass no address or keys in code or flags.';

/** A status alone is not enough: a tool's own backend may refuse it, and that is the agent's behaviour. */
const FROM_PROVIDER =
  /APIStatusError|AuthenticationError|RateLimitError|\b(llm|stt|tts|realtime_model)_error\b|failed to (generate LLM|synthesize|recognize)/;
const status = (codes: string): string => String.raw`(status(_?code)?|error code|response)\W{1,6}(${codes})\b`;
const REFUSALS = [
  {
    pattern: new RegExp(`${status('401|403')}|AuthenticationError`, 'i'),
    message: "the agent's provider refused its key",
    fix: "Check the provider's key in envFile. LiveKit's hosted inference needs your own LIVEKIT_API_KEY and LIVEKIT_API_SECRET there.",
  },
  {
    pattern: new RegExp(`${status('402|429')}|RateLimitError`, 'i'),
    message: "the agent's provider refused it for a rate limit or quota",
    fix: 'Wait, make fewer calls, or raise the limit with the provider.',
  },
];

/**
 * What went wrong inside the agent, from the session's error events and the log of the same call, both masked.
 * An exception of its own counts against it only if no provider failed, which could have caused it.
 */
export function faultInAgent(errors: readonly string[], logLines: readonly string[]): CallFault | undefined {
  const evidence = [...errors, ...logLines.filter((line) => FROM_PROVIDER.test(line))];
  const refusal = REFUSALS.find(({ pattern }) => evidence.some((line) => pattern.test(line)));
  if (refusal) return new CallFault(refusal.message, refusal.fix);
  const lasting = errors.filter((error) => !/recoverable=True/.test(error));
  const logged = loggedExceptions(logLines);
  // The log shows where an exception came from, and the session only whose model it was in.
  const told = lasting.map((error) => {
    const thrown = sessionException(error);
    if (!thrown) return unexplainedFault(error);
    return exceptionFault(logged.find(({ type }) => type === thrown.type) ?? thrown);
  });
  const faults = [...told, ...logged.filter(({ isInOwnCode }) => isInOwnCode).map(exceptionFault)];
  return faults.find((fault) => !(fault instanceof AgentCrash)) ?? faults[0];
}

function unexplainedFault(error: string): CallFault {
  return new CallFault(
    "the agent's model or provider failed",
    `Its session reported an error and no cause (${error.slice(0, 200)}). It may be the provider's or the agent's own: log the session's error event to see it.`,
  );
}

/** The likely cause of a worker's end, and its fix. */
export function exitCause({ code, signal }: ChildExit, logLines: readonly string[]): string {
  const log = logLines.join('\n');
  if (/EADDRINUSE|address already in use/i.test(log)) {
    return 'Its health port (8081 by default) is in use, most likely by another worker: stop that one, or give this one another port.';
  }
  if (code === 127 || code === 126)
    return "Its program was not found or cannot be run: check command:, which runs in the agent file's folder.";
  if (/ModuleNotFoundError|MODULE_NOT_FOUND/.test(log)) {
    return 'A file or package is missing: install its dependencies, and name its own interpreter in command:.';
  }
  if (signal === 'SIGKILL' || code === 137) return 'It was killed, perhaps for want of memory.';
  if (code === 0 || /^\s*Usage:/im.test(log))
    return 'The command must run a worker until it is stopped: does it end with `start`?';
  return 'The end of its log should say why.';
}

/** A fault in lines that name no job may be that of any call under way, and so voids each of them. */
export function faultAmongCalls(logLines: readonly string[]): CallFault | undefined {
  const fault = faultInAgent([], logLines);
  return fault && new CallFault(`${fault.message}, in this call or one beside it`, fault.detail);
}
