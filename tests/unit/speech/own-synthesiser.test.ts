import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { downloadModel } from '../../../src/speech/models/hub.js';
import { openOwnSynthesiser } from '../../../src/speech/own-synthesiser.js';
import { listedModel } from '../../../src/speech/voice-index.js';
import { readBody, serve } from '../../../src/support/loopback-server.js';
import { scratchDir } from '../../support/scratch.js';
import { firstDifference, fixture, fixturePath, silence } from '../../support/signals.js';

const WAV = fixturePath('yes-confirm');

async function serving(answer) {
  const server = await serve(answer);
  onTestFinished(server.close);
  return `http://127.0.0.1:${server.port}`;
}

async function speaksTheClip(spec, model?) {
  const voice = await openOwnSynthesiser(spec, model);
  onTestFinished(voice.close);
  await voice.speak('Yes.', { speed: 1.2 });
  expect(
    firstDifference((await voice.speak('Yes.', { speed: 1.2 })).samples, (await fixture('yes-confirm')).samples),
  ).toBe(-1);
}

test('a server is asked once for each line', async () => {
  const requests = [];
  const url = await serving(async (request, response) => {
    requests.push([request.url, JSON.parse(await readBody(request))]);
    response.end(readFileSync(WAV));
  });
  await speaksTheClip(url, 'kokoro');
  expect(requests).toEqual([
    ['/v1/audio/speech', { input: 'Yes.', model: 'kokoro', voice: 'alloy', speed: 1.2, response_format: 'wav' }],
  ]);
});

test('a module may give the bytes of a file', async () => {
  const path = join(scratchDir(), 'voice.mjs');
  writeFileSync(
    path,
    `import { readFileSync } from 'node:fs'; export default () => readFileSync(${JSON.stringify(WAV)});`,
  );
  await speaksTheClip(path);
});

test('a command writes the file that it is told of', async () => {
  const path = join(scratchDir(), 'voice.cjs');
  const answer = `fs.copyFileSync(${JSON.stringify(WAV)}, JSON.parse(line).path); console.log(line)`;
  writeFileSync(
    path,
    `const fs = require('fs'); require('readline').createInterface(process.stdin).on('line', (line) => { ${answer} });`,
  );
  await speaksTheClip(`command:node '${path}'`);
});

test('silence and a refusal are faults of the rig', async () => {
  await expect((await openOwnSynthesiser(() => silence(1))).speak('Yes.', {})).rejects.toThrow(/gave silence/);
  const url = await serving(async (_, response) => response.writeHead(401).end());
  await expect((await openOwnSynthesiser(url)).speak('Yes.', {})).rejects.toThrow(
    /401. Check VOICELANE_SYNTHESISER_API_KEY/,
  );
});

test("a voice that is not pinned is checked against the index's checksum", async () => {
  vi.stubEnv('HF_ENDPOINT', await serving(async (_, response) => response.end('weights')));
  onTestFinished(() => vi.unstubAllEnvs());
  const download = (content) => {
    const files = { 'xx/voice.onnx': { size_bytes: 7, md5_digest: createHash('md5').update(content).digest('hex') } };
    return downloadModel(listedModel({ key: 'voice', files }, ['.onnx']), scratchDir());
  };
  await expect(download('weights')).resolves.toBeUndefined();
  await expect(download('other')).rejects.toThrow(/does not match its checksum/);
});
