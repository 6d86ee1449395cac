// One thread's worth of a speech model. It answers each message from its parent, and ends with it.
import { causeOf } from '../support/errors.js';
import { native } from '../support/native.js';
import type { HearingRequest } from './model-process.js';

function answer(work: () => unknown): void {
  try {
    process.send!({ value: work() });
  } catch (error) {
    process.send!({ fault: causeOf(error) });
  }
}

answer(() => {
  const model = new (native().SpeechModel)(process.argv[2]!);
  process.on('message', ({ samples, language }: HearingRequest) => answer(() => model.transcribe(samples, language)));
  return model.facts;
});
