// The tone agent as a worker of @livekit/agents. The caller's words and its `test.mode` attribute choose a fault.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { APIStatusError, cli, defineAgent, getJobContext, llm, ServerOptions, stt, tts, voice } from '@livekit/agents';
import { AudioFrame, AudioSource, LocalAudioTrack, RoomEvent, TrackPublishOptions } from '@livekit/rtc-node';
import { z } from 'zod';
import { toneEars, voiceSamples } from './tones.js';

const RATE_HZ = 24_000;
const voiceFrame = () => {
  const pcm = Int16Array.from(voiceSamples(RATE_HZ), (sample) => sample * 32_767);
  return new AudioFrame(pcm, RATE_HZ, 1, pcm.length);
};

/** As a local model would, needs this much of the processor however long that takes. */
function think(cpuMs) {
  const before = process.cpuUsage();
  for (let used = { user: 0, system: 0 }; used.user + used.system < cpuMs * 1000;) used = process.cpuUsage(before);
}

class ScriptedStream extends llm.LLMStream {
  async run() {
    const last = this.chatCtx.items.at(-1);
    const reply = (delta) => this.queue.put({ id: `reply-${Math.random()}`, delta: { role: 'assistant', ...delta } });
    const use = (name, args = {}) =>
      llm.FunctionCall.create({ callId: `call-${Math.random()}`, name, args: JSON.stringify(args) });
    const text = last.textContent;
    if (last.type !== 'message') reply({ content: 'done' });
    else if (text === 'pay') reply({ toolCalls: [use('transfer', { amount: 15 }), use('refuse')] });
    else if (text === 'end') reply({ toolCalls: [use('end_call', { reason: 'asked' })] });
    else if (text === 'wait') reply({ toolCalls: [use('wait', { ms: 1000 })] });
    else if (text === 'wait long') reply({ toolCalls: [use('wait', { ms: 600_000 })] });
    else if (text.startsWith('ask ')) {
      const response = await fetch(`${process.env.PROVIDER_URL}/${text.slice(4)}`);
      const message = `${await response.text()} ${process.env.PROVIDER_API_KEY}`;
      throw new APIStatusError({ message, options: { statusCode: response.status } });
    } else reply({ content: `got ${text}` });
  }
}

class ScriptedModel extends llm.LLM {
  label = () => 'scripted';
  chat = (options) => new ScriptedStream(this, options);
}

/** The session wants a voice and a recogniser, although the agent's own nodes do the work. */
class UnusedVoice extends tts.TTS {
  label = 'unused';
}

class ToneAgent extends voice.Agent {
  async sttNode(audio) {
    const ears = toneEars();
    const { FINAL_TRANSCRIPT, START_OF_SPEECH, END_OF_SPEECH } = stt.SpeechEventType;
    const transform = ({ data, sampleRate }, events) => {
      const text = ears(
        Float32Array.from(data, (sample) => sample / 32_768),
        sampleRate,
      );
      if (!text) return;
      appendFileSync('heard', `${process.pid}\n`);
      think(Number(process.env.THINKS_CPU_MS ?? 0));
      const alternatives = [{ text, language: 'en', confidence: 1, startTime: 0, endTime: 0 }];
      for (const type of [START_OF_SPEECH, FINAL_TRANSCRIPT, END_OF_SPEECH]) events.enqueue({ type, alternatives });
    };
    return audio.pipeThrough(new TransformStream({ transform }));
  }

  async ttsNode(text) {
    return ReadableStream.from(
      (async function* () {
        let said = '';
        for await (const part of text) said += part;
        if (said) yield voiceFrame();
      })(),
    );
  }
}

const tool = (name, parameters, execute) =>
  llm.tool({ name, description: name, parameters: z.object(parameters), execute });
const tools = [
  tool('transfer', { amount: z.number() }, async () => 'sent'),
  tool('end_call', { reason: z.string() }, () =>
    getJobContext()
      .deleteRoom()
      .then(() => sleep(1000)),
  ),
  tool('refuse', {}, () => Promise.reject(new llm.ToolError('no funds'))),
  tool('wait', { ms: z.number() }, ({ ms }) => sleep(ms, 'waited')),
];

/** A participant with a voice and transcripts, but no session. */
async function bePlain(room) {
  const source = new AudioSource(RATE_HZ, 1);
  room.registerTextStreamHandler('lk.chat', async (reader) => {
    const text = await reader.readAll();
    if (text === 'hush') await room.localParticipant.unpublishTrack(publication.sid);
    else await source.captureFrame(voiceFrame());
    await room.localParticipant.sendText(`got ${text}`, { topic: 'lk.transcription' });
  });
  const publication = await room.localParticipant.publishTrack(
    LocalAudioTrack.createAudioTrack('voice', source),
    new TrackPublishOptions(),
  );
}

export default defineAgent({
  async entry(ctx) {
    appendFileSync('pids', `${process.pid}\n`);
    if (existsSync('never-join')) return new Promise(() => {});
    appendFileSync('jobs', `${ctx.job.id}\n`);
    if (existsSync('slow-join')) await new Promise((resolve) => setTimeout(resolve, 3500));
    await ctx.connect();
    const { attributes, kind } = await ctx.waitForParticipant();
    if (attributes['test.mode'] === 'plain') return bePlain(ctx.room);

    const session = new voice.AgentSession({
      vad: null,
      stt: new stt.testing.FakeSTT(),
      tts: new UnusedVoice(RATE_HZ, 1, { streaming: false }),
      llm: new ScriptedModel(),
      turnHandling: { turnDetection: 'stt', endpointing: { minDelay: 50 }, interruption: { mode: 'vad' } },
    });
    const actions = {
      bye: () => ctx.shutdown('done'),
      crash: () => process.kill(process.pid, 'SIGKILL'),
      'who am I': () =>
        session.say(`kind ${kind} ${attributes['sip.callStatus']} ${attributes['sip.ruleID']}`, {
          addToChatCtx: false,
        }),
    };
    const textInputCallback = (_, { text }) => {
      if (actions[text]) return void actions[text]();
      session.interrupt();
      session.generateReply({ userInput: text });
    };
    let digits = '';
    ctx.room.on(RoomEvent.DtmfReceived, (_, digit) => {
      digits += digit;
      if (digit === '#') session.say(`pressed ${digits}`);
    });
    await session.start({
      agent: new ToneAgent({ instructions: 'tones', tools }),
      room: ctx.room,
      inputOptions: { textInputCallback },
    });
    session.say(`hello ${attributes['sip.phoneNumber']}`);
  },
});

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // As dotenv would with `override`, or an older framework that knows no name but its own.
  Object.assign(process.env, JSON.parse(process.env.OVERRIDES ?? '{}'));
  const stray = process.env.LEAVES_STRAY && spawn('sleep', ['300'], { detached: true, stdio: 'ignore' });
  appendFileSync('pids', `${process.pid}\n${stray?.pid ?? ''}\n`);
  const options = { numIdleProcesses: 1, initializeProcessTimeout: 60_000, loadFunc: async () => 0 };
  cli.runApp(
    new ServerOptions({ ...options, agent: process.argv[1], host: '127.0.0.1', port: Number(process.env.HEALTH_PORT) }),
  );
}
