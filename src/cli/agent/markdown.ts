// The marks inside a line of Markdown. Those that may as well be code, as in `src/**/*.ts` or `snake_case`, stay as they are.
import type { Style } from "../output.ts";

export interface Run {
  text: string;
  styles: Style[];
}

/** No span is longer, which bounds both how much is held back and how far each mark is searched from. */
const LONGEST_SPAN = 620;
const CODE = /^(`+)(?!`)(.{1,300}?)(?<!`)\1(?!`)/;
const LINK = /^\[([^\]]{1,300})\]\(([^\s)]{1,300})\)/;
const EMPHASIS = /^(\*{2,3}(?![\s*/])|\*(?![\s*/.])|_(?![\s_])|~~(?!\s))(.{1,600}?)(?<![\s*/])\1(?![\w*])/;
const ESCAPE = /^\\([*_`[\]|])/;
const EMPHASIS_STYLES: Record<string, Style[]> = {
  "*": ["italic"],
  _: ["italic"],
  "**": ["bold"],
  "***": ["bold", "italic"],
  "~~": ["strike"],
};

function mayOpenSpan(text: string, before: string): boolean {
  if (/^[`[\\]/.test(text)) return true;
  return /^[*_~](?![\s/])/.test(text) && !/[\w*~/.]/.test(before);
}

function spanAt(text: string, styles: Style[]): { length: number; runs: Run[] } | undefined {
  const [code, , source = ""] = CODE.exec(text) ?? [];
  if (code) return { length: code.length, runs: [{ text: source, styles: [...styles, "cyan"] }] };
  const [escaped, character = ""] = ESCAPE.exec(text) ?? [];
  if (escaped) return { length: escaped.length, runs: [{ text: character, styles }] };
  const [link, label = "", address] = LINK.exec(text) ?? [];
  if (link) {
    // The address is always shown, so that a label cannot pass for another one.
    const target: Run[] = label === address ? [] : [{ text: ` (${address})`, styles: ["dim"] }];
    return { length: link.length, runs: [...runsIn(label, [...styles, "underline"]), ...target] };
  }
  const [marked, mark = "", inner = ""] = EMPHASIS.exec(text) ?? [];
  if (!marked) return undefined;
  return { length: marked.length, runs: runsIn(inner, [...styles, ...(EMPHASIS_STYLES[mark] ?? [])]) };
}

/** Reads as much of a line as the text to come cannot change. `before` is the character that precedes `text`. */
export function readInline(
  text: string,
  { styles, before, isWhole }: { styles: Style[]; before: string; isWhole: boolean },
): { runs: Run[]; length: number } {
  const runs: Run[] = [];
  let at = 0;
  while (at < text.length) {
    const ahead = text.slice(at, at + LONGEST_SPAN);
    const opens = mayOpenSpan(ahead, text[at - 1] ?? before);
    const span = opens ? spanAt(ahead, styles) : undefined;
    const isUndecided = opens && (span?.length ?? ahead.length) === ahead.length && ahead.length < LONGEST_SPAN;
    if (isUndecided && !isWhole) break;
    const plain = /^.[^`[\\*_~]*/s.exec(ahead)?.[0] ?? "";
    runs.push(...(span?.runs ?? [{ text: plain, styles }]));
    at += span?.length ?? plain.length;
  }
  return { runs, length: at };
}

export const runsIn = (text: string, styles: Style[]): Run[] =>
  readInline(text, { styles, before: "", isWhole: true }).runs;

const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;

/** How many columns of a terminal the text takes. */
export const widthOf = (text: string): number => [...text.replace(/\p{M}/gu, "").replace(WIDE, "  ")].length;
