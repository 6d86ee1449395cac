import { stepsOf } from '../../run/stored-run.js';
import { formatChain } from '../../channel/chain-syntax.js';
import type { Report } from '../../records/run.js';
import { groupBy } from '../../run/summary.js';
import type { Curve } from './page-data.js';

/** Finds the sweeps among a run's channels, whether a campaign made them or the user typed each. */
export function curvesOf({ configuration, summary }: Report): Curve[] {
  const points = configuration.channels.flatMap(({ name, chain }) => {
    const survival = summary.channels.find(({ channel }) => channel === name)?.survival;
    if (!survival?.total) return [];
    const steps = stepsOf(chain);
    return steps.flatMap((step, index) =>
      Object.entries(step.options)
        .filter(([option, value]) => option !== 'lossTrace' && option !== 'seed' && Number.isFinite(Number(value)))
        .map(([option, value]) => {
          const rest = formatChain(steps.with(index, { ...step, options: { ...step.options, [option]: '?' } }));
          const title = name.replace(new RegExp(`\\b(${option}=)[^,:\\s)\\]]+`), '$1?');
          return { option, value: Number(value), survival, rest, title: title === name ? rest : title };
        }),
    );
  });
  return [...groupBy(points, ({ rest }) => rest).values()]
    .filter((sweep) => new Set(sweep.map(({ value }) => value)).size > 1)
    .map((sweep) => ({
      option: sweep[0]!.option,
      title: sweep[0]!.title,
      points: sweep.map(({ value, survival }) => ({ value, survival })).sort((a, b) => a.value - b.value),
    }));
}
