import { statSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import pLimit from 'p-limit';
import type { Hearing, ModelFacts } from '../../native/index.js';
import { causeOf, InputError, RigError } from '../support/errors.js';
import { type HearingRequest, ModelProcess } from './model-process.js';

/** What a process holds beside the weights, on the longest piece. */
const PROCESS_BYTES = 400e6;

/** A process for each clip that is heard at once, started when it is first needed. */
export class ModelProcesses {
  readonly concurrency: number;
  readonly #limit;
  readonly #all = new Set<ModelProcess>();
  #idle: ModelProcess[] = [];
  #isClosed = false;

  constructor(readonly path: string) {
    const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
    // Only a GGUF file is shared. Half of the memory stays free for everything else.
    const fileBytes = statSync(path).size;
    const [shared, each] = /\.gguf$/i.test(path) ? [fileBytes, PROCESS_BYTES] : [0, fileBytes + PROCESS_BYTES];
    this.concurrency = Math.max(1, Math.min(availableParallelism(), Math.floor((memoryBytes / 2 - shared) / each)));
    this.#limit = pLimit(this.concurrency);
  }

  load(): Promise<ModelFacts> {
    return this.#withProcess(({ facts }) => facts).catch((cause) => {
      const fix = 'It may be cut short, or no model that hears speech. Fetch it again, or name another.';
      const Fault = /ended by SIG(KILL|TERM)|could not be started|out of memory/.test(causeOf(cause))
        ? RigError
        : InputError;
      throw new Fault(
        `The model ${this.path} did not load (${causeOf(cause).replaceAll(`load ${this.path}: `, '')}). ${fix}`,
        { cause },
      );
    });
  }

  hear(request: HearingRequest): Promise<Hearing> {
    return this.#withProcess((model) => model.hear(request));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#all].map((model) => model.close()));
  }

  #withProcess<T>(work: (model: ModelProcess) => Promise<T>): Promise<T> {
    return this.#limit(async () => {
      if (this.#isClosed) throw new Error('the model is closed');
      this.#idle = this.#idle.filter(({ isAlive }) => isAlive);
      const model = this.#idle.pop() ?? new ModelProcess(this.path);
      this.#all.add(model);
      try {
        const result = await work(model);
        this.#idle.push(model);
        return result;
      } catch (error) {
        this.#all.delete(model);
        await model.close();
        throw error;
      }
    });
  }
}
