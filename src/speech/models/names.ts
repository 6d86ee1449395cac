/** The models that are fetched by name. The first is the default. */
export const MODEL_NAMES = ['parakeet', 'whisper-tiny', 'whisper-base', 'whisper-small'] as const;
export type ModelName = (typeof MODEL_NAMES)[number];

export const DEFAULT_MODEL: ModelName = MODEL_NAMES[0];

/** `tiny`, `base` and `small` name a Whisper too. */
export function modelNamed(spec: string): ModelName | undefined {
  const typed = spec.toLowerCase();
  return MODEL_NAMES.find((name) => name === typed || name === `whisper-${typed}`);
}

/** Whether a run's recogniser can be opened again by the name that it records. */
export const isModelName = (name: string | undefined): name is ModelName => MODEL_NAMES.includes(name as ModelName);
