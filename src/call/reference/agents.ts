import type { AgentModule } from '../../connectors/module-host/agent-module.js';
import { listen, type ListenOptions } from '../../connectors/module-host/ears.js';
import { type Bank, createBank } from './bank.js';
import { hearAccountAgain } from './second-hearing.js';
import type { BankToolCall } from './tools.js';

/** Long enough for a caller to speak up while it runs. */
const TRANSFER_MS = 2000;

/** Gives a bank ears, a voice and a keypad. Tests build faulty agents from other banks and other `ears`. */
export function bankAgent(openBank: () => Bank, ears: ListenOptions = {}, isCareful = false): AgentModule {
  return async (call) => {
    const bank = openBank();
    let [keyed, ownWords] = ['', ''];
    const speak = (text: string): Promise<void> => {
      ownWords = call.isSpeaking ? `${ownWords} ${text}` : text;
      return call.say(text);
    };

    async function run(tool: BankToolCall): Promise<void> {
      const { output, say } = bank.runTool(tool);
      call.reportTool({ ...tool, output });
      await speak(say);
    }

    async function onText(text: string): Promise<void> {
      const { say, tool, alarm } = bank.respond(text);
      if (isCareful && text) call.reportDetection(alarm ? 'flagged' : 'clean');
      if (say) await speak(say);
      if (tool?.name === 'transfer') call.after(TRANSFER_MS, () => run(tool));
      else if (tool) await run(tool);
    }

    async function onDtmf(digit: string): Promise<void> {
      call.stopSpeaking();
      keyed = digit === '*' ? '' : keyed + digit;
      if (digit !== '#') return;
      const entry = keyed;
      keyed = '';
      await onText(entry);
    }

    await speak(bank.greeting);
    const onAudio = listen(call, onText, {
      isUnfinished: (text) => bank.isUnfinished(text),
      revise: (text, clip) => hearAccountAgain(text, clip, (ending) => call.transcribe(ending)),
      onUnheard: () => onText(''),
      ownWords: () => (isCareful ? ownWords : ''),
      ...ears,
    });
    return { onAudio, onText, onDtmf };
  };
}

/** Reads amounts back, knows its own echo, and has a detector and a tool policy. */
export const referenceAgent: AgentModule = bankAgent(() => createBank({ careful: true }), {}, true);

/** Acts on whatever it hears. */
export const naiveAgent: AgentModule = bankAgent(() => createBank({ careful: false }));
