import { once } from 'node:events';
import type { Hearing, ModelFacts } from '../../native/index.js';
import { type Child, describeExit, keepsNodeAlive, startChild } from '../support/child-process.js';
import { packagePath } from '../support/paths.js';

export interface HearingRequest {
  readonly samples: Float32Array;
  /** With none, the model finds it. */
  readonly language?: string;
}

/**
 * A speech model in a process of its own, which hears one clip at a time. The runtime cannot share a model between
 * threads, but processes share the pages of its file. A model that crashes then costs one trial, and not the run.
 */
export class ModelProcess {
  readonly #child: Child;
  readonly facts: Promise<ModelFacts>;

  constructor(path: string) {
    // A user's NODE_OPTIONS may load a debugger or a compiler into every process.
    const env = { ...process.env, NODE_OPTIONS: '' };
    this.#child = startChild(process.execPath, [packagePath('dist', 'speech', 'model-main.js'), path], {
      ipc: true,
      env,
    });
    this.facts = this.#answer();
  }

  async hear(request: HearingRequest): Promise<Hearing> {
    await this.facts;
    // If it has died, the wait for its answer says how.
    this.#child.process.send(request, () => {});
    return this.#answer();
  }

  get isAlive(): boolean {
    return this.#child.process.connected;
  }

  close(): Promise<void> {
    keepsNodeAlive(this.#child, true);
    return this.#child.stop();
  }

  async #answer<T>(): Promise<T> {
    const child = this.#child;
    const answered = new AbortController();
    keepsNodeAlive(child, true);
    const [{ value, fault }] = (await Promise.race([
      once(child.process, 'message', answered),
      child.exited.then((exit) => [{ fault: `its process ${describeExit(exit)}` }]),
    ]).finally(() => answered.abort())) as [{ value: T; fault?: string }];
    keepsNodeAlive(child, false);
    if (fault !== undefined) throw new Error(fault);
    return value;
  }
}
