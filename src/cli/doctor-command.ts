import type { Command } from 'commander';
import type { DoctorOptions, DoctorReport } from '../commands/doctor.js';
import { counted, hanging, type Paint, printable } from '../report/text.js';
import { examples, EXIT_CODES, jsonFlag } from './flags.js';
import { print, progress } from './terminal.js';

const COLOURS = { ok: 'green', warning: 'yellow', fail: 'red' } as const;
const [STATUS_WIDTH, NAME_WIDTH] = [9, 12];
const INDENT = ' '.repeat(STATUS_WIDTH + NAME_WIDTH);
/** A command at the end of a fix gets a line of its own, unwrapped, so that it can be pasted. */
const BEFORE_COMMAND = /(?<=:) (?=node "|voicelane )/;

function doctorText({ version, node, platform, checks, passed }: DoctorReport, paint: Paint): string {
  const lines = checks.flatMap(({ name, status, found, mend }) => {
    const lead = paint(COLOURS[status], status.padEnd(STATUS_WIDTH)) + name.padEnd(NAME_WIDTH);
    const [words, command] = printable(mend ?? '').split(BEFORE_COMMAND);
    return [
      hanging(lead, printable(found)),
      ...(words ? [hanging(`${INDENT}Fix: `, words)] : []),
      ...(command ? [`${INDENT}      ${command}`] : []),
    ];
  });
  const failures = checks.filter(({ status }) => status === 'fail').length;
  const verdict = passed ? 'Ready.' : `${counted(failures, 'check')} failed.`;
  return [`Voicelane ${version}, Node ${node}, ${platform}`, '', ...lines, '', verdict].join('\n');
}

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check what this machine lacks, and say how to fix it')
    .option('--fetch', 'fill the cache: the default model, the voices and the server')
    .option('--remote', 'allow a LIVEKIT_URL that is not on this machine')
    .option('--model-dir <dir>', "check this folder's models, not the cache's")
    .addOption(jsonFlag())
    .addHelpText('after', examples('doctor', 'doctor --fetch'))
    .action(async (flags: DoctorOptions & { json?: boolean }) => {
      const report = await (await import('../commands/doctor.js')).doctor({ ...flags, progress });
      print(flags.json, report, (paint) => doctorText(report, paint));
      process.exitCode = report.passed ? EXIT_CODES.passed : EXIT_CODES.inconclusive;
    });
}
