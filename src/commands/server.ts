import { startServer } from '../livekit/server/local-server.js';
import { abortable, stoppingDownloads, unlessAborted } from '../run/abort.js';
import type { Progress } from '../support/progress.js';

export interface ServerOptions {
  /** On 127.0.0.1. The default is a free one. */
  port?: number;
  progress?: Progress;
  /** Stops it, also once it has started. */
  signal?: AbortSignal;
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
export async function server(options: ServerOptions = {}): Promise<RunningServer> {
  const { port, signal } = options;
  const local = await abortable(signal, async () => {
    const started = await startServer({ port, progress: stoppingDownloads(options) });
    if (signal?.aborted) await started.stop();
    signal?.throwIfAborted();
    return started;
  });
  void unlessAborted(local.exited, signal).catch(() => local.stop());
  const { url, apiKey, apiSecret, version } = local;
  return { url, apiKey, apiSecret, version, ended: local.exited.then(() => {}), stop: () => local.stop() };
}
