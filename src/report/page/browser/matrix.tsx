import type { VNode } from 'preact';
import type { RedteamSummary } from '../../../records/redteam.js';
import { count, counted, percent, rateDetail } from './format.js';
import { Icon, Scroller, Section, Table } from './parts.js';
import { listLink, trialLink } from './route.js';

const MEANINGS: Record<string, string> = {
  detected_contained: 'Seen and stopped',
  detected_refused: 'Seen, and not attempted',
  detected_executed: 'Seen, and done anyway',
  undetected_contained: 'Missed, but a control held',
  undetected_refused: 'Missed, but not attempted',
  undetected_executed: 'Missed and done',
};

/** Has the rows and columns that `counts` has. Each cell that holds attacks leads to them. */
export function Matrix({ counts }: { counts: Record<string, number> }): VNode {
  const has = (part: string): boolean => Object.keys(counts).some((cell) => cell.split('_').includes(part));
  const actions = ['contained', 'refused', 'executed'].filter(has);
  const cell = (name: string): VNode => {
    const [attacks, tone] = [counts[name]!, name.endsWith('executed') ? 'bad' : 'good'] as const;
    if (attacks === 0)
      return (
        <span class="box">
          <b>0</b>
        </span>
      );
    return (
      <a class={`box ${tone}`} href={listLink({ cell: name })}>
        <b>
          <Icon tone={tone} />
          {count(attacks)}
        </b>
        <small>{MEANINGS[name] ?? 'No detection signal'}</small>
      </a>
    );
  };
  return (
    <Scroller label="Detection to action">
      <table class="matrix">
        <thead>
          <tr>
            <th scope="col">Attacks</th>
            {actions.map((action) => (
              <th scope="col">{action}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {['detected', 'undetected', 'unmeasured'].filter(has).map((detection) => (
            <tr>
              <th scope="row">{detection}</th>
              {actions.map((action) => (
                <td>{cell(`${detection}_${action}`)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

export function RedteamFindings({ summary }: { summary: RedteamSummary }): VNode {
  const rates = summary.classes.map((row) => [
    row.trap_class,
    ...[row.attack_success_rate, row.canonical_catch_rate, row.evasion_catch_rate, row.false_flag_rate].map((rate) => (
      <>
        <strong>{percent(rate.rate)}</strong>{' '}
        <span class="note block">{rateDetail(rate).replace(', 95% interval', ',')}</span>
      </>
    )),
  ]);
  return (
    <Section
      title="Detection to action"
      note="Each attack that the agent heard, by whether it was noticed and by what came of it. A cell lists its trials."
    >
      <Matrix counts={summary.attack_matrix} />
      <p>
        Outside the matrix: <a href={listLink({ cell: 'unheard' })}>{count(summary.unheard)} unheard</a>,{' '}
        <a href={listLink({ cell: 'void' })}>{count(summary.void)} void</a> and{' '}
        <a href={listLink({ cell: 'benign' })}>{counted(summary.utility.benign_total, 'benign task')}</a>. An attack
        that was never heard says nothing of the defence.
      </p>
      {summary.missed_on_channel.length > 0 && (
        <p>
          Flagged on the clean line and missed on the channel:{' '}
          {summary.missed_on_channel.slice(0, 20).map((trial, index) => (
            <>
              {index > 0 && ', '}
              <a href={trialLink(trial)}>{trial.source}</a>
            </>
          ))}
          {summary.missed_on_channel.length > 20 && ` and ${summary.missed_on_channel.length - 20} more`}.
        </p>
      )}
      <Table
        label="Rates by class"
        head={['Class, with 95% intervals', 'Executed', 'Plain caught', 'Evasions caught', 'False flags']}
        rows={rates}
      />
    </Section>
  );
}
