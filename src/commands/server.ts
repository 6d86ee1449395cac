import type { Progress } from '../support/progress.js';
import { startServer } from '../livekit/server/local-server.js';

export interface ServerOptions {
  /** On 127.0.0.1. The default is a free one. */
  port?: number;
  progress?: Progress;
}

export interface RunningServer {
  readonly url: string;
  readonly apiKey: string;
  readonly apiSecret: string;
  readonly version: string;
  /** Resolves when the server has ended, for whatever reason. */
  readonly ended: Promise<void>;
  stop(): Promise<void>;
}

/** Starts livekit-server on loopback with random keys. It cannot outlive this process. */
export async function server({ port, progress }: ServerOptions = {}): Promise<RunningServer> {
  const local = await startServer({ port, progress });
  const { url, apiKey, apiSecret, version } = local;
  return { url, apiKey, apiSecret, version, ended: local.exited.then(() => {}), stop: () => local.stop() };
}
