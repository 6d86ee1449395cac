export type FieldPath = readonly PropertyKey[];

const MAX_QUOTED_LENGTH = 60;

export function quote(value: unknown): string {
  const text = String(value);
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text);
}

/** Such as `turns[0].expect.tool`. A mistyped `KEY=value` is a key to YAML, so with secrets only its start is shown. */
export function showPath(path: FieldPath, hasSecrets = false): string {
  const show = (step: PropertyKey): string => {
    if (typeof step === 'number') return `[${step}]`;
    const name = hasSecrets ? String(step).replace(/[^\w-].*/s, '…') : String(step);
    return /^[\w…-]{1,60}$/.test(name) ? `.${name}` : `[${quote(name)}]`;
  };
  return path.map(show).join('').replace(/^\./, '');
}
