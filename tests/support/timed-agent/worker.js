// As worker.py, in the JavaScript framework.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { cli, defineAgent, inference, llm, ServerOptions, stt, tts, voice } from '@livekit/agents';
import { AudioFrame } from '@livekit/rtc-node';
import getPort from 'get-port';

const TEXT = 'Your table is booked.';
const VOICE = new Int16Array(Uint8Array.from(execFileSync('espeak-ng', ['--stdout', TEXT]).subarray(44)).buffer);

class Recogniser extends stt.STT {
  label = 'timed';
  async _recognize() {
    const alternatives = [{ text: await sleep(300, 'Yes, that is correct.'), language: 'en', confidence: 1 }];
    return { type: stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives };
  }
}

class Thought extends llm.LLMStream {
  async run() {
    await sleep(400);
    const [{ items }, id] = [this.chatCtx, randomUUID()];
    const usesTool = items.at(-1).type === 'message' && items.filter(({ role }) => role === 'user').length % 2 === 0;
    const toolCalls = [llm.FunctionCall.create({ callId: id, name: 'book', args: '{}' })];
    this.queue.put({ id, delta: { role: 'assistant', ...(usesTool ? { toolCalls } : { content: TEXT }) } });
  }
}

class Model extends llm.LLM {
  label = () => 'timed';
  chat = (options) => new Thought(this, options);
}

class Speech extends tts.ChunkedStream {
  label = 'timed';
  async run() {
    const requestId = await sleep(250, randomUUID());
    const isBroken = process.env.BROKEN_VOICE !== undefined;
    const data = isBroken ? VOICE.map((sample, at) => (at % 3000 < 1700 ? sample : 0)) : VOICE;
    this.queue.put({
      requestId,
      segmentId: requestId,
      frame: new AudioFrame(data, 22_050, 1, data.length),
      final: true,
    });
  }
}

class Voice extends tts.TTS {
  label = 'timed';
  synthesize = (text, ...rest) => new Speech(text, this, ...rest);
}

export default defineAgent({
  async entry(ctx) {
    const session = new voice.AgentSession({
      vad: new inference.VAD({ minSilenceDuration: 550 }),
      stt: new Recogniser({ streaming: false, interimResults: false }),
      llm: new Model(),
      tts: new Voice(22_050, 1, { streaming: false }),
      aecWarmupDuration: 0,
      turnHandling: { turnDetection: 'vad', interruption: { mode: 'vad' }, endpointing: { minDelay: 100 } },
    });
    const book = llm.tool({ name: 'book', description: 'book', execute: () => sleep(700, 'booked') });
    await session.start({ agent: new voice.Agent({ instructions: 'timed', tools: [book] }), room: ctx.room });
  },
});

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const options = { numIdleProcesses: 1, initializeProcessTimeout: 60_000, loadFunc: async () => 0, host: '127.0.0.1' };
  cli.runApp(new ServerOptions({ ...options, agent: process.argv[1], port: await getPort({ host: '127.0.0.1' }) }));
}
