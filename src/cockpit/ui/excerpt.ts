import type { Span } from "../../core/effect.ts";
import type { Finding, Verdict } from "../../core/verdict.ts";

export type Excerpt = Span & { folded: boolean };

const LINES = 5;
const CHARACTERS = 400;
const LEAD_IN = 80;
/** A fold that hides less than this saves no room. */
const WORTH_FOLDING = /^.{200}|^(?:[^\n]*\n){3}/s;

/** Where a screenful that begins at `start` ends. */
function endFrom(text: string, start: number): number {
  const lines = text.slice(start, start + CHARACTERS).split("\n");
  return start + lines.slice(0, LINES).join("\n").length;
}

/** Cuts a text into parts to show and parts to fold away. Its start and the start of each mark are always shown. */
export function excerptsOf(text: string, marks: Span[]): Excerpt[] {
  const parts: Excerpt[] = [];
  let at = 0;
  const reach = (end: number, mayFold: boolean): void => {
    if (end <= at) return;
    parts.push({ start: at, end, folded: mayFold && WORTH_FOLDING.test(text.slice(at, end)) });
    at = end;
  };
  reach(endFrom(text, 0), false);
  for (const mark of marks.filter(({ start }) => start < text.length)) {
    reach(Math.max(text.lastIndexOf("\n", mark.start - 1) + 1, mark.start - LEAD_IN), true);
    reach(endFrom(text, mark.start), false);
  }
  reach(text.length, true);
  return parts;
}

/** How many findings are marked and listed before the rest are folded away. */
export const MOST_FINDINGS = 20;

/** Each rule's first finding comes first, so that many of one rule cannot push another out of sight. */
export function byVariety(findings: Finding[]): Finding[] {
  const rules = new Set<string>();
  const firsts = findings.filter(({ rule }) => !rules.has(rule) && rules.add(rule));
  return [...new Set([...firsts, ...findings])];
}

/** The parts of an action that decide its verdict, in order and apart. */
export function marksOf({ findings, risk }: Pick<Verdict, "findings" | "risk">): Span[] {
  const spans = byVariety(findings)
    .flatMap((finding) => (finding.risk === risk && finding.span) || [])
    .slice(0, MOST_FINDINGS);
  const marks: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = marks.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else marks.push({ ...span });
  }
  return marks;
}
