import * as v from "valibot";
import { toolNamed } from "../core/action.ts";
import { faultOf } from "../core/permissions/faults.ts";
import type { AutoRule, Rule, Selector } from "../core/permissions/shapes.ts";
import { RULE_IDS } from "../core/policy/index.ts";
import { describeIssue } from "../platform/config.ts";
import { VantaError } from "../platform/errors.ts";

const filled = v.pipe(v.string(), v.regex(/\S/, "it is blank"), v.maxLength(4096));

export const toolSchema = v.pipe(
  v.string(),
  v.regex(/^[^\s*]*\*?$|^\w+\(.*\)$/, "a tool's name has no spaces, and a * only at its end"),
);

const selector = {
  tool: v.optional(v.pipe(toolSchema, v.description("A tool's name, such as shell_cmd. It may end in *."))),
  command: v.optional(v.pipe(filled, v.description("The first words of a parsed command."))),
  pattern: v.optional(v.pipe(v.string(), v.maxLength(4096), v.description("Part of the action's text."))),
  host: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^(?:(?:\*\.)?[^\s/:*@,]+(?:,\s*|$))+$|^\[[\da-fA-F:]+\]$/, "expected a host, such as example.com"),
    ),
  ),
  method: v.optional(
    v.pipe(filled, v.description("A request's method, such as GET; GET,HEAD is either, !GET any other.")),
  ),
  branch: v.optional(v.pipe(filled, v.description("A branch that is changed or pushed to; !main is any other."))),
  path: v.optional(v.pipe(filled, v.description("A file, or a folder with all that is in it."))),
  rule: v.optional(v.picklist(RULE_IDS, ({ received }) => `${received} is not a rule id; vanta explain shows them`)),
  exact: v.optional(v.pipe(v.boolean(), v.description("The command or pattern is the whole of it."))),
  project: v.optional(v.pipe(v.string(), v.regex(/^~?\//, "expected the absolute path of a project's root"))),
};

/** What a web page or a word processor leaves in pasted text. */
const pasted = (text: string | undefined): string | undefined =>
  text?.replace(/[\u200B\u2060\uFEFF]/g, "").replaceAll("\u00A0", " ");

/** One spelling for each meaning, so that equal rules compare as equal. */
function tidy<R extends Selector>(given: R): R {
  const rule = { ...given, tool: pasted(given.tool), command: pasted(given.command), pattern: pasted(given.pattern) };
  // Claude Code writes a command's rule as `Bash(npm test:*)`.
  for (const key of ["tool", "pattern", "command"] as const) {
    const command = /^\s*Bash\((.+)\)\s*$/s.exec(rule[key] ?? "")?.[1];
    if (command !== undefined) Object.assign(rule, { [key]: undefined }, { tool: "shell_cmd", command });
  }
  if (rule.command?.trim() === "*") Object.assign(rule, { tool: rule.tool ?? "shell_cmd", command: undefined });
  rule.tool = rule.tool === "*" || !rule.tool ? undefined : toolNamed(rule.tool);
  return Object.fromEntries(Object.entries(rule).filter(([, value]) => value)) as R;
}

// Strict, because an allow rule whose misspelt key was dropped would allow more than was meant.
export const ruleSchema: v.GenericSchema<unknown, Rule> = v.pipe(
  v.strictObject({ action: v.picklist(["allow", "ask", "deny"]), ...selector }),
  v.transform(tidy),
);

export const autoRuleSchema: v.GenericSchema<unknown, AutoRule> = v.pipe(
  v.strictObject({ action: v.picklist(["allow", "ask", "soft_deny"]), ...selector, label: v.optional(v.string()) }),
  v.transform(tidy),
);

export function refuseFaulty(rule: Rule | AutoRule, fault = faultOf(rule)): void {
  if (fault) throw new VantaError("invalid", `that rule would never act: ${fault}`);
}

/** A rule as it would be saved. Throws where it would be refused. */
export function checkedRule(given: Rule): Rule {
  const parsed = v.safeParse(ruleSchema, given);
  if (!parsed.success) throw new VantaError("invalid", describeIssue(parsed.issues[0]));
  refuseFaulty(parsed.output);
  return parsed.output;
}
