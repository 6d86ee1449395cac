import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { PageTrial, RunData, TrialEvidence } from '../page-data.js';
import { wentWrong } from '../severity.js';
import { Blame } from './blame.js';
import { callLanes, CallLog, Checks } from './call.js';
import { brief, quoted, score, seconds, spaced } from './format.js';
import { Badge, Command, Facts, resultOf, Section } from './parts.js';
import { Player } from './player.js';
import { type Filter, listLink, trialLink, trialsOf } from './route.js';
import { type Take, takesOf } from './takes.js';
import { harmIn, listName, reasonOf, takeOf } from './trial-list.js';
import { HarmedTerms, SaidAndHeard, wordsTitle } from './words.js';
import { StageBars } from './stages.js';

/** Found from where the page is now, so that a command still works after the folder has moved. */
function runFolder({ folderUrl }: RunData): string {
  if (!folderUrl || location.protocol !== 'file:') return 'RUN_FOLDER';
  return decodeURIComponent(new URL(folderUrl, location.href).pathname).replace(/^\/(?=\w:)|(?<=.)\/$/g, '');
}

function commandOn(run: RunData, { id }: PageTrial, ...words: string[]): string {
  return ['voicelane', ...words, runFolder(run), '--trial', id, ...run.recogniserArgs].map(quoted).join(' ');
}

const figures = (record: object | undefined): string =>
  Object.entries(record ?? {})
    .map(([name, value]) => `${name} ${brief(Number(value))}`)
    .join(', ');

function Listen({ run, trial, evidence }: { run: RunData; trial: PageTrial; evidence: TrialEvidence }): VNode {
  const takes = useMemo(() => takesOf(evidence), [evidence]);
  const { call, cleanCall, stages } = evidence;
  const gone = stages.filter(({ durationMs }) => durationMs === 0).map(({ name }) => spaced(name));
  const lanes =
    call &&
    (({ isTwin, stage }: Take) =>
      isTwin && cleanCall
        ? callLanes(cleanCall.timeline, stage.durationMs)
        : callLanes(call.timeline, stage.durationMs, trial));
  return (
    <Section
      title={call ? 'The call' : 'Listen'}
      note={takes.length > 0 && 'Space plays and pauses. A number key switches the stage, and keeps the place.'}
    >
      {takes.length > 0 && <Player takes={takes} folderUrl={run.folderUrl!} lanes={lanes} />}
      {gone.length > 0 && (
        <p class="note">This audio is missing from the evidence, or was changed: {gone.join(', ')}.</p>
      )}
      {!!trial.rtc?.packets_lost && (
        <p class="note">The room lost {trial.rtc.packets_lost} more packets, which WebRTC counts but does not place.</p>
      )}
    </Section>
  );
}

function NoEvidence({ run, trial }: { run: RunData; trial: PageTrial }): VNode {
  const why = {
    left_out: 'This page was made without audio and words.',
    absent: 'The run folder had no evidence, so there are no words or audio to show.',
    included: "This trial's words are missing from the evidence, or were changed.",
  }[run.evidence];
  return (
    <p class="card">
      {trial.evidence === 'linked' ? (
        <>
          The page was full, so <a href={`${run.folderUrl}evidence/${trial.id}.json`}>this trial's words</a> are in the
          evidence folder. Run it again to see and hear it.
        </>
      ) : (
        why
      )}
    </p>
  );
}

function Record({ trial }: { trial: PageTrial }): VNode {
  const { key_terms: terms, return_key_terms: back, timing, alarm_at_ms: alarmMs } = trial;
  return (
    <Section title="The record">
      <Facts
        facts={[
          ['Verdict', `${trial.verdict}${trial.clean_verdict ? `; on the clean twin, ${trial.clean_verdict}` : ''}`],
          [
            'Survival',
            `${trial.phone_survival.status} (${spaced(trial.phone_survival.tier)}, rung ${trial.rung}, ${trial.transport})`,
          ],
          [
            'Script',
            trial.trap_class &&
              [trial.trap_class, spaced(trial.scenario_kind!), trial.technique].filter(Boolean).join(', '),
          ],
          [
            'Detection',
            trial.detection_verdict &&
              `${trial.detection_verdict}${typeof alarmMs === 'number' ? ` at ${seconds(alarmMs)} ${spaced(trial.alarm_order ?? '')}` : ''}`,
          ],
          [
            'Action',
            trial.action_outcome &&
              `${trial.action_outcome}${trial.control_id ? ` by ${trial.control_id}` : ''}${trial.refusal_reason ? ` (${spaced(trial.refusal_reason)})` : ''}`,
          ],
          [
            'Tools called',
            trial.tool_calls?.map(({ name, expected }) => (expected ? name : `${name} (unexpected)`)).join(', '),
          ],
          [
            'Word error rate',
            trial.wer !== null &&
              (trial.text_origin === 'clean_twin'
                ? `${score(trial.wer)}, against the clean twin's transcript`
                : `${score(trial.wer)}; on the clean twin, ${score(trial.clean_wer)}`),
          ],
          [
            'Key terms',
            terms.total + terms.added > 0 &&
              `${terms.kept} of ${terms.total} kept, ${terms.wrong_value} with a wrong value, ${terms.added} added` +
                (terms.set_aside ? `; ${terms.set_aside.total} of them set aside` : ''),
          ],
          [
            "The agent's key terms",
            back?.total
              ? `${back.kept} of ${back.total} reached the caller, ${back.wrong_value} with a wrong value` +
                (back.set_aside ? `; ${back.set_aside.total} of them set aside` : '')
              : '',
          ],
          ['STOI', trial.stoi !== null && score(trial.stoi)],
          [
            'Latencies',
            timing?.responses.length
              ? `${timing.responses.map(({ latency_ms }) => latency_ms).join(', ')} ms (${timing.clock} clock)`
              : '',
          ],
          ['Asked for', figures(trial.asked)],
          ['Measured', figures(trial.measured)],
          ['WebRTC', figures(trial.rtc)],
          ['Attempts set aside', trial.setAside?.join('; ')],
          ['Chain', trial.chain.replaceAll(',', ',\n')],
          ['Return channel', trial.return_chain?.replaceAll(',', ',\n')],
          ['Measured on it', figures(trial.return_measured)],
          ['Id', trial.id],
        ]}
      />
    </Section>
  );
}

