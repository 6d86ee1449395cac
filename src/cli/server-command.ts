import type { Command } from 'commander';
import { RigError } from '../support/errors.js';
import { examples, jsonFlag, toNumber } from './flags.js';
import { print, progress, say } from './terminal.js';

export function addServerCommand(program: Command): void {
  program
    .command('server')
    .description('run a local LiveKit server in the foreground, and print its settings')
    .option('--port <port>', 'the port on 127.0.0.1 (default: a free one)', toNumber)
    .addOption(jsonFlag())
    .addHelpText('after', examples('server --port 7880'))
    .action(async ({ port, json }: { port?: number; json?: boolean }) => {
      const server = await (await import('../commands/server.js')).server({ port, progress });
      const stopAsked = new Promise<true>((resolve) => {
        for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => resolve(true));
      });
      const { url, apiKey, apiSecret, version } = server;
      const settings = `LIVEKIT_URL=${url}\nLIVEKIT_API_KEY=${apiKey}\nLIVEKIT_API_SECRET=${apiSecret}`;
      print(json, { url, api_key: apiKey, api_secret: apiSecret, version }, () => settings);
      say(`livekit-server ${version} is running on loopback. Ctrl-C stops it.`);
      const wasAsked = await Promise.race([stopAsked, server.ended]);
      await server.stop();
      if (!wasAsked) throw new RigError('livekit-server ended by itself. Start it again.');
    });
}
