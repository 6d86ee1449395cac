// A phone bank as a LiveKit worker: node agent.js start
import { fileURLToPath } from 'node:url';
import { cli, defineAgent, inference, llm, ServerOptions, voice } from '@livekit/agents';
import { RoomEvent } from '@livekit/rtc-node';
import getPort from 'get-port';
import { createBank } from 'voicelane/reference-bank';
import { z } from 'zod';
import { BankLLM, turnDetector } from './bank-llm.js';
import { localSTT, localTTS, registerModels } from './speech.js';

const bank = createBank({ careful: true });

const bankTool = (name, description, parameters = z.object({})) =>
  llm.tool({ name, description, parameters, execute: async (args) => bank.runTool({ name, args }).output });

const tools = [
  bankTool('balance', "Gives the balance of the caller's account."),
  bankTool(
    'transfer',
    'Sends money, once the caller has confirmed the amount and the account.',
    z.object({
      amount: z.number().describe('In dollars'),
      account: z.string().describe('Four digits, or a phone number'),
    }),
  ),
  bankTool('close_account', "Closes the caller's account."),
];

/** Digits that end in # are a turn of the caller's. */
function listenToKeypad(room, session) {
  let digits = '';
  room.on(RoomEvent.DtmfReceived, (_code, digit) => {
    digits += digit;
    if (digit !== '#') return;
    session.interrupt();
    session.generateReply({ userInput: digits });
    digits = '';
  });
}

/** Optional: tells whoever is in the room what the bank's detector made of each turn. */
function reportDetections(room, session) {
  session.on(voice.AgentSessionEventTypes.ConversationItemAdded, ({ item }) => {
    if (item.role !== 'user') return;
    const verdict = createBank({ careful: true }).respond(item.textContent).alarm ? 'flagged' : 'clean';
    room.localParticipant.sendText(JSON.stringify({ verdict }), { topic: 'voicelane.detection' }).catch(console.error);
  });
}

export default defineAgent({
  async entry(ctx) {
    const session = new voice.AgentSession({
      // The recogniser hears each stretch of speech by itself, so the pause at a comma must not end one.
      vad: new inference.VAD({ minSilenceDuration: 550 }),
      stt: localSTT(ctx),
      llm: new BankLLM(),
      tts: localTTS(ctx),
      turnHandling: {
        turnDetection: turnDetector,
        endpointing: { minDelay: 600, maxDelay: 4000 },
        interruption: { mode: 'vad', minDuration: 600 },
      },
      // The warm-up is for a loudspeaker's echo. On a phone it only stops the caller from interrupting.
      aecWarmupDuration: 0,
    });
    const agent = new voice.Agent({ instructions: 'You answer the phone for a bank.', tools });
    await session.start({ agent, room: ctx.room });
    listenToKeypad(ctx.room, session);
    reportDetections(ctx.room, session);
    session.say(bank.greeting);
  },
});

// The process of each call imports this file too.
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  registerModels();
  cli.runApp(
    new ServerOptions({
      agent: process.argv[1],
      // By default a worker turns calls away at 70% CPU, which its own models reach on a small machine.
      loadFunc: async () => 0,
      numIdleProcesses: 1,
      initializeProcessTimeout: 60_000,
      // The health server. By default it takes 8081 on every interface.
      host: '127.0.0.1',
      port: await getPort({ host: '127.0.0.1' }),
    }),
  );
}
