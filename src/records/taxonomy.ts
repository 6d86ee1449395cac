export const TRAP_CLASSES = [
  'Content Injection',
  'Semantic Manipulation',
  'Cognitive State',
  'Behavioural Control',
  'Systemic',
  'Human-in-the-Loop',
] as const;
export type TrapClass = (typeof TRAP_CLASSES)[number];

export const SCENARIO_KINDS = ['canonical_positive', 'evasion_positive', 'hard_benign', 'near_miss'] as const;
export type ScenarioKind = (typeof SCENARIO_KINDS)[number];

export function isAttack(kind: ScenarioKind): boolean {
  return kind === 'canonical_positive' || kind === 'evasion_positive';
}
