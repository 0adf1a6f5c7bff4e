// What may go into the log: no secrets, no file contents, and no more text than it takes to see what happened.

import type { Span } from "../core/effect.ts";
import { LONGEST_SECRET, redact, redactedStart, redactorFor } from "../secrets/redact.ts";
import type { AuditEvent } from "./event.ts";
import { fileBodiesIn } from "./heredocs.ts";

const LONGEST_EVENT = 8192;
const LONGEST_DETAIL = 1024;

export function fitForLog(event: AuditEvent): AuditEvent {
  const { text, unmasked } = fitText(event);
  const fit: Record<string, unknown> = { ...event, ...text };
  for (const name of unmasked === undefined ? [] : (["reason", "outward"] as const)) {
    if (event[name]) fit[name] = redactorFor(unmasked ?? "")(event[name].slice(0, LONGEST_EVENT));
  }
  for (const name in fit) {
    const value = fit[name];
    if (typeof value === "string" && name !== "event") fit[name] = fitDetail(value);
  }
  return fit as unknown as AuditEvent;
}

/** Most details are the same few words again and again: a kind, a tool, a rule, a folder. */
const knownDetails = new Map<string, string>();

function fitDetail(text: string): string {
  if (text.length > LONGEST_DETAIL) return `${redactedStart(text, LONGEST_DETAIL)}…`;
  let fit = knownDetails.get(text);
  if (fit === undefined) {
    if (knownDetails.size >= 256) knownDetails.clear();
    fit = redact(text);
    knownDetails.set(text, fit);
  }
  return fit;
}

type Text = Pick<AuditEvent, "event" | "span">;

/** `unmasked` is what was kept, as it was, when it held a secret. */
function fitText({ event, span }: Text): { text: Text; unmasked?: string } {
  const decides = (body: Span): boolean => span !== undefined && span.start >= body.start && span.start < body.end;
  const whole = leaveOut(
    { event, span },
    fileBodiesIn(event).filter((body) => !decides(body)),
  );
  const cuts = excessOf(whole);
  const parts = aroundCuts(whole.event, cuts);
  const masked = parts.map((part, index) => (index % 2 === 0 ? redact(part) : part));
  const holdsSecret = masked.some((part, index) => part !== parts[index]);
  return {
    text: leaveOut({ event: masked.join(""), span: whole.span }, cuts),
    unmasked: holdsSecret ? parts.filter((_, index) => index % 2 === 0).join("\n") : undefined,
  };
}

/** Splits a text so that every second part lies deep within a cut. Masking those would only take time. */
function aroundCuts(text: string, cuts: Span[]): string[] {
  const deep = cuts.filter(({ start, end }) => end - start > 2 * LONGEST_SECRET);
  const edges = [0, ...deep.flatMap(({ start, end }) => [start + LONGEST_SECRET, end - LONGEST_SECRET])];
  return edges.map((edge, index) => text.slice(edge, edges[index + 1]));
}

/** All but the start, and the deciding part or else the end, so that padding cannot push what matters out. */
function excessOf({ event, span }: Text): Span[] {
  if (event.length <= LONGEST_EVENT) return [];
  const half = LONGEST_EVENT / 2;
  const last = event.length - half;
  const resume = span && span.end > half ? Math.min(Math.max(span.start, half), last) : last;
  const cuts = [
    { start: half, end: resume },
    { start: resume + half, end: event.length },
  ];
  return cuts.filter(({ start, end }) => end > start);
}

const notice = ({ start, end }: Span): string => `[${end - start} characters left out]`;

function leaveOut(text: Text, cuts: Span[]): Text {
  if (cuts.length === 0) return text;
  const { event, span } = text;
  const kept = cuts.map((cut, index) => event.slice(cuts[index - 1]?.end ?? 0, cut.start) + notice(cut));
  const shift = (offset: number, cut: Span): number =>
    offset <= cut.start ? 0 : notice(cut).length - (Math.min(offset, cut.end) - cut.start);
  const place = (offset: number): number => cuts.reduce((placed, cut) => placed + shift(offset, cut), offset);
  return {
    event: kept.join("") + event.slice(cuts.at(-1)?.end),
    span: span && { start: place(span.start), end: place(span.end) },
  };
}
