import { expect, onTestFinished, test } from 'vitest';
import { dial, loudSpans } from './targets.js';
import { rmsDb, tone } from './signals.js';

/** Plays a tone after each sound and each key, tells whose call it was, and hangs up on the text "bye". */
export const answeringModule = (call) => {
  let loudMs = 0;
  const answer = (text) => call.play(tone(440, { seconds: 0.4 }), `${text} ${call.attributes['sip.phoneNumber']}`);
  return {
    onAudio(samples) {
      if (rmsDb(samples) > -40) loudMs += 20;
      else if (loudMs >= 200) [loudMs] = [0, answer('sound')];
    },
    onText: (text) => (text === 'bye' ? call.hangUp() : answer(text)),
    onDtmf: answer,
  };
};

/** What every connector must do. `open` gives one that reaches an agent like `answeringModule`, with a witness of its words. */
export function connectorSuite(open) {
  async function opened() {
    const agent = await open();
    onTestFinished(agent.close);
    return agent;
  }

  test('carries sound both ways, on the clock of what was sent', async () => {
    const call = await dial(await opened());
    await call.wait(400);
    await call.play(300, 600);
    await call.until(() => loudSpans(call.heard()).length > 0);
    await call.wait(1200);
    const [answer, ...others] = loudSpans(call.heard());
    expect((await call.hangUp()).fault).toBeUndefined();
    expect(others).toEqual([]);
    expect(answer.startMs).toBeGreaterThanOrEqual(1000);
    expect(answer.endMs - answer.startMs).toBeCloseTo(400, -2.5);
  });

  test('keeps calls side by side apart, in text and in keys', async () => {
    const agent = await opened();
    const calls = await Promise.all(['+1', '+2'].map((number) => dial(agent, 1, { 'sip.phoneNumber': number })));
    calls[0].line.sendText('hello');
    calls[1].line.sendDtmf('7');
    await Promise.all([calls[0].untilSaid('hello +1'), calls[1].untilSaid('7 +2')]);
    await calls[0].hangUp();
    calls[1].line.sendText('still here');
    await calls[1].untilSaid('still here +2');
    await calls[1].hangUp();
    expect(calls.map((call) => call.texts('said'))).toEqual([['hello +1'], ['7 +2', 'still here +2']]);
  });

  test('tells once that the agent hung up, with no witness', async () => {
    const call = await dial({ ...(await opened()), witnesses: [] }, 1);
    call.line.sendText('hello');
    call.line.sendText('bye');
    await call.until(() => call.events.length > 0);
    expect(await call.hangUp()).toMatchObject({ showsTools: false, fault: undefined });
    expect(call.events.map(({ type }) => type)).toEqual(['hang-up']);
  });
}
