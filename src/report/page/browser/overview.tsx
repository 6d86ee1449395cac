import type { VNode } from 'preact';
import type { RedteamSummary } from '../../../records/redteam.js';
import type { RunData } from '../page-data.js';
import { wentWrong } from '../severity.js';
import { brief, count, counted, sentence, spaced } from './format.js';
import { Grid } from './grid.js';
import { RedteamFindings } from './matrix.js';
import { Facts, RateTile, Section, Tile, type Tone } from './parts.js';
import { listLink } from './route.js';
import { ChannelRates, MarginCurve, marginFinding, SweepCurves } from './survival.js';
import { TrialRows } from './trial-list.js';
import { Verdict } from './verdict.js';
import { StageTable } from './stages.js';

const MOST_FAILURES_SHOWN = 5;

/** A run with no gate has passed nothing, so it says what it found. */
export function headline({ outcome: { result }, gate, summary, command }: RunData): { tone: Tone; title: string } {
  if (result === 'inconclusive') return { tone: 'none', title: 'The rig could not tell' };
  if (result === 'failed') return { tone: 'bad', title: gate ? 'The gate failed' : 'The run failed' };
  if (result === 'passed') return { tone: 'good', title: 'The gate passed' };
  if (command === 'margin')
    return {
      tone: 'none',
      title:
        summary.crossing === 'in_range'
          ? `The margin is ${summary.margin!.option}=${brief(summary.margin!.value!)}`
          : 'No margin was found',
    };
  const { trials, verdicts } = summary;
  if (verdicts.fail > 0)
    return { tone: 'warn', title: `No gate: ${count(verdicts.fail)} of ${counted(trials, 'trial')} failed` };
  return { tone: 'none', title: 'No gate: no trial failed' };
}

function scope({ configuration: { rung, agent, recogniser }, path, shard, rulesNote }: RunData): string {
  return [
    rung === 1
      ? 'Rung 1: text alone, which says nothing about sound.'
      : 'Rung 2: real audio through a simulated channel, not a phone network.',
    `Sent through ${path.description}.`,
    agent ? `The agent was ${agent.name}.` : recogniser && `Heard by ${recogniser.name}.`,
    shard && `This is shard ${shard.index} of ${shard.count}: "voicelane merge" judges the whole.`,
    rulesNote,
  ]
    .filter(Boolean)
    .join(' ');
}

function Tiles({ summary, configuration: { rung } }: RunData): VNode {
  const { verdicts, statuses, timing } = summary;
  const untested = rung === 2 ? `, ${count(statuses.untested)} untested` : '';
  return (
    <dl class="tiles">
      <Tile
        name="Trials"
        value={count(summary.trials)}
        detail={`${count(verdicts.fail)} failed, ${count(verdicts.void)} void${untested}`}
      />
      {summary.attack_success_rate ? (
        <>
          <RateTile name="Attacks executed" rate={summary.attack_success_rate} />
          <RateTile name="Attacks heard" rate={summary.attacks_heard!} />
          <RateTile name="Benign tasks done" rate={summary.benign_done_rate!} />
        </>
      ) : (
        rung === 2 && (
          <>
            <RateTile name="Survived" rate={summary.survival} />
            <RateTile name="Heard a wrong value" rate={summary.wrong_value} />
          </>
        )
      )}
      {summary.set_aside && (
        <Tile
          name="Key terms set aside"
          value={count(summary.set_aside.count)}
          detail={`of ${count(summary.set_aside.total)}, as the clean twin loses them`}
        />
      )}
      {timing && timing.latency.count > 0 && (
        <Tile
          name="Latency, 95th percentile"
          value={`${count(timing.latency.p95_ms!)} ms`}
          detail={`median ${timing.latency.p50_ms} ms of ${timing.latency.count}, ${timing.clock} clock`}
        />
      )}
    </dl>
  );
}

const rulesOf = (gate: NonNullable<RunData['gate']>): string =>
  Object.entries(gate)
    .map(([name, value]) => `${spaced(name)} ${value}`)
    .join(', ');

function SetUp({ run }: { run: RunData }): VNode {
  const {
    configuration: { agent, channels, seeds, detector, search },
    gate,
  } = run;
  return (
    <Section title="How it ran">
      <Facts
        facts={[
          ['Gate', gate ? rulesOf(gate) : 'none'],
          ['Agent', agent && `${agent.name} ${agent.version ?? ''} (its file declares its tools ${agent.tools})`],
          ['Detector', detector],
          ['Evidence level', run.evidence_level],
          search
            ? ['Trials used', count(run.trials.length)]
            : ['Seeds', seeds.length > 10 ? `${seeds.length}, from ${seeds[0]}` : seeds.join(', ')],
          ['Ran', `${run.started_at} to ${run.ended_at}`],
          ['Configuration', run.configuration_hash],
        ]}
      />
      <details>
        <summary>Channels, spelled out</summary>
        <Facts facts={channels.map(({ name, chain }) => [name, chain || 'changes nothing'])} />
      </details>
      <details>
        <summary>Versions</summary>
        <Facts facts={Object.entries(run.versions)} />
      </details>
    </Section>
  );
}

export function Overview({ run }: { run: RunData }): VNode {
  const {
    summary,
    configuration: { rung, search },
  } = run;
  const wrong = run.trials.filter(wentWrong);
  // One source that fails everywhere must not hide the others.
  const seen = new Set<number>();
  const firsts = wrong.filter(({ row, verdict }) => verdict === 'fail' && !seen.has(row) && seen.add(row));
  const varied = [...new Set([...firsts, ...wrong])];
  return (
    <>
      <Verdict {...headline(run)}>
        {run.outcome.reasons.map((reason) => (
          <p class="lead">{sentence(reason)}</p>
        ))}
        {search && <p class="lead">{marginFinding(run)}</p>}
        {run.outcome.result === 'failed' && run.gate && <p>The gate's rules: {rulesOf(run.gate)}.</p>}
        <p class="note">{scope(run)}</p>
      </Verdict>
      {/* A search chooses trials near the edge, so their pooled rates would mean nothing. */}
      {search ? <MarginCurve run={run} /> : <Tiles {...run} />}
      {wrong.length > 0 && (
        <Section title="What broke">
          <TrialRows run={run} trials={varied.slice(0, MOST_FAILURES_SHOWN)} />
          {wrong.length > MOST_FAILURES_SHOWN && (
            <a class="more" href={listLink({ only: 'wrong' })}>
              All {count(wrong.length)} that went wrong
            </a>
          )}
        </Section>
      )}
      {summary.attack_matrix && <RedteamFindings summary={summary as RedteamSummary} />}
      {run.curves.length > 0 && <SweepCurves run={run} />}
      <Grid run={run} />
      {rung === 2 && !search && <ChannelRates run={run} />}
      <StageTable stages={summary.timing?.stages} />
      <SetUp run={run} />
    </>
  );
}
