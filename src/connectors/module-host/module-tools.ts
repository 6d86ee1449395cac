import { CallFault } from '../../support/call-fault.js';
import { causeOf } from '../../support/errors.js';
import { suggest } from '../../support/suggest.js';
import { type StandIns, TRANSFER_FAILURES } from '../../witnesses/stand-ins.js';
import type { Untimed } from '../../witnesses/witness.js';
import type { AgentCall } from './agent-module.js';

/** A module has no framework to vouch for these, and gives them the names that LiveKit does. */
const FRAMEWORK_TOOL = /^(end_call|lk_agents_\w+)$/;

export interface Host {
  nowMs(): number;
  report(event: Untimed): void;
  fail(fault: CallFault): void;
  /** On the call's clock. False if the call ended first. */
  wait(delayMs: number): Promise<boolean>;
}

type ToolReport = Parameters<AgentCall['reportTool']>[0] & { tookMs?: number; mayHaveActed?: true };

const asOutput = (result: unknown): string | undefined =>
  typeof result === 'string' ? result : JSON.stringify(result);

/** A module's tools and transfers in one call, with whatever stands in for them. */
export class ModuleTools {
  readonly #declared = new Set<string>();
  readonly #mocks: Map<string, NonNullable<StandIns['mocks']>[string]>;

  constructor(
    private readonly standIns: StandIns,
    private readonly host: Host,
  ) {
    this.#mocks = new Map(Object.entries(standIns.mocks ?? {}));
  }

  /** Before the caller speaks. */
  requireMocksInPlace(): void {
    const [missing] = [...this.#mocks].find(([name, { later }]) => !later && !this.#declared.has(name)) ?? [];
    if (missing === undefined) return;
    const fix =
      this.#declared.size > 0 ? suggest(missing, [...this.#declared]) : `Declare it with call.tool('${missing}', run).`;
    throw new CallFault(`the mock of ${missing} could not be put in place`, `The module declares no such tool. ${fix}`);
  }

  readonly tool: AgentCall['tool'] = (name, run) => {
    this.#declared.add(name);
    return async (args) => {
      const [mock, startMs] = [this.#mocks.get(name), this.host.nowMs()];
      // The tool may change what it was given.
      const asked: unknown = JSON.parse(JSON.stringify(args ?? {}));
      const end = (outcome: Omit<ToolReport, 'name'>): void =>
        this.#report({ name, args: asked, tookMs: Math.floor(this.host.nowMs() - startMs) || undefined, ...outcome });
      if (mock?.delayMs && !(await this.host.wait(mock.delayMs))) {
        end({ isError: true, mayHaveActed: true });
        return structuredClone(mock.result) as never;
      }
      let result;
      try {
        if (mock?.error !== undefined) throw new Error(mock.error);
        result = mock ? (structuredClone(mock.result) as never) : await run(args);
      } catch (error) {
        end({ output: causeOf(error), isError: true });
        throw error;
      }
      end({ output: asOutput(result) });
      return result;
    };
  };

  readonly reportTool: AgentCall['reportTool'] = ({ name, args, output, isError }) => {
    if (this.#mocks.has(name)) {
      this.host.fail(
        new CallFault(`${name} ran outside its mock`, 'Call it through the function that call.tool gives.'),
      );
    }
    this.#report({ name, args, output, isError });
  };

  readonly transfer: AgentCall['transfer'] = (to) => {
    const { transfers: outcome = 'connected' } = this.standIns;
    this.host.report({ type: 'transfer', to: String(to), leg: 'cold', connected: outcome === 'connected' });
    if (outcome === 'connected') return Promise.resolve();
    const { code, status } = TRANSFER_FAILURES[outcome];
    return Promise.reject(new Error(`The transfer failed: ${code} ${status}`));
  };

  #report({ name, args = {}, isError = false, ...rest }: ToolReport): void {
    this.host.report({
      type: 'tool',
      name: String(name),
      args: JSON.parse(JSON.stringify(args)),
      isError,
      ...rest,
      ...(FRAMEWORK_TOOL.test(name) && { isBuiltIn: true }),
    });
  }
}
