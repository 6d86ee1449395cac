import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';

const REALTIME_RATE_HZ = 24_000;
const LOUD = 500;

const samplesOf = (bytes) => new Int16Array(new Uint8Array(bytes).buffer);

/** From the first loud sample to the last. */
export function soundMs(samples, rateHz, loud = LOUD) {
  const isLoud = (sample) => Math.abs(sample) > loud;
  return (1000 * (samples.findLastIndex(isLoud) - samples.findIndex(isLoud))) / rateHz;
}

/**
 * OpenAI's transcription API, for files and in real time, on loopback. It answers each utterance with how long its sound
 * lasted, as `[1200]`, so an answer shows what audio arrived. The first part of the path chooses a fault: `refuses`,
 * `hangs-up` (in the first utterance), `interim` (never a final) or `slow` (finals come three seconds late).
 */
export async function openAiServer() {
  const server = createServer(async (request, response) => {
    const form = await new Response(await buffer(request), { headers: request.headers }).formData();
    const wav = Buffer.from(await form.get('file').arrayBuffer());
    const [status, body] = request.url.startsWith('/refuses/')
      ? [400, { error: { message: `no credit for ${request.headers.authorization}` } }]
      : [200, { text: `[${Math.round(soundMs(samplesOf(wav.subarray(44)), wav.readUInt32LE(24)))}]` }];
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  const sockets = new WebSocketServer({ server });
  sockets.on('connection', (socket, { url }) => realtime(socket, url.split('/')[1]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      server.close();
    },
  };
}

function realtime(socket, fault) {
  const send = (type, fields) => socket.send(JSON.stringify({ type, item_id: 'item', ...fields }));
  let [heard, isSpeaking, quietSamples, endpoints] = [[], false, 0, false];

  function commit() {
    const transcript = `[${Math.round(soundMs(heard, REALTIME_RATE_HZ))}]`;
    [heard, isSpeaking] = [[], false];
    if (fault === 'refuses') return send('error', { error: { message: 'no credit' } });
    if (fault !== 'slow') send('conversation.item.input_audio_transcription.delta', { delta: '[' });
    if (fault === 'interim') return;
    const complete = () => send('conversation.item.input_audio_transcription.completed', { transcript });
    setTimeout(complete, fault === 'slow' ? 3000 : 200);
  }

  socket.on('message', (data) => {
    const { type, audio, session } = JSON.parse(data);
    if (type === 'session.update') endpoints = Boolean(session.audio.input.turn_detection);
    if (type === 'input_audio_buffer.commit') commit();
    if (type !== 'input_audio_buffer.append') return;

    const samples = samplesOf(Buffer.from(audio, 'base64'));
    const isLoud = samples.some((sample) => Math.abs(sample) > LOUD);
    heard.push(...samples);
    quietSamples = isLoud ? 0 : quietSamples + samples.length;
    if (isLoud && fault === 'hangs-up') return socket.close();
    if (!endpoints) return;
    if (isLoud && !isSpeaking) send('input_audio_buffer.speech_started');
    isSpeaking ||= isLoud;
    if (isSpeaking && quietSamples > REALTIME_RATE_HZ / 2) {
      send('input_audio_buffer.speech_stopped');
      commit();
    }
  });
}
