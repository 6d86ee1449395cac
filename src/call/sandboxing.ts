// Puts an agent in the sandbox, and makes what that refuses an event of the call.
import { SANDBOX, type SandboxRecord } from '../records/sandbox.js';
import type { Refusal } from '../sandbox/refusals.js';
import { Sandbox } from '../sandbox/sandbox.js';
import { selfTest } from '../sandbox/self-test.js';
import { InputError } from '../support/errors.js';
import { isLoopback } from '../support/proxy.js';
import type { Witness } from '../witnesses/witness.js';
import type { AgentSpec } from './agent/agent-file.js';

const MOST_REFUSALS_A_CALL = 200;

export type SandboxFacts = Omit<SandboxRecord, 'sample_sha256'>;

function witnessOf(sandbox: Sandbox): Witness {
  return {
    name: SANDBOX,
    sees: [],
    watch(call) {
      let count = 0;
      const note = (refusal: Refusal): void =>
        void (++count <= MOST_REFUSALS_A_CALL && call.report({ type: 'refusal', ...refusal }));
      sandbox.on('refusal', note);
      return { end: () => void sandbox.off('refusal', note) };
    },
    close: () => sandbox.close(),
  };
}

/** Adds its witness to `all`. It rejects unless the self-test holds: there is nothing to fall back on. */
export async function putInSandbox(
  agent: AgentSpec,
  all: Witness[],
): Promise<{ agent: AgentSpec; facts: SandboxFacts }> {
  const { runs, env, pinned = [], sandboxSettings: settings = { allow: [], read: [] } } = agent;
  if (runs.kind === 'sip')
    throw new InputError("The sandbox does not carry SIP's media. Call the agent over its socket, or on LiveKit.");
  if (!(runs.kind === 'command' || (runs.kind === 'websocket' && runs.command && isLoopback(runs.url))))
    throw new InputError(
      `--sandbox runs the agent's command, and ${agent.label} has none for this machine. Give it one.`,
    );
  const ports = pinned.flatMap((name) => /^http:\/\/127\.0\.0\.1:(\d+)/.exec(env[name] ?? '')?.[1] ?? []).map(Number);
  const sandbox = new Sandbox(agent.dir, settings, ports);
  all.push(witnessOf(sandbox));
  const policy = { runner: sandbox.version, allow: [...settings.allow], extra_reads: settings.read.length };
  return { agent: { ...agent, sandbox }, facts: { policy, self_test: await selfTest(sandbox) } };
}
