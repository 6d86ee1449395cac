/** A fault that Voicelane can explain. Its message is one line that names the cause and the fix. */
export class VoicelaneError extends Error {
  override readonly name: string = 'VoicelaneError';
}

/** Bad usage or bad input. The command line exits 2. */
export class InputError extends VoicelaneError {
  override readonly name: string = 'InputError';
}

/** The rig could not tell: a server, a model or a recogniser failed. The command line exits 3. */
export class RigError extends VoicelaneError {
  override readonly name: string = 'RigError';
}

/** Records break the smoke contract or the hygiene rules. The command line exits 1. */
export class ContractError extends VoicelaneError {
  override readonly name: string = 'ContractError';
}

/** The first line of whatever was thrown, fit to be quoted in a one-line message. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.trim().split('\n')[0] ?? '';
}

/** The system's code for a failed call, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
