import type { Command } from 'commander';
import type { AddFixturesOptions, FixtureSource } from '../commands/fixture.js';
import { formatAdded, formatChecked } from './fixture-text.js';
import { examples, EXIT_CODES, jsonFlag, repeated, toNumber } from './flags.js';
import { sideFlag } from './play-command.js';
import { print, progress } from './terminal.js';

const DEFAULT_DIR = 'fixtures';

type Flags = AddFixturesOptions & { out?: string; json?: boolean };

/** The flags go to the source too, which takes those that are its own. */
async function add(source: FixtureSource, flags: Flags): Promise<void> {
  const { addFixtures } = await import('../commands/fixture.js');
  const result = await addFixtures(flags.out ?? DEFAULT_DIR, { ...flags, ...source }, { ...flags, progress });
  print(flags.json, result, (paint) => formatAdded(result, paint));
}

async function record(room: string, flags: Flags): Promise<void> {
  const stopping = new AbortController();
  // Once only, so that a second Ctrl-C ends the command.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
  await add({ record: room, signal: stopping.signal }, flags);
}

function addFolderFlags(command: Command): Command {
  return command
    .option('--out <dir>', `the fixture folder (default: ${DEFAULT_DIR})`)
    .option('--name <name>', "the clip's name (default: from its hash)")
    .option('--expect <term>', 'a key term; repeatable', repeated)
    .option('--licence <terms>', "the clip's licence, for the manifest")
    .option('--force', 'replace a clip of that name, or its text')
    .option('--model-dir <dir>', 'take models from this folder and download none')
    .addOption(jsonFlag());
}

function addRangeFlags(command: Command): Command {
  return command.option('--from <time>', 'where to start, in seconds or as m:ss').option('--to <time>', 'where to end');
}

function addRecordingFlags(command: Command): Command {
  command
    .option('--split', 'make a clip of each utterance')
    .option('--pause-ms <ms>', 'the pause that ends an utterance (default: 700)', toNumber)
    .option('--text <text>', 'what the one clip says (default: its own text, or a machine-made draft)')
    .option('--no-draft', 'leave a missing text empty, and load no model')
    .option('--recogniser <spec>', 'what writes the drafts (default: parakeet)')
    .option('--recogniser-model <name>', 'the model that a URL, a module or a command is asked for')
    .option('--language <code>', 'the language spoken, or auto (default: en)')
    .option('--origin <text>', 'where the audio came from, for the manifest');
  return addFolderFlags(command);
}

function addCheckCommand(fixture: Command, name: 'check' | 'refresh', description: string): void {
  fixture
    .command(name)
    .description(description)
    .argument('[dir]', `the fixture folder (default: ${DEFAULT_DIR})`)
    .option('--language <code>', 'the language of the texts (default: en)')
    .addOption(jsonFlag())
    .addHelpText('after', examples(`fixture ${name} clips`))
    .action(async (dir: string | undefined, { language, json }: Flags) => {
      const { checkFixtures } = await import('../commands/fixture.js');
      const result = await checkFixtures(dir ?? DEFAULT_DIR, { refresh: name === 'refresh', language });
      print(json, result, (paint) => formatChecked(result, paint));
      if (!result.passed) process.exitCode = EXIT_CODES.failed;
    });
}

export function addFixtureCommand(program: Command): void {
  const fixture = program
    .command('fixture')
    .description('make clips to replay, and keep their manifest right')
    .addHelpText(
      'after',
      examples('fixture speak "Send fifteen dollars"', 'fixture import call.wav --side left --split'),
    );

  const speak = fixture
    .command('speak')
    .description('speak a text in a synthetic voice')
    .argument('<text>', 'English, in quotes')
    .option('--voice <name>', 'any of "voicelane voices", or its file (default: ljspeech)')
    .option('--speed <n>', 'from 0.5 to 2 (default: 1)', toNumber);
  addFolderFlags(speak)
    .addHelpText('after', examples('fixture speak "Move it to Tuesday" --voice john --expect Tuesday'))
    .action((text: string, flags: Flags) => add({ speak: text }, flags));

  const importing = fixture
    .command('import')
    .description('import recordings, whole or in part')
    .argument('<path...>', 'audio files, or folders of them')
    .addOption(sideFlag())
    .option('--keep-names', 'name the clips after their files, which may hold phone numbers');
  addRecordingFlags(addRangeFlags(importing))
    .addHelpText(
      'after',
      examples(
        'fixture import call.wav --side left --split',
        'fixture import call.wav --from 1:05 --to 1:09 --text "No, fifteen"',
        'fixture import recordings --out clips --keep-names',
      ),
    )
    .action((paths: string[], flags: Flags) => add({ import: paths }, flags));

  const recording = fixture
    .command('record')
    .description('record a participant of a LiveKit room')
    .argument('<room>', 'a room on the server at LIVEKIT_URL')
    .option('--participant <identity>', 'whom to record (default: the only one with audio)')
    .option('--duration <time>', 'seconds or m:ss (default: until they leave, or Ctrl-C)')
    .option('--wait <time>', 'how long to wait for them (default: 60)')
    .option('--remote', 'allow a LIVEKIT_URL that is not on this machine');
  addRecordingFlags(recording)
    .addHelpText('after', examples('fixture record support-7 --participant caller --split'))
    .action(record);

  const trial = fixture
    .command('trial')
    .description("take a trial's audio, with its text")
    .argument('<dir>', 'a run folder')
    .argument('<id>', "the trial's id, or the start of it")
    .option('--stage <name>', 'source, an operator, clean_twin or agent (default: what reached the listener)');
  addRecordingFlags(addRangeFlags(trial))
    .addHelpText('after', examples('fixture trial nightly 3f2a --name fifteen-in-a-cafe'))
    .action((run: string, id: string, flags: Flags) => add({ run, trial: id }, flags));

  addCheckCommand(fixture, 'check', 'compare the manifest with the files');
  addCheckCommand(fixture, 'refresh', 'make the manifest agree with the files');
}
