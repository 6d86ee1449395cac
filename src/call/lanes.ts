import type { Progress } from '../support/progress.js';

/** Clean calls in a row after which one more may run at once. */
const CALLS_TO_REGAIN = 8;

/** How many calls run at once. It halves when a call in company is void, and comes back slowly. */
export class Lanes {
  readonly #waiting: { isAlone: boolean; start(): void }[] = [];
  #open: number;
  #busy = 0;
  #isHeld = false;
  #halvings = 0;
  #cleanCalls = 0;

  constructor(
    readonly most: number,
    readonly progress: Progress,
  ) {
    this.#open = most;
  }

  /** With `isAlone`, no other call runs beside it. */
  async run<T extends { readonly fault?: string }>(isAlone: boolean, call: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.#waiting.push({ isAlone, start });
      this.#admit();
    });
    const halvings = this.#halvings;
    try {
      const outcome = await call();
      // Calls that one overload spoiled together count once.
      if (!isAlone && halvings === this.#halvings) this.#learn(outcome.fault !== undefined);
      return outcome;
    } finally {
      this.#busy--;
      this.#isHeld = false;
      this.#admit();
    }
  }

  #learn(wasVoid: boolean): void {
    this.#cleanCalls = wasVoid ? 0 : this.#cleanCalls + 1;
    if (wasVoid && this.#open > 1) {
      this.#halvings++;
      this.#open = Math.ceil(this.#open / 2);
      this.progress.notice(`A call was void. Now placing ${this.#open} at once.`);
    } else if (!wasVoid && this.#cleanCalls % CALLS_TO_REGAIN === 0) this.#open = Math.min(this.most, this.#open + 1);
  }

  #admit(): void {
    while (this.#waiting[0] && !this.#isHeld && this.#busy < (this.#waiting[0].isAlone ? 1 : this.#open)) {
      const next = this.#waiting.shift()!;
      [this.#busy, this.#isHeld] = [this.#busy + 1, next.isAlone];
      next.start();
    }
  }
}
