import * as v from "valibot";
import { toCall } from "../core/action.ts";
import type { AutoRule, Rule, Selector } from "../core/permissions/shapes.ts";
import { RULE_IDS } from "../core/policy/index.ts";

const filled = v.pipe(v.string(), v.regex(/\S/, "it is blank"), v.maxLength(4096));

export const toolSchema = v.pipe(
  v.string(),
  v.regex(/^[^\s*]*\*?$/, "a tool's name has no spaces, and a * only at its end"),
);

const selector = {
  tool: v.optional(v.pipe(toolSchema, v.description("A tool's name, such as shell_cmd. It may end in *."))),
  command: v.optional(v.pipe(filled, v.description("The first words of a parsed command."))),
  pattern: v.optional(v.pipe(v.string(), v.maxLength(4096), v.description("Part of the action's text."))),
  host: v.optional(
    v.pipe(v.string(), v.regex(/^(?:\*\.)?[^\s/:*@]+$|^\[[\da-fA-F:]+\]$/, "expected a host, such as example.com")),
  ),
  path: v.optional(v.pipe(filled, v.description("A file, or a folder with all that is in it."))),
  rule: v.optional(v.picklist(RULE_IDS, ({ received }) => `${received} is not a rule id; vanta explain shows them`)),
  exact: v.optional(v.pipe(v.boolean(), v.description("The command or pattern is the whole of it."))),
  project: v.optional(v.pipe(v.string(), v.regex(/^~?\//, "expected the absolute path of a project's root"))),
};

export const OWN_TOOL =
  /^(?:shell_cmd|(?:read|write|edit|delete)_file|apply_patch|(?:grep|glob)_files|web_(?:fetch|search)|look_at_screen|plain_words)$/;

/** The tool that a person means by `Bash`, `Read` or `WEB_FETCH`. Any other name stands as it is. */
export function toolNamed(name: string): string {
  const { tool } = toCall({ tool: name.toLowerCase().replace(/^(?:bash|shell)$/, "shell_cmd") });
  return OWN_TOOL.test(tool) ? tool : name;
}

/** One spelling for each meaning, so that equal rules compare as equal. */
function tidy<R extends Selector>(rule: R): R {
  const tool = rule.tool === "*" || !rule.tool ? undefined : toolNamed(rule.tool);
  return Object.fromEntries(Object.entries({ ...rule, tool }).filter(([, value]) => value)) as R;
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

export const isSameRule = (a: Rule | AutoRule, b: Rule | AutoRule): boolean =>
  a.action === b.action && (Object.keys(selector) as (keyof Selector)[]).every((key) => a[key] === b[key]);
