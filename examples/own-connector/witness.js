// What the desk said and did, from its audit log.
import { setTimeout as sleep } from 'node:timers/promises';

/** @returns {import('voicelane').Witness} */
export default function witness({ env }) {
  return {
    name: 'audit-log',
    sees: ['said', 'tool'],
    watch({ id, report }) {
      let [read, isOver] = [0, false];
      async function readLog() {
        const log = await (await fetch(`${env.DESK_URL}/calls/${id}`)).json();
        for (const { said, action, order } of log.slice(read)) {
          report(
            action ? { type: 'tool', name: action, args: { order }, isError: false } : { type: 'said', text: said },
          );
        }
        read = log.length;
      }
      async function follow() {
        while (!isOver) await sleep(100).then(readLog);
        await readLog();
      }
      const following = follow();
      // A failure is thrown by `end`, and makes the call void.
      following.catch(() => {});
      return { end: () => ((isOver = true), following) };
    },
  };
}
