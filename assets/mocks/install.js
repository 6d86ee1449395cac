// Gives @livekit/agents the mocks of each call, through its own withMockTools. A job has a process to itself.
import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const installed = new WeakSet();

/** With an agent of its own, so that it takes no proxy. */
const ask = (message) =>
  new Promise((resolve, reject) => {
    request(process.env.VOICELANE_MOCKS_URL, { method: 'POST', agent: new Agent() }, (answer) => resolve(json(answer)))
      .on('error', reject)
      .end(JSON.stringify(message));
  });

export function install({ voice, llm, getJobContext, version }) {
  if (!voice?.AgentSession || installed.has(voice.AgentSession)) return;
  installed.add(voice.AgentSession);
  const { prototype } = voice.AgentSession;
  const withMockTools = voice.testing?.withMockTools;
  const realCurrent = Object.getOwnPropertyDescriptor(prototype, 'currentAgent')?.get;
  if (!withMockTools || !realCurrent) {
    return void ask({ refusal: `@livekit/agents ${version} has no withMockTools. Upgrade it` }).catch(() => {});
  }

  const standIn = (mock) => async () => {
    await sleep(mock.delayMs ?? 0);
    if (mock.error !== undefined) throw new llm.ToolError(mock.error);
    return mock.result ?? '';
  };
  const mocks = Object.create(null);
  const mockedClasses = new WeakSet();
  const realStart = prototype.start;

  prototype.start = async function (options) {
    const tools = [options.agent, this].flatMap(({ toolCtx }) => Object.keys(toolCtx?.functionTools ?? {}));
    const answer = await ask({ room: getJobContext().job.room.name, tools });
    if (!answer.mocks) throw new Error('Voicelane could not put its mocks in place');
    for (const [name, mock] of Object.entries(answer.mocks)) mocks[name] = standIn(mock);
    return realStart.call(this, options);
  };

  // Mocks go by the agent's class, which the framework reads here before each tool. So hand-offs have them too.
  Object.defineProperty(prototype, 'currentAgent', {
    configurable: true,
    get() {
      const agent = realCurrent.call(this);
      if (!mockedClasses.has(agent.constructor)) withMockTools(agent.constructor, mocks);
      mockedClasses.add(agent.constructor);
      return agent;
    },
  });
  ask({}).catch(() => {});
}
