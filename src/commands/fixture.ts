import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { addClips, type AddedFixture, claimName, type NewClip } from '../replay/fixtures/add.js';
import { type FixtureFinding, isFault, reconcile } from '../replay/fixtures/check.js';
import { withDrafts } from '../replay/fixtures/drafts.js';
import { FixtureFolder } from '../replay/fixtures/folder.js';
import { readRecordings, type Recordings } from '../replay/fixtures/recordings.js';
import { syntheticOrigin, trimmedSpeech } from '../replay/fixtures/spoken.js';
import { checkTakeOptions, clipsOf, numberedFile, type Take, type TakeOptions } from '../replay/fixtures/takes.js';
import { type Time, timeToMs } from '../replay/fixtures/times.js';
import { type Abortable, abortable } from '../run/abort.js';
import { writing } from '../run/layout.js';
import type { SpeakOptions } from '../speech/synthesiser.js';
import { InputError, RigError } from '../support/errors.js';
import { lockFolder } from '../support/lock.js';
import { silentProgress } from '../support/progress.js';
import { refuseReplacing } from '../support/user-files.js';
import { type Rig, type RigOptions, withRig } from '../trials/rig.js';
import { readTrialAudio, type TrialAudio } from './fixture-trial.js';
import type { CallerOptions } from '../trials/rig.js';

interface SpokenText extends SpeakOptions {
  speak: string;
}

interface RoomParticipant {
  /** The name of a room on the server at `LIVEKIT_URL`. */
  record: string;
  /** An identity. The default is the only participant with audio, or else the first to have some. */
  participant?: string;
  /** Seconds, or text such as `1:30`. The default, and the most, is an hour. */
  duration?: Time;
  /** How long the room and the participant may take to appear. The default is 60 s. */
  wait?: Time;
  /** Allows a `LIVEKIT_URL` that is not on this machine. */
  remote?: boolean;
  /** Ends the recording, and keeps it. */
  signal?: AbortSignal;
}

/** A text to speak, recordings to import, a room to record, or a trial of a run. */
export type FixtureSource = SpokenText | Recordings | RoomParticipant | TrialAudio;

export interface AddFixturesOptions
  extends TakeOptions, Omit<RigOptions, 'detector' | 'remote' | 'concurrency' | 'sandbox' | keyof CallerOptions> {
  /** Replaces a clip of the same name, or the words of the same audio. */
  force?: boolean;
  /** With `false`, a clip with no text gets none, and no model is needed. */
  draft?: boolean;
}

export interface AddFixturesResult {
  manifest: string;
  clips: AddedFixture[];
}

export interface CheckFixturesResult {
  manifest: string;
  /** False while a replay would refuse the folder, or pass over one of its clips. */
  passed: boolean;
  clip_count: number;
  findings: FixtureFinding[];
}

const HOUR_MS = 3_600_000;
const LOCK_WAIT_MS = 60_000;
const LOCK_POLL_MS = 25;
const SPOKEN_SILENCE_MS = 200;

/** Reads, changes and writes the folder while no other command does. */
async function changing<T>(dir: string, change: (folder: FixtureFolder) => T, signal?: AbortSignal): Promise<T> {
  writing(dir, () => mkdirSync(dir, { recursive: true }));
  const untilMs = performance.now() + LOCK_WAIT_MS;
  let unlock: (() => void) | undefined;
  while (!unlock) {
    try {
      unlock = await lockFolder(dir);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (performance.now() > untilMs) throw new RigError(`Another command is writing to ${dir}. Wait for it to end.`);
      await sleep(LOCK_POLL_MS, undefined, { signal });
    }
  }
  try {
    signal?.throwIfAborted();
    const folder = new FixtureFolder(dir);
    const result = change(folder);
    folder.save();
    return result;
  } finally {
    unlock();
  }
}

