import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RigError } from '../../../src/support/errors.js';
import { openRecogniser } from '../../../src/speech/open-recogniser.js';
import { scratchDir } from '../../support/scratch.js';

const clipOf = (sampleCount) => ({ samples: new Float32Array(sampleCount), sampleRateHz: 16_000 });

/** A command that runs `body` for each `request`, and may call `reply(fields)`. */
async function command(body, options) {
  const path = join(scratchDir(), 'my asr.cjs');
  writeFileSync(
    path,
    `require('readline').createInterface(process.stdin).on('line', (line) => {
      const request = JSON.parse(line);
      const reply = (fields) => console.log(JSON.stringify({ id: request.id, ...fields }));
      ${body}
    });`,
  );
  const recogniser = await openRecogniser(`command:"${process.execPath}" "${path}"`, options);
  onTestFinished(() => recogniser.close());
  return recogniser;
}

test('one child hears every clip, among its other output, and the files are removed', async () => {
  const recogniser = await command(
    `console.log('Loading...\\nnull\\n{"level":"info"}\\n{"id":999,"text":"stray"}');
     reply({ text: JSON.stringify({ ...request, pid: process.pid, bytes: require('fs').statSync(request.path).size }) });`,
    { language: 'pt-BR' },
  );
  const texts = await Promise.all([100, 200].map((count) => recogniser.transcribe(clipOf(count))));
  const [first, second] = texts.map((text) => JSON.parse(text));
  expect(first).toMatchObject({ bytes: 244, sample_rate_hz: 16_000, language: 'pt-BR' });
  expect(second).toMatchObject({ bytes: 444, pid: first.pid });
  expect(existsSync(first.path)).toBe(false);
});

test.each([
  ['an error', `reply({ error: 'no GPU' })`, /answered with an error: no GPU/],
  ['no text', `reply({})`, /no text/],
  ['a crash', `console.error('Traceback\\nKeyError: 7\\n'); process.exit(3)`, /code 3, after printing "KeyError: 7"/],
  ['a hang', `for (;;);`, /no answer in 3 s/, { timeoutMs: 3000 }],
])('%s fails that clip alone', async (_, fault, message, options) => {
  const recogniser = await command(`if (request.id === 1) { ${fault} } else reply({ text: 'fine' });`, options);
  const error = await recogniser.transcribe(clipOf(1)).catch((error) => error);
  expect(error).toBeInstanceOf(RigError);
  expect(error.message).toMatch(message);
  expect(await recogniser.transcribe(clipOf(1))).toBe('fine');
});

test('a missing program is named, and its arguments are not', async () => {
  const recogniser = await openRecogniser('command:no-such-program --key secret');
  const { message } = await recogniser.transcribe(clipOf(1)).catch((error) => error);
  expect(message).toContain('no-such-program');
  expect(message).not.toContain('secret');
});

test('closing ends a child that ignores its input and SIGTERM, and its own child', async () => {
  // The grandchild holds a connection, which the system closes when it ends.
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  const grandchild = `process.on('SIGTERM', () => {}); require('net').connect(${server.address().port}, '127.0.0.1')`;
  const recogniser = await command(
    `process.on('SIGTERM', () => {});
     require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(grandchild)}]);
     reply({ text: '' });`,
  );
  const [[socket]] = await Promise.all([once(server, 'connection'), recogniser.transcribe(clipOf(1))]);
  await Promise.all([once(socket.resume(), 'close'), recogniser.close()]);
  await expect(recogniser.transcribe(clipOf(1))).rejects.toThrow(/is closed/);
});
