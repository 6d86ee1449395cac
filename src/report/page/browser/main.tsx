import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PageData, PageTrial, RunData } from '../page-data.js';
import { licences, pageData } from './embedded.js';
import { headline, Overview } from './overview.js';
import { filterIn, useFragment } from './route.js';
import { Smoke } from './smoke.js';
import { resultOf } from './parts.js';
import { useArrival } from './place.js';
import { listName, takeOf, TrialList } from './trial-list.js';
import { Trial } from './trial.js';
import './styles/base.css';
import './styles/overview.css';
import './styles/trial.css';

const PRIVACY = {
  included: 'Private: holds audio and words',
  left_out: 'No audio or words',
  absent: 'No audio or words',
};

const trialOf = (run: RunData, { trial: start }: Record<string, string>): PageTrial | undefined =>
  start ? run.trials.find(({ id }) => id.startsWith(start)) : undefined;

function View({ run, route }: { run: RunData; route: Record<string, string> }): VNode {
  if (route.list) return <TrialList run={run} filter={filterIn(route)} />;
  if (!route.trial) return <Overview run={run} />;
  const trial = trialOf(run, route);
  if (trial) return <Trial run={run} trial={trial} filter={filterIn(route)} />;
  return (
    <>
      <h1 tabIndex={-1}>This run has no such trial</h1>
      <p>
        <a href="#">See the overview</a>
      </p>
    </>
  );
}

function ThemeButton(): VNode {
  const [isDark, setIsDark] = useState(matchMedia('(prefers-color-scheme: dark)').matches);
  const change = (): void => {
    document.documentElement.style.colorScheme = isDark ? 'light' : 'dark';
    setIsDark(!isDark);
  };
  return (
    <button onClick={change}>
      {isDark ? 'Light' : 'Dark'}
      <span class="unseen"> theme</span>
    </button>
  );
}

function titleOf(run: RunData | undefined, route: Record<string, string>): string {
  if (!run) return 'Smoke benchmark';
  const trial = trialOf(run, route);
  if (trial) return `${run.sources[trial.row]} on ${trial.channel}, ${takeOf(trial)}: ${resultOf(trial).label}`;
  return route.list ? listName(run, route) : headline(run).title;
}

function Page({ data }: { data: PageData }): VNode {
  const fragment = useFragment();
  const route = Object.fromEntries(new URLSearchParams(fragment));
  const run = data.kind === 'run' ? data : undefined;
  useArrival(run ? fragment : '');
  useEffect(() => void (document.title = `${titleOf(run, route)} · Voicelane`), [fragment]);
  return (
    <>
      <header>
        <a class="brand" href="#">
          <svg viewBox="0 0 20 20" aria-hidden="true">
            <path d="M2 8v4M6 4v12M10 7v6M14 2v16M18 8v4" />
          </svg>
          Voicelane
        </a>
        <span class="note">
          {run ? `${run.command} · ${run.started_at.slice(0, 16).replace('T', ' ')} UTC` : 'redteam smoke'}
        </span>
        <span class="note privacy">{run && PRIVACY[run.evidence]}</span>
        <ThemeButton />
      </header>
      <main>
        {data.kind === 'run' ? <View key={fragment} run={data} route={route} /> : <Smoke {...data} cell={route.cell} />}
      </main>
      <footer class="note">
        <p>
          This report has no overall score and certifies nothing. <code>voicelane verify</code> checks its folder again.
        </p>
        <details>
          <summary>Licences of the libraries in this page</summary>
          <pre>{licences()}</pre>
        </details>
      </footer>
    </>
  );
}

history.scrollRestoration = 'manual';
render(<Page data={pageData()} />, document.getElementById('page')!);
