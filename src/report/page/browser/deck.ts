import type { Stage } from '../page-data.js';
import { closeSound, openSound, type Sound } from './sound.js';

/** Plays a few sounds together, and changes them for others without stopping or losing its place. */
export class Deck extends EventTarget {
  readonly #opened = new Map<string, Promise<Sound>>();
  #elements: HTMLAudioElement[] = [];
  #turn = 0;

  constructor(readonly folderUrl: string) {
    super();
  }

  get positionMs(): number {
    return 1000 * (this.#elements[0]?.currentTime ?? 0);
  }

  get isPlaying(): boolean {
    return this.#elements[0]?.paused === false;
  }

  /** What was playing goes on until the new sounds are ready. Gives nothing if a later choice overtook this one. */
  async choose(stages: readonly Stage[], move: (positionMs: number) => number): Promise<Sound[] | undefined> {
    const turn = ++this.#turn;
    const sounds = await Promise.all(stages.map((stage) => this.#open(stage))).catch((error: unknown) => {
      if (turn === this.#turn) this.#pause();
      throw error;
    });
    if (turn !== this.#turn) return undefined;
    const [positionMs, { isPlaying }] = [move(this.positionMs), this];
    this.#pause();
    this.#elements = sounds.map(({ element }) => element);
    this.#elements[0]!.onplay = () => this.#changed();
    this.seek(positionMs);
    // A twin's call may be over by then, and an element that has ended would start again.
    if (isPlaying && positionMs < stages[0]!.durationMs) this.#play();
    return sounds;
  }

  seek(ms: number): void {
    for (const element of this.#elements) element.currentTime = ms / 1000;
    this.#changed();
  }

  toggle(): void {
    if (this.isPlaying) return this.#pause();
    this.seek(this.#elements[0]?.ended ? 0 : this.positionMs);
    this.#play();
  }

  playFrom(ms: number): void {
    this.seek(ms);
    this.#play();
  }

  close(): void {
    this.#turn++;
    this.#pause();
    for (const sound of this.#opened.values()) sound.then(closeSound, () => {});
  }

  /** While it plays, its place changes with no event. */
  #changed(): void {
    this.dispatchEvent(new Event('change'));
  }

  #open(stage: Stage): Promise<Sound> {
    if (!this.#opened.has(stage.sha256)) this.#opened.set(stage.sha256, openSound(stage, this.folderUrl));
    return this.#opened.get(stage.sha256)!;
  }

  #play(): void {
    // A pause that comes before the sound starts rejects the promise.
    for (const element of this.#elements) element.play().catch(() => {});
  }

  #pause(): void {
    for (const element of this.#elements) element.pause();
  }
}
