import { readFile } from 'node:fs/promises';
import type { Redis } from 'ioredis';
import { unreadable } from '../../support/user-files.js';
import type { CampaignPack } from '../jobs.js';
import { parseJson, WORKER_STATUS, type WorkerStatus } from './messages.js';

export const KEY_PREFIX = 'voicelane';
const CAMPAIGNS = `${KEY_PREFIX}:campaigns`;
/** How long the pack and the results outlive a campaign that was killed. */
const LEASE_MS = 60_000;
const CONTENTS_FIELD = 'contents';

/** Writes only while the campaign has its pack in Redis, and no longer than it. */
const WRITE_IF_OPEN = `
local left = redis.call('PTTL', KEYS[1])
if left <= 0 then return end
redis.call(ARGV[1], KEYS[2], unpack(ARGV, 2))
redis.call('PEXPIRE', KEYS[2], left)`;

const WRITE_LEASED = `
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[3])`;

const TAKE_HASH = `
local all = redis.call('HGETALL', KEYS[1])
redis.call('DEL', KEYS[1])
return all`;

const REMOVE_IF_CLOSED = `
if redis.call('EXISTS', KEYS[1]) == 1 then return end
redis.call('ZREM', KEYS[2], ARGV[1])
for place = 3, #KEYS do redis.call('DEL', KEYS[place]) end`;

/** One campaign's keys. Its BullMQ queue is named `id`, so those keys share the prefix. Having a pack is being open. */
export class CampaignKeys {
  readonly #pack: string;
  readonly #results: string;
  readonly #workers: string;

  constructor(
    private readonly redis: Redis,
    readonly id: string,
  ) {
    this.#pack = `${KEY_PREFIX}:${id}:pack`;
    this.#results = `${KEY_PREFIX}:${id}:results`;
    this.#workers = `${KEY_PREFIX}:${id}:workers`;
  }

  /** The open campaigns, oldest first. What a killed one left behind is removed on the way. */
  static async list(redis: Redis): Promise<CampaignKeys[]> {
    const open: CampaignKeys[] = [];
    for (const id of await redis.zrange(CAMPAIGNS, '0', '-1')) {
      if (!/^[0-9a-f]+$/.test(id)) continue;
      const keys = new CampaignKeys(redis, id);
      if (await redis.exists(keys.#pack)) open.push(keys);
      else await keys.sweep();
    }
    return open;
  }

  /** Renews the lease, and sends the pack unless all of it is there. */
  async keepOpen({ id, contents, files }: CampaignPack): Promise<void> {
    const hashes = Object.keys(files);
    if ((await this.redis.hlen(this.#pack)) !== hashes.length + 1) {
      const write = (field: string, value: Buffer | string): Promise<unknown> =>
        this.redis.eval(WRITE_LEASED, 1, this.#pack, field, value, LEASE_MS);
      for (const [sha256, path] of Object.entries(files)) {
        const bytes = await readFile(path).catch((error) => {
          throw unreadable("the campaign's file", path, error);
        });
        await write(sha256, bytes);
      }
      await write(CONTENTS_FIELD, JSON.stringify({ id, contents, files: hashes }));
    }
    await Promise.all([
      this.redis.pexpire(this.#pack, LEASE_MS),
      this.redis.pexpire(this.#results, LEASE_MS),
      this.redis.zadd(CAMPAIGNS, 'NX', Date.now(), this.id),
    ]);
  }

  readContents(): Promise<string | null> {
    return this.redis.hget(this.#pack, CONTENTS_FIELD);
  }

  readFile(sha256: string): Promise<Buffer | null> {
    return this.redis.hgetBuffer(this.#pack, sha256);
  }

  async sendResult(text: string): Promise<void> {
    await this.redis.eval(WRITE_IF_OPEN, 2, this.#pack, this.#results, 'RPUSH', text);
  }

  countResults(): Promise<number> {
    return this.redis.llen(this.#results);
  }

  async takeResult(waitMs: number): Promise<string | undefined> {
    return (await this.redis.blpop(this.#results, waitMs / 1000))?.[1];
  }

  async sendStatus(workerId: string, status: WorkerStatus): Promise<void> {
    await this.redis.eval(WRITE_IF_OPEN, 2, this.#pack, this.#workers, 'HSET', workerId, JSON.stringify(status));
  }

  /** The workers that have spoken since the last call, so that no two machines' clocks need agree. */
  async takeStatuses(): Promise<[string, WorkerStatus][]> {
    const flat = (await this.redis.eval(TAKE_HASH, 1, this.#workers)) as string[];
    return flat.flatMap((text, place) => {
      const status = place % 2 === 1 && parseJson(WORKER_STATUS, text);
      return status ? [[flat[place - 1]!, status] as [string, WorkerStatus]] : [];
    });
  }

  async close(): Promise<void> {
    await this.redis.del(this.#pack);
    await this.sweep();
  }

  /** Removes every key, unless the campaign is open. */
  async sweep(): Promise<void> {
    const keys: string[] = [];
    for await (const found of this.redis.scanStream({ match: `${KEY_PREFIX}:${this.id}:*`, count: 1000 })) {
      keys.push(...(found as string[]));
    }
    await this.redis.eval(REMOVE_IF_CLOSED, keys.length + 2, this.#pack, CAMPAIGNS, ...keys, this.id);
  }
}
