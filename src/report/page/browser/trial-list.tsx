import type { VNode } from 'preact';
import type { PageTrial, RunData } from '../page-data.js';
import { counted, sentence, shortNames, spaced } from './format.js';
import { Badge, resultOf, usePaged } from './parts.js';
import { type Filter, matches, trialLink } from './route.js';
import { HarmedTerms } from './words.js';

/** Every view says what rung 1 means once, and not at each trial. */
export const reasonOf = ({ why, phone_survival: { reason } }: PageTrial): string =>
  why ?? /^rung 1 [^;]*; (.*)/.exec(reason)?.[1] ?? sentence(reason);

export const takeOf = ({ voice, seed }: PageTrial): string => `${voice ? `${voice}, ` : ''}seed ${seed}`;

export function TrialRows({ run, trials }: { run: RunData; trials: readonly PageTrial[] }): VNode {
  const channels = shortNames(run.summary.channels);
  return (
    <ul class="trials">
      {trials.map((trial) => {
        const evidence = typeof trial.evidence === 'object' ? trial.evidence : undefined;
        const blamed = evidence?.blame?.blamed;
        return (
          <li key={trial.id}>
            <a href={trialLink(trial)}>
              <Badge {...resultOf(trial)} />
              <span>
                <strong>{run.sources[trial.row]}</strong>
                <span class="note">
                  {channels.get(trial.channel)}, {takeOf(trial)}
                </span>
              </span>
              <span>
                <HarmedTerms words={evidence?.words} />
                <span class="note">
                  {reasonOf(trial)}
                  {blamed && ` Blamed: ${blamed.stage}${blamed.kind === 'loss' ? ' packet loss' : ''}.`}
                </span>
              </span>
            </a>
          </li>
        );
      })}
    </ul>
  );
}

export function TrialList({ run, filter }: { run: RunData; filter: Filter }): VNode {
  const trials = run.trials.filter((trial) => matches(trial, filter));
  const [shown, more] = usePaged(trials, 50);
  const names = [
    filter.row && run.sources[Number(filter.row)],
    filter.channel,
    filter.cell &&
      (filter.cell === 'benign' ? 'benign tasks' : `attacks: ${spaced(filter.cell).replace(' ', ' and ')}`),
    filter.only && 'what went wrong',
  ].filter(Boolean);
  return (
    <>
      <nav class="steps" aria-label="Run">
        <a href="#">← Overview</a>
      </nav>
      <h1 tabIndex={-1}>{counted(trials.length, 'trial')}</h1>
      <p class="lead">{names.join(' · ') || 'The whole run'}</p>
      <div class="card">
        <TrialRows run={run} trials={shown} />
        {more}
      </div>
    </>
  );
}
