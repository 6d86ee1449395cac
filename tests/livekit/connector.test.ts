import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { noLiveKit } from '../support/livekit.js';
import { answeringModule, connectorSuite } from '../support/connector-suite.js';
import { moduleSpec, open } from '../support/targets.js';

connectorSuite(() => open(moduleSpec(answeringModule)));

test.skipIf(await noLiveKit())('speech that a late caller never sent spoils the call', async () => {
  const { connector, close } = await open(moduleSpec(answeringModule));
  onTestFinished(close);
  const line = await connector.dial({ id: 'late', rung: 2, attributes: {} });
  await line.step(new Float32Array(320));
  await sleep(1500);
  const { fault } = await line.hangUp({ caller: [{ startMs: 500, endMs: 1200 }], agent: [] });
  expect(fault.message).toBe('the caller fell behind and lost 700 ms of its speech');
});
