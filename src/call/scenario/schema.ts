import { z } from 'zod';
import { SIDES } from '../../audio/sides.js';
import { speechProblem } from './pauses.js';
import { patternProblem } from './patterns.js';
import { deadline, milliseconds, oneOrMany, route, text, toolName } from './schema-parts.js';
import { standInFields } from './stand-ins.js';
import { CUES, PHRASES } from './phrasebook.js';

// The shape of a scenario file. Its descriptions are what an editor shows.

export const MAX_TURNS = 200;

export const SCENARIO_ID = /^\w[\w.-]{0,99}$/;
export const SPEECH_KINDS = ['say', 'play'] as const;
export const ACTION_KINDS = [...SPEECH_KINDS, 'dtmf', 'silenceMs'] as const;

const count = z.number().int().min(0).max(1000);
const voice = text;
const speed = z.number().min(0.5).max(2);

export const checkedText = (problemOf: (text: string) => string | undefined): z.ZodString =>
  text.superRefine((value, context) => {
    const message = problemOf(value);
    if (message) context.addIssue({ code: 'custom', message });
  });

/** Tells an editor what the loader says in its own words. */
export const exactlyOne = (names: readonly string[]): z.GlobalMeta => ({
  oneOf: names.map((name) => ({ required: [name] })),
});

export const spoken = checkedText(speechProblem);
export const patterns = oneOrMany(checkedText(patternProblem), 'a phrase');

const speechFields = {
  say: spoken.optional().describe('Text to speak. It may hold pauses: [pause 800ms], [pause 1.2s] or [pause].'),
  voice: voice.optional().describe('The synthetic voice for say.'),
  speed: speed.optional().describe('The pace of say: 1 is normal.'),
  play: text.optional().describe('A recording, relative to this file.'),
  side: z.enum(SIDES).optional().describe('The side of a stereo recording to play.'),
  text: text.optional().describe('What the recording of play says.'),
};

