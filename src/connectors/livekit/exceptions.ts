// The exceptions that a worker's log and session show, and whose they are. The agent's own fail the call.
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import { messageOf, parseRecord } from '../../livekit/log-lines.js';

export interface Thrown {
  /** Such as `KeyError`. */
  readonly type: string;
  /** With its type. */
  readonly text: string;
  /** Whether it came through the agent's code, and not only through packages. */
  readonly isInOwnCode: boolean;
}

const ENTRY_FAILED = /^(unhandled exception while running the job task|error in entry function)/;
/** A node or a hook. A tool's exception is not among them: that is the tool's result. */
const HOOK_FAILED = /^(Error in \w+\n|error in \w+ node$|error occurred during (on_user_turn_completed|onUserTurn))/;
/** How Node ends its report of an uncaught exception. */
const NODE_DIED = /^Node\.js v\d/;
const NODE_REPORT_LINES = 60;
const FRAME = /^\s+(?:File "(.+)", line \d+|at (?:.*?\()?(.+):\d+:\d+)/gm;
const PACKAGE_PATH = /[\\/](site-packages|dist-packages|lib[\\/]python[\d.]+|node_modules)[\\/]|^(<|node:)/;
const TYPE_AND_TEXT = /^(?:[\w<>]+\.)*([A-Z]\w*)(?: \[\w+\])?(?::|$)/;
const SESSION_ERROR = /\blabel='([^']*)' error=((\w+)\(.*\)) recoverable=False/s;

/** What the frameworks, HTTP clients and providers' packages throw when the far end refuses or is not there. */
const OUTAGE_TYPE =
  /API|Connect|Time[dD]?[oO]ut|HTTP|Http|Socket|SSL|RateLimit|Throttl|Authentication|PermissionDenied|Unavailable|Overloaded|ResourceExhausted|DeadlineExceeded|Server(Error|Disconnected)|Client\w*Error|(Read|Write|Protocol|Twirp|Rpc)Error|BrokenPipe|gaierror|MemoryError/;
const OUTAGE_TEXT =
  /fetch failed|\bE(CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN|NETUNREACH)\b|Network is unreachable|socket hang up|room (is )?(disconnected|not connected)|api.?key.*\b(required|must be set)|(status(_?code)?|error code)\W{1,6}(40[123]|429|5\d\d)\b/i;
/** The shareable message holds a type only if it looks like one. */
const SHAREABLE_TYPE = /^[A-Za-z]{0,40}(Error|Exception)$/;
const SHOWN_CHARACTERS = 300;

function fromStack(stack: string, isEntry: boolean, knownType?: string): Thrown {
  // Of a chain of Python exceptions, the last is the one that was not handled.
  const last = stack.split('Traceback (most recent call last):\n').at(-1)!;
  const line = last.split('\n').find((line) => TYPE_AND_TEXT.test(line)) ?? '';
  const paths = [...last.matchAll(FRAME)].map(([, python, js]) => (python ?? js)!);
  const type = knownType ?? TYPE_AND_TEXT.exec(line)?.[1] ?? '';
  return { type, text: line || type, isInOwnCode: isEntry || paths.some((path) => !PACKAGE_PATH.test(path)) };
}

/** The exceptions that ended a job, or one of its nodes or hooks. */
export function loggedExceptions(lines: readonly string[]): Thrown[] {
  return lines.flatMap((line, index) => {
    if (NODE_DIED.test(line)) {
      const report = lines.slice(Math.max(0, index - NODE_REPORT_LINES), index).filter((line) => !parseRecord(line));
      const start = report.findLastIndex((line) => /^\s*\^+\s*$/.test(line));
      return fromStack(report.slice(start + 1).join('\n'), false);
    }
    const record = parseRecord(line) ?? {};
    const message = messageOf(record);
    const isEntry = ENTRY_FAILED.test(message);
    if (!isEntry && !HOOK_FAILED.test(message)) return [];
    const { stack, type } = Object(record.error ?? record.err) as { stack?: string; type?: string };
    return fromStack(stack ?? (typeof record.exc_info === 'string' ? record.exc_info : message), isEntry, type);
  });
}

/** From a Python session's `error` event. JavaScript sends only the label of what failed. */
export function sessionException(error: string): Thrown | undefined {
  const [, label, text, type] = SESSION_ERROR.exec(error) ?? [];
  return type ? { type, text: text!, isInOwnCode: !label!.startsWith('livekit.') } : undefined;
}

function isOutage({ type, text }: Thrown): boolean {
  return OUTAGE_TYPE.test(type) || OUTAGE_TEXT.test(text);
}

/** `thrown` must be masked. */
export function exceptionFault(thrown: Thrown): CallFault {
  const text = thrown.text.slice(0, SHOWN_CHARACTERS);
  if (isOutage(thrown))
    return new CallFault("the agent's provider failed", `${text}. Check its key, limits and status.`);
  const what = SHAREABLE_TYPE.test(thrown.type) ? thrown.type : 'an exception';
  return thrown.isInOwnCode
    ? new AgentCrash(`the agent's own code threw ${what}`, text)
    : new CallFault(`the agent's framework or a plugin threw ${what}`, text);
}
