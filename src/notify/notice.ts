// What is said to a person who is not at the machine. Every text is masked.
import { basename } from "node:path";
import { RULES } from "../core/policy/index.ts";
import type { Verdict } from "../core/verdict.ts";
import { visibleLine } from "../platform/visible.ts";
import { redact, redactorFor } from "../secrets/redact.ts";
import type { NotifySettings } from "./settings.ts";

export interface Notice {
  type: "request" | "answer" | "turn" | "escalation" | "test";
  title: string;
  text: string;
  request?: { id: number; project?: string; expiresAt: number };
  /** The text leaves out part of what would run, so it must not be approved from there. */
  isCut?: boolean;
}

export interface WaitingRequest {
  id: number;
  project: string;
  agent?: string;
  text: string;
  reason: string;
  verdict: Pick<Verdict, "rule">;
  detail?: { fields: { name: string; value: string; cut: number }[]; omitted: number };
  isDetailLost?: boolean;
  expiresAt: number;
}

/** Phones' push services carry about 4,000 bytes, and the buttons take some of them. */
const MAX_BYTES = 2400;
const MAX_REASON = 400;

type Wording = NotifySettings["text"];

const plain = (text: string): string => text.split("\n").map(visibleLine).join("\n");
const who = (agent = "An agent", project: string, wording: Wording): string =>
  visibleLine(wording === "cause" ? agent : `${agent} in ${basename(project)}`).slice(0, 100);

export function requestNotice(asked: WaitingRequest, wording: Wording): Notice {
  const { id, project, expiresAt, detail, verdict } = asked;
  const title = `${who(asked.agent, project, wording)} asks`;
  if (wording === "cause") {
    const text =
      verdict.rule === "allowed"
        ? "Something that your own rules, or the sandbox, ask about"
        : RULES[verdict.rule].summary;
    return { type: "request", title, text, request: { id, expiresAt } };
  }
  const lines = [asked.text, ...(detail?.fields ?? []).map(({ name, value }) => `${name}: ${value}`)];
  const reason = visibleLine(redactorFor(asked.text)(asked.reason)).slice(0, MAX_REASON);
  const bytes = Buffer.from(`${reason}\n\n${plain(redact(lines.join("\n")))}`);
  const isCut =
    bytes.length > MAX_BYTES ||
    asked.isDetailLost ||
    (detail !== undefined && (detail.omitted > 0 || detail.fields.some(({ cut }) => cut > 0)));
  const text =
    bytes.toString("utf8", 0, MAX_BYTES) +
    (isCut ? "\n\n… Not all of it can be shown here. To approve it, use the cockpit." : "");
  return { type: "request", title, text, request: { id, project, expiresAt }, isCut };
}

export function turnNotice(turn: { agent?: string; project: string; minutes: number }, wording: Wording): Notice {
  const minutes = Math.round(turn.minutes);
  const text = `Its turn took ${minutes} minute${minutes === 1 ? "" : "s"}.`;
  return { type: "turn", title: `${who(turn.agent, turn.project, wording)} has finished`, text };
}

export const escalationNotice = (project: string, reason: string, wording: Wording): Notice => ({
  type: "escalation",
  title: `${who("A loop", project, wording)} needs you`,
  text: wording === "cause" ? "It has stopped, and waits for you." : plain(redact(reason)).slice(0, MAX_REASON),
});
