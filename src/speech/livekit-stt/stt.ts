/** What Voicelane uses of `@livekit/agents`, which is the user's dependency and not ours. */
export interface Stt {
  readonly label?: string;
  readonly model?: string;
  readonly capabilities: { readonly streaming: boolean; readonly interimResults: boolean };
  recognize(frame: unknown): Promise<SpeechEvent>;
  stream(options: { connOptions: object }): SpeechStream;
  on(event: 'error', listener: (event: { error: unknown }) => void): unknown;
  on(event: 'metrics_collected', listener: () => void): unknown;
  close?(): Promise<void>;
}

export interface SpeechStream extends AsyncIterable<SpeechEvent> {
  pushFrame(frame: unknown): void;
  flush(): void;
  endInput(): void;
  close(): void;
}

export interface SpeechEvent {
  readonly type: number;
  readonly alternatives?: readonly { readonly text: string }[];
}

export const SPEECH_EVENT = { start: 0, interim: 1, final: 2, end: 3, preflight: 5 } as const;

type Exports = Readonly<Record<string, unknown>>;

/** By its shape, as the class is that of the user's copy of the framework. */
export function isStt(value: unknown): value is Stt {
  const { recognize, stream } = Object(value) as Partial<Stt>;
  return typeof recognize === 'function' && typeof stream === 'function';
}

export function isSttClass(value: unknown): value is new () => Stt {
  return typeof value === 'function' && isStt(value.prototype);
}

/** A module's exports from the inside out. TypeScript's CommonJS output nests the default export once more. */
export function levelsOf(exports: Exports): unknown[] {
  return [(exports.default as Exports | undefined)?.default, exports.default, exports];
}

/** The STT or its class, where that is the default export. */
export function defaultStt(exports: Exports): unknown {
  return levelsOf(exports).find((level) => isStt(level) || isSttClass(level));
}

/** The named exports that give an STT: `createSTT`, or else the instances, or else the classes. */
export function namedStts(exports: Exports): unknown[] {
  const named = levelsOf(exports).flatMap((level) => Object.entries(Object(level) as Exports));
  const values = [...new Set(named.map(([, value]) => value))];
  const factory = named.find(([name, value]) => /^createStt$/i.test(name) && typeof value === 'function');
  if (factory) return [factory[1]];
  return values.some(isStt) ? values.filter(isStt) : values.filter(isSttClass);
}
