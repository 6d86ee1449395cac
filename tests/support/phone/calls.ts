import { loadAgent } from '../../../src/call/agent/agent-file.js';
import { wiringOf } from '../../../src/channel/wire.js';
import { factsOf } from '../../../src/connectors/table.js';
import { loadChannel } from '../../../src/index.js';
import { open } from '../targets.js';

/** Opens an agent for `dial`. It is closed with the test, whose context is given so that tests may run side by side. */
export async function openPhone({ onTestFinished }, definition, options) {
  const target = await open(loadAgent(definition), { transport: 'auto', ...options });
  onTestFinished(target.close);
  return target;
}

export const sipWiring = async (chain, seed = 1) =>
  wiringOf(await loadChannel(chain), seed, factsOf('sip').packetCodecs);
