// The rules that a host keeps about commands. A rewritten command would no longer match them.
import { join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { fieldsOf } from "../core/phrase.ts";
import { childrenOf, settingsIn, textIn } from "./settings-files.ts";

export interface CommandRule {
  /** The command's first words, each with its alternatives. Empty for a rule that may be about any command. */
  start: string[][];
  allows: boolean;
}

const listOf = (value: unknown): unknown[] => [value ?? []].flat();

function startOf(prefix: string): string[][] {
  const words = prefix.replace(/:?\*.*/s, "").match(/\S+/g) ?? [];
  return words.map((word) => [word]);
}

/** The words need only come in order, as the rule may be about any part of the line. */
export function mayMatch({ start }: CommandRule, command: string): boolean {
  const words = command.replace(/['"\\]/g, "").split(/[\s;&|()`]+/);
  const fits = (word: string, wanted: string): boolean => word === wanted || word.endsWith(`/${wanted}`);
  let matched = 0;
  for (const word of words) if (start[matched]?.some((wanted) => fits(word, wanted))) matched++;
  return matched === start.length;
}

const STRING = /"(?:[^"\\]|\\["\\nt])*"/g;
const CODEX_PATTERN = new RegExp(`pattern\\s*=\\s*(\\[(?:${STRING.source}|[^[\\]"]|\\[[^[\\]]*\\])*\\])`);

/** `prefix_rule(pattern = ["git", ["push", "pull"]], decision = "forbidden")`, in a folder's `rules/*.rules`. */
export function codexRules(folder: string): CommandRule[] {
  const calls = childrenOf(join(folder, "rules")).flatMap((file) => textIn(file).split("prefix_rule(").slice(1));
  return calls.map((call) => {
    const list = CODEX_PATTERN.exec(call)?.[1] ?? "";
    const isLiteral = /^[\s,[\]]+$/.test(list.replace(STRING, ""));
    const start = isLiteral ? listOf(parseJsonc(list)).map((word) => listOf(word).map(String)) : [];
    return { start, allows: !/decision\s*=(?!\s*["']allow)/.test(call) };
  });
}

/** Rules written as `TOOL(first words)`, in settings or on a command line. One about the whole tool still matches. */
const rulesIn = (text: string, tool: RegExp, allows: boolean): CommandRule[] =>
  [...text.matchAll(new RegExp(`(?:${tool.source})\\(([^)]*)\\)`, "g"))].map(([, prefix = ""]) => ({
    start: startOf(prefix),
    allows,
  }));

const GEMINI_SHELL = /run_shell_command|ShellTool/;

export function geminiRules(folder: string): CommandRule[] {
  const { allowed, core, exclude, confirmationRequired } = fieldsOf(settingsIn(join(folder, "settings.json")).tools);
  const policies = childrenOf(join(folder, "policies")).flatMap((file) => listOf(settingsIn(file).rule).map(fieldsOf));
  return [
    ...rulesIn(String(allowed), GEMINI_SHELL, true),
    // `core` lists all that may run, so a command that it no longer matches is refused.
    ...rulesIn(String([core, exclude, confirmationRequired]), GEMINI_SHELL, false),
    ...policies.flatMap(({ commandPrefix, commandRegex, argsPattern, toolName = "*", decision }) => {
      const isPattern = commandRegex !== undefined || (argsPattern !== undefined && /shell|\*/.test(String(toolName)));
      const prefixes = isPattern ? [""] : listOf(commandPrefix);
      return prefixes.map((prefix) => ({ start: startOf(String(prefix)), allows: decision === "allow" }));
    }),
  ];
}

export function geminiFlagRules(commandLine: string): CommandRule[] {
  const hasPolicy = / --(?:admin-)?policy\b/.test(commandLine);
  return hasPolicy ? [{ start: [], allows: false }] : rulesIn(commandLine, GEMINI_SHELL, true);
}

const COPILOT_SHELL = /[sS]hell|Bash/;

export const copilotRules = (folder: string): CommandRule[] =>
  ["settings.json", "settings.local.json", "config.json"].flatMap((name) => {
    const { allow, ask, deny } = fieldsOf(settingsIn(join(folder, name)).permissions);
    return [...rulesIn(String(allow), COPILOT_SHELL, true), ...rulesIn(String([ask, deny]), COPILOT_SHELL, false)];
  });

export const copilotFlagRules = (commandLine: string): CommandRule[] =>
  commandLine.split(/ (?=--[\w-]+)/).flatMap((flag) => {
    // It also looks for addresses in a command.
    if (flag.startsWith("--deny-url")) return { start: [], allows: false };
    return /^--(?:allow|deny)-tool/.test(flag) ? rulesIn(flag, COPILOT_SHELL, flag.startsWith("--allow")) : [];
  });
