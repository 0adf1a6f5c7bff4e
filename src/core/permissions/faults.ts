// Rules that could never do what their writer meant, and why.
import { OWN_TOOL } from "../action.ts";
import { RULES } from "../policy/index.ts";
import type { Verdict } from "../verdict.ts";
import { QUOTED } from "./command.ts";
import { listed } from "./matcher.ts";
import type { AutoRule, Rule } from "./shapes.ts";

const HOST = /^(?:\*?\.)?[\p{L}\p{M}\p{N}_-]+(?:\.[\p{L}\p{M}\p{N}_-]+)*\.?$|^\[[\da-f:.]+\]$/iu;
const METHOD = /^!?(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE|CONNECT)$/i;
const BY_TEXT = "to match the text as it is written, give it as a pattern";

function commandFault(command: string): string | undefined {
  const plain = command.replace(QUOTED, "x").replace(/\$\{?HOME\b\}?/g, "x");
  if (/['"]/.test(plain)) return "its command has a quote that is not closed";
  if (/(?:^|\s)[–—“”‘’]/.test(plain)) return "its command has a typographic dash or quote, where a shell takes - and '";
  const [operator] = /&&|\|\||[|;&<>\n]/.exec(plain.trim()) ?? [];
  if (operator)
    return `a rule names one command, and ${JSON.stringify(operator)} ends one; save a rule for each, or, ${BY_TEXT}`;
  if (/[$`()]/.test(plain))
    return `its command is matched after the shell has expanded it, so $, \` and ( never match; ${BY_TEXT}`;
  return /^\s*(?:-|\w+=\S*\s*$)/.test(plain) ? `its command does not start with a program; ${BY_TEXT}` : undefined;
}

function pathFault(path: string): string | undefined {
  if (path.startsWith("!")) return "a path cannot be negated; save a second rule for the exception";
  if (/^(?:\$(?!\{?HOME\b)\{?[A-Z_]+\}?(?:\/|$)|%\w+%|~\w+\/)/.test(path))
    return "a path can start with ~/ or $HOME, but with no other variable";
  if (/\w\\\w|^[A-Za-z]:\\/.test(path)) return "the folders of a path are separated by /";
  return /^["']/.test(path) && /["']/.test(path.replace(QUOTED, ""))
    ? "its path has a quote that is not closed"
    : undefined;
}

function mismatch({ tool = "*", command, path, host, method, branch }: Rule | AutoRule): string | undefined {
  if ([path, host ?? method, branch].filter(Boolean).length > 1)
    return "no one effect has more than one of a path, a host and a branch; save a rule for each";
  if (!OWN_TOOL.test(tool) || tool === "shell_cmd" || tool === "plain_words") return undefined;
  if (command || branch) return `${tool} runs no command; for a command, name the tool shell_cmd`;
  if ((host || method) && tool !== "web_fetch") return `${tool} contacts no host that it names`;
  return path && /^(?:web_search|look_at_screen)$/.test(tool) ? `${tool} touches no file` : undefined;
}

function cannotLift(id: Verdict["rule"] | undefined): string | undefined {
  const answerer = id && id !== "allowed" && RULES[id].answeredBy;
  if (answerer === "nobody") return `${id} is a Block, which no rule can lift`;
  return answerer === "person" ? `only a person can answer ${id}, each time` : undefined;
}

/** What is wrong with a rule as it is written. */
export function faultOf(rule: Rule | AutoRule): string | undefined {
  const { tool, command, path, host, method, branch } = rule;
  if (tool && /\(.*\)$/.test(tool))
    return `${tool} is not a tool's name; give the tool, and then the command, path or host`;
  const badHost = host && listed(host).find((each) => !HOST.test(each));
  if (badHost) return `${badHost} is not a host, such as example.com`;
  const badMethod = method && listed(method).find((each) => !METHOD.test(each));
  if (badMethod) return `${badMethod} is not a request's method, such as GET`;
  if (branch && listed(branch).some((each) => /[\s~^:?[\\]/.test(each)))
    return `${branch} is not a branch's name; separate several by commas`;
  const isUseless = rule.action === "allow" && cannotLift(rule.rule);
  return (command && commandFault(command)) || (path && pathFault(path)) || mismatch(rule) || isUseless || undefined;
}

/** Why an allow rule can never act, by the verdict on the very action that it spells. */
export function neverActs({ exact }: Rule | AutoRule, { findings, effects }: Verdict): string | undefined {
  const final = findings.find(({ rule, unsaved, effect }) => {
    const cause = effects[effect];
    // On another day there is no unsaved work, and another argument names a database for tests.
    const mayDiffer =
      unsaved !== undefined || (!exact && cause && "resource" in cause && cause.resource === "database");
    return cannotLift(rule) && !mayDiffer;
  });
  return final && `it ${final.reason.replace(/;.*/s, "")}, and ${cannotLift(final.rule)}`;
}
