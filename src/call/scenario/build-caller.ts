// From a file's `caller`, voices and `goal` to a scenario's.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { checkLanguageTag, languageCode } from '../../speech/language.js';
import { filesBeside, isVoiceFile, pinnedModel, splitVoice, type Voice, type VoiceFiles } from '../../speech/voices.js';
import { causeOf } from '../../support/errors.js';
import type { FieldPath } from '../../support/field-path.js';
import { spelledOnDisk } from '../../support/user-files.js';
import type { Checked } from '../../support/yaml-file.js';
import { languageOf } from '../../text/language.js';
import { Phrasebook, PHRASES } from './phrasebook.js';
import type { Caller, Goal } from './scenario.js';
import type { ScenarioFields } from './schema.js';

const USUAL_MOST_TURNS = 12;

interface Place extends Pick<Checked<unknown>, 'refuse'> {
  readonly dir: string;
  readonly voiceFiles: Record<string, VoiceFiles>;
}

/** A file goes into `voiceFiles` and is known by its name, as a report holds no path. */
export function buildVoice({ dir, voiceFiles, refuse }: Place, typed: string, path: FieldPath): Voice {
  if (!isVoiceFile(typed)) return pinnedModel(typed) && !typed.includes('-') ? typed.toLowerCase() : typed;
  const [file, speaker] = splitVoice(typed);
  const files = filesBeside(resolve(dir, spelledOnDisk(dir, file)));
  const missing = [files.network, files.settings].find((it) => !existsSync(it));
  if (missing) throw refuse(path, `needs a Piper voice and its settings, and ${missing} does not exist.`);
  const voice = [basename(files.network), ...(speaker ? [speaker] : [])].join('#');
  if ((voiceFiles[voice] ??= files).network !== files.network)
    throw refuse(path, 'has the name of another voice. Rename one of the files.');
  return voice;
}

function checkedLanguage({ refuse }: Place, typed: string): string {
  try {
    const tag = /^[a-z]{2,3}([-_]|$)/i.test(typed) ? checkLanguageTag(typed) : languageCode(typed);
    if (tag !== 'auto') return Intl.getCanonicalLocales(tag.replaceAll('_', '-'))[0]!;
  } catch (error) {
    throw refuse(['caller', 'language'], `cannot be used. ${causeOf(error)}`);
  }
  throw refuse(['caller', 'language'], 'must be one language, such as de.');
}

export function buildCaller(source: Place & Checked<ScenarioFields>): Caller {
  const { voice: typed, ...fields } = source.value.caller;
  const caller = { ...fields, ...(fields.language && { language: checkedLanguage(source, fields.language) }) };
  const missing = PHRASES.filter((name) => !new Phrasebook(caller).phrases[name]);
  if (missing.length > 0)
    throw source.refuse(['caller', 'language'], `has no phrases here. Give ${missing.join(', ')} under phrases.`);
  const usual =
    caller.language === 'en-GB' ? 'cori' : languageOf(caller.language).isEnglish ? 'ljspeech' : caller.language!;
  return { voice: typed ? buildVoice(source, typed, ['caller', 'voice']) : usual, ...caller };
}

export function buildGoal({ value, refuse }: Checked<ScenarioFields>): Goal | undefined {
  const { goal: text, persona, maxTurns: mostTurns = USUAL_MOST_TURNS } = value;
  if (!(text ?? value.turns ?? value.facts))
    throw refuse(['turns'], 'is missing or empty. Give the caller turns, a goal or facts.');
  const stray = (['persona', 'maxTurns'] as const).find((name) => value[name] !== undefined);
  if (!text && stray) throw refuse([stray], 'is for a caller with a goal. Give it one.');
  return text === undefined ? undefined : { text, mostTurns, ...(persona && { persona }) };
}
