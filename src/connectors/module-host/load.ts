import type { AgentAccess } from '../kind.js';
import type { AgentModule } from './agent-module.js';

export interface LoadedModule {
  readonly module: AgentModule;
  /** Takes its variables out of the environment again. */
  unload(): void;
}

/** A module shares this process, and so its environment. Its LIVEKIT_URL would send our own rooms to the user's server. */
export async function loadModule(agent: AgentAccess | undefined): Promise<LoadedModule | undefined> {
  if (agent?.runs.kind !== 'module') return undefined;
  const given = Object.entries(agent.runs.env ?? {}).filter(([name]) => !name.startsWith('LIVEKIT_'));
  const before = given.map(([name]) => [name, process.env[name]] as const);
  Object.assign(process.env, Object.fromEntries(given));
  const unload = (): void => {
    for (const [name, value] of before.splice(0)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
  try {
    return { module: await agent.runs.load(), unload };
  } catch (error) {
    unload();
    throw error;
  }
}
