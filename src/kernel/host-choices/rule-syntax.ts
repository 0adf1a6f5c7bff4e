// The hosts' own permission rules, and the rules of Vanta's that say the same.
import { basename, join } from "node:path";
import { SHELLS } from "../../catalog/index.ts";
import type { Rule, Selector } from "../../core/permissions/shapes.ts";
import { holdsSecret } from "../../core/permissions/suggest.ts";
import { messageOf } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/quote.ts";
import { redact } from "../../secrets/redact.ts";
import { checkedRule } from "../../settings/rule-schema.ts";

/** One rule of a host. */
export interface HostRule {
  /** As the host has it. */
  written: string;
  action: Rule["action"];
  /** Empty where it cannot be taken over. */
  rules: Rule[];
  whyNot?: string;
}

/** With only options after it, such a program runs whatever it is given. */
const RUNS_ANYTHING =
  /^(?:fish|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|lua|eval|exec|env|xargs|sudo|doas|ssh|timeout|npx|bunx|uvx|(?:uv|poetry|npm|pnpm|yarn|bun) (?:run|exec|dlx))$/;
const EDITING_TOOLS = ["edit_file", "write_file", "apply_patch"];

/** A host asks before each command, so a wide rule there spares many prompts. Here it would only lift the grave ones. */
function whyTooWide({ tool = "", command, exact, path }: Rule): string | undefined {
  if (EDITING_TOOLS.includes(tool))
    return /^~?[/*]*$/.test(path ?? "") ? "it would allow changing any file" : undefined;
  if (tool !== "shell_cmd" || exact) return undefined;
  const [program = "*", ...words] = (command ?? "*").replace(/[ :]?\*$/, "").split(/\s+/);
  const named = [basename(program), ...words.filter((word) => !word.startsWith("-"))].join(" ");
  const isAnything = program === "" || program.includes("*") || SHELLS.has(named) || RUNS_ANYTHING.test(named);
  return isAnything ? "it would allow any command" : undefined;
}

function translated(written: string, action: Rule["action"], selectors: Selector[], project?: string): HostRule {
  const leftOut = (whyNot: string): HostRule => ({ written, action, rules: [], whyNot });
  if (selectors.length === 0) return leftOut("Vanta has no rule that says the same");
  try {
    const rules = selectors.map((selector) => checkedRule({ action, ...selector, project }));
    if (rules.some((rule) => holdsSecret(rule, redact))) return leftOut("it holds a secret");
    const tooWide = action === "allow" ? rules.map(whyTooWide).find(Boolean) : undefined;
    return tooWide ? leftOut(tooWide) : { written, action, rules };
  } catch (error) {
    return leftOut(messageOf(error));
  }
}

/** `//x` is absolute, and `/x` starts at the folder to which the settings belong. */
const claudePath = (path: string, folder: string): string =>
  path.startsWith("//") ? path.slice(1) : path.startsWith("/") ? join(folder, path) : path.replace(/^\.\//, "");

function claudeSelectors(written: string, folder: string): Selector[] {
  const [, tool = "", inner] = /^([\w*-]+)(?:\((.*)\))?$/s.exec(written.trim()) ?? [];
  const content = inner === "*" ? undefined : inner?.replace(/\\([()])/g, "$1") || undefined;
  const path = content && claudePath(content, folder);
  switch (tool) {
    case "Bash":
      return [
        {
          tool: "shell_cmd",
          command: content?.replace(/[ :]\*$/, "") || undefined,
          exact: content?.includes("*") === false,
        },
      ];
    case "Read":
      return [{ tool: "read_file", path }];
    case "Edit":
    case "Write":
      return EDITING_TOOLS.map((each) => ({ tool: each, path }));
    case "WebFetch":
      if (content === undefined || content === "domain:*") return [{ tool: "web_fetch" }];
      return content.startsWith("domain:") ? [{ tool: "web_fetch", host: content.slice("domain:".length) }] : [];
    case "WebSearch":
      return [{ tool: "web_search" }];
    default:
      if (!tool.startsWith("mcp__") || content !== undefined) return [];
      // A server's name alone stands for all of its tools.
      return [{ tool: tool.split("__").length === 2 && !tool.endsWith("*") ? `${tool}__*` : tool }];
  }
}

/** `Bash(git push:*)`, `WebFetch(domain:example.com)`. `folder` is where a path that starts with one slash starts. */
export const claudeRule = (written: string, action: Rule["action"], folder: string, project?: string): HostRule =>
  translated(written, action, claudeSelectors(written, folder), project);

/** `run_shell_command(git push)`. */
export function geminiRule(written: string, action: Rule["action"]): HostRule {
  const [, tool, command] = /^(\w+)(?:\((.*)\))?$/s.exec(written.trim()) ?? [];
  if (tool === "run_shell_command" || tool === "ShellTool")
    return translated(written, action, [{ tool: "shell_cmd", command }]);
  return translated(written, action, tool === "web_fetch" && !command ? [{ tool }] : []);
}

const CODEX_ACTIONS: Record<string, Rule["action"]> = { allow: "allow", prompt: "ask", forbidden: "deny" };
const MAX_ALTERNATIVES = 16;

/** A word of the pattern may be a list of alternatives. */
function codexCommands(pattern: string): string[] {
  try {
    const words: unknown[] = JSON.parse(pattern.replace(/,\s*(?=\]\s*[,\]]|\]\s*$)/g, ""));
    let commands: string[][] = [[]];
    for (const alternatives of words.map((word) => [word].flat().map(String))) {
      commands = commands.flatMap((start) => alternatives.map((word) => [...start, shellQuote(word)]));
      if (commands.length > MAX_ALTERNATIVES) return [];
    }
    return words.length === 0 ? [] : commands.map((command) => command.join(" "));
  } catch {
    return [];
  }
}

/** The `prefix_rule(pattern=["git", "push"], decision="allow")` calls in the text of a rules file. */
export function codexRules(text: string): HostRule[] {
  const calls = text
    .replace(/^\s*#.*$/gm, "")
    .split(/^prefix_rule\(/m)
    .slice(1);
  return calls.map((call) => {
    const pattern = /\bpattern\s*=\s*(\[.*?\])\s*(?:,\s*\w+\s*=|,?\s*\)\s*$)/ms.exec(call)?.[1] ?? "";
    // Without a decision the rule allows. One that is not written out may be any.
    const decision = /\bdecision\s*=\s*["']?(\w*)/.exec(call)?.[1] ?? "allow";
    const action = Object.hasOwn(CODEX_ACTIONS, decision) ? CODEX_ACTIONS[decision] : undefined;
    const selectors = action ? codexCommands(pattern).map((command) => ({ tool: "shell_cmd", command })) : [];
    return translated(`prefix_rule(${pattern.replace(/\s+/g, " ") || "…"})`, action ?? "ask", selectors);
  });
}
