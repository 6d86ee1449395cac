// Where the reader was in each view, kept over Back, Forward and a reload.
import { useLayoutEffect, useState } from 'preact/hooks';

const FOCUSABLE = 'main :is(a, button, input, summary, [tabindex])';
const STORE = `voicelane ${location.pathname}`;

/** A browser may deny storage to a page on disk. The place then lasts until the page is left. */
function stored<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

const places = stored((storage) => JSON.parse(storage.getItem(STORE) ?? '{}') as Record<string, unknown>) ?? {};
addEventListener('pagehide', () => stored((storage) => storage.setItem(STORE, JSON.stringify(places))));

/** One value of the view that is shown now. It takes no change once that view has been left. */
export function kept<T>(name: string): { value?: T; keep(value: T): void } {
  const { hash } = location;
  const key = `${name} ${hash}`;
  return {
    value: places[key] as T | undefined,
    keep: (value) => void (location.hash === hash && (places[key] = value)),
  };
}

export function useKept<T>(name: string, initial: T): [T, (value: T) => void] {
  const [place] = useState(() => kept<T>(name));
  const [value, setValue] = useState(place.value ?? initial);
  return [value, (next) => (place.keep(next), setValue(next))];
}

/** A new view starts at its heading, and one that was seen before starts where it was left, with the focus there. */
export function useArrival(fragment: string): void {
  useLayoutEffect(() => {
    const [scrolled, focused] = [kept<number>('scroll'), kept<number>('focus')];
    const all = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(FOCUSABLE)];
    const isFirstSight = Object.keys(places).length === 0;
    if (!isFirstSight) (all()[focused.value ?? -1] ?? document.querySelector('h1'))?.focus({ preventScroll: true });
    scrollTo(0, scrolled.value ?? 0);
    const noteScroll = (): void => scrolled.keep(scrollY);
    // Safari gives no focus to what is clicked.
    const noteFocus = ({ target }: Event): void => {
      const at = all().indexOf((target as Element).closest<HTMLElement>(FOCUSABLE)!);
      if (at >= 0) focused.keep(at);
    };
    const listening = new AbortController();
    noteScroll();
    addEventListener('scroll', noteScroll, listening);
    for (const type of ['focusin', 'click'])
      addEventListener(type, noteFocus, { signal: listening.signal, capture: true });
    return () => listening.abort();
  }, [fragment]);
}
