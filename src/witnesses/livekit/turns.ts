/**
 * `sent`: text is on its way to the agent. `heard`: it took a turn of the caller's. `thinks`: its model has a turn.
 * `ran`: tools gave the model an output to answer. `ends`: it said its answer, or its tools left nothing to say.
 */
type Step = 'sent' | 'heard' | 'thinks' | 'ran' | 'ends' | 'is-cut';

/** What follows a step of the model's that was not cut short. */
const GOES_ON: Partial<Record<Step, readonly (Step | undefined)[]>> = {
  thinks: ['ran', 'ends'],
  ran: ['thinks', 'ran', 'ends'],
};

/**
 * Follows whether each turn of the model's came to its end. Python before 1.6.5 tells of a turn's tool calls only
 * then, so those of a turn that was cut short are never told.
 */
export class Turns {
  readonly #steps: { readonly step: Step; readonly atMs: number }[] = [];

  /** `atMs` is on the agent's own clock, as its events overtake each other. Without it, the step comes last. */
  note(step: Step, atMs = this.#steps.at(-1)?.atMs ?? 0): void {
    this.#steps.splice(this.#steps.findLastIndex((earlier) => earlier.atMs <= atMs) + 1, 0, { step, atMs });
  }

  /** Whether any turn of the model's was interrupted, or is still open. Speech that no model made has no tools to lose. */
  get mayHideTools(): boolean {
    const steps = this.#steps.map(({ step }) => step).filter((step) => step !== 'sent');
    return steps.some((step, i) => GOES_ON[step]?.includes(steps[i + 1]) === false);
  }

  /** Whether the agent has been given a turn that it is not known to have finished. */
  get isUnderWay(): boolean {
    return ['sent', 'heard', 'thinks', 'ran'].includes(this.#steps.at(-1)?.step ?? '');
  }
}
