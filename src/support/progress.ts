/** A piece of long work. */
export interface ProgressTask {
  /** Adds to the amount done, in the unit of the task's total. */
  advance(amount: number): void;
  /** Called once, whether the work succeeded or not. */
  end(): void;
}

/** Where a function says what it is doing. The command line draws it on standard error. */
export interface Progress {
  /** One line that the user should read: a warning, a fallback, a long wait. */
  notice(message: string): void;
  begin(label: string, total: number, unit?: 'bytes'): ProgressTask;
}

export const silentProgress: Progress = {
  notice() {},
  begin: () => ({ advance() {}, end() {} }),
};
