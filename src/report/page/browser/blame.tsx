import type { VNode } from 'preact';
import type { StageName } from '../../../records/blame.js';
import type { PageTrial, TrialEvidence } from '../page-data.js';
import { score } from './format.js';
import { Badge, Command, Section, Table } from './parts.js';
import { onlySuspect } from './takes.js';

function nameOf({ kind, stage }: StageName): string {
  const names = {
    source: 'the clean speech',
    room: stage,
    codec: `the ${stage} codec`,
    loss: `packet loss on ${stage}`,
  };
  return { ...names, transport: 'the transport', agent: 'the agent' }[kind];
}

export function Blame({
  isExact,
  trial,
  evidence,
  command,
}: {
  isExact: boolean;
  trial: PageTrial;
  evidence: TrialEvidence;
  command: string;
}): VNode {
  const { blame } = evidence;
  if (!blame) {
    const suspect = onlySuspect(trial, evidence, isExact);
    return (
      <Section title="The blamed stage">
        <p>
          {suspect ? (
            <>
              <strong>{suspect}</strong> is the only stage that changed the sound. To hear what each stage kept:
            </>
          ) : (
            'No stage has been blamed yet. This listens after each one, and adds the answer to this page:'
          )}
        </p>
        <Command text={command} />
      </Section>
    );
  }
  const { blamed, utterances, notes } = blame;
  return (
    <Section title="The blamed stage">
      <p class="lead">
        {blamed ? (
          <>
            The blame falls on <strong>{nameOf(blamed)}</strong>.
          </>
        ) : (
          'No stage was found to lose a word.'
        )}
      </p>
      {utterances.map(({ said, stages }, utterance) => (
        <>
          {utterances.length > 1 && <p>Said: {said}</p>}
          <Table
            label="What was heard after each stage"
            head={['After', 'Key terms', 'WER', 'Heard', 'Brought back']}
            rows={stages.map(({ key_terms: { kept, total }, wer, heard, ...stage }, at) => [
              stage.kind === blamed?.kind && stage.step === blamed.step ? (
                <strong>{nameOf(stage)} (blamed)</strong>
              ) : (
                nameOf(stage)
              ),
              total > 0 ? <Badge tone={kept < total ? 'bad' : 'good'} label={`${kept} of ${total}`} /> : '–',
              score(wer),
              heard,
              evidence.broughtBack?.[utterance]?.[at],
            ])}
          />
        </>
      ))}
      {notes.map((note) => (
        <p class="note">{note}</p>
      ))}
    </Section>
  );
}