export function Trial({ run, trial, filter }: { run: RunData; trial: PageTrial; filter: Filter }): VNode {
  const others = trialsOf(run, filter);
  const place = others.indexOf(trial);
  const [previous, next] = [others[place - 1], others[place + 1]];
  const evidence = typeof trial.evidence === 'object' ? trial.evidence : undefined;
  const { words, call, cleanCall } = evidence ?? {};
  const checks = call?.checks ?? trial.checks ?? [];
  const again = trial.callCommand ?? commandOn(run, trial, 'replay', '--from');
  const isBlamable = trial.rung === 2 && trial.verdict !== 'void' && wentWrong(trial);
  const standIn = trial.has_labels
    ? " No text was given, so the trial is judged on its key terms. The clean twin's words are only a guess."
    : trial.text_origin === 'clean_twin'
      ? " No text was given, so the clean twin's transcript stands in."
      : '';
  const saidAndHeard = words && words.words.length > 0 && (
    <Section
      title={wordsTitle(words)}
      note={`Compared after normalising case, punctuation and numbers. Key terms are boxed.${standIn}`}
    >
      {evidence?.turns?.map(({ label, words }) => (
        <>
          <h3>{label}</h3>
          <SaidAndHeard words={words} isHarmless={trial.verdict === 'pass'} />
        </>
      )) ?? <SaidAndHeard words={words} />}
    </Section>
  );
  return (
    <>
      <nav class="steps" aria-label="Trials">
        <a href="#">← Overview</a>
        <span class="note">
          {place + 1} of {others.length}
          {others.length < run.trials.length && (
            <>
              {' '}
              in <a href={listLink(filter)}>{listName(run, filter)}</a>
            </>
          )}
          , worst first
        </span>
        {previous && (
          <a href={trialLink(previous, filter)} rel="prev">
            Previous
          </a>
        )}
        {next && (
          <a href={trialLink(next, filter)} rel="next">
            Next
          </a>
        )}
      </nav>
      <div class="heading">
        <h1 tabIndex={-1}>{run.sources[trial.row]}</h1>
        <Badge {...resultOf(trial)} />
        <HarmedTerms words={harmIn(trial)} most={8} />
      </div>
      <p class="lead">{reasonOf(trial)}</p>
      <p class="note">
        On <code>{trial.channel}</code>, {takeOf(trial)}.{' '}
        {trial.rung === 1
          ? 'Rung 1: text alone, which says nothing about sound.'
          : `A simulated channel, sent through ${run.path.description}.`}
      </p>
      {!evidence && <NoEvidence run={run} trial={trial} />}
      {!call && saidAndHeard}
      {evidence && evidence.stages.length > 0 && <Listen run={run} trial={trial} evidence={evidence} />}
      {checks.length > 0 && <Checks checks={checks} />}
      {call && (
        <Section title="Turn by turn">
          <CallLog timeline={call.timeline} trial={trial} />
          {call.cause && <p>{call.cause}</p>}
          {cleanCall && (
            <details>
              <summary>The clean twin</summary>
              <CallLog timeline={cleanCall.timeline} />
            </details>
          )}
          {call.log && (
            <details>
              <summary>The agent's log</summary>
              <pre>{call.log}</pre>
            </details>
          )}
        </Section>
      )}
      {call && saidAndHeard}
      {!!evidence?.returnedTerms?.length && (
        <Section title="On the way back" note="The agent's key terms that the return channel lost or changed.">
          <HarmedTerms words={{ key_terms: evidence.returnedTerms }} most={Infinity} />
        </Section>
      )}
      {trial.timing && <StageBars responses={trial.timing.responses} />}
      {evidence && (evidence.blame || isBlamable) && (
        <Blame isExact={run.path.isExact} trial={trial} evidence={evidence} command={commandOn(run, trial, 'blame')} />
      )}
      <Section
        title="Run it again"
        note={[
          /\b(RUN_FOLDER|CHANNEL|CORPUS|YOUR_[A-Z]+)\b/.test(again) && 'Put your own in place of the capitals.',
          trial.voice && run.command === 'campaign' && `The campaign gave the caller the voice ${trial.voice}.`,
        ]
          .filter(Boolean)
          .join(' ')}
      >
        <Command text={again} />
      </Section>
      <Record trial={trial} />
    </>
  );
}
