import type { ToolCall } from "../action.ts";
import type { RunEffect } from "../effect.ts";
import { phraseCall, readPhrase } from "../phrase.ts";
import { isWithin } from "../scope/paths.ts";
import type { Verdict } from "../verdict.ts";
import { targetOf } from "./place.ts";

/** What the permission layers know of an action. A waiting request is one too. */
export interface Subject {
  tool: string;
  text: string;
  verdict: Verdict;
  /** It would run with no sandbox around it. */
  unsandboxed?: boolean;
  /** Whether it will run in the sandbox with nothing opened. */
  isContained?: () => boolean;
  /** It belongs to a session, which can remember a yes. */
  inSession?: boolean;
}

/** The call that plain text was judged as: a tool's phrase, or a command. Undefined for a call that names its tool. */
export function impliedCall({ tool, text, verdict }: Subject): ToolCall | undefined {
  if (tool !== "plain_words") return undefined;
  if (!implied.has(verdict)) {
    const { rest, isCommand } = readPhrase(text);
    const named = isCommand ? undefined : phraseCall(rest);
    const runs = isCommand || verdict.effects.some(({ kind }) => kind === "run");
    implied.set(verdict, named ?? (runs ? { tool: "shell_cmd", input: { command: rest } } : undefined));
  }
  return implied.get(verdict);
}

/** Each rule asks, and a phrase can hold a long input. */
const implied = new WeakMap<Verdict, ToolCall | undefined>();

export const toolOf = (subject: Subject): string => impliedCall(subject)?.tool ?? subject.tool;

/** The command that causes an effect, then the command that runs that one, and so on outwards. */
export function runsBehind({ effects }: Verdict, index: number): RunEffect[] {
  const runs: RunEffect[] = [];
  for (let effect = effects[index]; effect; effect = effects[effect.by ?? -1]) {
    if (effect.kind === "run") runs.push(effect);
  }
  return runs;
}

export const lineOf = ({ argv }: RunEffect): string => argv.map((word) => word ?? "…").join(" ");

/** The action's text, and what quotes, variables and links may hide in it: its commands and its paths. */
export function spellingsOf(subject: Subject, root: string): string {
  const lines = [toolOf(subject) === "shell_cmd" ? `run shell command: ${subject.text}` : subject.text];
  for (const effect of subject.verdict.effects) {
    const target = targetOf(effect);
    if (effect.kind === "run") lines.push(lineOf(effect));
    else if (target && target.kind !== "unknown") {
      // The root's own name is left out, or a pattern that is part of it would match everything.
      lines.push(isWithin(target.path, root) ? target.path.slice(root.length + 1) : target.path);
    }
  }
  return lines.join("\n").normalize();
}
