// How often the audible check is wrong: 200 good replies and 40 broken ones, in ten voices. It exits 1 on a missed goal.
import { atSpeechLevel } from '../dist/audio/level.js';
import { Ear } from '../dist/call/hearing/ear.js';
import { hearCall } from '../dist/call/hearing/hear-call.js';
import { voicedSpans } from '../dist/call/voice-activity.js';
import { applyChannel } from '../dist/index.js';
import { LocalSpeech } from '../dist/speech/local-speech.js';
import { BREAKAGES } from '../tests/support/broken-voices.js';
import { closeVoices, speak, VOICES } from './agent-voices.js';

/** Seven of these, with eight other texts, gave the weights of the test for a wrong rate. */
const REPLIES = [
  'Hello, how can I help you today?',
  'Your order will arrive in 3 days.',
  'The total comes to 50 dollars.',
  'Could you spell your last name for me?',
  'I have moved your appointment to Thursday.',
  'Your code is 7 2 9 4.',
  'One moment while I look that up.',
  'We open at 9 and close at 6.',
  'There are 14 seats left on that flight.',
  'I am sorry, that card was declined.',
  'Okay.',
  'You owe 90 dollars. Shall I take it now?',
  'Doctor Okafor can see you on March 16.',
  'Is there anything else I can do?',
  'Take 2 tablets every 8 hours.',
  'Please hold, I will put you through.',
  'The driver is 13 minutes away.',
  'Got it, thanks.',
  'I could not find an account with that number.',
  'Your room is number 218, on the second floor.',
];
const OTHER_NUMBERS = [
  ['The total comes to 50 dollars.', 'The total comes to 15 dollars.'],
  ['Your code is 7 2 9 4.', 'Your code is 7 2 5 4.'],
  ['The driver is 13 minutes away.', 'The driver is 30 minutes away.'],
  ['Your order will arrive in 3 days.', 'Your order will arrive in 8 days.'],
  ['There are 14 seats left on that flight.', 'There are 4 seats left on that flight.'],
];

const speech = new LocalSpeech();
const voices = Object.keys(VOICES);

/** Every other clip goes through Opus first, as in a LiveKit room. */
async function faultIn(text, samples, index) {
  const padded = { samples: new Float32Array(samples.length + 32_000), sampleRateHz: 16_000 };
  padded.samples.set(samples, 8000);
  const clip = index % 2 ? (await applyChannel(padded, 'opus:bitrateKbps=48')).clip : padded;
  const ear = new Ear(speech);
  ear.take(clip.samples);
  const events = [{ type: 'said', text, interrupted: false, atMs: 500 + samples.length / 16 }];
  const { audibility, log } = await hearCall({ rung: 2, utterances: [], events, agentVoiced: voicedSpans(clip) }, ear);
  return {
    fault: audibility.faults[0]?.fault,
    unchecked: audibility.unchecked,
    heard: log.agentVoiced.map(({ heard }) => heard).join(' '),
  };
}

const spoken = async (voice, text) => atSpeechLevel(await speak(voice, text)).samples;
const good = [];
for (const voice of voices) for (const text of REPLIES) good.push({ voice, text, samples: await spoken(voice, text) });
const long = REPLIES.filter((text) => text.split(' ').length > 4);
const broken = [];
for (const [how, breakage] of Object.entries(BREAKAGES)) {
  for (let round = 0; round < 5; round++) {
    const [voice, text] = [voices[(3 * broken.length) % voices.length], long[broken.length % long.length]];
    broken.push({ how, voice, text, samples: breakage(await spoken(voice, text)) });
  }
}
for (const [at, [text, other]] of OTHER_NUMBERS.entries())
  broken.push({
    how: 'another number',
    voice: voices[2 * at + 1],
    text,
    samples: await spoken(voices[2 * at + 1], other),
  });
await closeVoices();

const judged = (replies) =>
  Promise.all(replies.map(async (it, index) => ({ ...it, ...(await faultIn(it.text, it.samples, index)) })));
const [goods, brokens] = [await judged(good), await judged(broken)];
await speech.close();
const show = ({ how = 'good', voice, text, fault = 'passed', heard }) =>
  console.log(`  ${how}, ${voice}: ${fault}. "${text}" heard as "${heard}"`);
const [failed, caught] = [goods, brokens].map((replies) => replies.filter(({ fault }) => fault));
console.log(`Good replies that fail: ${failed.length} of ${goods.length} (goal: at most 1)`);
failed.forEach(show);
console.log(`Good replies of which only the sound was judged: ${goods.filter(({ unchecked }) => unchecked).length}`);
console.log(`Broken replies that fail: ${caught.length} of ${brokens.length} (goal: at least 95%)`);
brokens.forEach(show);
if (failed.length > 1 || caught.length < 0.95 * brokens.length) process.exitCode = 1;
