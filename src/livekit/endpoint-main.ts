// Holds endpoints. Like the relay, it keeps LiveKit's client apart from the main process, and ends by being killed.
import type { ToEndpoint } from './endpoint-messages.js';
import { createParticipant } from './media/participant.js';

const participants = new Map<number, (message: ToEndpoint) => void>();

process.on('message', (message: ToEndpoint & { seat: number }) => {
  const { type, seat } = message;
  if (type === 'join')
    participants.set(
      seat,
      createParticipant((told) => process.send!({ ...told, seat })),
    );
  participants.get(seat)?.(message);
  if (type === 'leave') participants.delete(seat);
});