async function speak(
  { speak: text, voice = 'ljspeech', speed }: SpokenText,
  options: AddFixturesOptions,
  rig: Rig,
): Promise<Take> {
  checkTakeOptions({ ...options, text: options.text ?? text });
  const spoken = await (await rig.speech(2)).speak(text, { voice, speed });
  const words = text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/['’\p{M}]/gu, '')
    .match(/[a-z]+/g) ?? ['spoken'];
  return {
    clip: trimmedSpeech(spoken, SPOKEN_SILENCE_MS),
    label: 'the spoken text',
    prefix: words.slice(0, 3).join('-').slice(0, 24),
    text,
    origin: syntheticOrigin(voice),
    licence: 'MIT',
  };
}

async function record(source: RoomParticipant, { progress, signal: aborting }: Rig): Promise<Take> {
  const { record: room, participant: identity, remote } = source;
  const signal = AbortSignal.any([source.signal, aborting].filter((given) => given !== undefined));
  const durationMs = source.duration === undefined ? HOUR_MS : timeToMs('--duration', source.duration);
  const waitMs = timeToMs('--wait', source.wait ?? 60);
  if (room.trim() === '') throw new InputError("The room's name is empty. Give it.");
  if (durationMs === 0 || Math.max(durationMs, waitMs) > HOUR_MS) {
    throw new InputError('--duration must be more than 0, and it and --wait at most an hour (60:00).');
  }
  const { recordRoom } = await import('../livekit/record-room.js');
  const clip = await recordRoom({ room, identity, durationMs, waitMs, remote, signal, progress });
  // The names of rooms and participants hold phone numbers.
  return { clip, label: 'the recording', prefix: 'room', origin: 'recorded in a LiveKit room' };
}

async function takesOf(dir: string, source: FixtureSource, options: AddFixturesOptions, rig: Rig): Promise<Take[]> {
  if ('speak' in source) return [await speak(source, options, rig)];
  if ('import' in source) return readRecordings(dir, source, options);
  if ('record' in source) return [await record(source, rig)];
  if ('run' in source) return [await readTrialAudio(source)];
  throw new InputError('The source of a fixture needs one of speak, import, record and run.');
}

/** Adds clips to the fixture folder `dir`, as 16-bit mono WAV at their own rate, and lists them in its manifest. */
export async function addFixtures(
  dir: string,
  source: FixtureSource,
  options: AddFixturesOptions = {},
): Promise<AddFixturesResult> {
  return withRig(options, (rig) => addFixturesOn(rig, dir, source, options));
}

async function addFixturesOn(
  rig: Rig,
  dir: string,
  source: FixtureSource,
  options: AddFixturesOptions,
): Promise<AddFixturesResult> {
  const { name, force, split, draft = true, progress = silentProgress } = options;
  checkTakeOptions(options);
  const before = new FixtureFolder(dir);
  const manifest = before.manifestPath;
  // A call cannot be recorded again, so whatever would refuse it does so first, and it is saved before it is drafted.
  const isLive = 'record' in source;
  if (isLive) {
    if (options.text === undefined && options.expect?.length) throw new InputError('--expect needs --text. Give both.');
    if (name !== undefined) claimName(before, numberedFile(name, split ? 1 : undefined), force);
    writing(dir, () => mkdirSync(dir, { recursive: true }));
  }
  const save = (clips: readonly NewClip[]): Promise<AddedFixture[]> =>
    changing(dir, (folder) => addClips(folder, clips, { force, progress }), rig.signal);

  const takes = await takesOf(dir, source, options, rig);
  const clips = clipsOf(takes, options, progress);
  const first = isLive
    ? await save(clips)
    : addClips(new FixtureFolder(dir), clips, { force, progress: silentProgress });
  refuseReplacing(
    takes.flatMap(({ path }) => path ?? []),
    first.filter(({ change }) => change === 'replaced').map(({ file }) => join(dir, file)),
  );
  // A draft that lacked one of a clip's labels would have it refused.
  const wordless = draft ? clips.filter((_, index) => first[index]!.text === null && !first[index]!.key_terms) : [];
  if (isLive && wordless.length === 0) return { manifest, clips: first };
  if (isLive) progress.notice(`The recording is saved in ${dir}.`);
  const drafts =
    wordless.length > 0 ? await withDrafts(wordless, await rig.recogniser(options.language), progress) : [];
  const saved = await save(clips.map((clip) => drafts[wordless.indexOf(clip)] ?? clip));
  return { manifest, clips: isLive ? saved.map((clip, index) => ({ ...clip, change: first[index]!.change })) : saved };
}

/** Compares a fixture folder's manifest with its files. `refresh` then makes the manifest agree with them. */
export async function checkFixtures(
  dir: string,
  { refresh = false, language, signal }: { refresh?: boolean; language?: string } & Abortable = {},
): Promise<CheckFixturesResult> {
  if (!existsSync(dir)) throw new InputError(`The folder ${dir} does not exist. Name a folder of fixtures.`);
  const check = (folder: FixtureFolder): CheckFixturesResult => {
    const findings = reconcile(folder, refresh, language);
    const passed = !findings.some(isFault);
    return { manifest: folder.manifestPath, passed, clip_count: folder.sheet.rows.length, findings };
  };
  const folder = new FixtureFolder(dir);
  return abortable(signal, async () => (refresh ? changing(dir, check, signal) : check(folder)));
}
