import { resolve } from "node:path";
import type { Client } from "../client/client.ts";
import { isFamiliarTool } from "../core/action.ts";
import { describeRule } from "../core/permissions/describe.ts";
import type { Rule } from "../core/permissions/shapes.ts";
import { VantaError } from "../platform/errors.ts";
import { checkedRule } from "../settings/rule-schema.ts";
import type { PolicyView } from "../settings/view.ts";
import { type Report, report, warningsIn } from "./report.ts";
import { selectorIn } from "./rule-words.ts";

const USAGE = "permissions [list | allow|ask|deny TOOL [PATTERN] | remove N | roots [add|remove FOLDER]]";

function list(view: PolicyView): Report {
  const { mode, rules, settings, problems, notes } = view;
  const rows = rules.map((rule) => {
    const origin = rule.number === undefined ? `  (${rule.source}: ${rule.origin})` : "";
    return `${String(rule.number ?? "-").padStart(4)}  ${describeRule(rule)}${origin}`;
  });
  return report({ mode, rules, roots: settings.roots, problems, notes }, [
    `Mode: ${mode}`,
    ...(rows.length > 0 ? rows : ["No rules."]),
    ...settings.roots.map((root) => `Added root: ${root}`),
    ...warningsIn(view),
  ]);
}

/** Shows what an allow rule would have changed in the past, and says whether to save it. */
export type Review = (preview: { text: string; allowsRefused: boolean }) => Promise<boolean>;

async function add(operator: Client, rule: Rule, review: Review): Promise<Report> {
  // Loaded only here, as it brings in the whole engine.
  const preview =
    rule.action === "allow"
      ? await (await import("../replay/preview.ts")).previewRules([rule], operator.root)
      : undefined;
  if (preview && !(await review({ text: preview.text, allowsRefused: preview.value.refused > 0 }))) {
    throw new VantaError("forbidden", "nothing was saved");
  }
  await operator.post("/api/policy/rules", { rules: [rule] });
  const read = rule.action === "allow" ? "is read as the name of a tool" : "is read as a tool's name, and as a command";
  const hint = `"${rule.tool}" ${read}; for a command, write: ${rule.action} shell_cmd ${rule.tool}`;
  const notes = isFamiliarTool(rule.tool) ? [] : [hint];
  return report({ saved: rule, preview: preview?.value, notes }, [
    `Saved: ${describeRule(rule)}`,
    ...notes.map((note) => `note: ${note}`),
  ]);
}

async function remove(operator: Client, words: string[]): Promise<Report> {
  const [number = ""] = words;
  if (words.length !== 1 || !/^\d+$/.test(number))
    throw new VantaError("invalid", "remove takes a rule's number, from the list");
  const { rules } = await operator.get<PolicyView>("/api/policy");
  const rule = rules.find((each) => each.number === Number(number));
  if (!rule) throw new VantaError("missing", `there is no rule ${number}; see the list`);
  await operator.post("/api/policy/rules/remove", { rule });
  return report({ removed: rule }, [`Removed: ${describeRule(rule)}`]);
}

async function roots(operator: Client, [verb = "list", folder, ...extra]: string[]): Promise<Report> {
  const changes = (verb === "add" || verb === "remove") && folder && extra.length === 0;
  if (!changes && (verb !== "list" || folder)) throw new VantaError("invalid", `usage: ${USAGE}`);
  const { settings } = await (changes
    ? operator.post<PolicyView>("/api/policy/roots", { [verb]: folder.startsWith("~/") ? folder : resolve(folder) })
    : operator.get<PolicyView>("/api/policy"));
  return report({ roots: settings.roots }, settings.roots.length > 0 ? settings.roots : ["No added roots."]);
}

/** `vanta permissions` and `/permissions`. */
export async function permissionsCommand(
  operator: Client,
  [verb = "list", ...words]: string[],
  review: Review,
): Promise<Report> {
  if (verb === "list" && words.length === 0) return list(await operator.get("/api/policy"));
  if (verb === "allow" || verb === "ask" || verb === "deny") {
    return add(operator, checkedRule({ action: verb, ...selectorIn(words, operator.root) }), review);
  }
  if (verb === "remove") return remove(operator, words);
  if (verb === "roots") return roots(operator, words);
  throw new VantaError("invalid", `usage: ${USAGE}`);
}
