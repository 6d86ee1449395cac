import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Span } from '../../../audio/clip.js';
import { Deck } from './deck.js';
import { seconds } from './format.js';
import { Scroller } from './parts.js';
import { type Sound, wavUrl } from './sound.js';
import { kept, useKept } from './place.js';
import { sameMoment, type Take } from './takes.js';
import { Wave } from './wave.js';

const MOST_SPANS_LISTED = 12;
/** A call is drawn at least this wide, and scrolls, so that its labels can be read. */
const CALL_PX_PER_S = 26;

const KEEP_EVERY_MS = 100;
const PLAY_FROM = 'playfrom';

/** Asks the view's player. */
export const playFrom = (ms: number, isTwin: boolean): boolean =>
  dispatchEvent(new CustomEvent(PLAY_FROM, { detail: { ms, isTwin } }));

export const placed = ({ startMs, endMs }: Span, durationMs: number): { left: string; width: string } => ({
  left: `${(100 * startMs) / durationMs}%`,
  width: `${(100 * (Math.min(endMs, durationMs) - startMs)) / durationMs}%`,
});

function Axis({ durationMs }: { durationMs: number }): VNode {
  const stepMs = [250, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000].find((ms) => durationMs / ms <= 9) ?? 300_000;
  const ticksMs = Array.from({ length: Math.ceil(durationMs / stepMs - 0.5) }, (_, index) => index * stepMs);
  return (
    <div class="axis" aria-hidden="true">
      {ticksMs.map((ms) => (
        <span style={{ left: `${(100 * ms) / durationMs}%` }}>{ms / 1000} s</span>
      ))}
    </div>
  );
}

/** Only what moves is drawn again at each frame. */
function useClock(deck: Deck): { positionMs: number; isPlaying: boolean } {
  const [positionMs, setPositionMs] = useState(0);
  const [isPlaying, setIsPlaying] = useState(false);
  useEffect(() => {
    let frame = 0;
    const tick = (): void => {
      cancelAnimationFrame(frame);
      setPositionMs(deck.positionMs);
      setIsPlaying(deck.isPlaying);
      if (deck.isPlaying) frame = requestAnimationFrame(tick);
    };
    deck.addEventListener('change', tick);
    return () => (deck.removeEventListener('change', tick), cancelAnimationFrame(frame));
  }, [deck]);
  return { positionMs, isPlaying };
}

function Cursor({ deck, durationMs }: { deck: Deck; durationMs: number }): VNode {
  const line = useRef<HTMLDivElement>(null);
  const { positionMs } = useClock(deck);
  // A timeline that is wider than the screen turns its page as the sound leaves it.
  useEffect(() => {
    const [{ offsetLeft }, scroller] = [line.current!, line.current!.closest('.scroller')!];
    const shownAt = offsetLeft - scroller.scrollLeft;
    if (shownAt < 0 || shownAt > scroller.clientWidth) scroller.scrollLeft = offsetLeft - 40;
  }, [positionMs]);
  return <div ref={line} class="cursor" style={{ left: `${Math.min(100, (100 * positionMs) / durationMs)}%` }} />;
}

function Controls({ deck, durationMs, isReady }: { deck: Deck; durationMs: number; isReady: boolean }): VNode {
  const { positionMs, isPlaying } = useClock(deck);
  return (
    <div class="controls">
      <button class="play" aria-disabled={!isReady} onClick={() => isReady && deck.toggle()}>
        {isPlaying ? 'Pause' : 'Play'}
      </button>
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={seconds(positionMs)}
        max={durationMs}
        step={50}
        value={positionMs}
        onInput={(event) => deck.seek(event.currentTarget.valueAsNumber)}
      />
      <span class="clock">
        {seconds(positionMs)} / {seconds(durationMs)}
      </span>
    </div>
  );
}

function Provenance({ take, sound, folderUrl }: { take: Take; sound?: Sound; folderUrl: string }): VNode {
  const [{ stage, agent, missing }, coding] = [take, sound?.coding];
  const spans = missing.toSorted((a, b) => a.startMs - b.startMs);
  const listed = spans
    .slice(0, MOST_SPANS_LISTED)
    .map(({ startMs, endMs }) => `${endMs - startMs} ms at ${seconds(startMs)}`);
  return (
    <>
      {spans.length > 0 && (
        <p class="note">
          <i class="lost sample" /> Packets lost or late: {listed.join(', ')}
          {spans.length > listed.length && ` and ${spans.length - listed.length} more`}.
        </p>
      )}
      <p class="note">
        {coding === 'pcm16' && 'These are the exact samples.'}
        {coding === 'opus' && 'This copy is compressed with Opus to fit the page.'}
        {sound &&
          !coding &&
          'The page was full, so this plays from the evidence folder and is not drawn. Run it again to see it.'}{' '}
        <a href={wavUrl(folderUrl, stage)}>The exact WAV</a>
        {agent && (
          <>
            , and <a href={wavUrl(folderUrl, agent)}>the agent's</a>
          </>
        )}
        .
      </p>
    </>
  );
}

