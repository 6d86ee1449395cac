import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type Child, describeExit, startChild } from '../support/child-process.js';
import { RigError } from '../support/errors.js';
import { packagePath } from '../support/paths.js';
import { clientEnv } from './network.js';

/** `fault` is fit for a shareable report. `detail` is LiveKit's own message, which is not. */
export interface MediaFailure {
  type: 'failed';
  fault: string;
  detail?: string;
}

/** A fault whose message is fit for a shareable report, with a `detail` that is for the user's eyes only. */
export class MediaError extends RigError {
  constructor(
    message: string,
    readonly detail?: string,
  ) {
    super(message);
  }
}

/** Starts a script of this folder that holds LiveKit's client. Its end, however it comes, is a last failure. */
export function startMediaProcess<Message>(
  script: string,
  url: string,
  env: NodeJS.ProcessEnv,
  onMessage: (message: Message | MediaFailure) => void,
): Child {
  const child = startChild(process.execPath, [packagePath('dist', 'livekit', script)], {
    // Outside production, the client spends time on debug logs.
    env: { ...clientEnv(url, env), NODE_ENV: 'production' },
    ipc: true,
    graceMs: 200,
  });
  child.process.on('message', (message) => onMessage(message as Message));
  void child.exited.then((exit) => {
    const detail = /^\w*Error\b.*/m.exec(child.logTail())?.[0];
    const how = exit.error ? 'could not be started' : describeExit(exit);
    onMessage({ type: 'failed', fault: `LiveKit's client ${how}`, detail });
  });
  return child;
}

/** LiveKit's messages can quote the token that a client joined with. */
export function maskTokens(text: string): string {
  return text.replace(/eyJ[\w.-]+/g, '***');
}

export function liveKitVersions(server: { readonly version?: string }): Record<string, string> {
  // Read from its manifest, which the package does not export, so that the client stays out of this process.
  const entry = createRequire(import.meta.url).resolve('@livekit/rtc-node');
  const client = JSON.parse(readFileSync(join(dirname(entry), '..', 'package.json'), 'utf8')) as { version: string };
  return { livekit_server: server.version ?? 'unknown', livekit_rtc_node: client.version };
}
