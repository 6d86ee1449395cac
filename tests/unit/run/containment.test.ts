import { existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openFolder, readPlan } from '../../../src/campaign/stored-plan.js';
import { addFixtures, blame, campaign, InputError, merge, replayTrial, report, verify } from '../../../src/index.js';
import { readTraces } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { copiesOf, forge, recogniser, replayRun, shortClip, textRun, usingTools } from '../verify/runs.js';

const ESCAPES = ['../../out', '/out', '..\\..\\out'];
const replayed = copiesOf(replayRun);
const plan = async () => ({ fixtures: await shortClip(), channels: ['pstn'], transport: 'offline' });
const sharded = copiesOf(async (out) => runShard(out));

async function runShard(out) {
  const ears = join(scratchDir(), 'ears.mjs');
  writeFileSync(ears, 'export default () => "yes";');
  return campaign({ ...(await plan()), recogniser: ears }, { out, shard: '1/1', workers: 1 });
}

/** Moves a part of a run elsewhere, leaves a link to it, and gives where it went. */
function linkOut(dir, name) {
  const outside = join(scratchDir(), 'moved');
  renameSync(join(dir, name), outside);
  symlinkSync(outside, join(dir, name));
  return outside;
}

const readers = (dir, id) => [
  () => blame(dir, { recogniser, trials: [id] }),
  () => replayTrial(dir, id, { recogniser, out: scratchDir() }),
  () => addFixtures(scratchDir(), { run: dir, trial: id, stage: 'source' }, { draft: false }),
];

describe.each(ESCAPES)('%s', (name) => {
  test("is no scenario's id and no fixture's name", async () => {
    await expect(textRun(scratchDir(), usingTools(), {}, { id: name })).rejects.toThrow(InputError);
    const adding = addFixtures(scratchDir(), { run: await replayed(), trial: '' }, { name });
    await expect(adding).rejects.toThrow('cannot name a clip');
  });

  test("as a channel's name, names no file", async () => {
    const root = scratchDir();
    const out = join(root, 'a', 'b', 'run');
    await replayRun(out, { channels: [{ name, steps: ['gain'] }] }).catch((error) =>
      expect(error).toBeInstanceOf(InputError),
    );
    const allowed = /^a(.b(.run(.(\.gitignore|report\.\w+|traces\.jsonl|evidence(.[\da-f]+\.\w+)?))?)?)?$/;
    expect(readdirSync(root, { recursive: true }).filter((path) => !allowed.test(path))).toEqual([]);
  });

  test.each([
    ['id', (trial) => (trial.id = name)],
    ['hash', (trial) => (trial.audio_hashes[0].sha256 = name)],
  ])("as a stored trial's %s, is refused by every reader", async (_, edit) => {
    const [dir, shard] = [await replayed(), await sharded()];
    const [whole] = readTraces(shard);
    for (const run of [dir, shard]) forge(run, ({ trials }) => trials.forEach(edit));
    const reads = [
      ...readers(dir, readTraces(dir)[0].id),
      () => report(dir),
      () => merge([shard], { out: scratchDir() }),
    ];
    for (const read of reads) await expect(read()).rejects.toThrow(InputError);
    expect((await verify(dir)).ok).toBe(false);

    // As a resumed campaign finds it, and as a queue's worker might send it.
    const folder = openFolder(shard, readPlan(shard)).store;
    edit(whole);
    const store = () =>
      folder.receive({ trials: [whole], files: { [`${name}.json`]: Buffer.of(1), [`${name}.wav`]: Buffer.of(1) } });
    if (whole.id === name) store();
    else expect(store).toThrow('came without its evidence');
    expect(folder.done).toBe(0);
  });
});

test("a stored chain cannot name a file of the reader's machine", async () => {
  const [dir, elsewhere] = [await replayed(), scratchDir()];
  const [module, ran] = [join(elsewhere, 'graph.mjs'), join(elsewhere, 'ran')];
  writeFileSync(module, `(await import('node:fs')).writeFileSync(${JSON.stringify(ran)}, '');`);
  forge(dir, ({ trials }) => (trials[1].chain = `webAudio:module="${module}"`));
  const { id } = readTraces(dir)[1];
  await expect(replayTrial(dir, id, { recogniser })).rejects.toThrow('names a file outside the run');
  await expect(blame(dir, { recogniser, shrink: true, trials: [id] })).rejects.toThrow('names a file outside the run');
  expect(existsSync(ran)).toBe(false);
});

describe('a link out of a run folder', () => {
  test.each(['evidence', 'one file'])('in place of %s is not read, nor embedded in the page', async (part) => {
    const dir = await replayed();
    const [{ id, audio_hashes: audio }] = readTraces(dir);
    const source = `evidence/${audio[0].sha256}.wav`;
    const sound = readFileSync(join(dir, source)).subarray(44).toString('base64');
    const isEmbedded = async () => readFileSync((await report(dir)).page, 'utf8').includes(sound);
    expect(await isEmbedded()).toBe(true);
    linkOut(dir, part === 'evidence' ? part : source);
    expect(await isEmbedded()).toBe(false);
    for (const read of readers(dir, id).slice(1)) await expect(read()).rejects.toThrow('not a plain file');
  });

  test('is not copied by a merge', async () => {
    const dir = await sharded();
    symlinkSync(await shortClip(), join(dir, 'evidence', 'sha256-0123456789abcdef.wav'));
    await expect(merge([dir], { out: scratchDir() })).rejects.toThrow('not a plain file');
  });

  test('is not written through', async () => {
    const [dir, out, outside] = [await replayed(), scratchDir(), scratchDir()];
    symlinkSync(join(outside, 'page'), join(dir, 'report.html.part'));
    symlinkSync(join(outside, 'traces'), join(out, 'traces.jsonl'));
    for (const name of ['shrunk', 'earlier']) symlinkSync(outside, join(dir, name));
    await report(dir);
    await textRun(out, usingTools());
    await expect(blame(dir, { recogniser, shrink: true, trials: [readTraces(dir)[1].id] })).rejects.toThrow(
      'is a link',
    );
    await expect(textRun(dir, usingTools())).rejects.toThrow('is a link');
    expect(readdirSync(outside)).toEqual([]);
  });

  test('stops a campaign from resuming', async () => {
    const dir = await sharded();
    rmSync(join(dir, 'report.json'));
    linkOut(dir, 'evidence');
    await expect(runShard(dir)).rejects.toThrow('is a link');
  });
});
