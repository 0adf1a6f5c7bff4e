// Vanta's own log. It holds each action as a text, from which the call is made again.
import { isTime } from "../../audit/chain.ts";
import type { AuditEntry } from "../../audit/event.ts";
import { GAP, loggedCall } from "../../audit/logged-call.ts";
import { fieldsOf, TOLD_BY_TEXT } from "../../core/phrase.ts";
import { isRuleId } from "../../core/policy/index.ts";
import { type JsonObject, textOf, unquoted } from "../../hosts/tools.ts";
import { Awaited, type Format, folderOf, type PastCall } from "./reader.ts";

const CLUE = /"kind\\?": ?\\?"(?:gate|assess|approval)/;

function recordedIn({ risk, rule, reason }: JsonObject): PastCall["recorded"] {
  if (risk === "allow") return { risk, rule: "allowed", reason: "" };
  if ((risk !== "ask" && risk !== "block") || !isRuleId(rule)) return undefined;
  return { risk, rule, reason: textOf(reason) ?? rule };
}

export const logFormat: Format = (first, { folder, listener }) => {
  if (typeof first.event !== "string" || typeof first.h !== "string") return undefined;
  const awaited = new Awaited(listener);
  let justAssessed: string | undefined;

  function pastOf(entry: Partial<Record<keyof AuditEntry, unknown>>, text: string): PastCall {
    const tool = textOf(entry.tool) ?? "plain_words";
    return {
      call: { ...loggedCall(tool, text), cwd: folderOf(entry.cwd) ?? folder },
      source: "log",
      agent: textOf(entry.agent),
      session: textOf(entry.session),
      folder,
      // An Ask is logged when it is queued, at each retry and when it is answered.
      id: typeof entry.approval === "number" ? `${folder} ${entry.approval}` : (textOf(entry.h) ?? ""),
      at: isTime(entry.ts) ? new Date(entry.ts * 1000).toISOString() : undefined,
      recorded: TOLD_BY_TEXT.has(tool) && !GAP.test(text) ? undefined : recordedIn(entry),
    };
  }

  /** The reference implementation's agent logged each decision as JSON inside the text, with the tool's phrase. */
  function takeInherited({ ts, h }: JsonObject, text: string): void {
    const { kind, action, resolution } = fieldsOf(unquoted(text));
    if (kind !== "gate" || typeof action !== "string") return;
    const past = pastOf({ ts, h }, action);
    listener.called(past);
    if (resolution === "denied") listener.refused(past);
  }

  return {
    wants: (line) => CLUE.test(line),
    take(entry) {
      const { kind, event: text } = entry;
      if (typeof text !== "string") return;
      if (entry.inherited || kind === undefined) {
        takeInherited(entry, text);
      } else if (kind === "approval" && entry.decision === "deny" && textOf(entry.reason)?.startsWith("denied")) {
        // The answer names no working folder, so the question is used where it is still known.
        awaited.refuse(text, [pastOf(entry, text)]);
      } else if (kind === "assess" || (kind === "gate" && text !== justAssessed)) {
        awaited.add(text, [pastOf(entry, text)]);
      }
      justAssessed = kind === "assess" ? text : undefined;
    },
  };
};