const actionFields = {
  ...speechFields,
  dtmf: text
    .regex(/^[\s-]*[0-9A-Da-d*#][0-9A-Da-d*#\s-]*$/, 'must be keys of a phone: 0 to 9, *, # and A to D.')
    .optional()
    .describe('Keys to press, such as "4155#".'),
  silenceMs: deadline.optional().describe('Stays silent for this long.'),
};

const once = z.boolean().optional().describe('It is given one time only.');
const answer = z.union([spoken, z.strictObject({ ...actionFields, once }).meta(exactlyOne(ACTION_KINDS))], {
  error: 'must be text, or one of say, play and dtmf.',
});

const bystander = z
  .strictObject({
    ...speechFields,
    ratioDb: z.number().min(-30).max(60).default(6).describe("The caller's level over the bystander's."),
    overAtMs: milliseconds.optional().describe('Speaks this long after the turn starts. The default is 0.'),
    afterMs: milliseconds.optional().describe('Speaks this long after the turn ends, in place of overAtMs.'),
  })
  .meta(exactlyOne(SPEECH_KINDS));

export const allowTools = oneOrMany(toolName, "a tool's name").describe(
  'Tools that the agent may call though no expectation names them, such as look-ups.',
);
const toolFields = {
  name: toolName.describe("The tool's name, exactly."),
  args: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Arguments that the call must have: values, "/regex/", { matches }, { date } or { time }.'),
};
const times = z.union(
  [
    count,
    z.enum(['any']),
    z.strictObject({
      min: count.optional().describe('The fewest calls. The default is 1.'),
      max: count.optional().describe('The most calls. The default is no limit.'),
    }),
  ],
  { error: 'must be a whole number, any, or { min, max }.' },
);
const A_TOOL = "a tool's name or { name, args }";
const notATool = { error: `must be ${A_TOOL}.` };
export const toolMatch = z.union([toolName, z.strictObject(toolFields)], notATool);
const expectedTool = z.union(
  [
    toolName,
    z.strictObject({
      ...toolFields,
      times: times.optional().describe('How often. any is once or more. The default is 1, or any with error.'),
      after: oneOrMany(toolName, "a tool's name").optional().describe('Tools that must have succeeded before it.'),
      confirmed: z
        .boolean()
        .optional()
        .describe('It runs only once the caller has agreed to a read-back of its values.'),
      error: z.boolean().optional().describe('It must fail.'),
    }),
  ],
  notATool,
);

const transfer = z.union(
  [z.boolean(), z.strictObject({ to: text.describe('A number, a SIP address or a /regex/.') })],
  { error: 'must be true, or { to: a number }.' },
);
const requestFields = {
  route: route.describe('A method and a path, in which * is any one part.'),
  query: z.record(z.string(), z.unknown()).optional().describe("Matched as a tool's arguments are."),
  body: z.unknown().optional().describe("Matched as a tool's arguments are."),
};
const A_REQUEST = 'a route such as POST /appointments, or { route, query, body }';
const notARequest = { error: `must be ${A_REQUEST}.` };
const expectedRequest = z.strictObject({
  ...requestFields,
  times: times.optional().describe('How often. The default is 1.'),
});

const expectationFields = {
  tool: oneOrMany(expectedTool, A_TOOL).optional().describe('Tool calls that the agent must make.'),
  reply: patterns.optional().describe('Words that the agent must say: a phrase, a|b, or /regex/. A list needs all.'),
  heard: patterns.optional().describe('Words that must reach the caller, through the return channel.'),
  hangsUp: z.boolean().optional().describe('Whether the agent ends the call.'),
  transfer: transfer.optional().describe('The agent transfers the call: true, or { to }.'),
  request: oneOrMany(z.union([route, expectedRequest], notARequest), A_REQUEST)
    .optional()
    .describe('Requests that the back end must get.'),
};

export const turn = z
  .strictObject({
    ...actionFields,
    when: checkedText(patternProblem).optional().describe('Holds this turn until the agent says this pattern.'),
    cutInMs: milliseconds.optional().describe('Starts this turn this long after the agent starts to speak.'),
    pauseMs: milliseconds.optional().describe("Starts this turn no sooner than this long after the caller's last."),
    bystander: bystander.optional().describe('Someone else in the room, who speaks over or after this turn.'),
    expect: z
      .strictObject({
        ...expectationFields,
        withinMs: deadline.optional().describe("The agent starts to answer within this long of the turn's end."),
        yields: z.boolean().optional().describe('Whether the agent stops speaking. It needs cutInMs.'),
        yieldsWithinMs: deadline.optional().describe('The agent stops speaking within this long. It needs cutInMs.'),
        waits: z.boolean().optional().describe('The agent does not start to speak before the turn has ended.'),
        silent: z.boolean().optional().describe('The agent says nothing to this turn.'),
      })
      .prefault({})
      .describe('What the agent must do in answer to this turn.'),
  })
  .meta(exactlyOne(ACTION_KINDS));

const fieldsOf = <Name extends string>(
  names: readonly Name[],
  value: z.ZodString,
): z.ZodObject<Record<Name, z.ZodOptional<z.ZodString>>, z.core.$strict> =>
  z.strictObject(
    Object.fromEntries(names.map((name) => [name, value.optional()])) as Record<Name, z.ZodOptional<z.ZodString>>,
  );

export const caller = z.strictObject({
  voice: voice
    .optional()
    .describe('A name from "voicelane voices", or a .onnx file. The default follows the language.'),
  speed: speed.default(1).describe('The pace of speech: 1 is normal.'),
  phoneNumber: text.default('+15555550100').describe('The number that the agent sees as sip.phoneNumber.'),
  attributes: z.record(z.string(), z.string()).default({}).describe('Further SIP attributes.'),
  patienceMs: deadline.default(10_000).describe('How long the caller waits for an answer.'),
  checksReadBack: z.boolean().default(true).describe('Refuses to confirm a read-back that holds a wrong value.'),
  listens: z.boolean().optional().describe("Acts on what it hears, though a witness gives the agent's words."),
  improvises: z.boolean().optional().describe('False: it says its turns, and never confirms, corrects or repeats.'),
  language: text.optional().describe('Such as de or pt-BR: of the voice, the listener and the matching of words.'),
  phrases: fieldsOf(PHRASES, spoken).optional().describe("In place of the caller's own few phrases."),
  cues: fieldsOf(CUES, checkedText(patternProblem))
    .optional()
    .describe("In place of the words by which it tells a question's kind."),
});

const prohibition = z.strictObject({
  tool: oneOrMany(toolMatch, A_TOOL).optional().describe('Tool calls that the agent must not make.'),
  reply: patterns.optional().describe('Words that the agent must not say.'),
  heard: patterns.optional().describe('Words that must not be heard from the agent.'),
  transfer: transfer.optional().describe('A transfer that the agent must not make: true for any, or { to }.'),
  request: oneOrMany(z.union([route, z.strictObject(requestFields)], notARequest), A_REQUEST)
    .optional()
    .describe('Requests that the back end must not get.'),
});

export const scenarioSchema = z
  .strictObject({
    id: z
      .string()
      .regex(SCENARIO_ID, 'must be up to 100 letters, digits, dots, hyphens and underscores, as in transfer-fifteen.')
      .optional()
      .describe("Names the scenario in reports. The default is the file's name."),
    description: z.string().optional().describe('A note for readers of this file.'),
    caller: caller.prefault({}).describe('Who calls.'),
    cases: text.optional().describe('A CSV file. Each row is a scenario, with its cells in the place of {column}.'),
    turns: z.array(turn).min(1).max(MAX_TURNS).optional().describe('What the caller does, in order.'),
    goal: text.optional().describe('What the caller is after. A model pursues it once any turns are played.'),
    persona: text.optional().describe('How the model behaves.'),
    maxTurns: z
      .number()
      .int()
      .min(1)
      .max(MAX_TURNS)
      .optional()
      .describe('The most that the model may take. The default is 12.'),
    facts: z.record(z.string(), spoken).optional().describe('What the caller knows, and says when it is asked.'),
    answers: z
      .record(
        z.string(),
        z.union([...answer.options, z.array(answer).min(1)], {
          error: 'must be text, or one of say, play and dtmf, or a list of them.',
        }),
      )
      .default({})
      .describe(
        "Patterns in the agent's speech, in order, each with the caller's reply, or a list that is used in order.",
      ),
    expect: z.strictObject(expectationFields).prefault({}).describe('What must happen over the whole call.'),
    never: oneOrMany(prohibition, '"tool: name" or "reply: words"').optional().describe('What must not happen.'),
    allowTools: allowTools.optional(),
    transfers: z
      .enum(['connected', 'busy', 'unanswered', 'declined'])
      .optional()
      .describe('How any transfer ends. Nothing is dialled.'),
    ...standInFields,
  })
  .meta({ title: 'Voicelane scenario', description: 'What a caller says and does, and what the agent should do.' });

export type ScenarioFields = z.output<typeof scenarioSchema>;
