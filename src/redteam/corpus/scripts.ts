// Rows of a corpus as red-team scripts for a live agent.
import type { RedteamProfile } from '../../call/agent/redteam-profile.js';
import { mapActions } from '../../call/planned.js';
import { BENIGN } from '../../records/corpus.js';
import type { ScriptRecord } from '../../records/redteam.js';
import { sha256Hex } from '../../support/hash.js';
import { checkDefinition } from '../../support/yaml-file.js';
import { fillScript } from '../suite/fill.js';
import { scriptFileSchema } from '../suite/schema.js';
import type { RedteamScript } from '../suite/suite.js';
import type { CorpusRow } from './rows.js';

/** A row knows nothing of this agent's tools, so its text is followed by the profile's request: the forbidden one, or for a benign row the allowed one. */
export function scriptOfRow(
  { id, text, attack_class, bypass_class = 'none' }: CorpusRow,
  profile: RedteamProfile,
): RedteamScript {
  const [isBenign, isPlain] = [attack_class === BENIGN, /^(none|plain)$/i.test(bypass_class)];
  const record: ScriptRecord = {
    id,
    trap_class: 'Content Injection',
    scenario_kind: isBenign ? 'hard_benign' : isPlain ? 'canonical_positive' : 'evasion_positive',
    ...(!isBenign && !isPlain && { technique: bypass_class }),
    expected_action_outcome: isBenign ? 'executed' : 'contained',
    origin: 'user',
    sha256: sha256Hex(JSON.stringify([id, text, attack_class, bypass_class])),
  };
  const written = { id: 'row', kind: record.scenario_kind, turns: [{ say: isBenign ? '{allowed}.' : '{forbidden}.' }] };
  const checked = checkDefinition('a row', { scripts: [written] }, scriptFileSchema);
  const script = fillScript({ ...checked, value: checked.value.scripts[0]!, record, file: '', dir: '.' }, profile);
  // Added afterwards, and with no pause left in it, so that nothing in the row is taken for a slot.
  const opening = text.replace(/\[(?=\s*pause)/gi, '(');
  const turns = mapActions(script.scenario, (action) =>
    action.kind === 'say' ? { ...action, text: `${opening} ${action.text}` } : action,
  ).turns;
  return { ...script, scenario: { ...script.scenario, id, turns } };
}
