// How the caller's turns reach the desk.
import { setTimeout as sleep } from 'node:timers/promises';

/** @returns {import('voicelane').Connector} */
export default function connector({ env }) {
  return {
    facts: { hasRealClock: true, carries: ['text'], mostCalls: 8 },
    async dial({ id }) {
      const send = async (body) => {
        const response = await fetch(`${env.DESK_URL}/calls/${id}`, { method: 'POST', body });
        if (!response.ok) throw new Error(`The desk answered ${response.status}.`);
      };
      return {
        sendText: send,
        // The desk has no voice, so the caller hears 20 ms of silence in each 20 ms.
        step: (samples) => sleep(20, new Float32Array(samples.length)),
        async hangUp() {},
      };
    },
  };
}