interface PlayerProps {
  takes: readonly Take[];
  folderUrl: string;
  /** A call's lanes, which stand over and under the two voices. */
  lanes?: (take: Take) => { over: VNode; under: VNode };
}

export function Player({ takes, folderUrl, lanes }: PlayerProps): VNode {
  const deck = useMemo(() => new Deck(folderUrl), []);
  const [chosen, setChosen] = useKept('take', takes.length - 1);
  const [position] = useState(() => kept<number>('position'));
  const [loaded, setLoaded] = useState<{ take: Take; sounds: Sound[] } | 'failed'>();
  /** What is loaded, and where to play from once the next is. */
  const now = useRef<{ take?: Take; dueMs?: number }>({}).current;
  useEffect(() => {
    const take = takes[chosen]!;
    const move = (ms: number): number => (now.take ? sameMoment(ms, now.take, take) : (position.value ?? 0));
    deck.choose(take.agent ? [take.stage, take.agent] : [take.stage], move).then(
      (sounds) => {
        if (!sounds) return;
        if (now.dueMs !== undefined) deck.playFrom(now.dueMs);
        Object.assign(now, { take, dueMs: undefined });
        setLoaded({ take, sounds });
      },
      () => setLoaded('failed'),
    );
  }, [chosen]);
  useEffect(() => {
    const onAsked = (event: Event): void => {
      const { ms, isTwin } = (event as CustomEvent<{ ms: number; isTwin: boolean }>).detail;
      if (now.take?.isTwin === isTwin) return deck.playFrom(ms);
      now.dueMs = ms;
      setChosen(isTwin ? 0 : takes.length - 1);
    };
    const keep = (): void => now.take && position.keep(deck.positionMs);
    const timer = setInterval(keep, KEEP_EVERY_MS);
    deck.addEventListener('change', keep);
    addEventListener(PLAY_FROM, onAsked);
    return () => (clearInterval(timer), removeEventListener(PLAY_FROM, onAsked));
  }, []);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (/^[1-9]$/.test(event.key) && Number(event.key) <= takes.length) setChosen(Number(event.key) - 1);
      if (event.key !== ' ' || (event.target as Element).closest('button, summary')) return;
      event.preventDefault();
      deck.toggle();
    };
    addEventListener('keydown', onKey);
    return () => (removeEventListener('keydown', onKey), deck.close());
  }, []);

  const { take, sounds } = typeof loaded === 'object' ? loaded : { take: takes[chosen]!, sounds: [] };
  const { durationMs } = take.stage;
  const [caller, agent] = sounds.map(({ samples }) => samples);
  const extra = lanes?.(take);
  const spectrogramHeight = extra ? 96 : 160;
  const seekTo = (event: MouseEvent): void => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    deck.seek((durationMs * (event.clientX - left)) / width);
  };
  return (
    <>
      <div class="takes" role="radiogroup" aria-label="What to hear">
        {takes.map(({ name, isTwin, isBlamed }, index) => (
          <label class={isTwin ? 'twin' : ''}>
            <input type="radio" name="take" checked={index === chosen} onChange={() => setChosen(index)} />
            <kbd aria-hidden="true">{index + 1}</kbd> {name}
            {isBlamed && <em>blamed</em>}
          </label>
        ))}
      </div>
      <Controls deck={deck} durationMs={durationMs} isReady={typeof loaded === 'object'} />
      {loaded === 'failed' && (
        <p role="alert">This audio did not load. Keep the page beside the run's evidence folder.</p>
      )}
      <Scroller label="Timeline">
        <div
          class="timeline"
          onClick={seekTo}
          style={{ minWidth: extra ? `${Math.max(640, (CALL_PX_PER_S * durationMs) / 1000)}px` : 0 }}
        >
          {extra?.over}
          <div class="voice" style={{ '--spectrogram': `${spectrogramHeight}px` }}>
            {caller && (
              <>
                <Wave samples={caller} voice="caller" height={extra ? 64 : 96} spectrogramHeight={spectrogramHeight} />
                <div class="hertz" aria-hidden="true">
                  <span>8 kHz</span>
                  <span>4</span>
                  <span>0</span>
                </div>
              </>
            )}
            {take.missing.map((span) => (
              <i class="lost" style={placed(span, durationMs)} />
            ))}
          </div>
          {agent && <Wave samples={agent} voice="agent" height={64} />}
          {extra?.under}
          <Axis durationMs={durationMs} />
          <Cursor deck={deck} durationMs={durationMs} />
        </div>
      </Scroller>
      <Provenance take={take} sound={sounds[0]} folderUrl={folderUrl} />
    </>
  );
}
