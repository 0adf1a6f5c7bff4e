// A rule as it is typed: `TOOL [PATTERN…]`, and flags that say exactly what it narrows to.
import { resolve } from "node:path";
import { toolNamed } from "../core/action.ts";
import { NARROWERS } from "../core/permissions/describe.ts";
import type { Rule, Selector } from "../core/permissions/shapes.ts";
import { isRuleId } from "../core/policy/index.ts";
import { VantaError } from "../platform/errors.ts";
import { mainRootOf, realFolder } from "../platform/project.ts";
import { shellQuote } from "../platform/quote.ts";
import { unknownFlag } from "./nearest.ts";

const RULE_USAGE =
  "TOOL [PATTERN] [--command WORDS] [--path PATH] [--host HOST] [--method METHOD] [--branch BRANCH] [--rule ID] [--exact] [--project]";

/** What a bare pattern most likely names, for this tool. */
function readPattern(text: string, tool: string | undefined): Selector {
  if (text.includes("-") && isRuleId(text)) return { rule: text };
  const isCommand = /^(?:[\w][\w+-]*|\.\/\S+|\w+=\S*)(?: |$)/.test(text) && !/[|;&<>`$]/.test(text);
  if (tool === "shell_cmd" && isCommand) return { command: text };
  if (/_files?$|^apply_patch$/.test(tool ?? "") && /[/*]|^~/.test(text)) return { path: text };
  if (tool === "web_fetch" && /^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)+(?:,\s*|$))+$/.test(text)) return { host: text };
  return { pattern: text };
}

/** A flag that is not one of ours is part of the pattern, as in `deny shell_cmd git push --force`. */
export function selectorIn(args: string[], root: string): Selector {
  const flags: Record<string, string | boolean> = {};
  const words: string[] = [];
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [, name = "", attached] = /^--([a-z]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (arg === "--") words.push(...rest.splice(0));
    else if (arg === "--exact") flags.exact = true;
    else if (name === "project") flags.project = mainRootOf(attached ? realFolder(attached) : root);
    else if (name !== "tool" && !NARROWERS.some((key) => key === name)) words.push(arg);
    else {
      const value = attached ?? rest.shift();
      if (!value?.trim() || name in flags) throw new VantaError("invalid", `--${name} takes one value, once`);
      flags[name] = value;
    }
  }
  if (/\s/.test(words[0] ?? "") && !/^\w+\(/.test(words[0] ?? "") && !flags.tool) words.unshift("shell_cmd");
  const named = (flags.tool as string | undefined) ?? words.shift();
  if (named?.startsWith("-")) throw unknownFlag(named, RULE_USAGE.match(/--\w+/g) ?? []);
  const pattern = words.join(" ");
  const saysNothing = !named && !NARROWERS.some((key) => key in flags);
  if (saysNothing || pattern === "--help" || pattern === "-h")
    throw new VantaError("invalid", `a rule is ${RULE_USAGE}`);
  const tool = named && toolNamed(named);
  // An empty variable in a script must not widen a rule to the whole tool.
  if (words.length > 0 && !pattern.trim()) throw new VantaError("invalid", "the pattern is blank");
  const guessed = pattern ? readPattern(pattern, tool) : {};
  const twice = Object.keys(guessed).find((key) => key in flags);
  if (twice) throw new VantaError("invalid", `"${pattern}" and --${twice} say the same thing; give one`);
  const selector: Selector = { ...guessed, ...flags, tool };
  // `./x` and `../x` are meant from here. Other relative paths hold in every project, from its root.
  if (selector.path && /^\.\.?(?:\/|$)/.test(selector.path)) selector.path = resolve(selector.path);
  return selector;
}

/** The command line that saves just this rule. */
export const commandFor = (rule: Rule): string =>
  [
    "vanta permissions",
    rule.action,
    shellQuote(rule.tool ?? "*"),
    ...NARROWERS.flatMap((key) => (rule[key] === undefined ? [] : [`--${key}`, shellQuote(rule[key])])),
    ...(rule.exact ? ["--exact"] : []),
    ...(rule.project ? [`--project=${shellQuote(rule.project)}`] : []),
  ].join(" ");
