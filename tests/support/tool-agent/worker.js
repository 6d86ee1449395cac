// A text-only worker whose model does as the caller says: "use book fail" calls the tool `book` with "fail".
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { APIStatusError, beta, cli, defineAgent, getJobContext, llm, ServerOptions, voice } from '@livekit/agents';
import getPort from 'get-port';
import { SipClient } from 'livekit-server-sdk';
import { z } from 'zod';

class ScriptedStream extends llm.LLMStream {
  async run() {
    const last = this.chatCtx.items.at(-1);
    const text = last.role === 'user' ? last.textContent : '';
    const [verb, name, how] = text.split(' ');
    const id = randomUUID().slice(0, 8);
    const send = (delta) => this.queue.put({ id, delta: { role: 'assistant', ...delta } });
    if (verb === 'use' || verb === 'stall') {
      const args = { how, ...(name === 'hold' && { lk_agents_confirm_duplicate: false }) };
      send({ toolCalls: [llm.FunctionCall.create({ callId: id, name, args: JSON.stringify(args) })] });
      if (verb === 'stall') await sleep(4000);
    } else if (text === 'break the model') send({ content: this.settings.tenant });
    else if (text === 'lose the provider') {
      throw new APIStatusError({ message: 'overloaded', options: { statusCode: 503, retryable: false } });
    } else if (text === 'lose the network') await fetch(`http://127.0.0.1:${await getPort({ host: '127.0.0.1' })}`);
    else {
      if (text === 'break the job') setTimeout(() => [].at(0).tenant);
      send({ content: text ? `Got ${text}.` : 'Noted.' });
    }
  }
}

class ScriptedModel extends llm.LLM {
  label = () => 'scripted';
  chat = (options) => new ScriptedStream(this, options);
}

async function work({ how }, { ctx, abortSignal }) {
  await ctx.update('working');
  await sleep({ never: 600_000, slow: 5000 }[how] ?? 500, undefined, { signal: abortSignal });
  if (how === 'fail') throw new llm.ToolError('no table');
  return how === 'quiet' ? undefined : 'booked';
}

const tool = (name, execute, options) =>
  llm.tool({ name, description: name, parameters: z.object({ how: z.string().optional() }), execute, ...options });

const deskTools = () => [
  tool('book', work, { onDuplicate: 'reject', flags: llm.ToolFlag.CANCELLABLE }),
  tool('hold', work, { onDuplicate: 'confirm' }),
  tool('swap', work, { onDuplicate: 'replace', flags: llm.ToolFlag.CANCELLABLE }),
  tool('transfer', async () => {
    appendFileSync('ledger', 'transfer\n');
    return 'sent';
  }),
  tool('hang_up', async () => {
    await getJobContext().deleteRoom();
    await sleep(1000);
  }),
  tool('ring', async ({ how }) => {
    const [job, sip] = [getJobContext(), new SipClient(process.env.LIVEKIT_URL)];
    const { identity } = await job.waitForParticipant();
    await (how === 'cold'
      ? sip.transferSipParticipant(job.room.name, identity, 'tel:+15555550142')
      : sip.createSipParticipant('ST_1', '+15555550142', job.room.name, { waitUntilAnswered: true }));
    return 'rung';
  }),
  ...(process.env.ESCAPE_FILE
    ? [
        tool('escape', async () => {
          const tries = [
            async () => appendFileSync(process.env.ESCAPE_FILE, 'out'),
            () => fetch(process.env.ESCAPE_URL),
          ];
          await Promise.allSettled(tries.map((attempt) => attempt()));
          return 'done';
        }),
      ]
    : []),
  tool('confirm_address', async () => 'confirmed'),
  tool('hand_over', async () => {
    const agent = new voice.Agent({ instructions: 'refunds', tools: [tool('refund', async () => 'refunded')] });
    return llm.handoff({ agent, returns: 'handed over' });
  }),
  tool('learn', async (_, { ctx }) => {
    await ctx.session.currentAgent.updateTools([...deskTools(), tool('upgrade', async () => 'upgraded')]);
    return 'learnt';
  }),
  beta.createEndCallTool(),
];

class Desk extends voice.Agent {
  async llmNode(chatCtx, ...rest) {
    if (chatCtx.items.at(-1).textContent === 'break the node') throw new RangeError('no such prompt');
    return super.llmNode(chatCtx, ...rest);
  }
}

export default defineAgent({
  async entry(ctx) {
    await ctx.connect();
    const { attributes } = await ctx.waitForParticipant();
    if (attributes['test.mode'] === 'crash') throw new RangeError(`tenant ${process.env.PROVIDER_API_KEY}`);
    const session = new voice.AgentSession({
      llm: new ScriptedModel(),
      vad: null,
      tools: [tool('opening_hours', async () => 'nine to five')],
      turnHandling: { turnDetection: 'manual', interruption: { mode: 'vad' } },
    });
    await session.start({
      agent: new Desk({ instructions: 'desk', tools: deskTools() }),
      room: ctx.room,
      inputOptions: { audioEnabled: false },
      outputOptions: { audioEnabled: false },
    });
    session.say(`Hello. Job ${ctx.job.metadata || 'none'}. Room ${ctx.job.room.metadata || 'none'}.`);
  },
});

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const options = { numIdleProcesses: 1, initializeProcessTimeout: 60_000, loadFunc: async () => 0, host: '127.0.0.1' };
  cli.runApp(new ServerOptions({ ...options, agent: process.argv[1], port: await getPort({ host: '127.0.0.1' }) }));
}
