import { createRequire } from 'node:module';
import type { WriteStream } from 'node:tty';
import type CliProgress from 'cli-progress';
import type { Progress, ProgressTask } from '../support/progress.js';
import { formatDuration } from '../report/duration.js';
import { type Paint, painter, printable, shortened, WIDTH } from '../report/text.js';

const BYTES_PER_MB = 1e6;
/** A log hears nothing of work that is over sooner. */
const LONG_WORK_MS = 2000;
const LOG_EVERY_MS = 15_000;
const PACE_KNOWN_MS = 5000;
const BAR_WIDTH = 12;
/** For the bar, the count and the time left. */
const FIGURES_WIDTH = 47;

/** Whether it may be sent escape codes of any kind. */
function obeysCodes({ isTTY }: WriteStream): boolean {
  return isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

export function say(message: string): void {
  process.stderr.write(`${obeysCodes(process.stderr) ? '\r\x1b[K' : ''}voicelane: ${printable(message)}\n`);
}

interface Display {
  show(done: number, left: string): void;
  end(): void;
}

function barDisplay(label: string, total: number, unit: string): Display {
  // Loaded here, as most commands draw no bar.
  const { SingleBar } = createRequire(import.meta.url)('cli-progress') as typeof CliProgress;
  const bar = new SingleBar({
    format: `{label} [{bar}] {value}/{total}${unit}{left}`,
    barsize: BAR_WIDTH,
    clearOnComplete: true,
    linewrap: true,
  });
  bar.start(total, 0, { label, left: '' });
  return { show: (done, left) => bar.update(done, { left }), end: () => bar.stop() };
}

/** A line now and then, and only when the count has moved. */
function logDisplay(label: string, total: number, unit: string): Display {
  let now = { done: 0, left: '' };
  let logged: number | undefined;
  let dueMs = performance.now() + LONG_WORK_MS;
  const log = (): void => {
    if (now.done === logged) return;
    [logged, dueMs] = [now.done, performance.now() + LOG_EVERY_MS];
    process.stderr.write(`${label} ${now.done}/${total}${unit}${now.left}\n`);
  };
  const logIfDue = (): void => {
    if (performance.now() >= dueMs) log();
  };
  const timer = setInterval(logIfDue, LONG_WORK_MS / 4).unref();
  return {
    show(done, left) {
      now = { done, left };
      // Work that never yields starves the timer.
      logIfDue();
    },
    end() {
      clearInterval(timer);
      now.left = '';
      if (logged !== undefined) log();
    },
  };
}

function begin(label: string, total: number, unit?: 'bytes'): ProgressTask {
  const scale = unit === 'bytes' ? BYTES_PER_MB : 1;
  const display = (obeysCodes(process.stderr) ? barDisplay : logDisplay)(
    shortened(printable(label), WIDTH - FIGURES_WIDTH, 'start'),
    Math.ceil(total / scale),
    unit === 'bytes' ? ' MB' : '',
  );
  let done = 0;
  const startMs = performance.now();
  return {
    advance(amount) {
      done += amount;
      const spentMs = performance.now() - startMs;
      const isKnown = spentMs > PACE_KNOWN_MS && done > 0 && done < total;
      const left = isKnown ? `, about ${formatDuration((spentMs * (total - done)) / done)} left` : '';
      display.show(Math.ceil(done / scale), left);
    },
    end: () => display.end(),
  };
}

/** Draws on standard error. */
export const progress: Progress = { notice: say, begin };

/** Stands for `-` as an export's file. */
export const writeToStdout: (text: string) => void = process.stdout.write.bind(process.stdout);
let textStream: WriteStream = process.stdout;

/**
 * A user's module runs in this process. What it prints goes to standard error, so that the report stands alone. So does
 * the text for people, if an export has standard output.
 */
export function reserveStdout(isForExport: boolean): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
  if (isForExport) textStream = process.stderr;
}

/** Prints the report and nothing else under `--json`, and text for people otherwise. */
export function print(json: boolean | undefined, report: unknown, text: (paint: Paint) => string): void {
  const shown = json
    ? JSON.stringify(report, null, 2)
    : text(painter(obeysCodes(textStream) && textStream.hasColors()));
  if (shown === '') return;
  if (textStream === process.stdout) writeToStdout(`${shown}\n`);
  else textStream.write(`${shown}\n`);
}
