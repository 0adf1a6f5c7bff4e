import { useLayoutEffect, useRef } from "preact/hooks";

/** By a key's name, such as "d", "Shift+a" or `CHORD`. One that returns `false` had nothing to act on. */
type Shortcuts = Record<string, (() => unknown) | undefined>;

/** The only key that approves. No text holds it, so it cannot come from typing in the wrong place. */
export const CHORD = /Mac|iP/.test(navigator.platform) ? "Meta+Enter" : "Control+Enter";

export const keyLabel = (name: string): string =>
  name.replace("Shift+", "⇧").replace("Meta+", "⌘").replace("Control+", "Ctrl ").replace("Escape", "Esc");

export const isChord = (event: KeyboardEvent): boolean => event.key === "Enter" && (event.ctrlKey || event.metaKey);

const REPEATS = ["j", "k", "ArrowDown", "ArrowUp"];
const TYPING_PAUSE_MS = 1000;

const inUse = new Set<{ current: Shortcuts }>();
/** When a character was last typed that was no shortcut. Those that follow it closely are the rest of a text. */
let typedAt = -Infinity;

function nameOf(event: KeyboardEvent): string | undefined {
  if (isChord(event)) return CHORD;
  if (event.ctrlKey || event.metaKey || event.altKey) return undefined;
  // Caps Lock must not turn "note" into "never".
  return /^[a-z]$/i.test(event.key) ? `${event.shiftKey ? "Shift+" : ""}${event.key.toLowerCase()}` : event.key;
}

document.addEventListener("keydown", (event) => {
  const name = nameOf(event);
  if (name === undefined || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (event.target instanceof HTMLElement && event.target.matches("input, textarea, select")) {
    if (name !== "Escape") return;
    event.target.blur();
  }
  const isCharacter = event.key.length === 1;
  const isText = (isCharacter || name === CHORD) && event.timeStamp - typedAt < TYPING_PAUSE_MS;
  const act = [...inUse].map(({ current }) => current[name]).find(Boolean);
  if (act) event.preventDefault();
  if (act && event.repeat && !REPEATS.includes(name)) return;
  const isUsed = act !== undefined && !isText && act() !== false;
  // The space bar also scrolls and presses buttons, and so starts no text.
  if (isCharacter && !isUsed && (isText || name !== " ")) typedAt = event.timeStamp;
  else if (name === "Escape") typedAt = -Infinity;
});

/** Shortcuts rest while a field or a dialog has the keyboard, or a text is being typed. A held key only moves. */
export function useKeys(shortcuts: Shortcuts): void {
  const latest = useRef(shortcuts);
  latest.current = shortcuts;
  useLayoutEffect(() => {
    inUse.add(latest);
    return () => void inUse.delete(latest);
  }, []);
}

/** For a control that is about to leave the page, and would take the focus with it. */
export function passFocusUp({ currentTarget }: { currentTarget: Element }): void {
  currentTarget.parentElement?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
}
