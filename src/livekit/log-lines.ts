const SHOWN_LINES = 15;
const SHOWN_CHARACTERS = 300;
const PINO_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'];
const PINO_INFO = 30;
const TOOL_STARTED = /^(Executing LLM tool call|executing tool)$/;
const TOOL_FAILED = /^(exception occurred|ToolError) while executing tool/;
/** Where the two frameworks put a record's exception. */
const ERROR_FIELDS = ['error', 'err', 'exc_info'];

/** The last lines of a log, with each JSON record cut down to its level, message and error. */
export function readableTail(lines: readonly string[]): string {
  return lines
    .slice(-SHOWN_LINES)
    .map((line) => condense(line) ?? line)
    .map((line) => (line.length > SHOWN_CHARACTERS ? `${line.slice(0, SHOWN_CHARACTERS)}…` : line))
    .join('\n');
}

/** JavaScript logs the last of these beside its usual line, and Python in its place. */
const startsTool = (record: Record<string, unknown>): boolean =>
  TOOL_STARTED.test(messageOf(record)) || (record.level === 'DEBUG' && messageOf(record) === 'executing mock tool');

/** What a log says of tools. */
export interface LoggedTools {
  /** As they were started. */
  readonly calls: readonly { readonly name: string; readonly arguments: string }[];
  /** Those that threw after `ctx.update()`. */
  readonly failures: readonly { readonly callId: string; readonly message?: string }[];
}

export function loggedTools(lines: readonly string[]): LoggedTools {
  const records = lines.map(parseRecord).flatMap((record) => (typeof record?.function === 'string' ? [record] : []));
  const calls = records.filter(startsTool).map((record) => {
    const args = record['lk.pii.arguments'] ?? record.arguments ?? {};
    return { name: String(record.function), arguments: typeof args === 'string' ? args : JSON.stringify(args) };
  });
  const failures = records.flatMap((record) => {
    const callId = record.callId ?? record.call_id;
    if (typeof callId !== 'string' || !TOOL_FAILED.test(messageOf(record))) return [];
    return { callId, message: causeIn(record.error ?? messageOf(record)) };
  });
  return { calls, failures };
}

/** Whether a line is at the level at which its framework logs tool calls, and whether it is of no other use. */
export function levelOf(line: string): { showsTools: boolean; isNoise: boolean } {
  const record = parseRecord(line) ?? {};
  const isDebug = record.level === 'DEBUG';
  return {
    showsTools: isDebug ? record.name === 'livekit.agents' : record.level === PINO_INFO && 'jobID' in record,
    isNoise: isDebug && !startsTool(record),
  };
}

export function messageOf(record: Record<string, unknown>): string {
  const message = record.msg ?? record.message;
  return typeof message === 'string' ? message : '';
}

export function parseRecord(line: string): Record<string, unknown> | undefined {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

function condense(line: string): string | undefined {
  const record = parseRecord(line);
  const message = record && messageOf(record);
  if (!message) return undefined;
  const level = typeof record.level === 'number' ? PINO_LEVELS[record.level / 10 - 1] : record.level;
  const [first, ...rest] = message.split('\n');
  const causes = [rest.join('\n'), ...ERROR_FIELDS.map((name) => record[name])].map(causeIn);
  const parts = [typeof level === 'string' && level.toLowerCase(), first, ...causes];
  return parts.filter(Boolean).join(': ').replaceAll('\n', ' ');
}

function causeIn(error: unknown): string | undefined {
  // A Python traceback ends with its exception.
  if (typeof error === 'string') return error.trim().split('\n').at(-1);
  if (typeof error !== 'object' || !error) return undefined;
  const { message, error: inner } = error as Record<string, unknown>;
  return typeof message === 'string' ? message : causeIn(inner);
}
