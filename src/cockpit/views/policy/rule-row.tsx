import type { ComponentChildren, VNode } from "preact";
import type { AutoRule, Rule, Selector, Source } from "../../../core/permissions/shapes.ts";
import { summaryOf } from "../../kernel/policy-rules.ts";
import { Badge, ProjectName, type Tone } from "../../ui/layout.tsx";
import { Code, Text } from "../../ui/text.tsx";

const ACTIONS: Record<(Rule | AutoRule)["action"], [word: string, tone: Tone]> = {
  allow: ["Allow", "allow"],
  ask: ["Ask", "ask"],
  deny: ["Deny", "block"],
  soft_deny: ["Refuse", "block"],
};

const TOOLS: Record<string, string> = {
  "*": "Any tool",
  shell_cmd: "Shell commands",
  plain_words: "Actions in plain words",
  read_file: "The tool that reads files",
  write_file: "The tool that writes files",
  edit_file: "The tool that edits files",
  delete_file: "The tool that deletes files",
  apply_patch: "Patches",
  grep_files: "Searches in files",
  glob_files: "Listings of files",
  web_fetch: "Fetches from the web",
  web_search: "Web searches",
  look_at_screen: "Looks at the screen",
};

export const describeTool = (tool = "*"): string => (Object.hasOwn(TOOLS, tool) && TOOLS[tool]) || `The tool ${tool}`;

/** Each condition as some words and the value that follows them. */
function conditionsOf({
  command,
  pattern,
  host,
  method,
  branch,
  path,
  exact,
}: Selector): [words: string, value: string][] {
  const conditions: [string, string | undefined][] = [
    [exact ? "exactly the command" : "commands that start with", command],
    [exact ? "exactly the text" : "any text that holds", pattern],
    ["contacting", host],
    [method?.startsWith("!") ? "with any method but" : "with the method", method?.replace(/^!/, "")],
    [branch?.startsWith("!") ? "on any branch but" : "on the branch", branch?.replace(/^!/, "")],
    ["files at or below", path],
  ];
  return conditions.flatMap(([words, value]) => (value === undefined ? [] : [[words, value] as [string, string]]));
}

interface Props {
  rule: (Rule | AutoRule) & { source?: Source; origin?: string };
  children?: ComponentChildren;
}

export function RuleRow({ rule, children }: Props): VNode {
  const [word, tone] = ACTIONS[rule.action];
  const conditions = conditionsOf(rule);
  const cause = rule.rule && (summaryOf(rule.rule) ?? rule.rule);
  return (
    <li class="rule">
      <Badge tone={tone}>{word}</Badge>
      <span class="grow">
        <span class="conditions">
          {conditions.map(([words, value], index) => (
            <span key={words}>
              {index > 0 && ", "}
              {words} <Code>{value}</Code>
            </span>
          ))}
          {conditions.length === 0 && (cause ?? "everything")}
        </span>
        {cause && conditions.length > 0 && <small>Only for: {cause}</small>}
        <small>
          <Text>{describeTool(rule.tool)}</Text>
          {" · "}
          {rule.project ? (
            <>
              only in <ProjectName root={rule.project} />
            </>
          ) : rule.source === "project" ? (
            "this project"
          ) : (
            "all projects"
          )}
          {rule.origin && rule.source !== "user" && <Text>{` · from ${rule.origin}`}</Text>}
        </small>
      </span>
      {children}
    </li>
  );
}
