import { pathToFileURL } from 'node:url';
import type { AudioNode, BaseAudioContext } from 'node-web-audio-api';
import { allFinite, concatSamples, msToSamples } from '../../audio/clip.js';
import { loadWebAudio } from '../../audio/web-audio.js';
import { causeOf, InputError } from '../../support/errors.js';
import { defineOperator } from '../operator-kind.js';
import { fileOption, numberOption } from '../options.js';

/** The default export of a `webAudio` module: connects `input` to its own nodes and gives the last of them. */
export type WebAudioGraph = (
  context: BaseAudioContext,
  input: AudioNode,
  /** `random` gives seeded numbers from 0 to 1. */
  tools: { random: () => number },
) => AudioNode | Promise<AudioNode>;

async function loadGraph(path: string): Promise<WebAudioGraph> {
  let graph: unknown;
  try {
    graph = ((await import(pathToFileURL(path).href)) as { default?: unknown }).default;
  } catch (error) {
    throw new InputError(`webAudio: ${path} did not load (${causeOf(error)}). Fix the module.`, { cause: error });
  }
  if (typeof graph === 'function') return graph as WebAudioGraph;
  throw new InputError(`webAudio: ${path} must export a default function (context, input) => lastNode.`);
}

export const webAudio = defineOperator({
  name: 'webAudio',
  summary: 'Runs your own Web Audio graph over the whole clip',
  options: {
    module: fileOption('A module whose default export is (context, input) => lastNode'),
    delayMs: numberOption("The graph's own delay, which is taken off", { min: 0, max: 10_000, default: 0 }),
  },
  async prepare({ module, delayMs }) {
    if (!module) throw new InputError('webAudio: module must be a path, as in webAudio:module=./graph.js.');
    const graph = await loadGraph(module);
    const { OfflineAudioContext } = await loadWebAudio();
    return {
      needsWholeClip: true,
      create({ sampleRateHz, random }) {
        const blocks: Float32Array[] = [];
        const render = async (samples: Float32Array): Promise<Float32Array> => {
          const lagSamples = msToSamples(delayMs, sampleRateHz);
          const context = new OfflineAudioContext(1, samples.length + lagSamples, sampleRateHz);
          const buffer = context.createBuffer(1, samples.length, sampleRateHz);
          buffer.copyToChannel(samples as Float32Array<ArrayBuffer>, 0);
          const input = context.createBufferSource();
          input.buffer = buffer;
          const numbers = random('graph');
          const output = (await graph(context, input, { random: () => numbers.next() })) as AudioNode | undefined;
          if (typeof output?.connect !== 'function') throw new Error('it did not return its last node');
          output.connect(context.destination);
          input.start();
          const rendered = (await context.startRendering()).getChannelData(0).slice(lagSamples);
          if (!allFinite(rendered)) throw new Error('it gave samples that are not numbers');
          return rendered;
        };
        return {
          // An offline context renders a whole clip at once.
          delaySamples: Infinity,
          process(block) {
            blocks.push(block.slice());
            return new Float32Array(0);
          },
          async flush() {
            const samples = concatSamples(blocks);
            try {
              return samples.length > 0 ? await render(samples) : samples;
            } catch (error) {
              throw new InputError(`webAudio: the graph of ${module} failed (${causeOf(error)}). Fix the module.`);
            }
          },
          measured: () => ({}),
        };
      },
    };
  },
});
