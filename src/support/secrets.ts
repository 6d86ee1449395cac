type Env = Readonly<NodeJS.ProcessEnv>;

const SECRET_NAME = /key|secret|token|passw|pwd.|credential|auth|cookie|signature|dsn/i;
/** Narrower, as an argument may well be a `keyword`, an `author` or a `sort_key`. */
const SECRET_FIELD =
  /((api|access|private|secret|signing)[\W_]?key|secret|token|pass(word|wd|phrase|code)|credentials?|authorization|cookie)s?$|^(auth|pwd)$/i;
/** One long word of letters and digits. */
const SECRET_VALUE = /^(?=.*\d)(?=.*[a-z])[\w+=-]{24,}$/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/;
/** What a setting such as MAX_TOKENS holds, and what is too short to be masked without masking the whole log. */
const NOT_SECRET = /^(.{0,3}|\d{1,5}|true|false|none|null)$/i;
const SECRET_SHAPES = [
  /eyJ[\w.-]+/g,
  /(?<=\b(?:Bearer|Basic) )[\w.+/=-]{8,}/g,
  /(?<=:\/\/)[^\s/@"']{1,256}(?=@)/g,
  /(?<=(?:api[_-]?key|secret|token|password|authorization)\\?["']?\s?[:=]\s?\\?["']?)[^\s"'&,\\]{8,}/gi,
  /\b(?:sk|pk|rk|gsk|xai)[-_][\w*-]{12,}|\bAIza[\w-]{20,}/g,
];

function secretsOf([name, value = '']: [string, string | undefined]): string[] {
  const password = URL_PASSWORD.exec(value)?.slice(1) ?? [];
  return SECRET_NAME.test(name) || SECRET_VALUE.test(value) ? [...value.split(/\r?\n/), ...password] : password;
}

/** Gives a function that masks tokens, what looks like a key, and every value of `envs` that looks secret. */
export function secretMasker(...envs: Env[]): (text: string) => string {
  const secrets = envs
    .flatMap((env) => Object.entries(env))
    .flatMap(secretsOf)
    .flatMap((value) => [value.trim(), JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
    .filter((value) => !NOT_SECRET.test(value))
    .sort((a, b) => b.length - a.length);
  return (text) => {
    const known = secrets.reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
    return SECRET_SHAPES.reduce((masked, shape) => masked.replace(shape, '***'), known);
  };
}

/** The values in a tool's arguments, at any depth, whose field names a secret. Each is given as `secretMasker` takes it. */
export function secretFields(value: unknown, name = ''): Env[] {
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([key, inner]) => secretFields(inner, Array.isArray(value) ? name : key));
  return SECRET_FIELD.test(name) ? [{ secret: String(value) }] : [];
}

/** For whatever a user's program or server said. Mask before cutting it short: half a key is no longer known. */
export function maskSecrets(text: string, ...envs: Env[]): string {
  return secretMasker(process.env, ...envs)(text);
}

/** What a user's program inherits. Whoever has the queue's address can read every campaign's speech. */
export function inheritedEnv(env: Env = process.env): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => name !== 'VOICELANE_QUEUE_URL'));
}
