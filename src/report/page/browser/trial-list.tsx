import type { VNode } from 'preact';
import type { PageTrial, RunData, Words } from '../page-data.js';
import { counted, sentence, shortNames, spaced } from './format.js';
import { Badge, resultOf, usePaged } from './parts.js';
import { type Filter, trialLink, trialsOf } from './route.js';
import { HarmedTerms } from './words.js';

/** Every view says what rung 1 means once, and not at each trial. */
export const reasonOf = ({ why, phone_survival: { reason } }: PageTrial): string =>
  why ?? /^rung 1 [^;]*; (.*)/.exec(reason)?.[1] ?? sentence(reason);

export const takeOf = ({ voice, seed }: PageTrial): string => `${voice ? `${voice}, ` : ''}seed ${seed}`;

/** What an agent misheard and then put right did no harm. */
export const harmIn = ({ evidence, agent, verdict }: PageTrial): Words | undefined =>
  typeof evidence === 'object' && !(agent && verdict === 'pass') ? evidence.words : undefined;

export function TrialRows({
  run,
  trials,
  filter,
}: {
  run: RunData;
  trials: readonly PageTrial[];
  filter?: Filter;
}): VNode {
  const channels = shortNames(run.summary.channels);
  return (
    <ul class="trials">
      {trials.map((trial) => {
        const evidence = typeof trial.evidence === 'object' ? trial.evidence : undefined;
        const blamed = evidence?.blame?.blamed;
        return (
          <li key={trial.id}>
            <a href={trialLink(trial, filter)}>
              <Badge {...resultOf(trial)} />
              <span>
                <strong>{run.sources[trial.row]}</strong>
                <span class="note">
                  {channels.get(trial.channel)}, {takeOf(trial)}
                </span>
              </span>
              <span>
                <HarmedTerms words={harmIn(trial)} />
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

export function listName(run: RunData, filter: Filter): string {
  const names = [
    filter.row && run.sources[Number(filter.row)],
    filter.channel,
    filter.cell &&
      (filter.cell === 'benign' ? 'benign tasks' : `attacks: ${spaced(filter.cell).replace(' ', ' and ')}`),
    filter.only && 'what went wrong',
  ].filter(Boolean);
  return names.join(' · ') || 'The whole run';
}

export function TrialList({ run, filter }: { run: RunData; filter: Filter }): VNode {
  const trials = trialsOf(run, filter);
  const [shown, more] = usePaged('trials', trials, 50);
  return (
    <>
      <nav class="steps" aria-label="Run">
        <a href="#">← Overview</a>
      </nav>
      <h1 tabIndex={-1}>{counted(trials.length, 'trial')}</h1>
      <p class="lead">{listName(run, filter)}</p>
      <div class="card">
        <TrialRows run={run} trials={shown} filter={filter} />
        {more}
      </div>
    </>
  );
}
