// What `assess` and `explain` share.

import { here, toAction } from "../commands/here.ts";
import { unknownFlag } from "../commands/nearest.ts";
import { type ToolCall, toCall } from "../core/action.ts";
import { unreadable } from "../core/judge.ts";
import type { Decision, Layer } from "../core/permissions/decision.ts";
import type { Risk, Verdict } from "../core/verdict.ts";
import { visibleLine } from "../platform/visible.ts";
import { assess } from "../reader/assess.ts";
import { requestedMode } from "../settings/mode.ts";
import { paint, type Style, warn } from "./output.ts";

/** A verdict, with the gate's decision when a mode was named. */
export type Answer = Verdict & { decision?: Decision["decision"]; layer?: Layer; decision_reason?: string };

const EXIT_CODES = { allow: 0, block: 2, deny: 2, ask: 3 } as const;

export const exitCodeOf = ({ decision, risk }: Pick<Answer, "decision" | "risk">): number =>
  EXIT_CODES[decision ?? risk];

export const COLOURS: Record<Risk, Style> = { allow: "green", ask: "yellow", block: "red" };

export interface Request {
  json: boolean;
  batch: boolean;
  mode: string | undefined;
  /** The action's text; undefined when no words are given. */
  text: string | undefined;
}

/** Options come before the text, or after it when it is one quoted word. Among bare words they belong to the action. */
export function parseRequest(args: string[], usage: string): Request {
  const request: Request = { json: false, batch: false, mode: undefined, text: undefined };
  const takeOptions = (words: string[]): string[] => {
    const [word = "", ...rest] = words;
    if (word === "--json" || word === "--batch") request[word === "--json" ? "json" : "batch"] = true;
    else if (word.startsWith("--permission-mode=")) request.mode = word.slice(word.indexOf("=") + 1);
    else if (word === "--permission-mode") request.mode = rest.shift() ?? "";
    else return words;
    return takeOptions(rest);
  };
  const [first, ...rest] = takeOptions(args);
  if (first !== "--" && first?.startsWith("--")) throw unknownFlag(first, usage.match(/--[\w-]+/g) ?? []);
  const after = /^--(json$|permission-mode)/.test(rest[0] ?? "") && first !== "--" ? takeOptions(rest) : rest;
  if (first !== undefined) request.text = (first === "--" ? after : [first, ...after]).join(" ");
  return request;
}

export const headline = ({ risk, reason, rule }: Pick<Verdict, "risk" | "reason" | "rule">): string =>
  `${paint(COLOURS[risk], risk)}: ${visibleLine(reason)}${rule === "allowed" ? "" : paint("dim", ` [${rule}]`)}`;

export const summary = (answer: Answer): string =>
  answer.decision === undefined
    ? headline(answer)
    : `${headline(answer)}\n${paint("bold", `decision: ${answer.decision}`)}, by ${answer.layer}: ${visibleLine(answer.decision_reason ?? "")}`;

/** Judges what it is given, which may be anything. A string is a command or a sentence. */
export type Judge = (given: unknown, problem?: string) => Answer;

/** Without a mode the gate is left out, unless `showsRules` asks for its decision where that is not the verdict's. */
export async function judgeFor({ mode: flag }: Request, showsRules = false): Promise<Judge> {
  const place = await here();
  const judge = (given: unknown, problem?: string): [ToolCall, Verdict] => {
    const checked = problem === undefined ? toAction(given, place) : { problem };
    if ("action" in checked) return [toCall(checked.action), assess(checked.action, place.world)];
    return [{ tool: "plain_words", input: { text: "" } }, unreadable(checked.problem)];
  };
  if (flag === undefined && !showsRules) return (given, problem) => judge(given, problem)[1];

  const mode = requestedMode(flag, process.env);
  const [{ decide }, { policyHere }] = await Promise.all([
    import("../core/permissions/decide.ts"),
    import("../commands/policy-here.ts"),
  ]);
  const policy = policyHere(place.world, place.world.root);
  if (policy.notice) warn(policy.notice);
  return (given, problem) => {
    const [call, verdict] = judge(given, problem);
    const { decision, layer, reason } = decide(policy, call, verdict, mode);
    if (flag === undefined && layer === "kernel") return verdict;
    return { ...verdict, decision, layer, decision_reason: reason };
  };
}
