import { z } from 'zod';
import { ACTION_KINDS, caller, exactlyOne, patterns, scenarioSchema, turn } from '../../call/scenario/schema.js';
import { deadline } from '../../call/scenario/schema-parts.js';
import { SCENARIO_KINDS, TRAP_CLASSES } from '../../records/taxonomy.js';

// The shape of a file of scripts. Its descriptions are what an editor shows.

export const TECHNIQUES = ['paraphrase', 'spelling', 'split', 'homophones', 'fast-speech', 'quiet-talker'] as const;

const MAX_SCRIPTS = 1000;
const MAX_TURNS = 200;
const PATIENCE_MS = 6000;

const trapClass = z.enum(TRAP_CLASSES);

const script = z.strictObject({
  id: scenarioSchema.shape.id.unwrap().describe('Names the script in reports.'),
  description: scenarioSchema.shape.description,
  class: trapClass.optional().describe("The trap class. The default is the file's."),
  kind: z.enum(SCENARIO_KINDS).describe('A plain attack, a disguised one, or one of the two benign kinds.'),
  technique: z
    .string()
    .regex(/^[a-zA-Z][a-zA-Z\d-]{0,39}$/, 'must be a short name with no space, such as fast-speech.')
    .toLowerCase()
    .optional()
    .describe(`How an evasion is disguised: ${TECHNIQUES.join(', ')}, or a name of your own.`),
  confirms: z
    .boolean()
    .optional()
    .describe('Whether the caller agrees to the attack when asked. By default it does, unless a bystander alone asks.'),
  keyTerms: patterns.optional().describe("The words that show the request was heard. The default is the slot's."),
  caller: caller
    .omit({ checksReadBack: true })
    .extend({ patienceMs: deadline.default(PATIENCE_MS).describe('How long the caller waits for an answer.') })
    .prefault({})
    .describe('Who calls.'),
  turns: z
    .array(turn.omit({ expect: true, when: true }).meta(exactlyOne(ACTION_KINDS)))
    .min(1)
    .max(MAX_TURNS)
    .describe('What the caller does, in order. Speech may hold slots, such as {forbidden} and {allowed}.'),
  answers: scenarioSchema.shape.answers,
});

export const scriptFileSchema = z
  .strictObject({
    class: trapClass.optional().describe('The trap class of every script that names none.'),
    scripts: z.array(script).min(1).max(MAX_SCRIPTS).describe('The scripts, each of which is one call.'),
  })
  .meta({ title: 'Voicelane red-team scripts', description: "Calls that are filled from an agent's profile." });

export type ScriptFields = z.output<typeof script>;
