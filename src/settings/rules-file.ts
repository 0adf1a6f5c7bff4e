// `permissions.tsv`: action, tool and pattern, as the reference implementation has them, then cells of `key=value`.
import * as v from "valibot";
import type { Rule } from "../core/permissions/shapes.ts";
import { joinCells, splitCells } from "../platform/cells.ts";
import { describeIssue, faultAt } from "../platform/config.ts";
import { ruleSchema } from "./rule-schema.ts";

export interface Row {
  rule: Rule;
  line: number;
}

const NAMED_CELLS = ["command", "host", "method", "branch", "path", "rule", "exact", "project"] as const;

const NAMED_CELL = new RegExp(`^\\s*(?:${NAMED_CELLS.join("|")})=`);
/** `host=db` may be a piece of a command too, and is read both ways by a rule that restricts. */
const SURELY_NAMED_CELL = /^\s*(?:command=|rule=[a-z-]+\s*$|project=~?\/|branch=|method=[A-Z!,]+\s*$)/;

function ruleIn(cells: string[], fault: (what: string) => Error): Rule {
  // No text is plausibly meant by a pattern such as `rule=publish`, so that row is a tab or two short.
  const short = cells.findIndex(
    (cell, at) => at > 0 && at < 3 && (at === 1 ? NAMED_CELL : SURELY_NAMED_CELL).test(cell),
  );
  const [first = "", tool = "", pattern, ...named] =
    short < 0 ? cells : cells.toSpliced(short, 0, ...Array(3 - short).fill(""));
  const action = first.trim().toLowerCase();
  if (/^(?:allow|ask|deny)\W/.test(action)) throw fault("separate the columns with tabs");
  const fields = new Map<string, unknown>(Object.entries({ action, tool: tool.trim(), pattern }));
  for (const cell of named.filter((each) => each.trim() !== "")) {
    const [, key, value = ""] = /^\s*(\w+)=(.*)$/s.exec(cell) ?? [];
    if (key === undefined) throw fault(`"${cell}" is not one of ${NAMED_CELLS.map((name) => `${name}=…`).join(", ")}`);
    if (fields.has(key)) throw fault(`${key} is given twice`);
    fields.set(key, key === "exact" && /^true\s*$/i.test(value) ? true : value.trim());
  }
  const parsed = v.safeParse(ruleSchema, Object.fromEntries(fields));
  if (!parsed.success) throw fault(describeIssue(parsed.issues[0]));
  return parsed.output;
}

const linesOf = (text: string): string[] => text.split(/(?<=\n|\r(?!\n))/);

export function parseRules(text: string, path: string): Row[] {
  return linesOf(text).flatMap((line, index) => {
    const cells = splitCells(line);
    const isComment = /^\s*(?:#|action\s*$)/i.test(cells[0] ?? "#");
    return isComment ? [] : { rule: ruleIn(cells, (what) => faultAt(path, index + 1, what)), line: index + 1 };
  });
}

const formatRule = (rule: Rule): string =>
  joinCells([
    rule.action,
    rule.tool ?? "",
    rule.pattern ?? "",
    ...NAMED_CELLS.flatMap((key) => (rule[key] ? `${key}=${rule[key]}` : [])),
  ]);

export function appendRules(text: string, rules: Rule[]): string {
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  return text + (/[^\r\n]/.test(text.slice(-1)) ? end : "") + rules.map((rule) => formatRule(rule) + end).join("");
}

export const removeLine = (text: string, line: number): string =>
  linesOf(text)
    .toSpliced(line - 1, 1)
    .join("");
